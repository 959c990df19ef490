// The system calls behind TCP. Porting the link means porting this file's implementation.
#pragma once

#include "channels/link/stream_link.h"
#include "core/base/codec.h"

#include <chrono>

namespace rankscope {

struct Endpoint {
    std::uint32_t address = 0; ///< IPv4, in host byte order
    std::uint16_t port = 0;

    RS_FIELDS(address, port)
};

inline constexpr std::uint32_t kLoopback = 0x7F000001;

/// Non-blocking, without Nagle's delay, not inherited by child processes, and never raises SIGPIPE.
class Socket {
public:
    Socket() = default;
    Socket(Socket&& other) noexcept : handle_(std::exchange(other.handle_, kNone)) {}
    Socket& operator=(Socket&& other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;
    ~Socket();

    /// On a port that the system chooses.
    static Result<Socket> listen(std::uint32_t address);

    /// Only begins to connect. If that fails, the first read or write says closed.
    static Result<Socket> connect(Endpoint endpoint);

    /// The result is false if nobody is calling.
    [[nodiscard]] Result<Socket> accept() const;
    [[nodiscard]] Result<Endpoint> localEndpoint() const;

    [[nodiscard]] Moved read(std::span<const IoSlice> slices) const;
    [[nodiscard]] Moved write(std::span<const IoSlice> slices) const;

    static std::size_t maxSlices();

    explicit operator bool() const { return handle_ != kNone; }
    [[nodiscard]] int handle() const { return handle_; }

private:
    static constexpr int kNone = -1;

    explicit Socket(int handle) : handle_(handle) {}
    static Result<Socket> adopt(int handle, std::string_view action);

    int handle_ = kNone;
};

/// What is known of one socket. A flag is cleared by whoever finds it false, and set by waitUntilReady().
struct Readiness {
    const Socket* socket = nullptr;
    bool readable = false;
    bool writable = true;
};

/// Waits until a flag that is false has become true. So a socket that its owner chooses not to read does not
/// end the wait, but a signal may.
Result<> waitUntilReady(std::span<Readiness* const> sockets, std::chrono::nanoseconds timeout);

} // namespace rankscope
