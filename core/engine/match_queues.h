// The posted and unexpected queues. Every operation is O(1) on average at any depth, with wildcards too.
//
// An envelope is matched by exactly four patterns: itself, and with either or both of its source and tag
// as wildcards. A posted receive is filed under its one pattern, and an arrival compares the heads of four
// lists. Unexpected messages have an index for each of the four shapes, and a receive looks into one.
#pragma once

#include "core/engine/lazy_index.h"
#include "core/engine/request.h"

namespace rankscope {

constexpr std::uint64_t hashOf(const Envelope& envelope) {
    return mixBits(static_cast<std::uint64_t>(envelope.source) << 32U |
                       static_cast<std::uint32_t>(envelope.tag),
                   static_cast<std::uint64_t>(envelope.context));
}

constexpr std::uint64_t hashOf(const MessageId& id) {
    return mixBits(id.request, static_cast<std::uint64_t>(id.source));
}

/// Requests must be added in the order of their ids.
class PostedQueue {
public:
    void add(Request& receive) { queue_.pushBack(receive.waiting, receive); }
    void remove(Request& receive);

    /// Returns null if no posted receive matches.
    Request* oldestMatch(Envelope envelope) {
        Request* const first = queue_.front();
        return first == nullptr || matches(first->pattern(), envelope) ? first : search(envelope);
    }

    [[nodiscard]] std::int64_t size() const { return queue_.size(); }

private:
    [[gnu::noinline]] void unfile(Request& receive);
    [[gnu::noinline]] Request* search(Envelope envelope);
    [[gnu::noinline]] Request* oldestFiled(const Envelope& envelope);

    IntrusiveList<Request> queue_;
    LazyIndex<Request, Envelope> index_;
    std::array<std::int64_t, kPatternShapes> filedByShape_{}; ///< spares the lookups for unused wildcards
};

class UnexpectedQueue {
public:
    void add(Arrival& arrival) { queue_.pushBack(arrival.queued, arrival); }
    void remove(Arrival& arrival);

    /// A claimed arrival stays in the queue, but only find() returns it.
    void claim(Arrival& arrival);

    /// Returns null if no unexpected message matches.
    Arrival* oldestMatch(Envelope pattern) {
        Arrival* const first = queue_.front();
        return first == nullptr || matches(pattern, first->envelope) ? first : search(pattern);
    }
    [[gnu::noinline]] Arrival* find(const MessageId& message);

    /// Whether no pattern can match.
    [[nodiscard]] bool empty() const { return queue_.empty(); }
    [[nodiscard]] std::int64_t size() const { return queue_.size() + claimed_.size(); }

private:
    [[gnu::noinline]] Arrival* search(Envelope pattern);
    [[gnu::noinline]] void unfile(Arrival& arrival);

    IntrusiveList<Arrival> queue_;
    std::array<LazyIndex<Arrival, Envelope>, kPatternShapes> byShape_;
    LazyIndex<Arrival, MessageId> byMessage_;
    FlatMap<MessageId, Arrival*> claimed_;
};

} // namespace rankscope
