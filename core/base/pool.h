#pragma once

#include <deque>
#include <utility>

namespace rankscope {

/// Reusable objects at stable addresses. It allocates only to pass its previous peak.
template <class T>
class Pool {
public:
    /// Valid until it is released. It is new, or has been through its own recycle().
    T& acquire() {
        if (free_ == nullptr) [[unlikely]] {
            return grow();
        }
        return *std::exchange(free_, free_->nextFree);
    }

    void release(T& item) {
        item.recycle();
        Slot& slot = static_cast<Slot&>(item);
        slot.nextFree = std::exchange(free_, &slot);
    }

    /// Visits the released objects too.
    template <class Visit>
    void forEach(Visit visit) {
        for (T& item : slots_) {
            visit(item);
        }
    }

private:
    struct Slot : T {
        Slot* nextFree = nullptr;
    };

    [[gnu::noinline]] T& grow() { return slots_.emplace_back(); }

    std::deque<Slot> slots_;
    Slot* free_ = nullptr;
};

} // namespace rankscope
