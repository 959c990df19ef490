#include "app/explore/arrival_search.h"

#include <algorithm>

namespace rankscope {

ArrivalSearch::Option* ArrivalSearch::Turn::find(Route route) {
    const auto found =
        std::ranges::find(options, route, [](const Option& option) { return option.gate.route(); });
    return found != options.end() ? &*found : nullptr;
}

std::optional<std::size_t> ArrivalSearch::choose(std::span<const Gate> gates) {
    const std::size_t turn = next_++;
    const Gate& first = gates.front();
    if (turn >= kDepth) {
        sources_[first.dest].insert(first.envelope.source);
        tooDeep_ = tooDeep_ || sources_[first.dest].size() > 1;
        return 0;
    }
    if (turn == turns_.size() && !addTurn(gates)) {
        return std::nullopt;
    }
    sources_[turns_[turn].gate().dest].insert(turns_[turn].gate().envelope.source);
    return turns_[turn].chosen;
}

bool ArrivalSearch::addTurn(std::span<const Gate> gates) {
    Turn turn;
    for (const Gate& gate : gates) {
        const Option* before = turns_.empty() || turns_.back().gate().route() == gate.route()
                                   ? nullptr
                                   : turns_.back().find(gate.route());
        if (before == nullptr) {
            wantSooner(gate);
        }
        turn.options.push_back(
            {gate, before != nullptr && before->asleep && !contests_->compete(gate, turns_.back().gate())});
    }
    turn.chosen = std::ranges::find(turn.options, false, &Option::asleep) - turn.options.begin();
    if (turn.chosen == turn.options.size()) {
        return false;
    }
    wantRivals(turns_.emplace_back(std::move(turn)));
    return true;
}

void ArrivalSearch::wantSooner(const Gate& gate) {
    for (Turn& turn : turns_) {
        if (!contests_->compete(turn.gate(), gate)) {
            continue;
        }
        // If its own link had nothing new to offer then, any other arrival may be what leads to it.
        Option* own = turn.find(gate.route());
        for (Option& option : own != nullptr && !own->asleep ? std::span(own, 1) : std::span(turn.options)) {
            option.wanted = true;
            sawContest_ = sawContest_ || turn.options.size() > 1;
        }
    }
}

void ArrivalSearch::wantRivals(Turn& turn) {
    for (Option& option : turn.options) {
        if (contests_->compete(option.gate, turn.gate())) {
            option.wanted = sawContest_ = true;
        }
    }
}

std::map<std::int64_t, Route> ArrivalSearch::turns() const {
    std::map<std::int64_t, Route> routes;
    for (std::size_t index = 0; index < turns_.size(); ++index) {
        if (turns_[index].chosen != 0) {
            routes[static_cast<std::int64_t>(index) + 1] = turns_[index].gate().route();
        }
    }
    return routes;
}

bool ArrivalSearch::advance() {
    next_ = 0;
    for (; !turns_.empty(); turns_.pop_back()) {
        Turn& turn = turns_.back();
        turn.options[turn.chosen].asleep = true;
        const auto other = std::ranges::find_if(
            turn.options, [](const Option& option) { return option.wanted && !option.asleep; });
        if (other != turn.options.end()) {
            turn.chosen = other - turn.options.begin();
            wantRivals(turn);
            return true;
        }
    }
    return false;
}

} // namespace rankscope
