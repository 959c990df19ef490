#include "core/report/check_tally.h"

#include "core/base/checked.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

constexpr std::string_view kLineBlanks = " \t\r";

/// How far the value lies outside the bounds. Inside, it is less the more room there is.
double excessOf(const RunCheck& check, std::int64_t value) {
    const auto over = [](std::int64_t a, std::int64_t b) {
        return static_cast<double>(static_cast<long double>(a) - static_cast<long double>(b));
    };
    constexpr double kNone = -std::numeric_limits<double>::infinity();
    return std::max(check.atMost ? over(value, *check.atMost) : kNone,
                    check.atLeast ? over(*check.atLeast, value) : kNone);
}

} // namespace

CheckTally::CheckTally(const RunDescription& run) : lab_(run.checked()), ofLab_(run.lab() != nullptr) {
    for (const RunCheck& check : run.checks()) {
        values_.emplace_back(check.perRank ? run.ranks() : 1);
        longestLine_ = std::max(longestLine_, check.output.value_or("").size());
    }
}

std::optional<std::int64_t>* CheckTally::valueOf(std::size_t check, Rank rank) {
    const RunCheck& own = lab_->checks[check];
    const bool counts = rank >= 0 && rank < lab_->ranks() && (!own.ranks || own.ranks->contains(rank));
    return counts ? &values_[check][own.perRank ? rank : 0] : nullptr;
}

bool CheckTally::hasPeers(const RunCheck& check, const Event& event) const {
    const auto is = [&](const std::optional<Peer>& peer, const char* field) {
        return !peer ||
               findEventField(field)->byKind[event.detail.index()].value_or(FieldSlot{}).read(event) ==
                   peer->resolve(lab_->settings.topology, event.rank, kNullRank);
    };
    return is(check.from, "source") && is(check.to, "dest");
}

void CheckTally::measure(Event event, const Places& places) {
    if (const auto* changed = event.as<event::DetailChanged>();
        changed != nullptr && changed->detail == DetailLevel::Calls) {
        lowered_ = event.rank;
    }
    event.subject.internal = movesNoUsersData(event);
    const PacketHeader* const rdma = event.as<event::PacketSent>() == nullptr ? listedPacket(event) : nullptr;
    for (std::size_t index = 0; index < values_.size(); ++index) {
        const RunCheck& check = lab_->checks[index];
        if (rdma == nullptr || check.measure != RunCheck::Measure::Payload ||
            check.kinds[event.detail.index()]) {
            count(index, event, places);
            continue;
        }
        // Otherwise a bound on the payload of packets would hold for anything on ib, and for a single copy.
        PacketHeader header = *rdma;
        if (header.type == PacketType::RdmaRead) {
            std::swap(header.source, header.dest);
        }
        count(index, {event.time, header.source, event.subject, event::PacketSent{header}}, places);
        count(index, {event.time, header.dest, event.subject, event::PacketReceived{header}}, places);
    }
}

void CheckTally::count(std::size_t index, const Event& event, const Places& places) {
    const RunCheck& check = lab_->checks[index];
    std::optional<std::int64_t>* const value =
        check.kinds[event.detail.index()] ? valueOf(index, event.rank) : nullptr;
    if (value == nullptr || !check.filter.matches(event, places) || !hasPeers(check, event)) {
        return;
    }
    if (check.measure == RunCheck::Measure::Max) {
        *value =
            std::max(*value, check.field->byKind[event.detail.index()].value_or(FieldSlot{}).read(event));
    } else {
        const Checked sum = Checked(value->value_or(0)) +
                            (check.measure == RunCheck::Measure::Payload ? payloadOf(event).value_or(0) : 1);
        *value = sum.valid() ? sum.value() : std::numeric_limits<std::int64_t>::max();
    }
}

void CheckTally::take(const Printed& printed) {
    if (longestLine_ == 0 || printed.error) {
        return;
    }
    std::string& line = lines_[printed.rank];
    for (const char letter : printed.text) {
        if (letter == '\n') {
            endLine(printed.rank);
        } else if (line.size() < longestLine_ ||
                   (line.size() == longestLine_ && kLineBlanks.find(letter) == std::string_view::npos)) {
            line += letter;
        }
    }
}

void CheckTally::endLine(Rank rank) {
    std::string line = std::exchange(lines_[rank], {});
    line.erase(line.find_last_not_of(kLineBlanks) + 1);
    for (std::size_t index = 0; index < values_.size(); ++index) {
        if (std::optional<std::int64_t>* const value =
                lab_->checks[index].output == line ? valueOf(index, rank) : nullptr) {
            *value = value->value_or(0) + 1;
        }
    }
}

CheckResult CheckTally::resultOf(std::size_t index) const {
    const RunCheck& check = lab_->checks[index];
    CheckResult result = check.unjudged();
    std::optional<double> worst;
    for (Rank rank = 0; rank < std::ssize(values_[index]); ++rank) {
        const std::int64_t value = values_[index][rank].value_or(0);
        if (const bool counts = !check.perRank || !check.ranks || check.ranks->contains(rank);
            counts && worst < excessOf(check, value)) {
            worst = excessOf(check, value);
            result.found = value;
            result.rank = check.perRank ? std::optional(rank) : std::nullopt;
        }
    }
    result.held = worst <= 0;
    result.foundText = check.valueText(result.found);
    if (check.output && ofLab_) {
        result.foundText = "nothing, as only a program prints";
    }
    if (lowered_ && check.detail() == DetailLevel::Full) {
        result.held = false;
        result.rank = lowered_;
        result.foundText = "events hidden by MPI_Pcontrol";
    }
    return result;
}

std::vector<CheckResult> CheckTally::finish() {
    for (const auto& [rank, line] : lines_) {
        endLine(rank);
    }
    std::vector<CheckResult> results;
    results.reserve(values_.size());
    for (std::size_t index = 0; index < values_.size(); ++index) {
        results.push_back(resultOf(index));
    }
    return results;
}

} // namespace rankscope
