// One rank's part in a collective call: rounds of sends, receives and local steps. A plan speaks of blocks
// and of places in the group, so it is the same for every datatype, count and communicator.
#pragma once

#include "core/events/collective_terms.h"

namespace rankscope {

/// All that a plan depends on, but for a rank's neighbours.
struct PlanShape {
    Collective kind = Collective::Barrier;
    Algorithm algorithm = Algorithm::Linear;
    bool commutes = true;
    bool inPlace = false; ///< of a reduction or an alltoall: the input is the output
    Rank size = 1;
    Rank place = 0;
    Rank root = kNullRank; ///< stays so on the ranks of an intercommunicator that take no part
    Rank firstSide = 0;    ///< an intercommunicator's two groups are the places below this, and the rest

    friend bool operator==(const PlanShape&, const PlanShape&) = default;

    [[nodiscard]] bool inter() const { return firstSide != 0; }
    /// The places whose data the rank gets: those of the other group, or else all.
    [[nodiscard]] Rank firstPeer() const { return place < firstSide ? firstSide : 0; }
    [[nodiscard]] Rank peerCount() const {
        return inter() && place >= firstSide ? firstSide : size - firstSide;
    }
};

/// Places, or kNullRank. A rank may stand more than once.
struct Neighbors {
    std::vector<Rank> sources;
    std::vector<Rank> destinations;
    bool cartesian = false; ///< each axis has two, and what is sent to the one side arrives from the other
};

/// The send buffer, the receive buffer, and two that the plan may use as it likes.
enum class Space : std::uint8_t { Input, Output, Temp, Spare };

struct Blocks {
    Space space = Space::Output;
    std::int32_t first = 0;
    std::int32_t count = 1;
};

struct Action {
    /// A send or receive only begins, and a Wait lasts until all are complete. Copy and Reduce have two
    /// ranges of blocks, and set the second to the first, or to `first op second`.
    enum class Kind : std::uint8_t { Send, Receive, Wait, Copy, Reduce };

    Kind kind = Kind::Wait;
    std::int32_t round = 0; ///< from 1; local steps before the first have 0
    Rank peer = 0;
    std::uint32_t firstRange = 0;
    std::uint32_t rangeCount = 0;
};

/// Each round ends with all of its transfers complete. No plan depends on a send being buffered.
struct Plan {
    PlanShape shape;
    std::vector<Action> actions;
    std::vector<Blocks> ranges;
    std::int32_t rounds = 0; ///< of the whole call

    /// Into how many blocks a bcast or a reduction cuts its buffers. The others have a block for each rank.
    std::int32_t cut = 1;
    /// Temp and Spare of a reduction are like its input. Otherwise Temp has so many packed blocks.
    std::int32_t tempBlocks = 0;
    bool usesTemp = false;
    bool usesSpare = false;
    bool reusable = false; ///< for its owner to set: it is what its shape alone gives

    [[nodiscard]] std::span<const Blocks> rangesOf(const Action& action) const {
        return std::span(ranges).subspan(action.firstRange, action.rangeCount);
    }
};

} // namespace rankscope
