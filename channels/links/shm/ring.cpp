#include "channels/links/shm/ring.h"

#include <algorithm>
#include <utility>

namespace rankscope::ring {
namespace {

// A record is a length and its packet, padded to a cache line. A length of zero skips to the start of the
// ring.
constexpr std::size_t kLengthSize = 8;

/// With four, the writer fills one packet while the reader empties another, wherever the ring wraps.
constexpr std::size_t kLargestPackets = 4;
constexpr std::size_t kLeastCapacity = std::size_t{32} * 1024;

std::size_t recordSize(std::size_t packet) {
    return (kLengthSize + packet + kCacheLine - 1) / kCacheLine * kCacheLine;
}

// A sleeper sets its flag and then looks at the index; the other side sets the index and then looks at the
// flag. All four accesses are sequentially consistent, so at least one side sees what the other did.
bool wakes(std::atomic<bool>& asleep) {
    return asleep.load() && asleep.exchange(false);
}

} // namespace

std::size_t sizeFor(std::int64_t packetSize) {
    return sizeof(Indices) + std::max(kLargestPackets * recordSize(packetSize), kLeastCapacity);
}

Writer::Writer(std::span<std::byte> memory)
    : indices_(reinterpret_cast<Indices*>(memory.data())), data_(memory.subspan(sizeof(Indices))) {}

std::span<std::byte> Writer::claim(std::size_t size) {
    const std::size_t at = published_ % data_.size();
    const std::size_t skipped = at + recordSize(size) > data_.size() ? data_.size() - at : 0;
    claimedEnd_ = published_ + skipped + recordSize(size);
    if (claimedEnd_ - consumed_ > data_.size()) {
        consumed_ = indices_->consumed.load(std::memory_order_acquire);
    }
    starved_ = claimedEnd_ - consumed_ > data_.size();
    if (starved_) {
        return {};
    }
    storeLittleEndian(data_.subspan(at, kLengthSize), 0);
    const std::span<std::byte> record = data_.subspan(skipped > 0 ? 0 : at);
    storeLittleEndian(record.first(kLengthSize), size);
    return record.subspan(kLengthSize, size);
}

bool Writer::publish() {
    published_ = claimedEnd_;
    indices_->published.store(published_);
    return wakes(indices_->readerAsleep);
}

bool Writer::arm() {
    if (!starved_) {
        return true;
    }
    indices_->writerAsleep.store(true);
    const std::uint64_t consumed = indices_->consumed.load();
    return std::exchange(consumed_, consumed) == consumed;
}

Reader::Reader(std::span<std::byte> memory)
    : indices_(reinterpret_cast<Indices*>(memory.data())), data_(memory.subspan(sizeof(Indices))) {}

ByteView Reader::peek() {
    if (published_ == consumed_) {
        published_ = indices_->published.load(std::memory_order_acquire);
    }
    if (published_ == consumed_ || corrupt_) {
        return {};
    }
    std::span<std::byte> record = data_.subspan(consumed_ % data_.size());
    std::size_t skipped = 0;
    std::size_t size = loadLittleEndian(record.first(kLengthSize));
    if (size == 0) {
        skipped = std::exchange(record, data_).size();
        size = loadLittleEndian(record.first(kLengthSize));
    }
    corrupt_ = size == 0 || size > record.size() - kLengthSize ||
               skipped + recordSize(size) > published_ - consumed_;
    peekedEnd_ = consumed_ + skipped + recordSize(size);
    return corrupt_ ? ByteView() : record.subspan(kLengthSize, size);
}

bool Reader::consume() {
    consumed_ = peekedEnd_;
    indices_->consumed.store(consumed_);
    return wakes(indices_->writerAsleep);
}

bool Reader::arm() {
    indices_->readerAsleep.store(true);
    return indices_->published.load() == consumed_;
}

} // namespace rankscope::ring
