// The one way in which a live rank makes progress while its own code runs. A thread takes turns whenever
// nobody is inside the entry lock. A turn accepts connections and answers the launcher. It moves messages
// only while the rank has a window to serve.
#pragma once

#include "app/rank/entry_lock.h"
#include "app/rank/live_rank.h"

#include <thread>

namespace rankscope {

/// It must not be destroyed before join() has returned.
class BackgroundProgress : Pinned {
public:
    /// Gets the result of each turn, inside the lock.
    using AfterTurn = std::function<void(const Result<>&)>;

    /// The calling thread must be inside the lock. It becomes the one that enters without an atomic
    /// instruction.
    BackgroundProgress(LiveRank& rank, LauncherClient& client, EntryLock& lock, AfterTurn afterTurn);

    /// Takes the background turn that the caller has held up, if any. The caller holds the lock and does not
    /// communicate.
    void catchUp() {
        if (missedTurn_.load(std::memory_order_relaxed)) [[unlikely]] {
            takeTurn();
        }
    }

    /// Counts the windows that the rank has to serve. The caller holds the lock.
    void countWindows(int change) { windows_ += change; }

    /// Tells the thread to end, which takes it a few milliseconds.
    void stop() { stopping_ = true; }
    /// Waits for that. A leak checker takes what a thread owns for lost while that starts or ends.
    void join() { thread_.join(); }

private:
    void run();
    /// True if a handshake has advanced, or a message has moved.
    [[gnu::noinline]] bool takeTurn();

    LiveRank* rank_;
    LauncherClient* client_;
    EntryLock* lock_;
    AfterTurn afterTurn_;
    std::atomic<int> windows_ = 0;
    std::atomic<bool> missedTurn_ = false;
    std::atomic<bool> stopping_ = false;
    std::thread thread_;
};

} // namespace rankscope
