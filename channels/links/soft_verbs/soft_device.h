// A verbs device in software, for machines without one. It refuses what hardware refuses: a wrong key, a
// range outside its region, missing access, a send without a posted receive, and a full queue. After an error
// it flushes.
//
// Each rank copies only to and from its own memory, through a packet link, so it works where one process may
// not read another's. Unlike hardware, it serves a peer's reads and writes only while its own rank polls.
#pragma once

#include "channels/link/packet_link.h"
#include "channels/link/verbs.h"

#include <map>

namespace rankscope::verbs {

/// The packet size to make its link with.
inline constexpr std::int64_t kSoftFrameSize = std::int64_t{32} * 1024;

struct SoftLimits {
    WorkLimits work{.maxSge = 8, .maxMessage = std::int64_t{1} << 30, .maxInline = 256};
    std::int64_t maxQueueDepth = 4096;
    std::optional<std::int64_t> maxRegisteredBytes;
};

class SoftDevice final : public Device {
public:
    /// The link must outlive it.
    explicit SoftDevice(PacketLink& link, SoftLimits limits = {}) : link_(&link), limits_(limits) {}

    [[nodiscard]] std::int64_t maxQueueDepth() const override { return limits_.maxQueueDepth; }
    [[nodiscard]] std::optional<std::int64_t> maxRegisteredBytes() const override {
        return limits_.maxRegisteredBytes;
    }
    Result<std::unique_ptr<Region>> registerMemory(std::span<std::byte> memory, Access access) override;
    Result<std::unique_ptr<QueuePair>> connect(std::int32_t rank, QueueDepths depths) override;
    Result<std::unique_ptr<QueuePair>> accept(QueueDepths depths) override;

    /// The memory, if `key` grants `access` to all of it. Otherwise null. Local access takes a local key.
    [[nodiscard]] std::byte* resolve(std::uint32_t key, std::uint64_t address, std::uint64_t length,
                                     Access access) const;

    [[nodiscard]] std::size_t regionCount() const { return regions_.size(); }

private:
    class SoftRegion;

    struct Grant {
        std::span<std::byte> memory;
        Access access = Access::LocalRead;
    };

    Result<std::unique_ptr<QueuePair>> queuePairOver(Result<std::unique_ptr<PacketPipe>> made,
                                                     QueueDepths depths);

    PacketLink* link_;
    SoftLimits limits_;
    std::map<std::uint32_t, Grant> regions_; ///< by local key, which is even; the remote key is one more
    std::uint32_t lastKey_ = 0;
    std::int64_t registeredBytes_ = 0;
};

} // namespace rankscope::verbs
