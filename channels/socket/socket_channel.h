// The socket channel: one byte stream to each peer, written and read with non-blocking vectored calls.
#pragma once

#include "channels/common/switchboard.h"

namespace rankscope {

class SocketChannel final : public Switchboard {
public:
    /// The link must outlive the channel.
    SocketChannel(ChannelHost& host, StreamLink& link, const Secret& secret)
        : Switchboard(host, dialerOf(link), secret), maxSlices_(link.maxSlices()) {}

private:
    std::unique_ptr<Connection> makeConnection(Rank peer) override;

    std::size_t maxSlices_;
};

} // namespace rankscope
