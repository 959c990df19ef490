#pragma once

#include <deque>
#include <vector>

namespace rankscope {

/// Reusable objects at stable addresses. It allocates only to pass its previous peak.
template <class T>
class Pool {
public:
    /// Valid until it is released. It is new, or has been through its own recycle().
    T& acquire() {
        if (free_.empty()) [[unlikely]] {
            return grow();
        }
        T& item = *free_.back();
        free_.pop_back();
        return item;
    }

    void release(T& item) {
        item.recycle();
        free_.push_back(&item);
    }

private:
    [[gnu::noinline]] T& grow() { return items_.emplace_back(); }

    std::deque<T> items_;
    std::vector<T*> free_;
};

} // namespace rankscope
