// The border between the engine, which decides what to send, and a channel, which decides how it travels.
//
// A channel never blocks, sleeps or reads a clock: whoever owns the link waits for it, live or simulated.
// The engine hands over whole messages. Cutting them into fragments, and loading IOVs with an Outflow and
// an Inflow, is the channel's part.
#pragma once

#include "core/engine/inflow.h"

#include <limits>

namespace rankscope {

/// The engine owns it. The channel borrows it from send() until it reports it sent, withdrawn or lost.
struct OutgoingPacket {
    PacketHeader header; ///< the channel sets `sequence` and `tokens`
    BodyBytes body{};
    Subject subject;
    Request* send = nullptr; ///< set if the packet moves that request's envelope or payload
    ListNode<OutgoingPacket> queued;
};

/// What the engine may ask of a channel. It chooses protocols by these, never by the channel's name.
struct ChannelLimits {
    std::int64_t maxEagerBytes = std::numeric_limits<std::int64_t>::max();
};

/// Packets that a channel has accepted, and that it has taken in whole. Summed over all ranks the two are
/// equal exactly when nothing is in flight.
struct Traffic {
    std::int64_t sent = 0;
    std::int64_t received = 0;

    RS_FIELDS(sent, received)
    friend bool operator==(const Traffic&, const Traffic&) = default;
};

/// The engine, as its channel sees it. Any of these calls may send further packets.
class ChannelHost : Pinned {
public:
    virtual ~ChannelHost() = default;

    virtual RankContext& context() = 0;

    /// The link has taken the packet's last byte.
    virtual void packetSent(OutgoingPacket& packet) = 0;

    /// Called in the order in which one peer sent. The channel has checked the header's sizes, source and
    /// destination. If the result is true, the channel moves the payload there and calls payloadArrived().
    virtual Result<Delivery> packetArrived(const PacketHeader& header, ByteView body) = 0;
    virtual void payloadArrived(const Delivery& delivery) = 0;

    /// The channel has let go of all packets for `peer`, and of `unfinished`, the payload that was arriving.
    virtual void peerLost(Rank peer, const Delivery& unfinished) = 0;
};

class Channel : Pinned {
public:
    virtual ~Channel() = default;

    [[nodiscard]] virtual ChannelLimits limits() const = 0;
    [[nodiscard]] virtual Traffic traffic() const = 0;

    /// Packets to one peer leave in the order given. One may be reported sent before this returns. A peer
    /// is only ever reported lost from progress(), which also returns any error met here.
    virtual void send(OutgoingPacket& packet) = 0;

    /// Takes a packet back, if no part of it has left.
    virtual bool withdraw(OutgoingPacket& packet) = 0;

    /// Does what can be done now, and says whether anything was. An error ends the run.
    virtual Result<bool> progress() = 0;
};

} // namespace rankscope
