// How a rank's events leave the engine.
#pragma once

#include "core/base/pinned.h"
#include "core/events/event.h"

namespace rankscope {

/// The most that is kept with an event. A record's length has to fit in 2 bytes.
inline constexpr std::int64_t kMostKeptBytes = 32768;

class EventSink : Pinned {
public:
    virtual ~EventSink() = default;

    /// The sink sets the time. It may hold the caller for as long as it likes, and drops nothing.
    virtual void record(Event& event, ByteView kept) = 0;
};

/// Without a sink, an event costs one branch.
class Recorder {
public:
    Recorder(Rank rank, EventSink* sink) : rank_(rank), sink_(sink) {}

    [[nodiscard]] bool on() const { return sink_ != nullptr; }

    template <class Kind>
    [[gnu::always_inline]] void record(const Subject& subject, const Kind& detail, ByteView kept = {}) const {
        if (on()) [[unlikely]] {
            Event event{0, rank_, subject, detail};
            sink_->record(event, kept);
        }
    }

private:
    Rank rank_;
    EventSink* sink_;
};

} // namespace rankscope
