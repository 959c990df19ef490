#include "core/trace/recording_writer.h"

#include <algorithm>

namespace rankscope {
namespace {

/// A view decodes a whole chunk to show one event of it.
constexpr std::int64_t kChunkBytes = std::int64_t{64} * 1024;

/// Snapshots take at most a fifth of the file, however large the state grows.
constexpr std::int64_t kEventBytesPerSnapshotByte = 4;

} // namespace

Result<> RecordingWriter::add(const Event& event, ByteView kept) {
    encodeRecord(chunk_, event, kept);
    ++chunkEvents_;
    state_.apply(event);
    return std::ssize(chunk_) < kChunkBytes ? Result<>() : flush();
}

Result<> RecordingWriter::flush() {
    if (chunk_.empty()) {
        return {};
    }
    RS_TRY(recording_->appendEvents(chunk_, chunkEvents_));
    bytesSinceSnapshot_ += std::ssize(chunk_);
    chunk_.clear();
    chunkEvents_ = 0;
    if (bytesSinceSnapshot_ >= std::max(2 * kChunkBytes, kEventBytesPerSnapshotByte * snapshotBytes_)) {
        RS_ASSIGN(snapshotBytes_, recording_->appendSnapshot(state_));
        bytesSinceSnapshot_ = 0;
    }
    return {};
}

} // namespace rankscope
