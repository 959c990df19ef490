// The am channel, after GASNet's active messages. A message is a start fragment and then continue fragments.
// Each runs a handler that copies it into the request's IOV, reloading that as often as it must. A fragment
// may end inside an entry, and the message is then the connection's active receive. There are no tokens: a
// sender goes on for as long as the link has room.
#pragma once

#include "channels/common/connected_channel.h"
#include "channels/link/packet_link.h"

namespace rankscope {

class AmChannel final : public ConnectedChannel {
public:
    /// The link must outlive the channel.
    AmChannel(ChannelHost& host, PacketLink& link, const Secret& secret)
        : ConnectedChannel(host, dialerOf(link), secret), link_(&link) {}

    [[nodiscard]] bool sharesMemoryWith(Rank peer) const override { return link_->sharesMemoryWith(peer); }

private:
    std::unique_ptr<Connection> makeConnection(Rank peer) override;

    PacketLink* link_;
    bool inHandler_ = false; ///< a handler may not use the link, so what it sends is queued
};

} // namespace rankscope
