// The socket channel: one byte stream to each peer, written and read with non-blocking vectored calls.
#pragma once

#include "channels/socket/connector.h"
#include "channels/socket/packet_reader.h"
#include "channels/socket/packet_writer.h"

namespace rankscope {

class SocketChannel final : public Channel {
public:
    /// The link must outlive the channel.
    SocketChannel(ChannelHost& host, StreamLink& link, const Secret& secret);

    [[nodiscard]] ChannelLimits limits() const override { return {}; }
    [[nodiscard]] Traffic traffic() const override;

    void send(OutgoingPacket& packet) override;
    bool withdraw(OutgoingPacket& packet) override;
    Result<bool> progress() override;

private:
    struct Connection {
        Rank peer;
        PacketWriter writer;
        PacketReader reader;
        std::unique_ptr<Stream> stream; ///< null until the handshake is over, and once the peer is lost
        bool broken = false;            ///< a write or the handshake found the peer gone
        bool lost = false;              ///< and the engine has been told
    };

    Connection& connectionTo(Rank peer);
    Result<bool> serve(Connection& connection);
    static bool flush(Connection& connection);
    void lose(Connection& connection);

    ChannelHost* host_;
    StreamLink* link_;
    Recorder recorder_;
    Connector connector_;
    std::vector<Connector::Outcome> outcomes_;
    std::vector<std::unique_ptr<Connection>> byPeer_;
    std::vector<Connection*> inUse_;
    std::int64_t sent_ = 0;
    std::optional<Error> error_; ///< from send(), which cannot return it
};

} // namespace rankscope
