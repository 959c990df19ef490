// A hash index over a queue that is filled only when a search would be long. A short queue is quicker to walk
// than to keep indexed; and as no item is filed twice, a search still costs O(1) on average at any depth.
#pragma once

#include "core/base/flat_map.h"
#include "core/base/intrusive_list.h"

namespace rankscope {

/// The items that are filed are always the oldest of the queue, so a match among them is the oldest match.
template <class Item, class Key>
class LazyIndex {
public:
    /// Where an item is filed, and the node of its own that links it there.
    struct Filing {
        Key key;
        ListNode<Item>* node = nullptr;
    };

    [[nodiscard]] bool empty() const { return lastFiled_ == nullptr; }

    /// The oldest item that is filed under `key`, or null.
    Item* filed(const Key& key) {
        const SlimList<Item>* list = lists_.find(key);
        return list != nullptr ? list->front() : nullptr;
    }

    /// The oldest item that is not filed and that `wanted` accepts, or null.
    template <class Wanted, class FilingOf>
    Item* search(const IntrusiveList<Item>& queue, Wanted wanted, FilingOf filingOf) {
        const ListNode<Item>* node = queue.after(lastFiled_);
        for (int walked = 0; node != nullptr; node = node->next, ++walked) {
            if (wanted(*node->owner)) {
                return node->owner;
            }
            if (walked == kLongestWalk) {
                return fileUpToMatch(queue, wanted, filingOf);
            }
        }
        return nullptr;
    }

    /// Must come before a filed item leaves the queue. `place` is its node there.
    [[gnu::noinline]] void unfile(const Filing& filing, const ListNode<Item>& place) {
        lists_.eraseIf(filing.key, [&](SlimList<Item>& list) {
            list.remove(*filing.node);
            return list.empty();
        });
        lastFiled_ = lastFiled_ == &place ? place.previous : lastFiled_;
    }

private:
    static constexpr int kLongestWalk = 24;

    template <class Wanted, class FilingOf>
    [[gnu::noinline]] Item* fileUpToMatch(const IntrusiveList<Item>& queue, Wanted wanted,
                                          FilingOf filingOf) {
        lists_.reserve(queue.size());
        for (const ListNode<Item>* node = queue.after(lastFiled_); node != nullptr; node = node->next) {
            if (wanted(*node->owner)) {
                return node->owner;
            }
            const Filing filing = filingOf(*node->owner);
            lists_[filing.key].pushBack(*filing.node, *node->owner);
            lastFiled_ = node;
        }
        return nullptr;
    }

    FlatMap<Key, SlimList<Item>> lists_;
    const ListNode<Item>* lastFiled_ = nullptr;
};

} // namespace rankscope
