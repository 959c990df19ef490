// How close auto's choice comes to the best algorithm, on more ranks than one machine has cores for. The
// times are those of the Algorithms view, on a simulated cluster.
#include "app/simulator/algorithm_trials.h"
#include "core/collective/catalogue.h"
#include "tests/support/simulated.h"

#include <fmt/format.h>

#include <numeric>

using namespace rankscope;

namespace {

constexpr double kLeastOfBest = 0.7;

/// A rank's own costs are about those that were measured in shared memory.
constexpr std::string_view kNetwork = R"(
    [network]
    preset = "infiniband"
    message_overhead = "50 ns"
    copy_bandwidth = "30 GB/s"
    reduce_bandwidth = "20 GB/s")";

struct Standing {
    double ratio = 1; ///< of auto's speed to the best
    Algorithm best = Algorithm::Linear;
};

Standing judge(Collective kind, Rank ranks, std::int64_t bytes) {
    const ReduceOp reduce = reduces(kind) ? ReduceOp::Sum : ReduceOp::None;
    TrialRequest request{
        .call = {.collective = kind,
                 .ranks = ranks,
                 .root = 0,
                 .reduce = reduce,
                 .count = bytes / 8,
                 .bytes = bytes},
        .ranks = std::vector<Rank>(ranks),
        .lab = std::make_shared<const Lab>(must(readLab(
            {fmt::format("ranks = {}\nsteps = [{{ rank = 'all', op = 'barrier' }}]\n{}", ranks, kNetwork)}))),
        .channel = ChannelKind::Am,
        .tuning = {{"preset", "fast"}}};
    std::iota(request.ranks.begin(), request.ranks.end(), 0);
    std::vector<AlgorithmTrial> trials = must(tryAlgorithms(request, nullptr));
    // auto leaves it out on purpose, for the time that it takes from the root.
    std::erase_if(trials, [kind](const AlgorithmTrial& trial) {
        return kind == Collective::Bcast && trial.algorithm == Algorithm::Linear;
    });
    const Algorithm chosen = chooseAlgorithm({kind, Algorithm::Auto, ranks, bytes, reduce}).algorithm;
    const AlgorithmTrial& best = *std::ranges::min_element(trials, {}, &AlgorithmTrial::nanoseconds);
    const AlgorithmTrial& own = *std::ranges::find(trials, chosen, &AlgorithmTrial::algorithm);
    return {static_cast<double>(best.nanoseconds) / static_cast<double>(own.nanoseconds), best.algorithm};
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape): a benchmark may end that way
    using enum Collective;
    double least = 1;
    for (const Collective kind : {Bcast, Gather, Scatter, Allreduce, Allgather, Alltoall}) {
        for (const Rank ranks : {4, 6, 16, 24, 64}) {
            fmt::print("{} on {}:", nameOf(kind), ranks);
            const std::int64_t most =
                kind == Allgather || kind == Alltoall ? 256 * kMiB / ranks / ranks : kMiB;
            for (std::int64_t bytes = 16; bytes <= std::min(most, kMiB); bytes *= 4) {
                const auto [ratio, best] = judge(kind, ranks, bytes);
                least = std::min(least, ratio);
                fmt::print("{}", ratio < 0.95 ? fmt::format("  {} {:.2f} of {}", formatBytes(bytes), ratio,
                                                            nameOf(best))
                                              : "");
            }
            fmt::print("\n");
        }
    }
    fmt::print("\nAll other sizes reach 0.95. The least is {:.2f}, target {}{}\n", least, kLeastOfBest,
               least >= kLeastOfBest ? "" : "  MISSED");
    return least >= kLeastOfBest ? 0 : 1;
}
