// A lock-free queue of packets in memory that one writer and one reader share. Each packet is contiguous, so
// it is packed and unpacked in place. The reader watches the packet's own first cache line, so a small one
// costs a single transfer between cores.
//
// Either side may sleep, and the other is told when to wake it. A fence would make each packet wait for its
// cache line, so there is none, and a wake-up can be missed in the instant of falling asleep. So a side that
// has just asked for one must look again after kSettlingTime.
#pragma once

#include "core/base/bytes.h"

#include <atomic>
#include <chrono>

namespace rankscope::ring {

/// Ages longer than a store takes to reach another core.
inline constexpr std::chrono::milliseconds kSettlingTime{1};

/// The start of a ring's memory, valid when zeroed. Processors fetch cache lines in pairs.
struct Indices {
    alignas(2 * kCacheLine) std::atomic<std::uint64_t> consumed;
    alignas(2 * kCacheLine) std::atomic<bool> readerAsleep;
    std::atomic<bool> writerAsleep;
};

static_assert(std::atomic<std::uint64_t>::is_always_lock_free && std::atomic<bool>::is_always_lock_free);

/// The memory, aligned like Indices, of a ring that holds `packets` of `packetSize` bytes.
std::size_t sizeFor(std::int64_t packetSize, std::int64_t packets);

/// What a side learns when it asks to be woken.
enum class Arming : std::uint8_t {
    Busy,    ///< there is something to do already
    Fresh,   ///< it had not been asking
    Renewed, ///< it had, or has nothing to wait for
};

/// A side's place in the ring.
struct Cursor {
    std::uint64_t total = 0;
    std::size_t at = 0;
    std::uint32_t lap = 1;
};

class Writer {
public:
    explicit Writer(std::span<std::byte> memory);

    /// Empty if there is no room now.
    std::span<std::byte> claim(std::size_t size);

    /// True if the reader has to be woken.
    [[nodiscard]] bool publish();

    /// Asks to be woken when there is room, if the last claim failed.
    Arming arm();

private:
    [[gnu::noinline]] std::span<std::byte> claimAtEdge();
    [[gnu::noinline]] void publishAtEdge();
    void stamp(Cursor record, Cursor next);
    void endLap(std::size_t at);

    Indices* indices_;
    std::span<std::byte> data_;
    Cursor published_;
    std::size_t straight_ = 0;   ///< known to be free, before the end of the ring
    std::size_t stampedUntil_;   ///< the lines ahead begin with old stamps or zeros up to here, and then
                                 ///< perhaps with payload
    std::size_t firstPayload_;   ///< the first line that this lap has begun with payload, or the ring's size
    std::uint64_t consumed_ = 0; ///< as last seen
    std::size_t claimed_ = 0;
    bool lapsEarly_;
    bool skips_ = false; ///< what was claimed at the edge lies at the start of the ring
    bool starved_ = false;
};

class Reader {
public:
    explicit Reader(std::span<std::byte> memory);

    /// Empty if no packet has come, or the ring is corrupt().
    ByteView peek();

    /// Whether nothing has come, not even what is corrupt.
    [[nodiscard]] bool empty() const;

    /// True if the writer has to be woken.
    [[nodiscard]] bool consume();

    /// Asks to be woken when a packet comes.
    Arming arm();

    /// The writer has put a length there that leads outside the ring.
    [[nodiscard]] bool corrupt() const { return corrupt_; }

private:
    [[gnu::noinline]] ByteView peekLong();

    Indices* indices_;
    std::span<std::byte> data_;
    Cursor consumed_;
    std::size_t peeked_ = 0; ///< the size of its record

    bool corrupt_ = false;
};

} // namespace rankscope::ring
