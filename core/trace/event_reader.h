// One thread's way into a recording: events by index, and the state at a cursor. A cursor counts events, so
// 0 is before the first, and the event at a cursor is the one before it.
#pragma once

#include "core/trace/recording.h"

#include <list>

namespace rankscope {

class EventReader {
public:
    explicit EventReader(std::shared_ptr<const Recording> recording) : recording_(std::move(recording)) {}

    [[nodiscard]] const Recording& recording() const { return *recording_; }

    /// The pointers are valid until the next call of anything here.
    Result<const EventBatch*> batchAt(std::int64_t index);
    Result<const Record*> at(std::int64_t index);

    /// Calls `visit(index, record)` for the events [first, last). If it returns a Result, an error ends that.
    template <class Visit>
    Result<> forEach(std::int64_t first, std::int64_t last, Visit visit) {
        while (first < last) {
            RS_ASSIGN(const EventBatch* const batch, batchAt(first));
            for (; first < std::min(last, batch->last()); ++first) {
                const Record& record = batch->records[first - batch->first];
                if constexpr (std::is_void_v<decltype(visit(first, record))>) {
                    visit(first, record);
                } else {
                    RS_TRY(visit(first, record));
                }
            }
        }
        return {};
    }

    /// Costs one snapshot and a short replay, or less when going forward.
    Result<const RunState*> stateAt(std::int64_t cursor);

private:
    std::shared_ptr<const Recording> recording_;
    std::list<EventBatch> cache_; ///< the latest used first
    RunState state_;
};

} // namespace rankscope
