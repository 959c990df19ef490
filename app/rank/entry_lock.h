// Lets one thread at a time into the library, and again from a callback. Threads get in in the order in which
// they have come, so one that polls cannot starve the others.
//
// A lock's atomic instructions would cost more than a small send. So the thread that initialized MPI only
// raises a flag, and another that wants in pays for both: it raises its own, has the system fence all
// threads, and then looks. Once a second thread of the program has called, everybody queues.
#pragma once

#include "channels/links/poll/poller.h"

#include <atomic>

namespace rankscope {

class EntryLock : Pinned {
public:
    /// True if it has come by the flag.
    bool enter() {
        if (enterByFlag()) {
            return true;
        }
        enterByQueue(1);
        return false;
    }

    /// False if it has not entered.
    bool enterByFlag() {
        if (favoured_.load(std::memory_order_relaxed) != thisThread()) {
            return false;
        }
        const int depth = depth_.load(std::memory_order_relaxed);
        depth_.store(depth + 1, std::memory_order_relaxed);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (depth > 0 || !contested_.load(std::memory_order_acquire)) [[likely]] {
            return true;
        }
        depth_.store(0, std::memory_order_release);
        return false;
    }

    void leave() {
        if (queuedDepth_ == 0) {
            depth_.store(depth_.load(std::memory_order_relaxed) - 1, std::memory_order_release);
        } else if (--queuedDepth_ == 0) {
            serveNext();
        }
    }

    /// Whether another thread of the program wants in.
    [[nodiscard]] bool hasWaiters() const { return waiters_.load(std::memory_order_relaxed) > 0; }
    /// Leaves, however often the thread has entered. Gives what resume() needs.
    int suspend();
    void resume(int depth) { enterByQueue(depth); }

    /// Lets the calling thread, which must hold the lock, enter by the flag from now on. Does nothing on a
    /// system that cannot fence other threads.
    void favourThisThread();

    /// For the library's own thread: runs `work` unless somebody is inside, and says whether it did.
    template <class Work>
    bool visit(Work work) {
        std::uint32_t ticket = serving_;
        if (depth_ != 0 || !nextTicket_.compare_exchange_strong(ticket, ticket + 1)) {
            return false;
        }
        const bool before = contest();
        const bool free = depth_ == 0;
        if (free) {
            work();
        }
        contested_ = before;
        serveNext();
        return free;
    }

private:
    friend class LockDoorbell;

    /// Differs among the threads that are alive. Unlike std::this_thread::get_id(), it takes no call.
    static const void* thisThread() {
        [[gnu::tls_model("initial-exec")]] static thread_local const char kMark = 0;
        return &kMark;
    }

    [[gnu::noinline]] void enterByQueue(int depth);
    [[gnu::noinline]] void serveNext();
    /// Keeps the favoured thread from entering anew. Gives whether that was so before. It needs the turn.
    bool contest();

    std::atomic<const void*> favoured_ = nullptr;
    std::atomic<int> depth_ = 0; ///< of the favoured thread's calls that came in by the flag
    std::atomic<bool> contested_ = true;
    int queuedDepth_ = 0; ///< of the other calls of the thread that is inside

    std::atomic<std::uint32_t> nextTicket_ = 0;
    std::atomic<std::uint32_t> serving_ = 0;
    std::atomic<const void*> owner_ = nullptr; ///< of the turn
    std::atomic<int> waiters_ = 0;
    std::atomic<int> sleeper_ = -1; ///< the descriptor that wakes a thread which sleeps inside
};

/// Ends the poller's wait when a thread wants the lock. Both must outlive it.
class LockDoorbell final : Doorbell {
public:
    /// `event` is from makeEvent().
    LockDoorbell(Poller& poller, EntryLock& lock, Descriptor event)
        : Doorbell(poller), lock_(&lock), event_(std::move(event)), watch_(poller, event_.handle()) {}

private:
    std::chrono::nanoseconds arm() override;

    EntryLock* lock_;
    Descriptor event_;
    Watch watch_;
};

} // namespace rankscope
