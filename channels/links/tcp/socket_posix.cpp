#include "channels/links/tcp/socket.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <system_error>

namespace rankscope {
namespace {

static_assert(sizeof(IoSlice) == sizeof(iovec) && offsetof(IoSlice, data) == offsetof(iovec, iov_base) &&
              offsetof(IoSlice, size) == offsetof(iovec, iov_len));

ErrorValue socketError(std::string_view action) {
    const int code = errno;
    return unavailable(fmt::format("cannot {}: {}", action, std::generic_category().message(code)),
                       code == EMFILE ? "Raise the limit on open files with ulimit -n, or use fewer ranks."
                                      : "");
}

bool shouldRetry() {
    return errno == EAGAIN || errno == EINTR;
}

sockaddr_in toSystem(Endpoint endpoint) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(endpoint.address);
    address.sin_port = htons(endpoint.port);
    return address;
}

msghdr messageOver(std::span<const IoSlice> slices) {
    msghdr message{};
    // The system only reads the array, but its type does not say so.
    message.msg_iov = reinterpret_cast<iovec*>(const_cast<IoSlice*>(slices.data()));
    message.msg_iovlen = slices.size();
    return message;
}

} // namespace

Socket::~Socket() {
    if (*this) {
        ::close(handle_);
    }
}

Result<Socket> Socket::adopt(int handle, std::string_view action) {
    Socket socket(handle);
    const int on = 1;
    if (!socket || ::fcntl(handle, F_SETFD, FD_CLOEXEC) != 0 || ::fcntl(handle, F_SETFL, O_NONBLOCK) != 0 ||
        ::setsockopt(handle, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0) {
        return socketError(action);
    }
    return socket;
}

Result<Socket> Socket::listen(std::uint32_t address) {
    RS_ASSIGN(Socket socket, adopt(::socket(AF_INET, SOCK_STREAM, 0), "open a socket"));
    const sockaddr_in local = toSystem({address, 0});
    if (::bind(socket.handle_, reinterpret_cast<const sockaddr*>(&local), sizeof local) != 0 ||
        ::listen(socket.handle_, SOMAXCONN) != 0) {
        return socketError("listen for connections");
    }
    return socket;
}

Result<Socket> Socket::connect(Endpoint endpoint) {
    RS_ASSIGN(Socket socket, adopt(::socket(AF_INET, SOCK_STREAM, 0), "open a socket"));
    const sockaddr_in remote = toSystem(endpoint);
    if (::connect(socket.handle_, reinterpret_cast<const sockaddr*>(&remote), sizeof remote) != 0 &&
        errno != EINPROGRESS && errno != EINTR && errno != ECONNREFUSED) {
        return socketError("connect");
    }
    return socket;
}

Result<Socket> Socket::accept() const {
    const int handle = ::accept(handle_, nullptr, nullptr);
    if (handle == kNone && (shouldRetry() || errno == ECONNABORTED)) {
        return Socket();
    }
    return adopt(handle, "accept a connection");
}

Result<Endpoint> Socket::localEndpoint() const {
    sockaddr_in local{};
    socklen_t size = sizeof local;
    if (::getsockname(handle_, reinterpret_cast<sockaddr*>(&local), &size) != 0) {
        return socketError("find a socket's port");
    }
    return Endpoint{ntohl(local.sin_addr.s_addr), ntohs(local.sin_port)};
}

Moved Socket::read(std::span<const IoSlice> slices) const {
    msghdr message = messageOver(slices);
    const ssize_t bytes = ::recvmsg(handle_, &message, 0);
    return bytes > 0 ? Moved{bytes} : Moved{0, bytes == 0 || !shouldRetry()};
}

Moved Socket::write(std::span<const IoSlice> slices) const {
    const msghdr message = messageOver(slices);
    const ssize_t bytes = ::sendmsg(handle_, &message, MSG_NOSIGNAL);
    return bytes >= 0 ? Moved{bytes} : Moved{0, !shouldRetry()};
}

std::size_t Socket::maxSlices() {
    return IOV_MAX;
}

Result<> waitUntilReady(std::span<Readiness* const> sockets, std::chrono::nanoseconds timeout) {
    thread_local std::vector<pollfd> polled;
    polled.clear();
    for (const Readiness* entry : sockets) {
        const auto wanted =
            static_cast<short>((entry->readable ? 0 : POLLIN) | (entry->writable ? 0 : POLLOUT));
        polled.push_back({wanted != 0 ? entry->socket->handle() : -1, wanted, 0});
    }
    const auto milliseconds =
        std::min<std::int64_t>(std::chrono::ceil<std::chrono::milliseconds>(timeout).count(), INT_MAX);
    if (::poll(polled.data(), polled.size(), static_cast<int>(std::max<std::int64_t>(milliseconds, 0))) < 0 &&
        errno != EINTR) {
        return socketError("wait for sockets");
    }
    for (std::size_t index = 0; index < sockets.size(); ++index) {
        // After an error both calls are worth making, because either reports it.
        sockets[index]->readable |= (polled[index].revents & (POLLIN | POLLERR | POLLHUP)) != 0;
        sockets[index]->writable |= (polled[index].revents & (POLLOUT | POLLERR | POLLHUP)) != 0;
    }
    return {};
}

} // namespace rankscope
