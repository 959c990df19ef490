// What all channels have in common: a connection to each peer, made on first use, and served in turn.
#pragma once

#include "channels/common/connector.h"

namespace rankscope {

/// One peer's part of a channel. It takes packets from the start, and keeps them until it has a stream.
class Connection : Pinned {
public:
    virtual ~Connection() = default;

    /// `stream` is one that the channel's Dialer made, and has been through the handshake.
    virtual void attach(std::unique_ptr<Stream> stream) = 0;

    /// See Channel.
    virtual void send(OutgoingPacket& packet) = 0;
    virtual bool withdraw(OutgoingPacket& packet) = 0;
    virtual bool sendAtOnce(PacketHeader& /*header*/, ByteView /*payload*/) { return false; }
    virtual PeerMemory* peerMemory() { return nullptr; }

    /// Sends and takes in what it can, up to a bound that keeps one busy peer from starving the others.
    virtual Result<Activity> serve() = 0;
    [[nodiscard]] virtual bool idle() const { return false; }

    /// Lets go of the stream for good. Gives where the payload goes that was arriving, if one was.
    virtual Delivery close() = 0;

    /// The connection's traffic, except for what has come through send(), which the channel counts.
    [[nodiscard]] virtual Traffic traffic() const = 0;
};

class ConnectedChannel : public Channel {
public:
    [[nodiscard]] ChannelLimits limits() override { return {}; }
    [[nodiscard]] Traffic traffic() const final;

    void send(OutgoingPacket& packet) final;
    bool withdraw(OutgoingPacket& packet) final;
    bool sendAtOnce(PacketHeader& header, ByteView payload) final;
    PeerMemory* peerMemory(Rank peer) final;
    Result<> giveUpOn(Rank peer) final;
    Result<bool> progress() final;
    [[gnu::noinline]] Result<bool> serveOpen() override;
    [[nodiscard]] bool idle() const override;
    Result<bool> serveHandshakes() final;
    [[nodiscard]] bool connecting() const final;

protected:
    /// `tokens` is for the event that says that a connection is open.
    ConnectedChannel(ChannelHost& host, Dialer dialer, const Secret& secret, std::int64_t tokens = 0);

    virtual std::unique_ptr<Connection> makeConnection(Rank peer) = 0;

    [[nodiscard]] ChannelHost& host() const { return *host_; }
    Connection& connectionTo(Rank peer) { return *lineTo(peer).connection; }

    /// Keeps the first error that was met where it could not be returned. progress() returns it.
    void noteFault(Result<> result);

private:
    enum class PeerState : std::uint8_t { Dialling, Open, Lost };

    struct PeerConnection {
        Rank peer = 0;
        std::unique_ptr<Connection> connection;
        PeerState state = PeerState::Dialling;
    };

    PeerConnection& lineTo(Rank peer);
    [[gnu::noinline]] void lose(PeerConnection& line);

    ChannelHost* host_;
    Connector connector_;
    std::vector<Connector::Outcome> outcomes_;
    PeerTable<PeerConnection> byPeer_;
    std::vector<PeerConnection*> inUse_;
    /// The line that is served first, so that all get their share of what they compete for.
    std::size_t turn_ = 0;
    Traffic traffic_;
    std::optional<Error> fault_;
};

} // namespace rankscope
