// A rank that runs a program: it turns MPI calls into steps of the rank's runtime. Unlike the runtime it
// blocks, and where the run ends early it ends the process. Messages move only while the program is inside an
// MPI call, unless the rank has a window.
#pragma once

#include "app/rank/background_progress.h"
#include "app/rank/mpi/attached_buffer.h"
#include "app/rank/mpi/checks/misuse_log.h"
#include "app/rank/mpi/chooser.h"
#include "app/rank/mpi/poll_timer.h"
#include "app/rank/mpi/program_names.h"
#include "app/rank/mpi/program_threads.h"
#include "app/rank/mpi/types.h"

#include <list>
#include <thread>

namespace rankscope::mpi {

class BufferChecker;

/// A request that nobody waits for.
struct Detached {
    Request* request = nullptr;
    std::shared_ptr<const void> holdings;   ///< they stay until it is complete
    std::shared_ptr<AttachedBuffer> buffer; ///< of a buffered send, until then
    std::int64_t bufferedBytes = 0;         ///< that it takes of that
    std::int64_t number = 0;                ///< among that one's messages, from 1
    bool held = false;                      ///< the program may still cancel it, so it is not released
};

/// Valid while the entry is held.
using HeldRequest = std::list<Detached>::iterator;

/// It is never destroyed, since a program may call MPI from its exit handlers.
class ProgramRank : Pinned {
public:
    /// Whoever calls anything here must be inside the entry lock.
    static Result<ProgramRank*> join(EntryLock& lock, const Caller& caller, ThreadLevel level);

    /// See abort(). It returns if there is no launcher to tell.
    static void abortBeforeJoining(const Caller& caller, control::Abort abort);
    ~ProgramRank();

    /// The index of the program that this rank runs.
    [[nodiscard]] int program() const { return static_cast<int>(programOf(live_->run().programs(), rank())); }
    [[nodiscard]] Rank rank() const { return engine_->rank(); }
    [[nodiscard]] std::span<const std::int32_t> hostOf() const { return live_->hostOf(); }
    [[nodiscard]] Rank ranks() const { return engine_->ranks(); }
    Engine& engine() { return *engine_; }
    RankRuntime& runtime() { return *runtime_; }
    ProgramNames& names() { return *names_; }
    LauncherClient& client() { return *client_; }
    [[nodiscard]] const Places& places() const { return client_->places(); }
    [[nodiscard]] bool watched() const { return watched_; }
    /// Both are null under --check off.
    [[nodiscard]] BufferChecker* checker() const { return checker_.get(); }
    [[nodiscard]] MisuseLog* misuses() { return misuses_ ? &*misuses_ : nullptr; }
    /// Null unless the run has a schedule.
    [[nodiscard]] Chooser* chooser() { return chooser_.get(); }
    [[nodiscard]] const Caller& caller() const { return call_->caller; }
    /// The step that the call has or would have. Zero after MPI_Finalize.
    StepNumber site() {
        return call_->site != 0 || runtime_->finished() ? call_->site
                                                        : call_->site = names_->stepOf(call_->caller);
    }
    /// Of the call that has been announced.
    [[nodiscard]] StepNumber step() const { return call_->step; }

    /// Gives the call that it lies in, for leave(). That is a real one if a callback has made this.
    Call* enter(Call& call) {
        Call* const outer = std::exchange(call_, &call);
        if (failedPolls_.count > 0) [[unlikely]] {
            timeIfPoll();
        }
        if (checker_) [[unlikely]] {
            enterChecked();
        }
        return outer;
    }
    /// Follows enter() if the thread has come by the lock's queue.
    [[gnu::noinline]] void noteThread(const Call* outer);
    void leave(Call* outer);
    [[nodiscard]] ThreadLevel threadLevel() const { return threads_.level(); }

    /// The rank's windows. The call must have been announced.
    Windows& windows();
    /// Counts those whose origins are to be served while the program is outside MPI.
    void countServedWindows(int change);
    /// The call has sent to ranks that it may have no connection with yet.
    void noteNewPeers() { hasNewPeer_ = true; }

    /// Makes the call a step of the recording. A test that finds nothing is none. Unless the call only begins
    /// something, sends that wait for a batch are written.
    void announce(Op op);

    /// For a call that has no Call, since it neither waits nor is watched: these two stand for announce() and
    /// leave(). The step is not counted before the second.
    StepNumber beginPlainStep(const Caller& caller) { return lastStep_ = names_->stepOf(caller); }
    void endPlainStep() {
        releaseDetachedIfDue();
        if (live_->countStep()) [[unlikely]] {
            look();
        }
    }

    /// The two halves of a test without a Call, around its look at the requests. The second may poll. If
    /// either is false, the test has to be made in full. While the rank is watched, they pass only a test
    /// that repeats many before it.
    bool beginPlainPoll(const Caller& caller);
    bool plainPollFails();

    /// The call has picked the request at this index of its array.
    void notePicked(int index) {
        engine_->recorder().record({.step = call_->step}, event::IndexCompleted{index});
    }
    /// The program's own code has run, so the next event needs a new time.
    void notePause() { client_->notePause(); }
    void pauseDetail(bool paused) { live_->pauseDetail(paused); }

    /// The call must have been announced.
    Transfer transfer(const Data& data, Rank peer, Tag tag, ContextId context);
    /// The call must have been announced. The envelope's source is the peer, also of a send.
    Transfer transfer(Origin origin, std::int64_t count, Type& type, const Envelope& envelope);
    Request& send(Transfer transfer);
    /// The type's number in the recording.
    TypeId idOf(Type& type);
    /// The call must have been announced, and `call` prepared.
    void start(CollectiveCall& call);
    /// Ends the run quietly if the request has failed because a rank was lost.
    void heedLoss(const Request& request);

    Request& probe(const Envelope& pattern);

    /// Makes progress without blocking. `byChoice`: a schedule keeps the poll from succeeding, so the rank is
    /// not stalled.
    [[gnu::noinline]] void poll(bool byChoice = false);
    /// Whether a test finds what it looks for, after a poll if need be. `target` gives a control::PollTarget,
    /// and `handle` tells tests of different objects apart.
    template <class Reached, class Target>
    bool test(Reached reached, Target target, std::uint64_t handle = 0) {
        if (!chooser_ && reached()) {
            return true;
        }
        if (wantsPollTarget()) {
            notePollTarget(target());
        }
        if (chooser_) [[unlikely]] {
            return chooser_->test(reached, {handle, target().pattern});
        }
        poll();
        return reached();
    }
    /// Now and then a test or probe has to say what it looks for, in case the run stalls.
    [[nodiscard]] bool wantsPollTarget() const {
        return checker_ && failedPolls_.count % (failedPolls_.count < 1024 ? 16 : 256) <= 1;
    }
    [[gnu::noinline]] void notePollTarget(const control::PollTarget& target);
    /// Until one is complete. If only the program can complete them and it has one thread, that ends the run.
    [[gnu::noinline]] void awaitAny(std::span<Request* const> requests);
    void await(Request& request);
    /// For a wait that no request stands for.
    void awaitUntil(const std::function<bool()>& reached);
    void release(Request& request);

    /// Waits for the request and releases it.
    [[gnu::noinline]] Status finish(Request& request);

    /// Nobody will wait for the request. It is held until letGo().
    HeldRequest detach(Request& request, std::shared_ptr<const void> holdings,
                       std::shared_ptr<AttachedBuffer> buffer = nullptr, std::int64_t bufferedBytes = 0);
    void letGo(HeldRequest held);
    /// Whether `bytes` fit beside those of the buffer's sends that are not complete.
    bool canBuffer(const AttachedBuffer& buffer, std::int64_t bytes);
    /// The earliest of the buffer's first `messages` that is not complete, or null.
    [[nodiscard]] Request* firstUnsent(const AttachedBuffer* buffer, std::int64_t messages) const;
    void awaitBuffered(const AttachedBuffer* buffer);

    /// Returns once all ranks have called it.
    void finalize();
    /// Ends the run. `deed` and `reason` complete "Rank 1 ... at halo.c:41...".
    /// `detail` counts only while the program is checked.
    [[noreturn, gnu::noinline]] void abort(int status, std::string deed, std::string reason = {},
                                           event::RankLost detail = {});

private:
    ProgramRank(EntryLock& lock, ThreadLevel level);
    [[gnu::noinline]] void enterChecked();
    [[gnu::noinline]] void leaveChecked();
    void afterBackgroundTurn(const Result<>& result);
    [[gnu::noinline]] void blockAmongThreads(std::span<Request* const> requests);
    /// Lets other threads into the library while `meanwhile` runs.
    template <class Meanwhile>
    void suspend(Meanwhile meanwhile);
    [[gnu::noinline]] event::StepBegun describeStep(Op op);
    void beginFailedPolls(std::int64_t now);
    [[gnu::noinline]] void recordFailedPolls();
    /// A clock that stands still while a poll leaves the core to other processes.
    [[nodiscard]] std::int64_t unyieldedTime() const;
    [[gnu::noinline]] void block(std::span<Request* const> requests);
    [[gnu::noinline]] void timeIfPoll();
    [[gnu::noinline]] void countFailedPoll();
    void pollLinks();
    [[gnu::noinline]] bool pollCompletes();
    [[gnu::noinline]] void look();
    [[gnu::noinline]] void awaitConnections();
    void check(const Result<>& result);
    /// Comes after the engine has made progress. True if a collective has gone on.
    bool afterProgress(const Result<>& result);
    [[gnu::noinline]] void tellOutcomeSoFar();
    [[noreturn, gnu::noinline]] void end(const Result<>& result);
    void releaseDetachedIfDue() {
        // Rarely enough that a long list costs no more than a short one.
        if (!detached_.empty() && engine_->completions() - releasedAt_ > std::ssize(detached_) / 8)
            [[unlikely]] {
            releaseDetached();
        }
    }
    [[gnu::noinline]] void releaseDetached();
    void releaseIfDone(HeldRequest entry);
    [[noreturn, gnu::noinline]] void awaitEnd();
    [[nodiscard]] RankOutcome outcome() const;

    EntryLock* lock_;
    Poller poller_;
    std::optional<LockDoorbell> doorbell_;
    std::unique_ptr<LauncherClient> client_;
    std::unique_ptr<LiveRank> live_;
    Engine* engine_ = nullptr;
    RankRuntime* runtime_ = nullptr;
    std::optional<BackgroundProgress> background_;
    Caller nobody_{"the background"};
    Call outside_{nobody_};
    Call* call_ = &outside_;
    StepNumber lastStep_ = 0; ///< also of a test that found nothing
    std::unique_ptr<ProgramNames> names_;
    std::optional<MisuseLog> misuses_;
    std::unique_ptr<BufferChecker> checker_;
    std::unique_ptr<Chooser> chooser_;
    ProgramThreads threads_;

    /// The tests and probes that have found nothing since the last step.
    struct FailedPolls {
        std::int64_t count = 0;
        StepNumber step = 0;
        std::int64_t since = 0;
        std::int64_t inside = 0;
        std::int64_t yieldedBefore = 0;
    };
    FailedPolls failedPolls_;
    PollTimer pollTimer_;
    bool watched_ = false;                        ///< by events, checks or faults
    std::pair<const void*, StepNumber> lastPoll_; ///< the return address and the step of the last one

    std::vector<bool> sentTo_;          ///< by rank
    bool hasNewPeer_ = false;           ///< the call has sent to a rank for the first time
    std::span<Request* const> awaited_; ///< by the present call, unless it is among the threads' blocked ones
    std::list<Detached> detached_;
    std::int64_t releasedAt_ = 0; ///< the engine's completions when detached_ was last gone through
    std::int64_t startedAt_ = 0;
    std::optional<std::int64_t> joinedAt_; ///< until the first call has told of it
};

} // namespace rankscope::mpi
