#include "channels/links/tcp/socket.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <cerrno>
#include <climits>
#include <csignal>

namespace rankscope {
namespace {

static_assert(sizeof(IoSlice) == sizeof(iovec) && offsetof(IoSlice, data) == offsetof(iovec, iov_base) &&
              offsetof(IoSlice, size) == offsetof(iovec, iov_len));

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

/// For the read or write that has just moved nothing. A program's wild buffer ends it as a copy would have,
/// and is not taken for a broken connection.
bool hasFailed() {
    if (errno == EFAULT) {
        std::ignore = std::raise(SIGSEGV);
    }
    return !shouldRetry();
}

/// Within a machine nothing is congested, and a system's default may pace its writes, as BBR does. Every user
/// may choose Reno. If that fails the socket is only slower.
void avoidPacing([[maybe_unused]] const Socket& socket, [[maybe_unused]] std::uint32_t address) {
#ifdef TCP_CONGESTION
    if (constexpr std::string_view kReno = "reno"; address == kLoopback) {
        ::setsockopt(socket.handle(), IPPROTO_TCP, TCP_CONGESTION, kReno.data(), kReno.size());
    }
#endif
}

} // namespace

Result<Socket> Socket::adopt(int handle, std::string_view action) {
    Socket socket(handle);
    const int on = 1;
    if (!socket || ::fcntl(handle, F_SETFD, FD_CLOEXEC) != 0 || ::fcntl(handle, F_SETFL, O_NONBLOCK) != 0 ||
        ::setsockopt(handle, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0) {
        return systemError(action);
    }
    return socket;
}

Result<Socket> Socket::listen(std::uint32_t address) {
    RS_ASSIGN(Socket socket, adopt(::socket(AF_INET, SOCK_STREAM, 0), "open a socket"));
    avoidPacing(socket, address);
    const sockaddr_in local = toSystem({address, 0});
    if (::bind(socket.handle(), reinterpret_cast<const sockaddr*>(&local), sizeof local) != 0 ||
        ::listen(socket.handle(), SOMAXCONN) != 0) {
        return systemError("listen for connections");
    }
    return socket;
}

Result<Socket> Socket::connect(Endpoint endpoint) {
    RS_ASSIGN(Socket socket, adopt(::socket(AF_INET, SOCK_STREAM, 0), "open a socket"));
    avoidPacing(socket, endpoint.address);
    const sockaddr_in remote = toSystem(endpoint);
    if (::connect(socket.handle(), reinterpret_cast<const sockaddr*>(&remote), sizeof remote) != 0 &&
        errno != EINPROGRESS && errno != EINTR && errno != ECONNREFUSED) {
        return systemError("connect");
    }
    return socket;
}

Result<Socket> Socket::accept() const {
    const int accepted = ::accept(handle(), nullptr, nullptr);
    if (accepted < 0 && (shouldRetry() || errno == ECONNABORTED)) {
        return Socket();
    }
    return adopt(accepted, "accept a connection");
}

Result<Endpoint> Socket::localEndpoint() const {
    sockaddr_in local{};
    socklen_t size = sizeof local;
    if (::getsockname(handle(), reinterpret_cast<sockaddr*>(&local), &size) != 0) {
        return systemError("find a socket's port");
    }
    return Endpoint{ntohl(local.sin_addr.s_addr), ntohs(local.sin_port)};
}

Result<> Socket::keepTesting() const {
    const auto set = [this](int level, int option, int value) {
        return ::setsockopt(handle(), level, option, &value, sizeof value) == 0;
    };
    if (set(IPPROTO_TCP, TCP_KEEPIDLE, 1) && set(IPPROTO_TCP, TCP_KEEPINTVL, 1) &&
        set(IPPROTO_TCP, TCP_KEEPCNT, kSilenceLimit.count() - 1) && set(SOL_SOCKET, SO_KEEPALIVE, 1)) {
        return {};
    }
    return systemError("have a connection tested");
}

Moved Socket::read(std::span<const IoSlice> slices) const {
    msghdr message = messageOver(slices);
    const ssize_t bytes = slices.size() == 1 ? ::recv(handle(), slices[0].data, slices[0].size, 0)
                                             : ::recvmsg(handle(), &message, 0);
    return bytes > 0 ? Moved{bytes} : Moved{0, bytes == 0 || hasFailed()};
}

Moved Socket::write(std::span<const IoSlice> slices) const {
    const msghdr message = messageOver(slices);
    const ssize_t bytes = slices.size() == 1 ? ::send(handle(), slices[0].data, slices[0].size, MSG_NOSIGNAL)
                                             : ::sendmsg(handle(), &message, MSG_NOSIGNAL);
    return bytes >= 0 ? Moved{bytes} : Moved{0, hasFailed()};
}

std::size_t Socket::maxSlices() {
    return IOV_MAX;
}

} // namespace rankscope
