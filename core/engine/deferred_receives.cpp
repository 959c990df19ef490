#include "core/engine/deferred_receives.h"

namespace rankscope {

bool DeferredReceives::admit(const Envelope& pattern, const RankSchedule& schedule) {
    if (pattern.context < 0 || pattern.source == kNullRank) {
        return false;
    }
    if (pattern.source == kAnySource) {
        ++wildcards_;
        if (schedule.takesTurns || schedule.forced(ChoiceKind::Match, wildcards_)) {
            return true;
        }
    }
    return overlapsEarlier(pattern, entries_.size());
}

void DeferredReceives::add(Request& request) {
    entries_.push_back({&request, request.transfer.peer == kAnySource ? wildcards_ : 0});
}

bool DeferredReceives::remove(const Request& request) {
    return std::erase_if(entries_, [&](const Entry& entry) { return entry.request == &request; }) > 0;
}

bool DeferredReceives::overlapsEarlier(const Envelope& pattern, std::size_t before) const {
    return std::ranges::any_of(std::span(entries_).first(before), [&](const Entry& entry) {
        const Envelope other = entry.request->pattern();
        return other.context == pattern.context &&
               (other.source == pattern.source || other.source == kAnySource ||
                pattern.source == kAnySource) &&
               (other.tag == pattern.tag || other.tag == kAnyTag || pattern.tag == kAnyTag);
    });
}

Arrival* DeferredReceives::candidate(const Envelope& pattern, std::size_t before) const {
    Arrival* const arrival = unexpected_->oldestMatch(pattern);
    const auto mayTakeIt = [arrival](const Entry& entry) {
        return entry.request->kind == RequestKind::Receive &&
               matches(entry.request->pattern(), arrival->envelope);
    };
    return arrival != nullptr && std::ranges::none_of(std::span(entries_).first(before), mayTakeIt) ? arrival
                                                                                                    : nullptr;
}

std::optional<DeferredReceives::Match> DeferredReceives::nextMatch(const RankSchedule& schedule) {
    for (std::size_t place = 0; place < entries_.size() && !unexpected_->empty(); ++place) {
        const auto [request, number] = entries_[place];
        const std::optional<std::int64_t> forced = schedule.forced(ChoiceKind::Match, number);
        if (number != 0 && !forced && schedule.takesTurns) {
            continue;
        }
        Envelope pattern = request->pattern();
        pattern.source = static_cast<Rank>(forced.value_or(pattern.source));
        if (Arrival* const arrival = candidate(pattern, place)) {
            entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(place));
            return Match{request, arrival, forced ? number : 0};
        }
    }
    return std::nullopt;
}

void DeferredReceives::listOffers(const RankSchedule& schedule, std::vector<Offer>& offers) const {
    using enum Offer::Standing;
    for (std::size_t place = 0; place < entries_.size(); ++place) {
        const auto [request, number] = entries_[place];
        const std::optional<std::int64_t> forced = schedule.forced(ChoiceKind::Match, number);
        const Envelope pattern = request->pattern();
        for (Rank source = 0; number != 0 && source < ranks_; ++source) {
            if (candidate({pattern.context, source, pattern.tag}, place) != nullptr) {
                const Offer::Standing standing = overlapsEarlier(pattern, place) ? Open : Usual;
                offers.push_back({{schedule.rank, ChoiceKind::Match, number},
                                  forced.value_or(source),
                                  number,
                                  request->transfer.step,
                                  forced ? Unmet : standing});
            }
        }
    }
}

} // namespace rankscope
