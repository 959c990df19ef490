#include "core/engine/match_queues.h"

namespace rankscope {
namespace {

/// Bit 0: the source is a wildcard. Bit 1: the tag is.
std::size_t shapeOf(const Envelope& pattern) {
    return (pattern.source == kAnySource ? 1U : 0U) | (pattern.tag == kAnyTag ? 2U : 0U);
}

Envelope patternOf(const Envelope& envelope, std::size_t shape) {
    return {envelope.context, (shape & 1U) != 0 ? kAnySource : envelope.source,
            (shape & 2U) != 0 ? kAnyTag : envelope.tag};
}

} // namespace

void PostedQueue::remove(Request& receive) {
    if (receive.filed.owner != nullptr) [[unlikely]] {
        unfile(receive);
    }
    queue_.remove(receive.waiting);
}

void PostedQueue::unfile(Request& receive) {
    index_.unfile({receive.pattern(), &receive.filed}, receive.waiting);
    --filedByShape_[shapeOf(receive.pattern())];
}

Request* PostedQueue::search(Envelope envelope) {
    if (Request* filed = index_.empty() ? nullptr : oldestFiled(envelope)) {
        return filed;
    }
    return index_.search(
        queue_, [envelope](const Request& receive) { return matches(receive.pattern(), envelope); },
        [this](Request& receive) -> decltype(index_)::Filing {
            ++filedByShape_[shapeOf(receive.pattern())];
            return {receive.pattern(), &receive.filed};
        });
}

Request* PostedQueue::oldestFiled(const Envelope& envelope) {
    Request* oldest = nullptr;
    for (std::size_t shape = 0; shape < kPatternShapes; ++shape) {
        Request* candidate = filedByShape_[shape] > 0 ? index_.filed(patternOf(envelope, shape)) : nullptr;
        if (candidate != nullptr && (oldest == nullptr || candidate->id < oldest->id)) {
            oldest = candidate;
        }
    }
    return oldest;
}

void UnexpectedQueue::unfile(Arrival& arrival) {
    for (std::size_t shape = 0; shape < kPatternShapes; ++shape) {
        if (arrival.byShape[shape].owner != nullptr) {
            byShape_[shape].unfile({patternOf(arrival.envelope, shape), &arrival.byShape[shape]},
                                   arrival.queued);
        }
    }
    if (arrival.byMessage.owner != nullptr) {
        byMessage_.unfile({arrival.message, &arrival.byMessage}, arrival.queued);
    }
}

void UnexpectedQueue::remove(Arrival& arrival) {
    if (arrival.claimed) {
        claimed_.erase(arrival.message);
        return;
    }
    if (arrival.filed) {
        unfile(arrival);
    }
    queue_.remove(arrival.queued);
}

void UnexpectedQueue::claim(Arrival& arrival) {
    remove(arrival);
    arrival.claimed = true;
    claimed_[arrival.message] = &arrival;
}

Arrival* UnexpectedQueue::search(Envelope pattern) {
    const std::size_t shape = shapeOf(pattern);
    LazyIndex<Arrival, Envelope>& index = byShape_[shape];
    if (Arrival* filed = index.empty() ? nullptr : index.filed(pattern)) {
        return filed;
    }
    return index.search(
        queue_, [pattern](const Arrival& arrival) { return matches(pattern, arrival.envelope); },
        [shape](Arrival& arrival) -> LazyIndex<Arrival, Envelope>::Filing {
            arrival.filed = true;
            return {patternOf(arrival.envelope, shape), &arrival.byShape[shape]};
        });
}

Arrival* UnexpectedQueue::find(const MessageId& message) {
    if (Arrival** claimed = claimed_.find(message)) {
        return *claimed;
    }
    if (Arrival* filed = byMessage_.filed(message)) {
        return filed;
    }
    return byMessage_.search(
        queue_, [&](const Arrival& arrival) { return arrival.message == message; },
        [](Arrival& arrival) -> decltype(byMessage_)::Filing {
            arrival.filed = true;
            return {arrival.message, &arrival.byMessage};
        });
}

} // namespace rankscope
