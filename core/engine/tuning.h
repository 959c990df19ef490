// The engine's settings. The defaults are the `classic` preset and never change.
#pragma once

#include "core/base/enum_names.h"

#include <cstdint>

namespace rankscope {

inline constexpr std::int64_t kKiB = 1024;
inline constexpr std::int64_t kMiB = 1024 * kKiB;
inline constexpr std::int64_t kGiB = 1024 * kMiB;

enum class ChannelKind : std::uint8_t { Socket, Ib, Gm, Am };
RS_ENUM_NAMES(ChannelKind, "socket", "ib", "gm", "am")

enum class Preset : std::uint8_t { Classic, Fast };
RS_ENUM_NAMES(Preset, "classic", "fast")

struct Tuning {
    Preset preset = Preset::Classic;
    bool eager = true;
    std::int64_t eagerLimit = 128 * kKiB;
    std::int64_t iovLimit = 16;
    std::int64_t iovDensityMin = 16 * kKiB;
    std::int64_t srbufSize = 256 * kKiB;
    std::int64_t unexpectedLimit = 64 * kMiB;
    std::int64_t packetSize = 16 * kKiB;
    std::int64_t sendTokens = 61;
    std::int64_t recvTokens = 254;
    std::string ibDevice = "auto";
    std::int64_t keptPayload = 256; ///< of each packet, with its event
};

/// docs/performance.md says how the values of `fast` were found.
Tuning defaultTuning(ChannelKind channel, Preset preset = Preset::Classic);

} // namespace rankscope
