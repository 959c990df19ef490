// The gm channel, after Myrinet's GM. Data is packed from the segment straight into packets, and unpacked
// straight out of them. Each packet takes one of the peer's receive tokens and one of this rank's send
// tokens. Only the first packet of a message has the header; the others have just the source's id.
#pragma once

#include "channels/common/connected_channel.h"
#include "channels/link/packet_link.h"

namespace rankscope {

class GmChannel final : public ConnectedChannel {
public:
    /// The link must outlive the channel.
    GmChannel(ChannelHost& host, PacketLink& link, const Secret& secret);

    Result<bool> serveOpen() override;
    [[nodiscard]] bool idle() const override {
        return sendTokens_ == allSendTokens_ && ConnectedChannel::idle();
    }
    [[nodiscard]] bool sharesMemoryWith(Rank peer) const override { return link_->sharesMemoryWith(peer); }

private:
    std::unique_ptr<Connection> makeConnection(Rank peer) override;

    PacketLink* link_;

    /// A packet takes one only when the link has room for it, and all come back with the next progress. So
    /// none is ever tied up by a peer that has stalled.
    std::int64_t sendTokens_;
    std::int64_t allSendTokens_;
};

} // namespace rankscope
