// The border between the engine, which decides what to send, and a channel, which decides how it travels.
//
// A channel never blocks, sleeps or reads a clock: whoever owns the link waits for it, live or simulated.
// The engine hands over whole messages. Cutting them into fragments, and loading IOVs with an Outflow and
// an Inflow, is the channel's part.
#pragma once

#include "core/base/peer_memory.h"
#include "core/engine/inflow.h"
#include "core/wire/short_head.h"

#include <limits>

namespace rankscope {

/// The engine owns it. The channel borrows it from send() until it reports it sent, withdrawn or lost.
struct OutgoingPacket {
    PacketHeader header; ///< the channel sets `sequence` and `tokens`
    BodyBytes shortBody{};
    Bytes longBody; ///< for one that does not fit in shortBody
    Subject subject;
    Request* send = nullptr; ///< set if the packet moves that request's envelope or payload
    ListNode<OutgoingPacket> queued;
    bool started = false; ///< it has been announced as sent, whether or not a byte has left

    /// Clears what the outbox does not set for each packet.
    void recycle() {
        longBody.clear();
        send = nullptr;
        queued = {};
        started = false;
    }

    [[nodiscard]] ByteView body() const {
        return longBody.empty() ? ByteView(shortBody).first(carriesPayload(header.type) ? 0 : header.length)
                                : longBody;
    }
};

/// A channel's way to move a rendezvous by RDMA. The engine matches and answers for the requests; this moves
/// the data, and ends with the host's payloadArrived() or payloadSent().
class RemoteMemory : Pinned {
public:
    virtual ~RemoteMemory() = default;

    /// Where the receiver can read the send's data from, if anywhere. That holds until release().
    virtual std::optional<RemoteRange> expose(Request& send) = 0;

    /// The receiver needs no more of the send. False if writes of it are still under way.
    virtual bool release(const Request& send) = 0;

    /// Fetches the message that `receive` has matched.
    virtual void pull(Request& receive, const std::optional<RemoteRange>& source) = 0;

    /// windowArrived() and dataLanded() return false if the transfer does not expect that message now.
    virtual bool windowArrived(Request& send, Window window) = 0;
    virtual bool dataLanded(const Request& receive, LandedRange range) = 0;

    /// See Transfer::lifetimeKnown.
    virtual void forget(ByteView memory) = 0;

    /// Lets the peers read and write a window's memory until closeWindow(). Nothing if the device refuses.
    virtual std::optional<RemoteRange> openWindow(WindowId window, std::span<std::byte> memory) = 0;
    virtual void closeWindow(WindowId window) = 0;
    /// Writes a send into a window of its peer, or reads a receive from there, which must be one block. The
    /// addresses of `target` are displacements in that window. A packet must have come from the peer before.
    virtual void access(Request& request, const RemoteRange& window, const Segment& target) = 0;
};

/// What the engine may ask of a channel. It chooses protocols by these, never by the channel's name.
struct ChannelLimits {
    std::int64_t maxEagerBytes = std::numeric_limits<std::int64_t>::max();
    RemoteMemory* rdma = nullptr;
};

/// Packets that a channel has accepted, and that it has taken in whole; an RDMA operation counts as sent
/// while it is outstanding. Summed over all ranks the two are equal exactly when nothing is in flight, unless
/// a connection was lost.
struct Traffic {
    std::int64_t sent = 0;
    std::int64_t received = 0;
    std::int64_t lostPeers = 0;

    RS_FIELDS(sent, received, lostPeers)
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

    /// Does both of those for a whole standard message, if nothing is watched and it needs no answer and no
    /// IOV. False if it did nothing.
    virtual bool takeInAtOnce(Rank source, const ShortHead& head, ByteView payload) = 0;

    /// RemoteMemory calls these to send a packet of its protocol, and to report the end of a send's writes.
    virtual void sendControl(const PacketHeader& header, const Subject& subject, ByteView body) = 0;
    virtual void payloadSent(Request& send) = 0;

    /// The channel has let go of all packets for `peer`, and of `unfinished`, the payload that was arriving.
    virtual void peerLost(Rank peer, const Delivery& unfinished) = 0;
};

class Channel : Pinned {
public:
    virtual ~Channel() = default;

    [[nodiscard]] virtual ChannelLimits limits() = 0;
    [[nodiscard]] virtual Traffic traffic() const = 0;

    /// Packets to one peer leave in the order given. One may be reported sent before this returns. A peer
    /// is never reported lost from here, and progress() returns any error that is met.
    virtual void send(OutgoingPacket& packet) = 0;

    /// Sends a whole EAGER message at once, if nothing is in its way. It makes no event, and fails for a peer
    /// to which no connection is open.
    virtual bool sendAtOnce(PacketHeader& header, ByteView payload) = 0;

    /// Whether that rank will be able to read this one's memory, once they are connected.
    [[nodiscard]] virtual bool sharesMemoryWith(Rank /*peer*/) const { return false; }

    /// Null unless a connection to the peer is open, and shares memory. It is valid until the peer is lost.
    virtual PeerMemory* peerMemory(Rank peer) = 0;

    /// Writes the sends that wait for a batch, as far as the link takes them.
    virtual void flush() {}

    /// Takes a packet back, if no part of it has left.
    virtual bool withdraw(OutgoingPacket& packet) = 0;

    /// The peer is known to be gone, whatever its connection says and if it has one. What it has sent is
    /// still taken in, and then it is reported lost.
    virtual Result<> giveUpOn(Rank peer) = 0;

    /// Does what can be done now, and says whether anything was. An error ends the run.
    virtual Result<bool> progress() = 0;

    /// Does what progress() does, but only on connections that are open. That is quicker, for a rank that
    /// spins.
    virtual Result<bool> serveOpen() = 0;

    /// True only if serveOpen() would do nothing. It is much quicker.
    [[nodiscard]] virtual bool idle() const = 0;

    /// Does the part of progress() that makes connections, and takes in no message.
    virtual Result<bool> serveHandshakes() = 0;

    /// Whether a packet waits for a connection to be made.
    [[nodiscard]] virtual bool connecting() const = 0;
};

} // namespace rankscope
