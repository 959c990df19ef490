// A live rank's side of a run: its control connection, and the sink that sends its events to the launcher and
// holds the rank while the run is paused. It leaves the standard streams and signal handlers alone.
#pragma once

#include "app/rank/control/connection.h"
#include "app/rank/control/event_ring.h"
#include "app/rank/control/messages.h"
#include "app/rank/event_clock.h"
#include "core/filter/filter.h"

namespace rankscope {

class LauncherClient final : public EventSink {
public:
    /// The poller must outlive the client. It is the one that the rank's links wait on.
    static Result<std::unique_ptr<LauncherClient>> connect(Poller& poller,
                                                           const control::Invitation& invitation);

    explicit LauncherClient(std::unique_ptr<TcpStream> stream)
        : connection_(std::move(stream), control::Connection::kMessageBytes) {}

    /// These two wait for the launcher's answer.
    Result<control::Setup> greet(const control::Hello& hello);
    Result<std::vector<control::Ready>> awaitStart(const control::Ready& own);

    /// Waits for the Number that answers `question`. Nothing if the run ends first.
    std::optional<std::int32_t> ask(const control::FromRank& question);
    /// Empty if the run ends first.
    control::Variables askVariables(const control::AskVariables& question);
    /// The nanoseconds that ask() has taken since the last call of this.
    [[nodiscard]] std::int64_t takeTimeAsking() { return std::exchange(timeAsking_, 0); }

    /// Offers the launcher a ring for this rank's events. Must come before the first.
    Result<> openRing(Endpoint launcher, Rank ranks, const control::Hello& hello);

    /// Records the change, if it is one and the run is traced.
    void setDetail(DetailLevel detail);

    /// Reading the clock costs more than all the rest, so an event that only follows from the one before gets
    /// that one's time.
    void record(Event& event, ByteView kept) override;

    /// That the next events are of. Gives the one before.
    ThreadNumber setThread(ThreadNumber thread) { return std::exchange(thread_, thread); }
    /// The next event does not follow from the last, whatever its kind.
    void notePause() { lastKindBit_ = 0; }

    /// Answers what the launcher has sent, as far as the poller has noticed it.
    void serve(const control::Status& status);

    /// Whether serve() may have something to answer.
    [[nodiscard]] bool hasMail() const { return connection_.mayReceive(); }
    /// Waits for the launcher alone, so that the links stay untouched.
    void waitForLauncher(std::chrono::nanoseconds timeout);

    /// Returns when the rank may make an event.
    void holdWhilePaused() {
        if (allowed_ == 0) [[unlikely]] {
            awaitAllowance();
        }
    }

    /// Nanoseconds since the run began.
    [[nodiscard]] std::int64_t now() const { return control::now() - origin_; }

    /// now(), less the time for which the run has been paused: a pause must not shorten a sleep.
    [[nodiscard]] std::int64_t scriptTime() const { return pausedAt_.value_or(now()) - pausedFor_; }
    [[nodiscard]] bool paused() const { return pausedAt_.has_value(); }

    /// The ranks that the launcher has reported lost since the last call. While there are any, this one is
    /// busy.
    std::vector<Rank> takeLost() { return std::exchange(lost_, {}); }

    /// It has come by the end of awaitStart(), if the Setup has announced one.
    RankSchedule takeSchedule() { return std::move(schedule_); }
    /// While a turn waits to be taken, the rank is busy.
    [[nodiscard]] bool hasTurn() const { return turn_.has_value(); }
    std::optional<Offer> takeTurn() { return std::exchange(turn_, std::nullopt); }
    /// Tells the launcher once between two polls, and again if it becomes urgent.
    void tellResting(bool urgent);
    /// True once the launcher wants the outcome, or is gone.
    [[nodiscard]] bool concluding() const { return concluding_; }
    /// How the run ends, if the launcher has said so.
    [[nodiscard]] std::optional<Verdict> ending() const { return ending_; }

    /// Whether the launcher waits for tellOutcomeSoFar().
    [[nodiscard]] bool outcomeWanted() const { return outcomeWanted_; }
    void tellOutcomeSoFar(RankOutcome outcome);

    /// The calls and communicators that this rank has told the launcher of.
    [[nodiscard]] const Places& places() const { return places_; }
    void nameCommunicator(const CommunicatorName& name);
    void nameGrid(const GridNote& grid) { ask(grid); }

    /// For the rank to add to. The launcher gets them with each status.
    control::FailedPollTotals& failedPolls() { return failedPolls_; }
    /// The descriptor of the control connection.
    [[nodiscard]] int handle() const { return connection_.socket().handle(); }

    /// Sends the last message, and returns when the launcher has hung up or released the rank. Until then the
    /// rank's connections stay open, so that no other rank takes it for lost.
    void leave(Result<RankOutcome> outcome);
    void abort(const control::Abort& abort) { leaveWith(abort); }

private:
    /// Waits until it has gone, or the launcher has.
    void send(const control::FromRank& message);
    void leaveWith(const control::FromRank& last);
    void answerAsBusy();
    [[gnu::noinline]] void awaitAllowance();

    /// Answers the launcher until `reached()`, or the run ends.
    template <class Reached>
    void answerUntil(Reached reached);

    /// Null if the launcher has gone.
    std::byte* awaitRoom(std::size_t size);
    void tellEventsReady();
    void hearLauncher();
    void countAgainstAllowance(const Event& event);
    void allow(const control::Allow& allowance);

    control::Connection connection_;
    std::optional<control::Setup> setup_;
    std::optional<std::vector<control::Ready>> peers_; ///< they come with the start
    std::vector<Rank> lost_;
    RankSchedule schedule_;
    std::optional<Offer> turn_;
    std::optional<bool> toldResting_; ///< whether urgently
    std::optional<std::int32_t> answer_;
    control::Variables variables_; ///< of the last answer
    control::FailedPollTotals failedPolls_;
    std::int64_t timeAsking_ = 0;
    bool released_ = false;
    bool concluding_ = false;
    bool outcomeWanted_ = false;
    std::optional<Verdict> ending_;
    Places places_;
    std::int64_t origin_ = 0;
    std::optional<std::int64_t> allowed_;
    std::optional<Filter> breakpoint_;
    control::Allow allowance_;
    std::optional<std::int64_t> pausedAt_;
    std::int64_t pausedFor_ = 0;
    control::Status status_;

    Rank rank_ = 0;
    ThreadNumber thread_ = 0;
    std::optional<control::EventRingWriter> ring_;
    EventEncoder encoder_;
    EventClock clock_;
    std::int64_t time_ = 0;         ///< of the last event or answer
    std::uint64_t lastKindBit_ = 0; ///< for the kind of the last event; zero after a pause
    std::int64_t lastServed_ = 0;
    std::int64_t recordingWait_ = 0;
};

} // namespace rankscope
