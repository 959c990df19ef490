// Finds a recording's chunks by cursor, in memory that does not grow with it. When its list is full it keeps
// every other entry, and finds those between by their headers. Any thread may ask while one adds.
#pragma once

#include "core/trace/chunk_file.h"

namespace rankscope {

struct IndexedChunk {
    std::int64_t cursor = 0; ///< the events before it
    ChunkPlace place;
};

class ChunkIndex : Pinned {
public:
    /// Enough for every chunk of about ten million events.
    static constexpr std::size_t kMostKept = 8192;

    /// The file must outlive it. `mostKept` is even.
    explicit ChunkIndex(ChunkFile& file, std::size_t mostKept = kMostKept)
        : file_(&file), mostKept_(mostKept) {}

    /// Takes the file's chunks in their order.
    void add(const ChunkPlace& place);

    [[nodiscard]] std::int64_t eventCount() const { return eventCount_; }

    /// The last chunk of `kind`, which is Events or Snapshot, with at most `cursor` events before it.
    [[nodiscard]] std::optional<IndexedChunk> lastUpTo(ChunkKind kind, std::int64_t cursor) const;

private:
    struct Samples {
        std::vector<IndexedChunk> kept;
        std::int64_t seen = 0;
        std::int64_t stride = 1;
    };

    ChunkFile* file_;
    std::size_t mostKept_;
    mutable std::mutex mutex_;
    Samples batches_;
    Samples snapshots_;
    std::int64_t lastOffset_ = 0;
    std::atomic<std::int64_t> eventCount_ = 0;
};

} // namespace rankscope
