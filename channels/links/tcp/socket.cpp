#include "channels/links/tcp/socket.h"

#include "channels/links/tcp/berkeley.h"

namespace rankscope {
namespace {

/// The options for a connection's idle time, for the time between its tests, and for their number.
#ifdef _WIN32
constexpr std::array kTesting{3, 17, 16}; // MinGW's headers lack their names
#elif defined(__APPLE__)
constexpr std::array kTesting{TCP_KEEPALIVE, TCP_KEEPINTVL, TCP_KEEPCNT};
#else
constexpr std::array kTesting{TCP_KEEPIDLE, TCP_KEEPINTVL, TCP_KEEPCNT};
#endif

sockaddr_in toSystem(Endpoint endpoint) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(endpoint.address);
    address.sin_port = htons(endpoint.port);
    return address;
}

bool setOption(const Socket& socket, int level, int option, int value) {
    return ::setsockopt(socket.handle(), level, option, reinterpret_cast<const char*>(&value),
                        sizeof value) == 0;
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
    if (!socket || !berkeley::prepare(handle) || !setOption(socket, IPPROTO_TCP, TCP_NODELAY, 1)) {
        return systemError(action);
    }
    return socket;
}

Result<Socket> Socket::listen(std::uint32_t address) {
    RS_ASSIGN(Socket socket, adopt(berkeley::openSocket(SOCK_STREAM), "open a socket"));
    avoidPacing(socket, address);
    const sockaddr_in local = toSystem({address, 0});
    if (::bind(socket.handle(), reinterpret_cast<const sockaddr*>(&local), sizeof local) != 0 ||
        ::listen(socket.handle(), SOMAXCONN) != 0) {
        return systemError("listen for connections");
    }
    return socket;
}

Result<Socket> Socket::connect(Endpoint endpoint) {
    RS_ASSIGN(Socket socket, adopt(berkeley::openSocket(SOCK_STREAM), "open a socket"));
    avoidPacing(socket, endpoint.address);
    const sockaddr_in remote = toSystem(endpoint);
    if (::connect(socket.handle(), reinterpret_cast<const sockaddr*>(&remote), sizeof remote) != 0 &&
        !berkeley::isConnecting()) {
        return systemError("connect");
    }
    return socket;
}

Result<Socket> Socket::accept() const {
    const int accepted = berkeley::acceptOn(handle());
    if (accepted < 0 && (shouldRetry() || berkeley::callerLeft())) {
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
    const auto [idle, between, count] = kTesting;
    if (setOption(*this, IPPROTO_TCP, idle, 1) && setOption(*this, IPPROTO_TCP, between, 1) &&
        setOption(*this, IPPROTO_TCP, count, kSilenceLimit.count() - 1) &&
        setOption(*this, SOL_SOCKET, SO_KEEPALIVE, 1)) {
        return {};
    }
    return systemError("have a connection tested");
}

} // namespace rankscope
