// A lock-free queue of packets in memory that one writer and one reader share. Each packet is contiguous, so
// it is packed and unpacked in place. Either side may sleep, and the other is told when to wake it.
#pragma once

#include "core/base/bytes.h"

#include <atomic>

namespace rankscope::ring {

inline constexpr std::size_t kCacheLine = 64;

/// The start of a ring's memory, valid when zeroed. Each side writes to cache lines of its own.
struct Indices {
    alignas(kCacheLine) std::atomic<std::uint64_t> published;
    alignas(kCacheLine) std::atomic<std::uint64_t> consumed;
    alignas(kCacheLine) std::atomic<bool> readerAsleep;
    alignas(kCacheLine) std::atomic<bool> writerAsleep;
};

static_assert(std::atomic<std::uint64_t>::is_always_lock_free && std::atomic<bool>::is_always_lock_free);

/// The memory, aligned to a cache line, that a ring for packets of up to `packetSize` bytes takes.
std::size_t sizeFor(std::int64_t packetSize);

class Writer {
public:
    explicit Writer(std::span<std::byte> memory);

    /// Empty if there is no room now.
    std::span<std::byte> claim(std::size_t size);

    /// True if the reader has to be woken.
    [[nodiscard]] bool publish();

    /// Asks to be woken when there is room, if the last claim failed. False if there may be some already.
    bool arm();

private:
    Indices* indices_;
    std::span<std::byte> data_;
    std::uint64_t published_ = 0;
    std::uint64_t consumed_ = 0; ///< as last seen
    std::uint64_t claimedEnd_ = 0;
    bool starved_ = false;
};

class Reader {
public:
    explicit Reader(std::span<std::byte> memory);

    /// Empty if no packet has come, or the ring is corrupt().
    ByteView peek();

    /// True if the writer has to be woken.
    [[nodiscard]] bool consume();

    /// Asks to be woken when a packet comes. False if one has.
    bool arm();

    /// The writer has put a length there that leads outside the ring.
    [[nodiscard]] bool corrupt() const { return corrupt_; }

private:
    Indices* indices_;
    std::span<std::byte> data_;
    std::uint64_t consumed_ = 0;
    std::uint64_t published_ = 0; ///< as last seen
    std::uint64_t peekedEnd_ = 0;
    bool corrupt_ = false;
};

} // namespace rankscope::ring
