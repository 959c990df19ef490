#include "app/rank/entry_lock.h"

#include "app/rank/threads.h"

#include <thread>

namespace rankscope {

void EntryLock::favourThisThread() {
    if (prepareToFenceThreads()) {
        favoured_ = thisThread();
        contested_ = false;
    }
}

bool EntryLock::contest() {
    const bool before = contested_.exchange(true);
    if (!before) {
        fenceAllThreads();
    }
    return before;
}

void EntryLock::enterByQueue(int depth) {
    const void* const self = thisThread();
    if (owner_.load(std::memory_order_relaxed) == self) {
        queuedDepth_ += depth;
        return;
    }
    const std::uint32_t ticket = nextTicket_++;
    bool waits = false;
    const auto beginWaiting = [&] {
        if (!std::exchange(waits, true)) {
            ++waiters_;
            if (const int sleeper = sleeper_.exchange(-1); sleeper >= 0) {
                raiseEvent(sleeper);
            }
        }
    };
    for (std::uint32_t served = serving_; served != ticket; served = serving_) {
        beginWaiting();
        serving_.wait(served);
    }
    if (favoured_.load() != self) {
        contest();
        while (depth_ != 0) {
            beginWaiting();
            std::this_thread::sleep_for(std::chrono::microseconds(20));
        }
    }
    waiters_ -= waits ? 1 : 0;
    owner_.store(self, std::memory_order_relaxed);
    queuedDepth_ = depth;
}

void EntryLock::serveNext() {
    owner_.store({}, std::memory_order_relaxed);
    ++serving_;
    serving_.notify_all();
}

int EntryLock::suspend() {
    const int queued = std::exchange(queuedDepth_, 0);
    const int flagged = favoured_.load() == thisThread() ? depth_.exchange(0) : 0;
    if (queued > 0) {
        serveNext();
    }
    return queued + flagged;
}

std::chrono::nanoseconds LockDoorbell::arm() {
    if (std::exchange(watch_.readable, false)) {
        clearEvent(event_.handle());
    }
    lock_->sleeper_ = event_.handle();
    return lock_->waiters_ > 0 ? std::chrono::nanoseconds::zero() : std::chrono::nanoseconds::max();
}

} // namespace rankscope
