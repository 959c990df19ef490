// TCP connections and listeners that one thread waits on together.
#pragma once

#include "channels/links/tcp/socket.h"

namespace rankscope {

class Poller : Pinned {
public:
    /// Brings the readiness of all its sockets up to date, waiting up to `timeout` for one to be ready.
    Result<> wait(std::chrono::nanoseconds timeout) { return waitUntilReady(watched_, timeout); }

private:
    friend class WatchedSocket;

    std::vector<Readiness*> watched_;
};

/// A socket that is in a poller for as long as it lives. The poller must outlive it.
class WatchedSocket : Pinned {
public:
    WatchedSocket(Poller& poller, Socket socket);
    ~WatchedSocket();

    [[nodiscard]] Poller& poller() const { return *poller_; }
    [[nodiscard]] const Socket& socket() const { return socket_; }
    [[nodiscard]] const Readiness& readiness() const { return readiness_; }
    Readiness& readiness() { return readiness_; }

private:
    Poller* poller_;
    Socket socket_;
    Readiness readiness_;
};

class TcpStream final : public Stream {
public:
    TcpStream(Poller& poller, Socket socket) : watched_(poller, std::move(socket)) {}

    static Result<std::unique_ptr<TcpStream>> connect(Poller& poller, Endpoint endpoint);

    [[nodiscard]] bool readable() const override { return watched_.readiness().readable; }
    [[nodiscard]] bool writable() const override { return watched_.readiness().writable; }
    Moved read(std::span<const IoSlice> slices) override;
    Moved write(std::span<const IoSlice> slices) override;

    /// Like Poller::wait, for this stream alone.
    Result<> wait(std::chrono::nanoseconds timeout);

private:
    WatchedSocket watched_;
};

class TcpListener {
public:
    TcpListener(Poller& poller, Socket socket, Endpoint endpoint)
        : watched_(poller, std::move(socket)), endpoint_(endpoint) {}

    /// Nothing outside this machine can reach it.
    static Result<std::unique_ptr<TcpListener>> onLoopback(Poller& poller);

    [[nodiscard]] Endpoint endpoint() const { return endpoint_; }
    [[nodiscard]] Poller& poller() const { return watched_.poller(); }

    /// Null if nobody is calling.
    Result<std::unique_ptr<TcpStream>> accept();

private:
    WatchedSocket watched_;
    Endpoint endpoint_;
};

} // namespace rankscope
