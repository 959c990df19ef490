// The posted and unexpected queues. Every operation is O(1) at any depth, with wildcards too.
//
// An envelope is matched by exactly four patterns: itself, and with either or both of its source and tag
// as wildcards. A posted receive is filed under its one pattern, and an arrival compares the heads of four
// lists. An unexpected message is filed under all four, and a receive looks at the head of one.
#pragma once

#include "core/base/flat_map.h"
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
    void add(Request& receive);
    void remove(Request& receive);

    /// Null if none matches.
    Request* oldestMatch(const Envelope& envelope);

    [[nodiscard]] std::int64_t size() const { return size_; }

private:
    FlatMap<Envelope, IntrusiveList<Request>> lists_;
    std::array<std::int64_t, 4> sizeByShape_{}; ///< spares the lookups for wildcards that nobody uses
    std::int64_t size_ = 0;
};

class UnexpectedQueue {
public:
    void add(Arrival& arrival);
    void remove(Arrival& arrival);
    /// It stays in the queue, where only find() finds it.
    void claim(Arrival& arrival);

    /// Null if none matches.
    Arrival* oldestMatch(const Envelope& pattern);
    Arrival* find(const MessageId& message);

    [[nodiscard]] std::int64_t size() const { return size_; }

private:
    FlatMap<Envelope, IntrusiveList<Arrival>> lists_;
    FlatMap<MessageId, Arrival*> byMessage_;
    std::int64_t size_ = 0;
};

} // namespace rankscope
