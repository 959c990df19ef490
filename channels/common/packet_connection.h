// A connection that cuts payloads and bodies into packets of at most packet_size bytes, and puts them
// together again. With nothing waiting and nothing in the way, a message goes at once. One that has started
// and cannot go on is the active send, and the others wait behind it in the send queue. Only CREDIT may pass
// it.
//
// A discipline decides the rest: what may stand in a packet's way, how it is framed, and how it is loaded.
#pragma once

#include "channels/common/connected_channel.h"
#include "channels/link/packet_link.h"
#include "core/engine/outflow.h"

namespace rankscope {

class PacketConnection : public Connection {
public:
    void attach(std::unique_ptr<Stream> stream) override;
    void send(OutgoingPacket& packet) final;
    bool withdraw(OutgoingPacket& packet) final;
    bool sendAtOnce(PacketHeader& header, ByteView payload) final;
    PeerMemory* peerMemory() final { return pipe_->peerMemory(); }
    [[gnu::noinline]] Result<Activity> serve() override;
    [[nodiscard]] bool idle() const final { return !hasBacklog() && pipe_->idle(); }
    Delivery close() override;
    [[nodiscard]] Traffic traffic() const override { return traffic_; }

protected:
    PacketConnection(ChannelHost& host, Rank peer, Loading loading);

    /// Besides a full link, what keeps a packet of this type from going now.
    [[nodiscard]] virtual std::optional<WaitReason> obstacle(PacketType type) const = 0;

    /// Called just before a packet is sent.
    virtual void stamp(PacketHeader& /*header*/) {}

    /// These hooks run before and after a packet is handled. The packet's buffer has been given back by the
    /// time of the second.
    virtual Result<> arriving(const PacketHeader& header) = 0;
    virtual void consumed(const PacketHeader& header) = 0;

    enum class TokenState : std::uint8_t { InOrder, CreditOwed, Miscounted };

    /// Stands for both hooks, after an EAGER packet that gave back so many tokens was taken in at once.
    virtual TokenState consumedAtOnce(std::uint16_t /*tokens*/) { return TokenState::InOrder; }

    /// Whether a CREDIT should go, although the engine has nothing to send.
    [[nodiscard]] virtual bool owesCredit() const { return false; }

    /// What stands before a packet's data. Unless overridden, it is the whole header.
    [[nodiscard]] virtual std::int64_t headSize(bool /*continued*/) const { return kHeaderSize; }
    virtual void writeHead(const PacketHeader& header, std::span<std::byte> out) const;

    /// `implied` is the header that the next fragment of what is arriving would have, if anything is.
    [[nodiscard]] virtual Result<PacketHeader> readHead(ByteView packet,
                                                        const std::optional<PacketHeader>& implied) const;

    [[nodiscard]] ChannelHost& host() const { return *host_; }
    [[nodiscard]] Rank peer() const { return peer_; }

private:
    struct Attempt {
        std::optional<WaitReason> obstacle;
        std::span<std::byte> packet;
    };

    [[nodiscard]] bool hasBacklog() const { return !queue_.empty() || !credits_.empty() || creditStalled_; }

    /// The size of what stands before the fragment at `offset` of the packet with the header `whole`.
    [[nodiscard]] std::int64_t headSizeOf(const PacketHeader& whole, std::int64_t offset) const;

    /// Numbers and stamps a fragment, and writes what stands before its data.
    void putHead(PacketHeader& header, std::span<std::byte> head);

    /// Claims room for the fragment at `offset`, unless something is in its way.
    Attempt attempt(const OutgoingPacket& packet, std::int64_t offset);

    /// Gives how much of the payload or body the fragment held.
    std::int64_t emit(OutgoingPacket& packet, std::int64_t offset, std::span<std::byte> out);
    [[gnu::noinline]] bool sendBehindHeader(PacketHeader& header, ByteView payload);
    /// Sends a whole message behind a head of this size, if the link has room.
    bool sendBehind(std::int64_t head, PacketHeader& header, ByteView payload);
    [[gnu::noinline]] bool flush();
    [[gnu::noinline]] bool flushCredits();

    [[gnu::noinline]] Result<Activity> takeTurn(ByteView packet);
    /// Nothing if it did nothing. See ChannelHost::takeInAtOnce().
    std::optional<TokenState> takeInAtOnce(ByteView packet);
    [[gnu::noinline]] Result<> takeIn(ByteView packet);
    [[nodiscard, gnu::noinline]] Result<PacketHeader> checkedHeader(ByteView packet) const;
    Result<> takePacket(const PacketHeader& header, ByteView data);

    [[gnu::noinline]] Result<> takeFragment(const PacketHeader& header, ByteView data);

    ChannelHost* host_;
    Recorder recorder_;
    Rank self_;
    Rank peer_;
    Loading loading_;
    std::int64_t packetSize_;
    bool shortHeads_;
    std::size_t turnEndingPacket_;
    std::unique_ptr<PacketPipe> pipe_;
    Traffic traffic_;

    IntrusiveList<OutgoingPacket> queue_;
    IntrusiveList<OutgoingPacket> credits_;
    bool stalled_ = false; ///< an event has said that the next fragment of the first in the queue cannot go
    bool flushing_ = false;
    bool creditStalled_ = false; ///< a CREDIT is owed, and found the link full
    std::int64_t sentBytes_ = 0;
    std::uint32_t sentSequence_ = 0;
    Outflow outflow_;

    std::optional<PacketHeader> first_; ///< of what is arriving
    std::int64_t arrivedBytes_ = 0;
    std::uint32_t arrivedSequence_ = 0;
    Bytes body_;
    Inflow inflow_;
};

} // namespace rankscope
