#include "app/launch/event_merger.h"

#include <algorithm>
#include <limits>

namespace rankscope {

void EventMerger::add(Rank rank, std::vector<Record> records) {
    if (records.empty()) {
        return;
    }
    Source& source = sources_[rank];
    if (source.records.empty()) {
        heads_.emplace(records.front().event.time, rank);
    }
    reached(rank, records.back().event.time);
    std::ranges::move(records, std::back_inserter(source.records));
}

void EventMerger::reached(Rank rank, std::int64_t time) {
    sources_[rank].reached = std::max(sources_[rank].reached, time);
}

void EventMerger::close(Rank rank) {
    reached(rank, std::numeric_limits<std::int64_t>::max());
}

std::int64_t EventMerger::horizon() const {
    return std::ranges::min_element(sources_, {}, &Source::reached)->reached;
}

Record EventMerger::pop() {
    const Rank rank = heads_.top().second;
    heads_.pop();
    std::deque<Record>& records = sources_[rank].records;
    Record record = std::move(records.front());
    records.pop_front();
    if (!records.empty()) {
        heads_.emplace(records.front().event.time, rank);
    }
    return record;
}

} // namespace rankscope
