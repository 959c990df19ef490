// A program's way to the engine and the launcher. Unlike the engine it blocks, and where the run ends early
// it ends the process. A thread of its own answers the launcher while the program is outside MPI; it never
// touches the links, so messages move only inside calls, as with other libraries.
#pragma once

#include "app/agent/live_rank.h"
#include "app/mpi/types.h"

#include <atomic>
#include <list>
#include <mutex>
#include <unordered_map>

namespace rankscope::mpi {

struct Caller {
    const char* function = "";
    const void* address = nullptr; ///< that it returns to
};

/// One MPI call, for as long as it lasts.
struct Call {
    Caller caller;
    StepNumber step = 0; ///< once it has been announced
    Op op = Op::Send;
};

/// Lets one thread at a time into the library, and again from a callback.
struct Gate {
    std::recursive_mutex mutex;
    std::atomic<int> queued = 0; ///< of the program's threads

    void enter() {
        if (!mutex.try_lock()) {
            ++queued;
            mutex.lock();
            --queued;
        }
    }
};

/// It is never destroyed, since a program may call MPI from its exit handlers.
class Transport : Pinned {
public:
    /// Whoever calls anything here has entered the gate.
    static Result<Transport*> join(Gate& gate, const Caller& caller);

    [[nodiscard]] Rank rank() const { return engine_->rank(); }
    [[nodiscard]] Rank ranks() const { return engine_->ranks(); }
    Engine& engine() { return *engine_; }

    /// Gives the call that it lies in, if a callback has made it.
    Call enter(const Caller& caller) { return std::exchange(call_, {caller}); }
    void leave(const Call& outer);

    /// Makes the call a step of the recording. A test that finds nothing is none.
    void announce(Op op);

    /// The call must have been announced.
    Transfer transfer(const Data& data, Rank peer, Tag tag, ContextId context);
    Request& send(Transfer transfer);
    Request& probe(const Envelope& pattern);

    /// Makes progress without blocking.
    void poll();
    /// Until one is complete. There must be one.
    void awaitAny(std::span<Request* const> requests);
    Status release(Request& request);
    Status finish(Request& request);

    /// Nobody will wait for the request. `holdings` stay until it is complete.
    void detach(Request& request, std::shared_ptr<const void> holdings, std::int64_t bufferedBytes = 0);
    /// Whether `bytes` fit in `room` beside those of the detached sends that are not complete.
    bool canBuffer(std::int64_t bytes, std::int64_t room);
    void awaitBuffered();

    /// Returns once all ranks have called it.
    void finalize();
    /// Ends the run. `deed` and `reason` complete "Rank 1 ... at halo.c:41...".
    [[noreturn]] void abort(int status, std::string deed, std::string reason = {});

private:
    struct Detached {
        Request* request = nullptr;
        std::shared_ptr<const void> holdings;
        std::int64_t bufferedBytes = 0;
    };

    Transport() = default;

    void answerWhileAway();
    StepNumber stepOf(const Caller& caller);
    void check(const Result<>& result);
    void releaseDetached();
    RankOutcome conclude();
    void endIfConcluding();

    Gate* gate_ = nullptr;
    Poller poller_;
    std::unique_ptr<Agent> agent_;
    std::unique_ptr<LiveRank> live_;
    Engine* engine_ = nullptr;
    Call call_;
    StepNumber lastStep_ = 0; ///< also of a test that found nothing
    std::map<std::pair<const void*, const char*>, StepNumber> steps_;
    std::unordered_map<std::string, TypeId> types_;
    std::int64_t sendIndex_ = 0;
    std::span<Request* const> awaited_;
    std::list<Detached> detached_;
    std::int64_t bufferedBytes_ = 0;
    std::int64_t releasedAt_ = 0; ///< the engine's completions when detached_ was last gone through
    std::int64_t startedAt_ = 0;
    RankOutcome outcome_;
};

} // namespace rankscope::mpi
