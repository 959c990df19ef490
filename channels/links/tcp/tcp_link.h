// The ranks of a run, reached over TCP.
#pragma once

#include "channels/links/tcp/tcp_stream.h"

namespace rankscope {

class TcpLink final : public StreamLink {
public:
    /// `listener` is this rank's own. `ranks` must outlive the link.
    TcpLink(std::unique_ptr<TcpListener> listener, const Endpoints& ranks)
        : listener_(std::move(listener)), ranks_(&ranks) {}

    [[nodiscard]] std::size_t maxSlices() const override { return Socket::maxSlices(); }

    Result<std::unique_ptr<Stream>> connect(std::int32_t rank) override {
        return TcpStream::connect(listener_->poller(), (*ranks_)[rank]);
    }

    Result<std::unique_ptr<Stream>> accept() override { return listener_->accept(); }

private:
    std::unique_ptr<TcpListener> listener_;
    const Endpoints* ranks_;
};

} // namespace rankscope
