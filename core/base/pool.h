#pragma once

#include <deque>
#include <vector>

namespace rankscope {

/// Reusable objects at stable addresses. It allocates only to pass its previous peak.
template <class T>
class Pool {
public:
    /// A default-initialised object, valid until it is released.
    T& acquire() {
        if (free_.empty()) {
            return items_.emplace_back();
        }
        T& item = *free_.back();
        free_.pop_back();
        return item;
    }

    void release(T& item) {
        item = T{};
        free_.push_back(&item);
    }

private:
    std::deque<T> items_;
    std::vector<T*> free_;
};

} // namespace rankscope
