#include "channels/socket/socket_channel.h"

#include "channels/socket/packet_reader.h"
#include "channels/socket/packet_writer.h"

namespace rankscope {
namespace {

class SocketConnection final : public Connection {
public:
    SocketConnection(ChannelHost& host, Rank peer, std::size_t maxSlices)
        : recorder_(host.context().recorder), writer_(host, maxSlices), reader_(host, peer) {}

    void attach(std::unique_ptr<Stream> stream) override { stream_ = std::move(stream); }

    void send(OutgoingPacket& packet) override {
        const std::int64_t ahead = writer_.queued();
        if (ahead > 0 || !stream_ || !stream_->writable()) {
            const WaitReason open = ahead > 0 ? WaitReason::Behind : WaitReason::LinkFull;
            recorder_.record(packet.subject,
                             event::PacketQueued{packet.header.type, packet.header.dest, ahead,
                                                 stream_ ? open : WaitReason::Connection});
        }
        writer_.enqueue(packet);
        if (stream_) {
            flush();
        }
    }

    bool withdraw(OutgoingPacket& packet) override { return writer_.withdraw(packet); }

    Result<Activity> serve() override {
        // After a failed write, what the peer sent before it went is still worth reading. The read ends it.
        const bool wrote = flush();
        RS_ASSIGN(const Activity read, reader_.drain(*stream_));
        return wrote && read == Activity::None ? Activity::Some : read;
    }

    Delivery close() override {
        stream_.reset();
        return reader_.unfinished();
    }

    [[nodiscard]] Traffic traffic() const override { return {.received = reader_.received()}; }

private:
    bool flush() {
        const Activity activity = broken_ ? Activity::None : writer_.flush(*stream_);
        broken_ = broken_ || activity == Activity::Closed;
        return activity != Activity::None;
    }

    Recorder recorder_;
    PacketWriter writer_;
    PacketReader reader_;
    std::unique_ptr<Stream> stream_;
    bool broken_ = false;
};

} // namespace

std::unique_ptr<Connection> SocketChannel::makeConnection(Rank peer) {
    return std::make_unique<SocketConnection>(host(), peer, maxSlices_);
}

} // namespace rankscope
