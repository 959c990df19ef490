#include "app/launcher/turn_keeper.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

/// A test that would find nothing waits for so many other turns. The others may be spinning until its rank
/// goes on.
constexpr std::int64_t kTurnsBeforeMiss = 64;

} // namespace

Result<std::unique_ptr<TurnKeeper>> TurnKeeper::of(const RunOptions& options, Rank ranks) {
    if (options.schedule.empty() && !options.replay && !options.arbiter) {
        return nullptr;
    }
    if (!options.traced) {
        return badInput("a schedule or a replay needs the run's events, which --no-trace leaves out",
                        "Use --detail calls instead.");
    }
    if (options.replay && options.replay->info.ranks != ranks) {
        return badInput(fmt::format("the recording has {}, and this run has {}",
                                    counted(options.replay->info.ranks, "rank"), ranks),
                        "Leave out -n.");
    }
    RS_ASSIGN(Schedule schedule, options.replay ? options.replay->schedule.withChoices({})
                                                : Schedule::parse(options.schedule, ranks, true));
    return std::make_unique<TurnKeeper>(options, std::move(schedule));
}

TurnKeeper::TurnKeeper(const RunOptions& options, Schedule schedule)
    : options_(&options), schedule_(std::move(schedule)), random_(options.seed) {
    // These two have no event if the call has nothing to choose from.
    std::erase_if(unused_, [](const auto& choice) {
        return choice.first.kind == ChoiceKind::Miss || choice.second == kNoMorePicks;
    });
    if (options.replay) {
        check_.emplace(*options.replay);
    }
}

RankSchedule TurnKeeper::scheduleOf(Rank rank) const {
    const Replay* const replay = options_->replay.get();
    RankSchedule part = replay != nullptr ? replay->schedule.partOf(rank, replay->info.seed)
                                          : schedule_.partOf(rank, options_->seed);
    part.takesTurns = true;
    part.replays = replay != nullptr;
    return part;
}

TurnKeeper::Claim TurnKeeper::claimOf(const Offer& offer) {
    return {offer.name.rank, offer.name.kind, offer.findsNothing() ? -1 : offer.value};
}

void TurnKeeper::order(std::vector<Offer>& offers) {
    std::map<Claim, std::int64_t> since;
    for (const Offer& offer : offers) {
        const auto known = since_.find(claimOf(offer));
        since[claimOf(offer)] = known != since_.end() ? known->second : turns_;
    }
    since_ = std::move(since);
    std::ranges::sort(offers, {}, [this](const Offer& offer) {
        const std::int64_t first = since_.at(claimOf(offer));
        const bool waits = offer.findsNothing() && turns_ - first < kTurnsBeforeMiss;
        return std::tuple(waits, waits && offer.standing == Offer::Standing::Idle, first, offer.name,
                          static_cast<std::uint64_t>(offer.value));
    });
}

std::optional<Offer> TurnKeeper::choose(std::vector<Offer> offers) {
    const auto unmet = std::ranges::find(offers, Offer::Standing::Unmet, &Offer::standing);
    unmet_ = unmet != offers.end() ? std::optional(*unmet) : std::nullopt;
    std::erase_if(offers, [](const Offer& offer) { return offer.standing == Offer::Standing::Unmet; });
    if (offers.empty()) {
        return std::nullopt;
    }
    order(offers);
    std::optional<std::size_t> chosen = 0;
    // How often a test misses in vain is no choice.
    if (offers.front().standing != Offer::Standing::Idle) {
        unmet_.reset();
        std::erase_if(offers, [](const Offer& offer) { return offer.standing == Offer::Standing::Idle; });
        if (options_->arbiter) {
            chosen = options_->arbiter(offers);
        } else if (schedule_.arrivals == Schedule::Policy::Random) {
            chosen = random_() % offers.size();
        }
    }
    if (!chosen) {
        return std::nullopt;
    }
    ++turns_;
    since_.erase(claimOf(offers[*chosen]));
    return offers[*chosen];
}

void TurnKeeper::take(const Event& event, const RunState& state) {
    if (const auto* made = event.as<event::ChoiceMade>()) {
        unused_.erase({event.rank, made->choice, made->choiceNumber});
    }
    if (check_ && departure_.empty()) {
        departure_ = check_->take(event, state.places);
    }
}

std::string TurnKeeper::departure(bool stuck, const Places& places) const {
    if (departed() || !stuck || !unmet_) {
        return departure_;
    }
    const auto [rank, kind, number] = unmet_->name;
    return fmt::format("The program departs from the {} at rank {}'s {} {}. There its {}, but no rank can go "
                       "on until it chooses otherwise.",
                       check_ ? "recording" : "schedule", rank, ordinalText(number), nameOf(kind),
                       choicePhrase(kind, unmet_->value, unmet_->step, places));
}

} // namespace rankscope
