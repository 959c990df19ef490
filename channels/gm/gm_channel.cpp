#include "channels/gm/gm_channel.h"

#include "channels/common/token_connection.h"

namespace rankscope {
namespace {

// A packet after the first begins with this mark, where a header has its type; then its flags, its tokens in
// two bytes, and its source in four.
constexpr std::byte kContinuation{0xFF};
constexpr std::int64_t kContinuationSize = 8;

class GmConnection final : public TokenConnection {
public:
    GmConnection(ChannelHost& host, Rank peer, std::int64_t& sendTokens)
        : TokenConnection(host, peer, host.context().tuning.recvTokens), sendTokens_(&sendTokens) {}

private:
    [[nodiscard]] std::optional<WaitReason> obstacle(PacketType type) const override {
        if (const std::optional<WaitReason> reason = TokenConnection::obstacle(type)) {
            return reason;
        }
        return needsToken(type) && *sendTokens_ == 0 ? std::optional(WaitReason::SendTokens) : std::nullopt;
    }

    void stamp(PacketHeader& header) override {
        TokenConnection::stamp(header);
        *sendTokens_ -= needsToken(header.type) ? 1 : 0;
    }

    [[nodiscard]] std::int64_t headSize(bool continued) const override {
        return continued ? kContinuationSize : kHeaderSize;
    }

    void writeHead(const PacketHeader& header, std::span<std::byte> out) const override {
        if (!header.has(PacketFlag::Continued)) {
            TokenConnection::writeHead(header, out);
            return;
        }
        out[0] = kContinuation;
        out[1] = static_cast<std::byte>(header.flags);
        storeLittleEndian(out.subspan(2, 2), header.tokens);
        storeLittleEndian(out.subspan(4, 4), header.source);
    }

    [[nodiscard]] Result<PacketHeader> readHead(ByteView packet,
                                                const std::optional<PacketHeader>& implied) const override {
        if (packet[0] != kContinuation) {
            return TokenConnection::readHead(packet, implied);
        }
        if (!implied || std::ssize(packet) < kContinuationSize) {
            return failure("a packet continues no message");
        }
        PacketHeader header = *implied;
        header.flags = static_cast<std::uint8_t>(packet[1]);
        header.tokens = static_cast<std::uint16_t>(loadLittleEndian(packet.subspan(2, 2)));
        header.source = static_cast<Rank>(loadLittleEndian(packet.subspan(4, 4)));
        header.length = std::ssize(packet) - kContinuationSize;
        return header;
    }

    std::int64_t* sendTokens_;
};

} // namespace

GmChannel::GmChannel(ChannelHost& host, PacketLink& link, const Secret& secret)
    : ConnectedChannel(host, dialerOf(link), secret, host.context().tuning.recvTokens),
      link_(&link),
      sendTokens_(host.context().tuning.sendTokens),
      allSendTokens_(sendTokens_) {}

std::unique_ptr<Connection> GmChannel::makeConnection(Rank peer) {
    return std::make_unique<GmConnection>(host(), peer, sendTokens_);
}

Result<bool> GmChannel::serveOpen() {
    if (const std::int64_t completed = allSendTokens_ - sendTokens_; completed > 0) {
        sendTokens_ += completed;
        host().context().recorder.record({}, event::SendTokensReturned{completed});
    }
    return ConnectedChannel::serveOpen();
}

} // namespace rankscope
