// Where one rank's channel stands, as its events tell. The barrier's packets count here, since they take
// tokens and room like any other.
#pragma once

#include "core/events/event.h"

#include <map>

namespace rankscope {

/// One direction of a connection.
struct LaneView {
    std::optional<PacketHeader> packet; ///< the latest but for CREDIT and the handshake
    std::int64_t fragments = 0;         ///< of that packet's message or body, so far
    event::Io moved;                    ///< the latest write, read or copy of it

    RS_FIELDS(packet, fragments, moved)
};

struct ConnectionView {
    ConnectionChange state = ConnectionChange::Connecting;
    LaneView out;
    LaneView in;
    std::int64_t queued = 0;           ///< not counting the active send
    std::optional<WaitReason> waiting; ///< why the next packet has not gone

    std::int64_t tokens = 0; ///< that each side may spend; zero on a channel without them
    std::int64_t spent = 0;
    std::int64_t owed = 0;

    std::int64_t outstanding = 0; ///< work requests
    std::int64_t depth = 0;
    std::map<WorkKind, std::int64_t> completed;

    RS_FIELDS(state, out, in, queued, waiting, tokens, spent, owed, outstanding, depth, completed)

    [[nodiscard]] bool outOfTokens() const { return tokens > 0 && spent >= tokens; }
};

struct ChannelState {
    std::map<Rank, ConnectionView> connections;
    std::int64_t sendTokensTaken = 0;                      ///< means something on gm only
    std::map<std::uint32_t, event::RegionChanged> regions; ///< by key
    std::int64_t regionsReused = 0;

    RS_FIELDS(connections, sendTokensTaken, regions, regionsReused)

    /// `event` is one of this rank's.
    void apply(const Event& event);

    /// A packet for `dest` has left the send queue unsent.
    void withdraw(Rank dest);
};

} // namespace rankscope
