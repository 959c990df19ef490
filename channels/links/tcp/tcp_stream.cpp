#include "channels/links/tcp/tcp_stream.h"

namespace rankscope {

WatchedSocket::WatchedSocket(Poller& poller, Socket socket)
    : poller_(&poller), socket_(std::move(socket)), readiness_{&socket_} {
    poller_->watched_.push_back(&readiness_);
}

WatchedSocket::~WatchedSocket() {
    std::erase(poller_->watched_, &readiness_);
}

Result<std::unique_ptr<TcpStream>> TcpStream::connect(Poller& poller, Endpoint endpoint) {
    RS_ASSIGN(Socket socket, Socket::connect(endpoint));
    auto stream = std::make_unique<TcpStream>(poller, std::move(socket));
    stream->watched_.readiness().writable = false;
    return stream;
}

Moved TcpStream::read(std::span<const IoSlice> slices) {
    const Moved moved = watched_.socket().read(slices);
    watched_.readiness().readable = moved.bytes > 0 || moved.closed;
    return moved;
}

Moved TcpStream::write(std::span<const IoSlice> slices) {
    const Moved moved = watched_.socket().write(slices);
    watched_.readiness().writable = moved.bytes > 0 || moved.closed;
    return moved;
}

Result<> TcpStream::wait(std::chrono::nanoseconds timeout) {
    Readiness* const readiness = &watched_.readiness();
    return waitUntilReady({&readiness, 1}, timeout);
}

Result<std::unique_ptr<TcpListener>> TcpListener::onLoopback(Poller& poller) {
    RS_ASSIGN(Socket socket, Socket::listen(kLoopback));
    RS_ASSIGN(const Endpoint endpoint, socket.localEndpoint());
    return std::make_unique<TcpListener>(poller, std::move(socket), endpoint);
}

Result<std::unique_ptr<TcpStream>> TcpListener::accept() {
    if (!watched_.readiness().readable) {
        return nullptr;
    }
    RS_ASSIGN(Socket socket, watched_.socket().accept());
    if (!socket) {
        watched_.readiness().readable = false;
        return nullptr;
    }
    return std::make_unique<TcpStream>(poller(), std::move(socket));
}

} // namespace rankscope
