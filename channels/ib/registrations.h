// Registers memory for RDMA, and keeps what is worth keeping. A registration pins pages, not addresses: one
// that outlived its memory would later move the bytes of something else. So only memory whose end is
// announced is cached.
#pragma once

#include "channels/link/verbs.h"
#include "core/events/recorder.h"
#include "core/wire/bodies.h"

#include <map>

namespace rankscope {

/// A region whose coming and going are events.
class Registration : Pinned {
public:
    Registration(std::unique_ptr<verbs::Region> region, const std::byte* start, const Recorder& recorder,
                 const event::RegionChanged& told)
        : localKey(region->localKey()),
          remoteKey(region->remoteKey()),
          start_(start),
          remoteStart_(region->remoteAddress()),
          region_(std::move(region)),
          recorder_(recorder),
          told_(told) {
        told_.key = remoteKey;
    }
    ~Registration() { end(); }

    void tell(RegionChange change, const Subject& subject);

    /// The keys are void from now on, whoever still holds them.
    void end();

    [[nodiscard]] std::int64_t bytes() const { return told_.bytes; }

    /// A part of it, as a peer has to name it.
    [[nodiscard]] RemoteRange remoteRange(const std::byte* data, std::int64_t length) const {
        return {remoteStart_ + (data - start_), remoteKey, length};
    }

    const std::uint32_t localKey;
    const std::uint32_t remoteKey;

private:
    const std::byte* start_;
    std::uint64_t remoteStart_;
    std::unique_ptr<verbs::Region> region_;
    Recorder recorder_;
    event::RegionChanged told_;
    bool announced_ = false;
};

/// The memory stays registered while any copy lives.
using Lease = std::shared_ptr<Registration>;

class Registrations : Pinned {
public:
    Registrations(verbs::Device& device, const Recorder& recorder) : device_(&device), recorder_(recorder) {}

    /// Says nothing of it, and does not cache it. If the device refuses, idle regions go and it is asked
    /// again.
    Result<Lease> make(std::span<std::byte> memory, verbs::Access access, RegionUse use, bool cached = false);

    /// `lasting`: forget() will be called before the memory is freed, or it outlives the channel.
    Result<Lease> acquire(std::span<std::byte> memory, verbs::Access access, RegionUse use, bool lasting,
                          const Subject& subject);

    /// Ends the cached registrations that begin in `memory`.
    void forget(ByteView memory);

private:
    struct Entry {
        Lease lease;
        std::int64_t lastUse = 0;
    };

    /// Drops idle regions, the least recently used first, until at most `bytes` and `count` are cached.
    void trim(std::int64_t bytes, std::size_t count);

    verbs::Device* device_;
    Recorder recorder_;
    std::map<std::tuple<const std::byte*, std::size_t, verbs::Access>, Entry> cache_;
    std::int64_t cachedBytes_ = 0;
    std::int64_t uses_ = 0;
};

} // namespace rankscope
