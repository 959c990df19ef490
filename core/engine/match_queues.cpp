#include "core/engine/match_queues.h"

namespace rankscope {
namespace {

constexpr std::size_t kShapes = 4;

/// Bit 0: the source is a wildcard. Bit 1: the tag is.
std::size_t shapeOf(const Envelope& pattern) {
    return (pattern.source == kAnySource ? 1U : 0U) | (pattern.tag == kAnyTag ? 2U : 0U);
}

Envelope patternOf(const Envelope& envelope, std::size_t shape) {
    return {envelope.context, (shape & 1U) != 0 ? kAnySource : envelope.source,
            (shape & 2U) != 0 ? kAnyTag : envelope.tag};
}

template <class T>
void unlink(FlatMap<Envelope, IntrusiveList<T>>& lists, const Envelope& pattern, ListNode<T>& node) {
    IntrusiveList<T>& list = *lists.find(pattern);
    list.remove(node);
    if (list.empty()) {
        lists.erase(pattern);
    }
}

template <class T>
T* head(FlatMap<Envelope, IntrusiveList<T>>& lists, const Envelope& pattern) {
    const IntrusiveList<T>* list = lists.find(pattern);
    return list != nullptr ? list->front() : nullptr;
}

} // namespace

void PostedQueue::add(Request& receive) {
    lists_[receive.pattern()].pushBack(receive.waiting, receive);
    ++sizeByShape_[shapeOf(receive.pattern())];
    ++size_;
}

void PostedQueue::remove(Request& receive) {
    unlink(lists_, receive.pattern(), receive.waiting);
    --sizeByShape_[shapeOf(receive.pattern())];
    --size_;
}

Request* PostedQueue::oldestMatch(const Envelope& envelope) {
    Request* oldest = nullptr;
    for (std::size_t shape = 0; shape < kShapes; ++shape) {
        Request* candidate = sizeByShape_[shape] > 0 ? head(lists_, patternOf(envelope, shape)) : nullptr;
        if (candidate != nullptr && (oldest == nullptr || candidate->id < oldest->id)) {
            oldest = candidate;
        }
    }
    return oldest;
}

void UnexpectedQueue::add(Arrival& arrival) {
    for (std::size_t shape = 0; shape < kShapes; ++shape) {
        lists_[patternOf(arrival.envelope, shape)].pushBack(arrival.queued[shape], arrival);
    }
    byMessage_[arrival.message] = &arrival;
    ++size_;
}

void UnexpectedQueue::claim(Arrival& arrival) {
    for (std::size_t shape = 0; shape < kShapes; ++shape) {
        unlink(lists_, patternOf(arrival.envelope, shape), arrival.queued[shape]);
    }
    arrival.claimed = true;
}

void UnexpectedQueue::remove(Arrival& arrival) {
    if (!arrival.claimed) {
        claim(arrival);
    }
    byMessage_.erase(arrival.message);
    --size_;
}

Arrival* UnexpectedQueue::oldestMatch(const Envelope& pattern) {
    return head(lists_, pattern);
}

Arrival* UnexpectedQueue::find(const MessageId& message) {
    Arrival** found = byMessage_.find(message);
    return found != nullptr ? *found : nullptr;
}

} // namespace rankscope
