#include "core/collective/catalogue.h"

#include "core/collective/algorithms/algorithms.h"

namespace rankscope {
namespace {

using namespace algorithms;

enum class Needs : std::uint8_t { Nothing, Commuting, EqualCounts };

struct Entry {
    Collective kind;
    Algorithm algorithm;
    void (*plan)(Builder&);
    std::string_view doing;
    std::string_view thenDoing; ///< in its second phase, if it has one
    Needs needs = Needs::Nothing;
};

constexpr std::string_view kDown = "Each rank that has the data sends it to one that has not.";
constexpr std::string_view kUp =
    "Half of the remaining ranks send their partial results, and the others combine them.";
constexpr std::string_view kPassOn = "Each rank passes one block to the right.";
constexpr std::string_view kDouble = "Pairs of ranks swap all the blocks that they have, which doubles them.";
constexpr std::string_view kHalve =
    "Pairs of ranks swap half of their blocks, and each combines the half that it keeps.";
constexpr std::string_view kChain = "One rank adds its own part, and passes the result to the next.";
constexpr std::string_view kPrefix =
    "Each rank sends its partial result twice as far as in the round before.";

/// The first of each kind is the classic one, and needs nothing.
constexpr auto kEntries = std::to_array<Entry>({
    {Collective::Barrier, Algorithm::Dissemination, barrierDissemination,
     "Each rank signals a rank twice as far away as in the round before."},
    {Collective::Barrier, Algorithm::Linear, barrierLinear, "All ranks report to the first.",
     "The first rank lets all others go."},
    {Collective::Bcast, Algorithm::Binomial, bcastBinomial, kDown},
    {Collective::Bcast, Algorithm::Linear, bcastLinear, "The root sends all of the data to each rank."},
    {Collective::Bcast, Algorithm::Chain, bcastChain, "One rank passes all of the data to the next."},
    {Collective::Bcast, Algorithm::ScatterAllgather, bcastScatterAllgather,
     "Each rank that has several blocks gives half of them away.",
     "Each rank passes one block to the right, unless its neighbour has it already."},
    {Collective::Gather, Algorithm::Linear, gatherLinear, "Each rank sends its block to the root."},
    {Collective::Gather,
     Algorithm::Binomial,
     gatherBinomial,
     "Half of the remaining ranks send all the blocks that they have collected.",
     {},
     Needs::EqualCounts},
    {Collective::Scatter, Algorithm::Linear, scatterLinear, "The root sends each rank its block."},
    {Collective::Scatter,
     Algorithm::Binomial,
     scatterBinomial,
     "Each rank that has several blocks gives half of them away.",
     {},
     Needs::EqualCounts},
    {Collective::Allgather, Algorithm::Ring, allgatherRing, kPassOn},
    {Collective::Allgather, Algorithm::RecursiveDoubling, allgatherRecursiveDoubling, kDouble},
    {Collective::Allgather, Algorithm::Bruck, allgatherBruck,
     "Each rank sends the blocks that it has to the left, twice as far as in the round before."},
    {Collective::Alltoall, Algorithm::Linear, alltoallLinear, "Each rank sends to all others at once."},
    {Collective::Alltoall, Algorithm::Pairwise, alltoallPairwise,
     "Each rank sends one block, one rank further than in the round before."},
    {Collective::Alltoall,
     Algorithm::Bruck,
     alltoallBruck,
     "Each rank sends about half of its blocks in one message, twice as far as in the round before.",
     {},
     Needs::EqualCounts},
    {Collective::Reduce, Algorithm::Binomial, reduceBinomial, kUp},
    {Collective::Reduce, Algorithm::Linear, reduceLinear,
     "Each rank sends its data to the root, which combines it."},
    {Collective::Allreduce, Algorithm::ReduceBcast, allreduceReduceBcast, kUp,
     "Each rank that has the result sends it to one that has not."},
    {Collective::Allreduce, Algorithm::RecursiveDoubling, allreduceRecursiveDoubling,
     "Pairs of ranks swap their whole partial results, and both combine them."},
    {Collective::Allreduce, Algorithm::Ring, allreduceRing,
     "Each rank passes one block to the right, and its neighbour adds its own part.",
     "Each rank passes one finished block to the right.", Needs::Commuting},
    {Collective::Allreduce, Algorithm::Rabenseifner, allreduceRabenseifner, kHalve,
     "Pairs of ranks swap their finished blocks, which doubles them."},
    {Collective::ReduceScatter, Algorithm::ReduceThenScatter, reduceThenScatter, kUp,
     "The first rank sends each rank its block of the result."},
    {Collective::ReduceScatter,
     Algorithm::RecursiveHalving,
     reduceScatterRecursiveHalving,
     kHalve,
     {},
     Needs::Commuting},
    {Collective::Scan, Algorithm::Chain, scanChain, kChain},
    {Collective::Scan, Algorithm::RecursiveDoubling, scanRecursiveDoubling, kPrefix},
    {Collective::Exscan, Algorithm::Chain, scanChain, kChain},
    {Collective::Exscan, Algorithm::RecursiveDoubling, scanRecursiveDoubling, kPrefix},
});

/// By kind and algorithm. The classic one also stands under Algorithm::Classic.
constexpr auto kIndex = [] {
    std::array<std::array<const Entry*, kNames<Algorithm>.size()>, kNames<Collective>.size()> index{};
    for (const Entry& entry : kEntries) {
        auto& ofKind = index.at(static_cast<std::size_t>(entry.kind));
        ofKind.at(static_cast<std::size_t>(entry.algorithm)) = &entry;
        ofKind.front() = ofKind.front() != nullptr ? ofKind.front() : &entry;
    }
    return index;
}();

/// Null if the collective has no such algorithm.
const Entry* entryOf(Collective kind, Algorithm algorithm) {
    return kIndex.at(static_cast<std::size_t>(kind)).at(static_cast<std::size_t>(algorithm));
}

/// About where the time for a message's bytes passes that for its latency and handling.
constexpr std::int64_t kSmall = std::int64_t{16} * 1024;

Choice bySize(bool small, Algorithm ifSmall, Algorithm ifLarge) {
    return small ? Choice{ifSmall, AlgorithmReason::SmallData} : Choice{ifLarge, AlgorithmReason::LargeData};
}

Choice chooseAllreduce(const ChoiceInput& input, bool powerOfTwo) {
    // Ranks may describe the same data by different counts of their own types, which cannot be cut alike.
    if (isUsers(input.reduce)) {
        return {Algorithm::RecursiveDoubling, AlgorithmReason::UserOperation};
    }
    constexpr std::int64_t kMostDoubled = std::int64_t{8} * 1024;
    const bool ring = !powerOfTwo && input.bytes / input.size > kMostDoubled;
    return bySize(input.bytes <= kMostDoubled, Algorithm::RecursiveDoubling,
                  ring ? Algorithm::Ring : Algorithm::Rabenseifner);
}

/// Never linear. That ends sooner for little data, but keeps the root from its next call for longer.
Choice chooseBcast(const ChoiceInput& input) {
    constexpr std::int64_t kLeastScatteredBlock = 2048;

    if (input.size <= 4) {
        return {Algorithm::Binomial, AlgorithmReason::FewRanks};
    }
    return bySize(input.bytes <= 2 * kSmall || input.bytes / input.size < kLeastScatteredBlock,
                  Algorithm::Binomial, Algorithm::ScatterAllgather);
}

/// docs/collectives.md has these rules as a table. `./dev bench algorithms` compares them with the best
/// choices.
Choice chooseAutomatically(const ChoiceInput& input) {
    // A rank sends about so many small messages in the time that a tree's rounds take.
    constexpr Rank kFewRanks = 32;
    constexpr std::int64_t kTiny = 128;
    const bool powerOfTwo = (input.size & (input.size - 1)) == 0; // std::has_single_bit would be a call
    const bool few = input.size <= kFewRanks;
    switch (input.kind) {
    case Collective::Barrier: return {Algorithm::Dissemination, AlgorithmReason::FewestRounds};
    case Collective::Bcast: return chooseBcast(input);
    case Collective::Gather:
    case Collective::Scatter:
        return few ? Choice{Algorithm::Linear, AlgorithmReason::FewRanks}
                   : bySize(input.bytes <= kTiny, Algorithm::Binomial, Algorithm::Linear);
    case Collective::Allgather:
        return bySize(input.bytes <= kSmall, powerOfTwo ? Algorithm::RecursiveDoubling : Algorithm::Bruck,
                      Algorithm::Ring);
    case Collective::Alltoall:
        if (input.countsVary || few) {
            return {Algorithm::Linear, few ? AlgorithmReason::FewRanks : AlgorithmReason::CountsVary};
        }
        return bySize(input.bytes <= kSmall, input.bytes <= kTiny ? Algorithm::Bruck : Algorithm::Linear,
                      Algorithm::Pairwise);
    case Collective::Allreduce: return chooseAllreduce(input, powerOfTwo);
    case Collective::Reduce: return {Algorithm::Binomial, AlgorithmReason::FewestRounds};
    case Collective::ReduceScatter: return {Algorithm::RecursiveHalving, AlgorithmReason::FewestRounds};
    default: return {Algorithm::RecursiveDoubling, AlgorithmReason::FewestRounds};
    }
}

} // namespace

std::vector<Algorithm> algorithmsOf(Collective kind) {
    std::vector<Algorithm> all;
    for (const Entry& entry : kEntries) {
        if (entry.kind == kind) {
            all.push_back(entry.algorithm);
        }
    }
    return all;
}

Result<Algorithm> parseAlgorithm(Collective kind, std::string_view name) {
    std::string plain(name);
    std::ranges::replace_if(plain, [](char letter) { return letter == '-' || letter == ' '; }, '_');
    const std::optional<Algorithm> named = enumNamed<Algorithm>(plain);
    if (named && (named == Algorithm::Auto || entryOf(kind, *named) != nullptr)) {
        return *named;
    }
    std::vector<std::string_view> known;
    std::ranges::transform(algorithmsOf(kind), std::back_inserter(known), nameOf<Algorithm>);
    known.insert(known.end(), {nameOf(Algorithm::Auto), nameOf(Algorithm::Classic)});
    return unknownName(std::string(nameOf(kind)) + " algorithm", name, known);
}

Choice chooseAlgorithm(const ChoiceInput& input) {
    if (isOfNeighbors(input.kind)) {
        return {Algorithm::Linear, AlgorithmReason::OnlyOne};
    }
    if (input.inter && input.kind != Collective::Barrier) {
        return {Algorithm::Linear, AlgorithmReason::Intercommunicator};
    }
    const Algorithm classic = entryOf(input.kind, Algorithm::Classic)->algorithm;
    if (input.wanted == Algorithm::Classic) {
        return {classic, AlgorithmReason::Classic};
    }
    const Choice choice = input.wanted == Algorithm::Auto ? chooseAutomatically(input) : Choice{input.wanted};
    switch (entryOf(input.kind, choice.algorithm)->needs) {
    case Needs::Commuting:
        if (!commutes(input.reduce)) {
            return {input.kind == Collective::Allreduce ? Algorithm::Rabenseifner : classic,
                    AlgorithmReason::NotCommutative};
        }
        break;
    case Needs::EqualCounts:
        if (input.countsVary) {
            return {classic, AlgorithmReason::CountsVary};
        }
        break;
    case Needs::Nothing: break;
    }
    return choice;
}

bool isPlannable(const PlanShape& shape) {
    const auto isPlace = [&](Rank place) { return place >= 0 && place < shape.size; };
    if (!isKnown(shape.kind) || !isKnown(shape.algorithm) || !isPlace(shape.place) ||
        !isPlace(shape.firstSide) ||
        (hasRoot(shape.kind) && !isPlace(shape.root) && (!shape.inter() || shape.root != kNullRank))) {
        return false;
    }
    return isOfNeighbors(shape.kind) || (shape.inter() && shape.kind != Collective::Barrier) ||
           entryOf(shape.kind, shape.algorithm) != nullptr;
}

void makePlan(const PlanShape& shape, const Neighbors* neighbors, Plan& plan) {
    Builder builder(plan, shape);
    if (neighbors != nullptr) {
        withNeighbors(builder, *neighbors);
    } else if (shape.inter() && shape.kind != Collective::Barrier) {
        betweenGroups(builder);
    } else if (shape.size > 1) {
        entryOf(shape.kind, shape.algorithm)->plan(builder);
    } else if (shape.kind != Collective::Barrier && shape.kind != Collective::Bcast &&
               shape.kind != Collective::Exscan) {
        builder.copy(kInput, kOutput);
    }
    builder.wait();
}

std::string_view describeRound(const PlanShape& shape, int round, int rounds) {
    if (isOfNeighbors(shape.kind)) {
        return "Each rank sends to its neighbours.";
    }
    if (shape.inter() && shape.kind != Collective::Barrier) {
        return round == 1 ? "The data goes to the other group."
                          : "The first rank of each group hands out the result.";
    }
    const Entry& entry = *entryOf(shape.kind, shape.algorithm);
    const bool folds = shape.algorithm == Algorithm::Rabenseifner ||
                       shape.algorithm == Algorithm::RecursiveHalving ||
                       (shape.algorithm == Algorithm::RecursiveDoubling &&
                        (shape.kind == Collective::Allreduce || shape.kind == Collective::Allgather));
    if (folds && !std::has_single_bit(static_cast<unsigned>(shape.size)) && (round == 1 || round == rounds)) {
        return round == 1
                   ? "Some ranks hand their data to a neighbour and rest, so that a power of two is left."
                   : "The ranks that have rested get their results.";
    }
    if (shape.kind == Collective::Reduce && shape.algorithm == Algorithm::Binomial &&
        round > ceilLog2(shape.size)) {
        return "The first rank passes the result to the root.";
    }
    const bool treeFirst =
        shape.algorithm == Algorithm::ScatterAllgather || shape.kind == Collective::ReduceScatter;
    return entry.thenDoing.empty() || round <= (treeFirst ? ceilLog2(shape.size) : rounds / 2)
               ? entry.doing
               : entry.thenDoing;
}

} // namespace rankscope
