// The memory of the process at the other end of a connection, for the single copy of a long message.
#pragma once

#include "core/base/bytes.h"
#include "core/base/pinned.h"

#include <cstdint>
#include <span>

namespace rankscope {

class PeerMemory : Pinned {
public:
    enum class Reading : std::uint8_t {
        Done,
        UnderWay, ///< only in a simulation; the same call is made again later
        Refused,  ///< any part of the slices may have been written
    };

    virtual ~PeerMemory() = default;

    /// False once the system is known to refuse every read.
    [[nodiscard]] virtual bool allowsReads() const = 0;

    /// Fills the slices from the peer's `address` on.
    virtual Reading readMemory(std::uint64_t address, std::span<const IoSlice> slices) = 0;

    /// Whether a message that begins to move now should be read, rather than sent in packets. The link may
    /// time it until messageMoved(), which must follow.
    virtual bool prefersReading(std::int64_t /*bytes*/) { return true; }
    virtual void messageMoved() {}
};

} // namespace rankscope
