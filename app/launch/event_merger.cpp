#include "app/launch/event_merger.h"

#include "app/control/event_slots.h"

#include <fmt/core.h>

namespace rankscope {

EventMerger::EventMerger(std::vector<std::unique_ptr<PacketPipe>> rings) : sources_(rings.size()) {
    for (Rank rank = 0; rank < std::ssize(rings); ++rank) {
        sources_[rank].ring = std::move(rings[rank]);
        sources_[rank].event.rank = rank;
    }
}

void EventMerger::reached(Rank rank, std::int64_t time) {
    if (rank < std::ssize(sources_)) {
        sources_[rank].reached = std::max(sources_[rank].reached, time);
    }
}

void EventMerger::close(Rank rank, std::int64_t time, std::optional<Record> last) {
    if (rank < std::ssize(sources_) && sources_[rank].closedAt == kEnd) {
        sources_[rank].closedAt = time;
        sources_[rank].last = std::move(last);
    }
}

Result<> EventMerger::load(Rank rank) {
    Source& source = sources_[rank];
    if (!source.ring) {
        return {};
    }
    const ByteView slot = source.ring->peek().packet;
    if (!slot.empty() && !control::readSlot(slot, source.event, source.kept)) {
        return failure(fmt::format("rank {} has written over its own events", rank));
    }
    source.loaded = !slot.empty() && source.event.time <= source.closedAt;
    if (!source.loaded && source.closedAt == kEnd) {
        horizon_ = std::min(horizon_, source.reached);
    } else if (!source.loaded) {
        source.ring.reset();
        if (source.last) {
            source.event = source.last->event;
            source.kept = source.last->kept;
            source.loaded = true;
        }
    }
    if (source.loaded) {
        source.reached = std::max(source.reached, source.event.time);
        heads_.emplace(source.event.time, rank);
    }
    return {};
}

Result<> EventMerger::advance() {
    const Rank rank = heads_.top().second;
    heads_.pop();
    Source& source = sources_[rank];
    source.loaded = false;
    if (source.ring) {
        source.ring->consume();
    }
    return load(rank);
}

} // namespace rankscope
