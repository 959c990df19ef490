#include "core/sweep/sweep.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>
#include <set>

namespace rankscope {
namespace {

/// Describes how the operation was loaded. Empty if none of its loads shows that.
std::string loadingOf(const OperationTrace& trace) {
    const auto has = [&](LoadTarget target) {
        return std::ranges::count(trace.loads, target, &Load::target) > 0;
    };
    if (has(LoadTarget::Srbuf) || has(LoadTarget::Packet)) {
        return has(LoadTarget::Srbuf) ? "SRBuf" : "in packets";
    }
    if (!has(LoadTarget::User)) {
        return {};
    }
    return trace.loads.size() == 1 && trace.loads[0].entries == 1 ? "one block" : "IOV";
}

/// How a value did against the best, round by round.
struct Duel {
    std::size_t value = 0;
    std::int64_t lost = 0; ///< the rounds in which the best was faster
    double slowerBy = 0;   ///< the median over the rounds, as a share
};

/// A two-sided sign test: how often one of two equals would win so many of the rounds by chance.
double chanceOf(std::int64_t wins, std::int64_t rounds) {
    double tail = 0;
    double term = std::pow(0.5, rounds);
    for (std::int64_t count = rounds; count >= wins; --count) {
        tail += term;
        term *= static_cast<double>(count) / static_cast<double>(rounds - count + 1);
    }
    return std::min(2 * tail, 1.0);
}

/// For each value, and each round that all points have: the mean logarithm of its points' times. Empty for a
/// value with a point that failed, unless that fails with every value.
std::vector<std::vector<double>> scoresOf(const Sweep& sweep, std::size_t axis) {
    std::size_t rounds = limits::kSweepRepeats;
    std::set<std::string> timedWithSomeValue;
    for (std::size_t point = 0; point < sweep.measurements.size(); ++point) {
        if (const std::vector<double>& times = sweep.measurements[point].times; !times.empty()) {
            rounds = std::min(rounds, times.size());
            timedWithSomeValue.insert(sweep.plan.nameOf(point, axis));
        }
    }
    std::vector scores(sweep.plan.axes[axis].values.size(),
                       std::vector<double>(timedWithSomeValue.empty() ? 0 : rounds));
    for (std::size_t point = 0; point < sweep.measurements.size(); ++point) {
        if (!timedWithSomeValue.contains(sweep.plan.nameOf(point, axis))) {
            continue;
        }
        const std::vector<double>& times = sweep.measurements[point].times;
        std::vector<double>& score = scores[sweep.plan.points[point].choice[axis]];
        score.resize(times.empty() ? 0 : score.size());
        for (std::size_t round = 0; round < score.size(); ++round) {
            score[round] +=
                std::log(std::max(times[round], 1.0)) / static_cast<double>(timedWithSomeValue.size());
        }
    }
    return scores;
}

Duel duelOf(std::size_t value, const std::vector<double>& best, const std::vector<double>& other) {
    std::vector<double> gaps(best.size());
    std::ranges::transform(other, best, gaps.begin(), std::minus{});
    return {value, std::ranges::count_if(gaps, [](double gap) { return gap > 0; }),
            std::expm1(spreadOf(gaps).median)};
}

std::string evidenceOf(const SweepAxis& axis, const Duel& duel, std::int64_t rounds) {
    return fmt::format("{} was slower in {} of {}, and took {:.3g} times as long",
                       printable(axis.values[duel.value].text), duel.lost, counted(rounds, "round"),
                       1 + duel.slowerBy);
}

std::optional<BestValue> bestOf(const Sweep& sweep, std::size_t index) {
    constexpr double kSureBelow = 0.05;
    const SweepAxis& axis = sweep.plan.axes[index];
    const std::vector<std::vector<double>> scores = scoresOf(sweep, index);
    std::vector<std::size_t> timed(scores.size());
    std::iota(timed.begin(), timed.end(), 0);
    std::erase_if(timed, [&](std::size_t value) { return scores[value].empty(); });
    if (timed.size() < 2) {
        return std::nullopt;
    }
    std::ranges::stable_sort(timed, {}, [&](std::size_t value) { return spreadOf(scores[value]).median; });
    const std::int64_t rounds = std::ssize(scores[timed[0]]);
    BestValue best{axis.key, axis.values[timed[0]].text};
    std::optional<Duel> nearestBeaten;
    for (const std::size_t value : std::span(timed).subspan(1)) {
        const Duel duel = duelOf(value, scores[timed[0]], scores[value]);
        if (chanceOf(duel.lost, rounds) > kSureBelow) {
            best.asGood.push_back(axis.values[value].text);
        } else if (!nearestBeaten) {
            nearestBeaten = duel;
        }
    }
    best.sure = best.asGood.empty();
    best.sentence =
        fmt::format("The best {} {} is {}. ", axis.key,
                    sweep.simulated ? "in this simulation" : "on this machine", printable(best.value));
    if (!best.sure) {
        best.sentence += fmt::format("That is not sure: {} may be as good{}.",
                                     printable(fmt::format("{}", fmt::join(best.asGood, ", "))),
                                     rounds < 6 ? ", since it takes 6 repeats to tell" : "");
    }
    if (nearestBeaten) {
        best.sentence += fmt::format("{}: {}. Chance alone would do that {:.2g}% of the time.",
                                     best.sure ? "That is sure" : " The others lose",
                                     evidenceOf(axis, *nearestBeaten, rounds),
                                     chanceOf(nearestBeaten->lost, rounds) * 100);
    }
    return best;
}

} // namespace

Strategy strategyOf(const Report& report) {
    const auto sizeOfSend = [](const ReportedOperation& operation) {
        return sends(operation.result.op) && operation.trace ? operation.result.status.bytes : -1;
    };
    const auto send = std::ranges::max_element(report.operations, {}, sizeOfSend);
    if (send == report.operations.end() || sizeOfSend(*send) < 0) {
        return {};
    }
    std::set<std::string> loadings;
    for (const ReportedOperation& operation : report.operations) {
        loadings.insert(operation.trace ? loadingOf(*operation.trace) : "");
    }
    loadings.erase("");
    Strategy strategy{std::string(nameOf(send->result.status.protocol)),
                      fmt::format("{}", fmt::join(loadings, " + "))};
    if (const std::optional<WorkKind> rdma = send->trace.value_or(OperationTrace{}).rdma;
        rdma && send->result.status.protocol != Protocol::SingleCopy) {
        strategy.protocol += fmt::format(" by RDMA {}", nameOf(*rdma));
    }
    return strategy;
}

Spread spreadOf(std::vector<double> values) {
    std::ranges::sort(values);
    return {values.front(), (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2, values.back()};
}

Spread Measurement::latency() const {
    const Spread spread = spreadOf(times);
    return {spread.low / 1000, spread.median / 1000, spread.high / 1000};
}

Spread Measurement::bandwidth() const {
    const Spread spread = spreadOf(times);
    const auto over = [this](double time) { return time > 0 ? static_cast<double>(bytes) / time : 0; };
    return {over(spread.high), over(spread.median), over(spread.low)};
}

std::vector<BestValue> bestValues(const Sweep& sweep) {
    std::vector<BestValue> all;
    for (std::size_t index = 0; index < sweep.plan.axes.size(); ++index) {
        const SweepAxis::Kind kind = sweep.plan.axes[index].kind;
        // The other kinds change the work itself.
        if (kind != SweepAxis::Kind::Tuning && kind != SweepAxis::Kind::Channel) {
            continue;
        }
        if (std::optional<BestValue> best = bestOf(sweep, index)) {
            all.push_back(std::move(*best));
        }
    }
    return all;
}

} // namespace rankscope
