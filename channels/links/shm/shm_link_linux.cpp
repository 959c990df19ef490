#include "channels/links/shm/ring.h"
#include "channels/links/shm/shm_link.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstring>
#include <random>

namespace rankscope {
namespace {

constexpr int kSocketKind = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

/// In the abstract namespace, which has no files.
sockaddr_un addressOf(Endpoint endpoint) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    fmt::format_to(&address.sun_path[1], "rankscope-{:08x}{:04x}", endpoint.address, endpoint.port);
    return address;
}

bool isOfThisUser(const Descriptor& socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    return ::getsockopt(socket.handle(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == ::geteuid();
}

/// One byte with room for one descriptor.
class Parcel : Pinned {
public:
    Parcel() {
        message.msg_iov = &vector_;
        message.msg_iovlen = 1;
        message.msg_control = control_.data();
        message.msg_controllen = control_.size();
    }

    void hold(const Descriptor& descriptor) {
        cmsghdr* part = CMSG_FIRSTHDR(&message);
        part->cmsg_level = SOL_SOCKET;
        part->cmsg_type = SCM_RIGHTS;
        part->cmsg_len = CMSG_LEN(sizeof(int));
        const int handle = descriptor.handle();
        std::memcpy(CMSG_DATA(part), &handle, sizeof handle);
    }

    Descriptor take() {
        int handle = -1;
        if (const cmsghdr* part = CMSG_FIRSTHDR(&message); part != nullptr && part->cmsg_type == SCM_RIGHTS) {
            std::memcpy(&handle, CMSG_DATA(part), sizeof handle);
        }
        return Descriptor(handle);
    }

    msghdr message{};

private:
    char byte_ = 0;
    iovec vector_{&byte_, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_{};
};

class ShmPipe final : public PacketPipe, Doorbell {
public:
    /// Only the side that is called needs a place for an `error`.
    ShmPipe(Poller& poller, Descriptor socket, std::size_t ringSize, std::optional<Error>* error)
        : Doorbell(poller),
          socket_(std::move(socket)),
          watch_(poller, socket_.handle()),
          ringSize_(ringSize),
          error_(error) {}

    ~ShmPipe() override {
        if (memory_ != nullptr) {
            ::munmap(memory_, 2 * ringSize_);
        }
    }

    /// As the caller: makes the memory, and hands it over.
    Result<> offer() {
        const Descriptor memory(::memfd_create("rankscope", MFD_CLOEXEC | MFD_ALLOW_SEALING));
        // A file that could shrink would let one side crash the other.
        if (!memory || ::ftruncate(memory.handle(), static_cast<off_t>(2 * ringSize_)) != 0 ||
            ::fcntl(memory.handle(), F_ADD_SEALS, F_SEAL_SHRINK) != 0) {
            return systemError("make shared memory");
        }
        RS_TRY(map(memory, true));
        Parcel parcel;
        parcel.hold(memory);
        gone_ = ::sendmsg(socket_.handle(), &parcel.message, MSG_NOSIGNAL) != 1;
        if (gone_ && errno == ETOOMANYREFS) {
            errno = EMFILE; // descriptors on their way count against the same limit
            return systemError("pass shared memory to another rank");
        }
        return {};
    }

    std::span<std::byte> claim(std::int64_t size) override {
        return writer_ ? writer_->claim(size) : std::span<std::byte>();
    }
    void publish() override { wakeIf(writer_->publish()); }
    void consume() override { wakeIf(reader_->consume()); }

    Peeked peek() override {
        while (watch_.readable && !gone_) {
            listen();
        }
        const ByteView packet = reader_ ? reader_->peek() : ByteView();
        return {packet, packet.empty() && (gone_ || (reader_ && reader_->corrupt()))};
    }

    std::chrono::nanoseconds arm() override {
        using Clock = std::chrono::steady_clock;
        const bool settled = Clock::now() >= settledAt_;
        const ring::Arming arming =
            reader_ ? std::min(reader_->arm(), writer_->arm()) : ring::Arming::Renewed;
        if (arming == ring::Arming::Renewed) {
            return settled ? std::chrono::nanoseconds::max() : ring::kSettlingTime;
        }
        settledAt_ = Clock::now() + ring::kSettlingTime;
        return arming == ring::Arming::Fresh ? ring::kSettlingTime : std::chrono::nanoseconds();
    }

private:
    Result<> map(const Descriptor& memory, bool caller) {
        void* mapped = ::mmap(nullptr, 2 * ringSize_, PROT_READ | PROT_WRITE, MAP_SHARED, memory.handle(), 0);
        if (mapped == MAP_FAILED) {
            return systemError("map shared memory");
        }
        memory_ = static_cast<std::byte*>(mapped);
        writer_.emplace(std::span(memory_ + (caller ? 0 : ringSize_), ringSize_));
        reader_.emplace(std::span(memory_ + (caller ? ringSize_ : 0), ringSize_));
        return {};
    }

    /// Takes the memory, a ring of the doorbell, or the end.
    [[gnu::noinline]] void listen() {
        Parcel parcel;
        const ssize_t bytes = ::recvmsg(socket_.handle(), &parcel.message, MSG_CMSG_CLOEXEC);
        if (bytes <= 0) {
            gone_ = bytes == 0 || !shouldRetry();
            watch_.readable = gone_;
        } else if (const Descriptor memory = parcel.take(); !reader_) {
            adopt(memory, (parcel.message.msg_flags & MSG_CTRUNC) != 0);
        }
    }

    void adopt(const Descriptor& memory, bool outOfDescriptors) {
        struct stat status{};
        if (outOfDescriptors) {
            errno = EMFILE;
            *error_ = systemError("take shared memory from another rank").value();
        } else if (memory && ::fstat(memory.handle(), &status) == 0 &&
                   std::cmp_equal(status.st_size, 2 * ringSize_) &&
                   (::fcntl(memory.handle(), F_GET_SEALS) & F_SEAL_SHRINK) != 0) {
            if (Result<> mapped = map(memory, false); !mapped) {
                *error_ = std::move(mapped.error());
            }
        }
        gone_ = !reader_;
    }

    void wakeIf(bool asleep) const {
        // If this fails, the socket is full of earlier rings or the other side is gone.
        if (const char byte = 0; asleep) {
            ::send(socket_.handle(), &byte, 1, MSG_NOSIGNAL);
        }
    }

    Descriptor socket_;
    Watch watch_;
    std::size_t ringSize_;
    std::optional<Error>* error_;
    std::byte* memory_ = nullptr;
    std::optional<ring::Writer> writer_;
    std::optional<ring::Reader> reader_;
    std::chrono::steady_clock::time_point settledAt_;
    bool gone_ = false;
};

} // namespace

Result<std::unique_ptr<ShmLink>> ShmLink::listen(Poller& poller, const Endpoints& ranks,
                                                 std::size_t ringSize) {
    std::random_device random;
    const Endpoint endpoint{random(), static_cast<std::uint16_t>(random())};
    const sockaddr_un address = addressOf(endpoint);
    Descriptor socket(::socket(AF_UNIX, kSocketKind, 0));
    if (!socket ||
        ::bind(socket.handle(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::listen(socket.handle(), SOMAXCONN) != 0) {
        return systemError("listen on a local socket");
    }
    return std::make_unique<ShmLink>(poller, ranks, ringSize, std::move(socket), endpoint);
}

Result<std::unique_ptr<PacketPipe>> ShmLink::connectTo(Poller& poller, Endpoint endpoint,
                                                       std::size_t ringSize) {
    const sockaddr_un address = addressOf(endpoint);
    Descriptor socket(::socket(AF_UNIX, kSocketKind, 0));
    if (!socket ||
        (::connect(socket.handle(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
         errno != ECONNREFUSED)) {
        return systemError("connect to a local socket");
    }
    if (!isOfThisUser(socket)) {
        ::shutdown(socket.handle(), SHUT_RDWR); // the rank is gone, and so the pipe begins closed
    }
    auto pipe = std::make_unique<ShmPipe>(poller, std::move(socket), ringSize, nullptr);
    RS_TRY(pipe->offer());
    return pipe;
}

Result<std::unique_ptr<PacketPipe>> ShmLink::accept() {
    if (error_) {
        return ErrorValue(*error_);
    }
    while (watch_.readable) {
        Descriptor socket(::accept4(listener_.handle(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
        if (!socket && !shouldRetry() && errno != ECONNABORTED) {
            return systemError("accept a connection");
        }
        watch_.readable = static_cast<bool>(socket);
        if (socket && isOfThisUser(socket)) {
            return std::make_unique<ShmPipe>(watch_.poller(), std::move(socket), ringSize_, &error_);
        }
    }
    return nullptr;
}

} // namespace rankscope
