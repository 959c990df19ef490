// The ranks of one machine, reached through shared memory: a pair of rings for each connection.
//
// The socket over which the memory was handed over then wakes a sleeping side, and tells of its death.
#pragma once

#include "channels/link/endpoint.h"
#include "channels/link/packet_link.h"
#include "channels/links/shm/process_memory.h"
#include "channels/links/shm/ring.h"
#include "channels/links/tcp/socket.h"

namespace rankscope {

class ShmLink final : public PacketLink {
public:
    /// The poller and `ranks` must outlive the link and its pipes. Only this user's processes get at the
    /// memory. `ringSize` is from ring::sizeFor(), and the same on both sides.
    static Result<std::unique_ptr<ShmLink>> listen(Poller& poller, const Endpoints& ranks,
                                                   std::size_t ringSize);

    ShmLink(Poller& poller, const Endpoints& ranks, std::size_t ringSize, Socket listener, Endpoint endpoint)
        : ranks_(&ranks),
          ringSize_(ringSize),
          listener_(std::move(listener)),
          watch_(poller, listener_.handle()),
          endpoint_(endpoint) {}

    [[nodiscard]] Endpoint endpoint() const { return endpoint_; }

    static Result<std::unique_ptr<PacketPipe>> connectTo(Poller& poller, Endpoint endpoint,
                                                         std::size_t ringSize);

    Result<std::unique_ptr<PacketPipe>> connect(std::int32_t rank) override {
        return connectTo(watch_.poller(), (*ranks_)[rank], ringSize_);
    }

    Result<std::unique_ptr<PacketPipe>> accept() override;
    [[nodiscard]] bool sharesMemoryWith(std::int32_t /*rank*/) const override { return canReadProcesses(); }

private:
    const Endpoints* ranks_;
    std::size_t ringSize_;
    Socket listener_;
    Watch watch_;
    Endpoint endpoint_;
    std::optional<Error> error_; ///< from a pipe that could not map its memory
};

} // namespace rankscope
