// The counts behind a lab's barrier: envelopes begun towards each rank, and taken in, between two barriers.
#pragma once

#include "core/base/peer_table.h"
#include "core/wire/packet.h"

#include <algorithm>
#include <utility>

namespace rankscope {

/// A rank that has left a barrier may send to one that is still in it, and that envelope must not stand in
/// for an earlier one on a slower connection. So envelopes carry the parity of their sender's epoch, which
/// is enough because no rank gets two barriers ahead.
class EnvelopeCounts {
public:
    explicit EnvelopeCounts(Rank ranks) : ranks_(ranks), begun_(ranks) {}

    /// How many barriers this rank has entered.
    [[nodiscard]] std::int64_t epoch() const { return epoch_; }

    void noteBegun(PacketHeader& header) {
        ++begun_[header.dest];
        header.set(PacketFlag::OddEpoch, (epoch_ & 1) != 0);
    }
    void noteWithdrawn(Rank dest) { --begun_[dest]; }
    void noteTakenIn(bool oddEpoch) { ++takenIn_[oddEpoch ? 1 : 0]; }

    /// Enters a barrier. Returns the closed epoch's envelopes towards each rank.
    std::vector<std::int64_t> closeEpoch() {
        ++epoch_;
        const PeerTable closed = std::exchange(begun_, PeerTable<std::int64_t>(ranks_));
        std::vector<std::int64_t> counts(ranks_);
        for (Rank rank = 0; rank < ranks_; ++rank) {
            counts[rank] = closed[rank];
        }
        return counts;
    }

    /// Leaves the barrier if all `total` envelopes of the closed epoch have been taken in.
    bool settleEpoch(std::int64_t total) {
        std::int64_t& takenIn = takenIn_[(epoch_ - 1) % 2];
        if (takenIn < total) {
            return false;
        }
        takenIn -= total;
        return true;
    }

private:
    Rank ranks_;
    PeerTable<std::int64_t> begun_;
    std::array<std::int64_t, 2> takenIn_{};
    std::int64_t epoch_ = 0;
};

} // namespace rankscope
