// A [network]: how long bytes take in a lab's simulation, or in a program's run that emulates it.
#pragma once

#include "channels/registry/registry.h"
#include "core/run/topology.h"

namespace rankscope {

/// Times are in nanoseconds.
struct LinkModel {
    std::int64_t latency = 0;
    std::int64_t bytesPerSecond = 1;
    std::int64_t jitter = 0;   ///< the most that the seed adds to the latency
    bool sharedMemory = false; ///< the one end can read the other's memory, at the same bandwidth
};

enum class NetworkPreset : std::uint8_t { Shm, Ethernet, Infiniband };
RS_ENUM_NAMES(NetworkPreset, "shm", "ethernet", "infiniband")

/// docs/simulator.md gives the sources of the figures.
LinkModel modelOf(NetworkPreset preset);
NetworkPreset presetFor(ChannelKind channel);

struct Network {
    /// Overrides the model for the links from each of `from` to each of `to`.
    struct Exception {
        RankSet from;
        RankSet to;
        LinkModel model;
    };

    /// What a rank's own work takes. Zero stands for no time at all.
    struct Costs {
        std::int64_t perMessage = 0; ///< nanoseconds, for the sender and for the receiver
        std::int64_t copyBytesPerSecond = 0;
        std::int64_t reduceBytesPerSecond = 0;

        [[nodiscard]] bool any() const { return perMessage + copyBytesPerSecond + reduceBytesPerSecond > 0; }
    };

    LinkModel all;
    Costs costs;
    /// All links of a rank share its time, in each direction. Unless the lab says, that comes with any cost.
    std::optional<bool> singlePort;
    std::vector<Exception> exceptions; ///< the last that applies counts

    [[nodiscard]] const LinkModel& on(Route route) const;
};

} // namespace rankscope
