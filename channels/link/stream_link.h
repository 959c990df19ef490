// A link that carries byte streams between ranks: TCP when live, and anything that behaves like it in a
// test or a simulation. No call blocks. Whoever owns the link waits on it and so keeps readiness current.
#pragma once

#include "core/base/bytes.h"
#include "core/base/peer_memory.h"
#include "core/base/pinned.h"
#include "core/base/result.h"

namespace rankscope {

/// What one read or write did. Zero bytes on a stream that is not closed means "try again later".
struct Moved {
    std::int64_t bytes = 0;
    bool closed = false; ///< the other end is gone, or was never there
};

/// Reliable and in order. Destroying it closes it, and what was written is still delivered.
class Stream : Pinned {
public:
    virtual ~Stream() = default;

    /// False only if the call would certainly move nothing, so that the call can be saved.
    [[nodiscard]] virtual bool readable() const = 0;
    [[nodiscard]] virtual bool writable() const = 0;

    /// read() and write() move any number of leading bytes of `slices`. No slice may be empty.
    virtual Moved read(std::span<const IoSlice> slices) = 0;
    virtual Moved write(std::span<const IoSlice> slices) = 0;

    /// Null unless the link shares memory with the other end. It lives as long as the stream.
    virtual PeerMemory* peerMemory() { return nullptr; }
};

class StreamLink : Pinned {
public:
    virtual ~StreamLink() = default;

    /// The most slices that one read or write takes. It is at least the largest iov_limit.
    [[nodiscard]] virtual std::size_t maxSlices() const = 0;

    /// The stream becomes writable when it is connected, or closed if nobody answers. An error means that
    /// this side lacks something.
    virtual Result<std::unique_ptr<Stream>> connect(std::int32_t rank) = 0;

    /// Null if nobody is calling. The caller may be anybody at all.
    virtual Result<std::unique_ptr<Stream>> accept() = 0;

    /// Whether the streams to that rank have a PeerMemory.
    [[nodiscard]] virtual bool sharesMemoryWith(std::int32_t /*rank*/) const { return false; }
};

} // namespace rankscope
