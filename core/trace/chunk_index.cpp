#include "core/trace/chunk_index.h"

#include <algorithm>

namespace rankscope {
namespace {

std::int64_t eventsIn(const ChunkPlace& place) {
    return place.kind == ChunkKind::Events ? place.events : 0;
}

} // namespace

void ChunkIndex::add(const ChunkPlace& place) {
    if (place.kind != ChunkKind::Events && place.kind != ChunkKind::Snapshot) {
        return;
    }
    const std::scoped_lock lock(mutex_);
    auto& [kept, seen, stride] = place.kind == ChunkKind::Events ? batches_ : snapshots_;
    if (seen++ % stride == 0) {
        if (kept.size() == mostKept_) {
            for (std::size_t entry = 0; entry < mostKept_ / 2; ++entry) {
                kept[entry] = kept[2 * entry];
            }
            kept.resize(mostKept_ / 2);
            stride *= 2;
        }
        kept.push_back({eventCount_, place});
    }
    lastOffset_ = place.offset;
    eventCount_ += eventsIn(place);
}

std::optional<IndexedChunk> ChunkIndex::lastUpTo(ChunkKind kind, std::int64_t cursor) const {
    std::unique_lock lock(mutex_);
    const Samples& samples = kind == ChunkKind::Events ? batches_ : snapshots_;
    const auto later = std::ranges::upper_bound(samples.kept, cursor, {}, &IndexedChunk::cursor);
    if (later == samples.kept.begin()) {
        return std::nullopt;
    }
    IndexedChunk found = *(later - 1);
    const std::int64_t lastOffset = samples.stride == 1 ? found.place.offset : lastOffset_;
    lock.unlock();

    for (IndexedChunk at = found; at.place.offset < lastOffset && at.cursor + eventsIn(at.place) <= cursor;) {
        const std::optional<ChunkPlace> next = file_->after(at.place);
        if (!next) {
            break; // the file has changed, which whoever reads the chunk finds
        }
        at = {at.cursor + eventsIn(at.place), *next};
        found = next->kind == kind ? at : found;
    }
    return found;
}

} // namespace rankscope
