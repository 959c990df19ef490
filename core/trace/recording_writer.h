// Gathers events into chunks, and follows the run's state in order to write snapshots of it.
#pragma once

#include "core/trace/recording.h"

namespace rankscope {

class RecordingWriter {
public:
    explicit RecordingWriter(std::shared_ptr<Recording> recording) : recording_(std::move(recording)) {}

    Result<> add(const Event& event, ByteView kept = {});

    Result<> addNotes(RunNotes notes) { return recording_->appendNotes(std::move(notes)); }

    /// Makes the events so far visible to readers. The writer has no clock, so its owner decides how often.
    Result<> flush();

private:
    std::shared_ptr<Recording> recording_;
    RunState state_;
    Bytes chunk_;
    std::int64_t chunkEvents_ = 0;
    std::int64_t bytesSinceSnapshot_ = 0;
    std::int64_t snapshotBytes_ = 0;
};

} // namespace rankscope
