#include "channels/links/shm/copy_speeds.h"
#include "channels/links/shm/process_memory.h"

#include <sys/socket.h>
#include <sys/uio.h>

#include <array>
#include <cerrno>
#include <vector>

namespace rankscope {
namespace {

class ProcessMemory final : public PeerMemory {
public:
    /// The id is zero if the process lies in another namespace.
    explicit ProcessMemory(pid_t process) : process_(process) {}

    [[nodiscard]] bool allowsReads() const override { return process_ != 0; }

    Reading readMemory(std::uint64_t address, std::span<const IoSlice> slices) override {
        left_.clear();
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is the peer's
        iovec remote{reinterpret_cast<void*>(address), 0};
        for (const IoSlice& slice : slices) {
            left_.push_back({slice.data, slice.size});
            remote.iov_len += slice.size;
        }
        // One call moves less than 2 GiB, and stops early at a page that it cannot read.
        for (std::span local(left_); remote.iov_len > 0;) {
            const ssize_t moved = ::process_vm_readv(process_, local.data(), local.size(), &remote, 1, 0);
            if (moved <= 0) {
                process_ = errno == EFAULT || errno == ENOMEM ? process_ : 0;
                timed_ = nullptr; // its time is that of neither way
                return Reading::Refused;
            }
            skip(remote, moved);
            for (std::size_t bytes = moved; bytes > 0;
                 local = local.subspan(local.front().iov_len == 0 ? 1 : 0)) {
                bytes -= skip(local.front(), bytes);
            }
        }
        return Reading::Done;
    }

    bool prefersReading(std::int64_t bytes) override {
        const bool alone = underWay_++ == 0;
        CopySpeeds& speeds = speeds_.at(
            std::ranges::count_if(kSizeLimits, [bytes](std::int64_t limit) { return bytes > limit; }));
        timed_ = alone ? &speeds : nullptr;
        bytes_ = bytes;
        begun_ = std::chrono::steady_clock::now();
        return speeds.choose();
    }

    void messageMoved() override {
        if (--underWay_ == 0 && timed_ != nullptr) {
            timed_->note(bytes_, std::chrono::steady_clock::now() - begun_);
        }
    }

private:
    /// Sizes on either side of these are timed apart, since they fit different caches.
    static constexpr std::array<std::int64_t, 3> kSizeLimits{1 << 19, 1 << 21, 1 << 23};

    /// Gives how many of the bytes the entry had.
    static std::size_t skip(iovec& entry, std::size_t bytes) {
        const std::size_t taken = std::min(bytes, entry.iov_len);
        entry = {static_cast<std::byte*>(entry.iov_base) + taken, entry.iov_len - taken};
        return taken;
    }

    pid_t process_;
    std::vector<iovec> left_;
    std::array<CopySpeeds, kSizeLimits.size() + 1> speeds_;
    std::int64_t underWay_ = 0;
    CopySpeeds* timed_ = nullptr; ///< null while messages overlap, whose times say nothing
    std::int64_t bytes_ = 0;
    std::chrono::steady_clock::time_point begun_;
};

} // namespace

bool canReadProcesses() {
    return true;
}

std::unique_ptr<PeerMemory> memoryOfPeer(const Socket& socket) {
    // The kernel names the process. An id that the peer gave could be another's in this namespace.
    ucred peer{};
    socklen_t size = sizeof peer;
    const bool known = ::getsockopt(socket.handle(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0;
    return std::make_unique<ProcessMemory>(known ? peer.pid : 0);
}

} // namespace rankscope
