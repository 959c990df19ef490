// Merges the ranks' events into one stream, in order of time. The ranks share a clock, and a packet is
// recorded as sent before its first byte is written, so that order is also causal.
#pragma once

#include "core/events/record.h"

#include <queue>

#include <deque>

namespace rankscope {

class EventMerger {
public:
    explicit EventMerger(Rank ranks) : sources_(ranks) {}

    /// A rank's events come in order of time.
    void add(Rank rank, std::vector<Record> records);

    /// The rank has no further events before `time`.
    void reached(Rank rank, std::int64_t time);

    /// The rank has no further events at all.
    void close(Rank rank);

    [[nodiscard]] bool empty() const { return heads_.empty(); }
    [[nodiscard]] std::int64_t waiting(Rank rank) const { return std::ssize(sources_[rank].records); }

    /// Gives `take` each event that no rank can get ahead of any more. It returns a Result.
    template <class Take>
    Result<> drain(Take take) {
        for (const std::int64_t horizon = this->horizon();
             !heads_.empty() && heads_.top().first <= horizon;) {
            RS_TRY(take(pop()));
        }
        return {};
    }

private:
    struct Source {
        std::deque<Record> records;
        std::int64_t reached = 0;
    };

    using Head = std::pair<std::int64_t, Rank>;

    [[nodiscard]] std::int64_t horizon() const;
    Record pop();

    std::vector<Source> sources_;
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads_; ///< of each source with records
};

} // namespace rankscope
