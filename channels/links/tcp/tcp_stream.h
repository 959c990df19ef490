// TCP connections and listeners that one thread waits on together.
#pragma once

#include "channels/links/tcp/socket.h"

namespace rankscope {

class TcpStream final : public Stream {
public:
    TcpStream(Poller& poller, Socket socket) : socket_(std::move(socket)), watch_(poller, socket_.handle()) {}

    static Result<std::unique_ptr<TcpStream>> connect(Poller& poller, Endpoint endpoint);

    [[nodiscard]] bool readable() const override { return watch_.readable; }
    [[nodiscard]] bool writable() const override { return watch_.writable; }
    Moved read(std::span<const IoSlice> slices) override;
    Moved write(std::span<const IoSlice> slices) override;

    [[nodiscard]] const Socket& socket() const { return socket_; }

    /// Like Poller::wait, for this stream alone.
    Result<> wait(std::chrono::nanoseconds timeout) { return watch_.wait(timeout); }

private:
    Socket socket_;
    Watch watch_;
};

class TcpListener {
public:
    TcpListener(Poller& poller, Socket socket, Endpoint endpoint)
        : socket_(std::move(socket)), watch_(poller, socket_.handle()), endpoint_(endpoint) {}

    static Result<std::unique_ptr<TcpListener>> on(Poller& poller, std::uint32_t address);

    [[nodiscard]] Endpoint endpoint() const { return endpoint_; }
    [[nodiscard]] Poller& poller() const { return watch_.poller(); }

    /// Null if nobody is calling.
    Result<std::unique_ptr<TcpStream>> accept();

private:
    Socket socket_;
    Watch watch_;
    Endpoint endpoint_;
};

} // namespace rankscope
