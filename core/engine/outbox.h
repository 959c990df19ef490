// Every packet that the engine sends passes through here, and takes along the credits owed to its peer.
#pragma once

#include "core/engine/channel.h"
#include "core/engine/shares.h"

namespace rankscope {

class Outbox : Pinned {
public:
    explicit Outbox(RankContext& context);

    /// Must come before anything is sent.
    void attach(Channel& channel) {
        channel_ = &channel;
        limits_ = channel.limits();
    }

    [[nodiscard]] const ChannelLimits& limits() const { return limits_; }
    Shares& shares() { return shares_; }

    /// Whether the peer may read a lone message from this rank's memory.
    [[nodiscard]] bool offersMemoryTo(Rank peer) const {
        return context_->tuning.singleCopy != SingleCopy::Off && channel_->sharesMemoryWith(peer);
    }
    PeerMemory* peerMemory(Rank peer) { return channel_->peerMemory(peer); }

    /// Sends a packet that no request waits on.
    [[gnu::noinline]] void sendControl(const PacketHeader& header, const Subject& subject,
                                       ByteView body = {});

    /// Sends the envelope or the payload of `send`, which holds the packet until it has gone.
    [[gnu::noinline]] void sendFor(Request& send, const PacketHeader& header, ByteView body = {});

    /// Sends all of an eager message without a packet to wait in, if that can be done.
    bool sendAtOnce(PacketHeader& header, ByteView payload);

    void flush() {
        if (mayHoldBatch_) [[unlikely]] {
            flushBatch();
        }
    }

    /// Takes back the packet of `send`, if no part of it has left.
    bool withdraw(Request& send);

    void release(OutgoingPacket& packet);

    /// An eager message of `bytes` from `source` no longer takes up memory here.
    void consumed(Rank source, std::int64_t bytes);

    /// Pays what is owed, in a packet of its own.
    [[gnu::noinline]] void sendCredits(Rank source);

    /// Takes in the credits that a packet brought.
    Result<> receiveCredits(const PacketHeader& header);

    /// Packets to a lost peer are dropped.
    void markLost(Rank peer) { anyLost_ = lost_[peer] = true; }
    [[nodiscard]] bool isLost(Rank peer) const { return anyLost_ && peer >= 0 && lost_[peer]; }

private:
    OutgoingPacket& prepare(const PacketHeader& header, const Subject& subject, ByteView body);
    [[gnu::noinline]] void flushBatch();
    void address(PacketHeader& header, const Subject& subject);

    RankContext* context_;
    Channel* channel_ = nullptr;
    ChannelLimits limits_;
    Shares shares_;
    Pool<OutgoingPacket> packets_;
    PeerTable<bool> lost_;
    bool anyLost_ = false;
    bool mayHoldBatch_ = false;
};

/// The error for a packet that no right peer would have sent. `fault` completes "a packet from rank 1 ...".
[[gnu::cold, gnu::noinline]] ErrorValue protocolError(PacketType type, Rank source, std::string_view fault);
inline ErrorValue protocolError(const PacketHeader& header, std::string_view fault) {
    return protocolError(header.type, header.source, fault);
}

} // namespace rankscope
