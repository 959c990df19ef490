// The engine's settings. The defaults are the `classic` preset and never change.
#pragma once

#include "core/events/collective_terms.h"

#include <cstdint>

namespace rankscope {

inline constexpr std::int64_t kKiB = 1024;
inline constexpr std::int64_t kMiB = 1024 * kKiB;
inline constexpr std::int64_t kGiB = 1024 * kMiB;

enum class Preset : std::uint8_t { Classic, Fast };
RS_ENUM_NAMES(Preset, "classic", "fast")

/// Whether a lone long message in shared memory is read from its sender: never, always, or while that is
/// quicker.
enum class SingleCopy : std::uint8_t { Off, On, Auto };
RS_ENUM_NAMES(SingleCopy, "off", "on", "auto")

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
    SingleCopy singleCopy = SingleCopy::Off;
    std::string ibDevice = "auto";
    std::int64_t keptPayload = 256; ///< bytes of each packet's payload that its event keeps
    std::array<Algorithm, kNames<Collective>.size()> algorithms{}; ///< by Collective

    // Only a preset sets the rest.
    std::int64_t batchedPayload = 0; ///< on a byte stream, smaller non-blocking sends may share one write
    std::int64_t readAhead = 0;      ///< bytes that a read of a byte stream may take beyond the next header
    bool shortHeads = false;         ///< a small packet may have a ShortHead in place of its header
    bool alignsFragments = false;    ///< a fragment holds whole cache lines
    /// A packet of at least this size ends a turn on its link. The rank may then post the receive for the
    /// next one, which saves a copy.
    std::int64_t turnEndingPacket = kGiB;
    std::int64_t ringBytes = 0; ///< for all of a rank's outgoing rings together; zero gives each the least

    [[nodiscard]] Algorithm algorithmOf(Collective kind) const {
        return algorithms.at(static_cast<std::size_t>(kind));
    }
};

/// What a preset sets for every channel.
Tuning presetTuning(Preset preset);

} // namespace rankscope
