#include "channels/am/am_channel.h"

#include "channels/common/packet_connection.h"

namespace rankscope {
namespace {

class AmConnection final : public PacketConnection {
public:
    AmConnection(ChannelHost& host, Rank peer, bool& inHandler)
        : PacketConnection(host, peer, Loading::Iov), inHandler_(&inHandler) {}

private:
    [[nodiscard]] std::optional<WaitReason> obstacle(PacketType /*type*/) const override {
        return *inHandler_ ? std::optional(WaitReason::InHandler) : std::nullopt;
    }

    Result<> arriving(const PacketHeader& /*header*/) override {
        *inHandler_ = true;
        return {};
    }

    void consumed(const PacketHeader& /*header*/) override { *inHandler_ = false; }

    bool* inHandler_;
};

} // namespace

std::unique_ptr<Connection> AmChannel::makeConnection(Rank peer) {
    return std::make_unique<AmConnection>(host(), peer, inHandler_);
}

} // namespace rankscope
