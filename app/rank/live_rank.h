// A live rank's engine and runtime on its links, and the way that it waits: it spins briefly, and then
// blocks. A lab's interpreter and an MPI program both drive one.
#pragma once

#include "app/rank/launcher_client.h"
#include "app/rank/rank_links.h"
#include "core/run/rank_runtime.h"

namespace rankscope {

class LiveRank : Pinned {
public:
    /// Gets the run's setup, and opens the links. The client and the poller must outlive the result.
    static Result<std::unique_ptr<LiveRank>> prepare(LauncherClient& client, Poller& poller,
                                                     const control::Invitation& invitation);

    /// Returns once all ranks are ready.
    Result<> start();

    /// Leaves out packets and loads, or goes back to the run's own detail.
    void pauseDetail(bool paused) { client_->setDetail(paused ? DetailLevel::Calls : detail_); }

    [[nodiscard]] const RunDescription& run() const { return run_; }
    [[nodiscard]] CheckLevel check() const { return check_; }
    [[nodiscard]] Engine& engine() const { return *engine_; }
    [[nodiscard]] RankRuntime& runtime() const { return *runtime_; }
    /// By rank, numbered from 0.
    [[nodiscard]] std::span<const std::int32_t> hostOf() const { return hostOf_; }

    /// Now and then it is true, and asks for lookIfDue(): a rank that never waits must still hear the others.
    [[nodiscard]] bool countStep();
    [[gnu::noinline]] Result<> lookIfDue();
    /// Makes progress and answers the launcher, without waiting. True if anything moved.
    Result<bool> look();

    /// A test that has not found what it looks for calls poll(), unless skipsPoll() says that this would do
    /// nothing. In shared memory they seldom make a system call.
    [[nodiscard]] bool skipsPoll() {
        return pollsCheaply_ && ++polls_ < kPollsBetweenClocks && engine_->idle();
    }
    Result<bool> poll();
    /// One turn of a wait, which lasts at most until the script's time is `wake`.
    Result<> wait(control::RankState state, std::optional<std::int64_t> wake = {});
    /// One turn of a wait while the rank does work of its own: it answers the launcher, and leaves the links
    /// alone.
    void standAside(std::int64_t wake);

    /// Accepts connections and answers the launcher, without waiting, and moves no message. True if a
    /// handshake has advanced.
    Result<bool> acceptConnections();
    /// Like look(), and if anything has moved, it goes on for as long as more follows at once and `goesOn()`.
    Result<bool> serveMessages(const std::function<bool()>& goesOn);
    /// For a thread that blocks outside the library's lock: the descriptors that a message will make
    /// readable. Nothing if one is there already.
    std::optional<std::vector<int>> armLinks();

    /// How many threads of a rank that has been blocked for so long may yet make a call.
    std::function<std::int32_t(std::chrono::nanoseconds)> freeThreads;
    /// Under a schedule that takes turns: the offers of the calls that wait for one, and what hears of each
    /// turn.
    std::function<void(std::vector<Offer>&)> listCallOffers = [](std::vector<Offer>&) {};
    std::function<void(const Offer&)> turnOfCall;
    /// Whether writes may wait for their time while the rank does its own work.
    [[nodiscard]] bool delaysWrites() const { return hasLinkFaults(run_.settings()); }

    /// One of these descriptors becomes readable when a rank calls. They stay open as long as this lives.
    [[nodiscard]] const std::vector<int>& listeners() const { return listeners_; }

private:
    LiveRank(LauncherClient& client, Poller& poller, RunDescription run, Rank rank,
             const control::Setup& setup);

    [[nodiscard]] bool lookIsDue();

    /// Looks until something moves, or for a few microseconds.
    Result<bool> spin();
    [[gnu::noinline]] Result<> rest(control::RankState state, std::optional<std::int64_t> wake);
    [[gnu::noinline]] Result<bool> progressOnAllLinks();
    void serve(control::RankState state);
    [[nodiscard]] std::vector<Offer> offers() const;
    [[gnu::noinline]] void takeTurn(const Offer& offer);

    /// How long a wait may block. The system's timer is coarse, so the end of a sleep is spun through.
    [[nodiscard]] std::chrono::nanoseconds blockingTime(std::optional<std::int64_t> wake) const;

    LauncherClient* client_;
    Poller* poller_;
    RunDescription run_;
    bool crowded_;
    DetailLevel detail_;
    CheckLevel check_;
    std::vector<std::int32_t> hostOf_;
    FaultInjector faults_;
    std::unique_ptr<RankLinks> links_;
    std::vector<int> listeners_;
    std::unique_ptr<Engine> engine_;
    std::unique_ptr<RankRuntime> runtime_;
    std::int64_t stepsDone_ = 0;
    std::int64_t moves_ = 0;
    static constexpr std::int64_t kPollsBetweenClocks = 256;
    bool pollsCheaply_ = false;
    std::int64_t polls_ = 0; ///< since the clock was read for one
    std::int64_t lastLook_ = 0;
    std::pair<std::int64_t, std::int64_t> answeredAt_{
        -1, 0}; ///< the steps and moves when it last said that it rests
    std::optional<std::int64_t> idleSince_;
};

} // namespace rankscope
