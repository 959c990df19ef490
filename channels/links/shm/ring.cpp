#include "channels/links/shm/ring.h"

#include <algorithm>
#include <utility>

namespace rankscope::ring {
namespace {

// A record is a stamp and its packet, padded to a cache line. The stamp has the lap in its upper half and the
// length in its lower, and is written last. A length of zero skips to the start of the ring.
constexpr std::size_t kStampSize = 8;
constexpr std::size_t kLongPacket = 1024;
constexpr std::size_t kLeastCapacity = std::size_t{32} * 1024;

/// In a stream of small packets, each side asks for a line that it will need soon. Looking further ahead is
/// slower, since the two then take lines from each other that are not done with.
constexpr std::size_t kReadAhead = 2 * kCacheLine;
constexpr std::size_t kWrittenAhead = kCacheLine; ///< of the record after this one

/// In a large ring, small packets start a new lap after so much if the reader has kept up, and so touch few
/// pages. Until the reader has followed, the ring holds no more than that. A writer that has once found it
/// full stops doing this.
constexpr std::size_t kShortLap = std::size_t{64} * 1024;

std::size_t recordSize(std::size_t packet) {
    return (kStampSize + packet + kCacheLine - 1) / kCacheLine * kCacheLine;
}

/// A long packet ends with its record, so that data of whole cache lines behind any head is aligned.
std::span<std::byte> packetAt(std::span<std::byte> data, std::size_t record, std::size_t size) {
    return data.subspan(record + (size < kLongPacket ? kStampSize : recordSize(size) - size), size);
}

std::atomic_ref<std::uint64_t> stampAt(std::span<std::byte> data, const Cursor& cursor) {
    return std::atomic_ref(*reinterpret_cast<std::uint64_t*>(&data[cursor.at]));
}

std::uint64_t stampOf(const Cursor& cursor, std::size_t length) {
    return std::uint64_t{cursor.lap} << 32U | length;
}

bool isFor(std::uint64_t stamp, const Cursor& cursor) {
    return stamp >> 32U == cursor.lap;
}

Cursor after(Cursor cursor, std::size_t bytes, std::size_t capacity) {
    const bool wraps = cursor.at + bytes == capacity;
    return {cursor.total + bytes, wraps ? 0 : cursor.at + bytes, wraps ? cursor.lap + 1 : cursor.lap};
}

/// For a prefetch, which may look beyond the ring.
const char* lineAt(std::span<std::byte> data, std::size_t at) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): such a pointer may not be computed
    return reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(data.data()) + at);
}

void prefetchForWriting(std::span<std::byte> data, std::size_t at) {
#ifdef __x86_64__
    // Unless told that the processor has this instruction, the compiler fetches for reading. Those without it
    // ignore it.
    asm("prefetchw (%0)" : : "r"(lineAt(data, at)));
#else
    __builtin_prefetch(lineAt(data, at), 1);
#endif
}

bool wakes(std::atomic<bool>& asleep) {
    return asleep.load(std::memory_order_relaxed) && asleep.exchange(false);
}

Arming fallAsleep(std::atomic<bool>& asleep) {
    return asleep.exchange(true) ? Arming::Renewed : Arming::Fresh;
}

} // namespace

std::size_t sizeFor(std::int64_t packetSize, std::int64_t packets) {
    const std::size_t capacity = std::max<std::size_t>(packets * recordSize(packetSize), kLeastCapacity);
    return sizeof(Indices) + (capacity + alignof(Indices) - 1) / alignof(Indices) * alignof(Indices);
}

Writer::Writer(std::span<std::byte> memory)
    : indices_(reinterpret_cast<Indices*>(memory.data())),
      data_(memory.subspan(sizeof(Indices))),
      stampedUntil_(data_.size()),
      firstPayload_(data_.size()),
      lapsEarly_(data_.size() >= 8 * kShortLap) {}

std::span<std::byte> Writer::claim(std::size_t size) {
    claimed_ = size;
    if (recordSize(size) < straight_) [[likely]] {
        return packetAt(data_, published_.at, size);
    }
    return claimAtEdge();
}

std::span<std::byte> Writer::claimAtEdge() {
    consumed_ = indices_->consumed.load(std::memory_order_acquire);
    const std::size_t size = recordSize(claimed_);
    const std::size_t left = data_.size() - published_.at;
    const std::uint64_t room =
        data_.size() - std::min<std::uint64_t>(published_.total - consumed_, data_.size());
    const bool small = claimed_ < kLongPacket;
    skips_ = size > left ||
             (lapsEarly_ && small && published_.at >= kShortLap && data_.size() - room <= kShortLap / 16);
    straight_ = skips_ ? 0 : std::min<std::uint64_t>({left, room, lapsEarly_ && small ? kShortLap : left});
    starved_ = (skips_ ? left : 0) + size > room;
    lapsEarly_ = lapsEarly_ && !starved_;
    return starved_ ? std::span<std::byte>() : packetAt(data_, skips_ ? 0 : published_.at, claimed_);
}

bool Writer::publish() {
    const std::size_t size = recordSize(claimed_);
    if (size < straight_) [[likely]] {
        straight_ -= size;
        prefetchForWriting(data_, published_.at + size + kWrittenAhead);
        stamp(published_, {published_.total + size, published_.at + size, published_.lap});
    } else {
        publishAtEdge();
    }
    starved_ = false;
    return wakes(indices_->readerAsleep);
}

void Writer::publishAtEdge() {
    straight_ = 0;
    const Cursor before = published_;
    Cursor record = before;
    if (skips_) {
        record = after(before, data_.size() - before.at, data_.size());
        endLap(before.at);
    }
    stamp(record, after(record, recordSize(claimed_), data_.size()));
    if (skips_) {
        stampAt(data_, before).store(stampOf(before, 0), std::memory_order_release);
    }
    if (published_.at == 0) {
        endLap(data_.size());
    }
    skips_ = false;
}

void Writer::endLap(std::size_t at) {
    stampedUntil_ = std::min(std::exchange(firstPayload_, data_.size()), std::max(stampedUntil_, at));
}

void Writer::stamp(Cursor record, Cursor next) {
    // An old payload may look like the next stamp. If that line is known to be free it is cleared unseen, as
    // a look would wait for it.
    if (next.at >= stampedUntil_ &&
        (straight_ > 0 || isFor(stampAt(data_, next).load(std::memory_order_relaxed), next))) {
        stampAt(data_, next).store(~stampOf(next, 0), std::memory_order_relaxed);
    }
    stampAt(data_, record).store(stampOf(record, claimed_), std::memory_order_release);
    if (next.total - record.total > kCacheLine) {
        firstPayload_ = std::min(firstPayload_, record.at + kCacheLine);
    }
    published_ = next;
}

Arming Writer::arm() {
    if (!starved_) {
        return Arming::Renewed;
    }
    const Arming arming = fallAsleep(indices_->writerAsleep);
    const std::uint64_t consumed = indices_->consumed.load();
    return std::exchange(consumed_, consumed) == consumed ? arming : Arming::Busy;
}

Reader::Reader(std::span<std::byte> memory)
    : indices_(reinterpret_cast<Indices*>(memory.data())), data_(memory.subspan(sizeof(Indices))) {}

ByteView Reader::peek() {
    const std::uint64_t stamp = stampAt(data_, consumed_).load(std::memory_order_acquire);
    if (!isFor(stamp, consumed_)) {
        return {};
    }
    const auto length = static_cast<std::uint32_t>(stamp);
    if (length == 0 || length > kCacheLine - kStampSize) {
        return peekLong();
    }
    __builtin_prefetch(lineAt(data_, consumed_.at + kReadAhead));
    peeked_ = kCacheLine;
    return data_.subspan(consumed_.at + kStampSize, length);
}

bool Reader::empty() const {
    return !isFor(stampAt(data_, consumed_).load(std::memory_order_relaxed), consumed_);
}

ByteView Reader::peekLong() {
    std::uint64_t stamp = stampAt(data_, consumed_).load(std::memory_order_acquire);
    if (stamp == stampOf(consumed_, 0)) {
        consumed_ = after(consumed_, data_.size() - consumed_.at, data_.size());
        stamp = stampAt(data_, consumed_).load(std::memory_order_acquire);
    }
    if (!isFor(stamp, consumed_)) {
        return {};
    }
    const auto length = static_cast<std::uint32_t>(stamp);
    peeked_ = recordSize(length);
    corrupt_ = corrupt_ || length == 0 || peeked_ > data_.size() - consumed_.at;
    __builtin_prefetch(lineAt(data_, consumed_.at + kReadAhead));
    return corrupt_ ? ByteView() : packetAt(data_, consumed_.at, length);
}

bool Reader::consume() {
    consumed_ = after(consumed_, peeked_, data_.size());
    indices_->consumed.store(consumed_.total, std::memory_order_release);
    return wakes(indices_->writerAsleep);
}

Arming Reader::arm() {
    const Arming arming = fallAsleep(indices_->readerAsleep);
    return isFor(stampAt(data_, consumed_).load(), consumed_) ? Arming::Busy : arming;
}

} // namespace rankscope::ring
