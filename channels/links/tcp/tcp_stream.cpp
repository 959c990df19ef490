#include "channels/links/tcp/tcp_stream.h"

namespace rankscope {

Result<std::unique_ptr<TcpStream>> TcpStream::connect(Poller& poller, Endpoint endpoint) {
    RS_ASSIGN(Socket socket, Socket::connect(endpoint));
    auto stream = std::make_unique<TcpStream>(poller, std::move(socket));
    stream->watch_.writable = false;
    return stream;
}

Moved TcpStream::read(std::span<const IoSlice> slices) {
    const Moved moved = socket_.read(slices);
    watch_.readable = moved.bytes > 0 || moved.closed;
    return moved;
}

Moved TcpStream::write(std::span<const IoSlice> slices) {
    const Moved moved = socket_.write(slices);
    watch_.writable = moved.bytes > 0 || moved.closed;
    return moved;
}

Result<std::unique_ptr<TcpListener>> TcpListener::on(Poller& poller, std::uint32_t address) {
    RS_ASSIGN(Socket socket, Socket::listen(address));
    RS_ASSIGN(const Endpoint endpoint, socket.localEndpoint());
    return std::make_unique<TcpListener>(poller, std::move(socket), endpoint);
}

Result<std::unique_ptr<TcpStream>> TcpListener::accept() {
    if (!watch_.readable) {
        return nullptr;
    }
    RS_ASSIGN(Socket socket, socket_.accept());
    if (!socket) {
        watch_.readable = false;
        return nullptr;
    }
    return std::make_unique<TcpStream>(poller(), std::move(socket));
}

} // namespace rankscope
