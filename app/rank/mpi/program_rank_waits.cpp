// How a program's rank polls and blocks, alone and among threads.

#include "app/rank/mpi/checks/buffer_checker.h"
#include "app/rank/mpi/program_rank.h"

namespace rankscope::mpi {

using control::RankState;

void ProgramRank::poll(bool byChoice) {
    if (byChoice) {
        std::ignore = live_->countStep();
    }
    lastStep_ = site();
    lastPoll_ = {call_->caller.address, lastStep_};
    call_->polled = engine_->recorder().on();
    if (call_->polled && failedPolls_.count == 0) {
        beginFailedPolls(client_->now());
        timeIfPoll();
    }
    pollLinks();
}

void ProgramRank::beginFailedPolls(std::int64_t now) {
    failedPolls_ = {.step = lastStep_, .since = now, .yieldedBefore = client_->failedPolls().yielded};
}

void ProgramRank::recordFailedPolls() {
    if (failedPolls_.count > 0) {
        const FailedPolls polls = failedPolls_;
        beginFailedPolls(client_->now()); // with the poll that is under way
        const std::int64_t duration = failedPolls_.since - polls.since;
        const std::int64_t inside = polls.inside + failedPolls_.yieldedBefore - polls.yieldedBefore;
        engine_->recorder().record({.step = polls.step},
                                   event::PollsFailed{polls.count, duration, std::min(inside, duration)});
    }
}

std::int64_t ProgramRank::unyieldedTime() const {
    return client_->now() - client_->failedPolls().yielded;
}

void ProgramRank::timeIfPoll() {
    pollTimer_.begin(failedPolls_.count, [this] { return unyieldedTime(); });
}

void ProgramRank::countFailedPoll() {
    const std::int64_t inside = pollTimer_.end([this] { return unyieldedTime(); });
    ++failedPolls_.count;
    ++client_->failedPolls().count;
    client_->failedPolls().fromPython += call_->caller.python != nullptr ? 1 : 0;
    failedPolls_.inside += inside;
    client_->failedPolls().inside += inside;
}

void ProgramRank::pollLinks() {
    client_->holdWhilePaused();
    const Result<bool> moved = live_->skipsPoll() ? false : live_->poll();
    afterProgress(moved ? Result<>() : ErrorValue(moved.error()));
}

bool ProgramRank::beginPlainPoll(const Caller& caller) {
    // A loop that tests in one place finds its step only once.
    const bool repeats = caller.address == lastPoll_.first && lastStep_ == lastPoll_.second;
    if (!watched_) [[likely]] {
        if (!repeats) [[unlikely]] {
            lastPoll_ = {caller.address, beginPlainStep(caller)};
        }
        return true;
    }
    // No data moves in such a test, so the next call that is checked finds all that this one would.
    if (!repeats || failedPolls_.count < PollTimer::kAllTimed || wantsPollTarget() ||
        live_->check() == CheckLevel::Thorough || client_->paused()) {
        return false;
    }
    timeIfPoll();
    return true;
}

bool ProgramRank::plainPollFails() {
    const bool idle = live_->skipsPoll();
    if (!watched_) [[likely]] {
        return idle || !pollCompletes();
    }
    if (idle) {
        countFailedPoll();
    }
    return idle;
}

bool ProgramRank::pollCompletes() {
    const std::int64_t before = engine_->completions();
    engine_->flush();
    pollLinks();
    background_->catchUp();
    return engine_->completions() != before;
}

void ProgramRank::notePollTarget(const control::PollTarget& target) {
    client_->failedPolls().step = site();
    client_->failedPolls().target = target;
}

void ProgramRank::awaitAny(std::span<Request* const> requests) {
    if (std::ranges::all_of(requests,
                            [](const Request* each) { return each->kind == RequestKind::Generalized; }) &&
        otherThreads() <= 0) {
        abort(1, fmt::format("waits in {}", call_->caller.function),
              " for a generalized request, and has no other thread to call MPI_Grequest_complete.");
    }
    if (std::ranges::none_of(requests, &Request::complete)) {
        block(requests);
    }
}

[[gnu::flatten]] void ProgramRank::block(std::span<Request* const> requests) {
    const auto anyComplete = [&] { return std::ranges::any_of(requests, &Request::complete); };
    if (runtime_->advanceCalls() && anyComplete()) {
        return;
    }
    runtime_->recordBlocked(call_->step, requests);
    awaited_ = requests;
    for (std::int64_t seen = engine_->completions();
         std::exchange(seen, engine_->completions()) == engine_->completions() || !anyComplete();) {
        if (lock_->hasWaiters() || !threads_.blocked().empty()) [[unlikely]] {
            blockAmongThreads(std::exchange(awaited_, {}));
            break;
        }
        if (afterProgress(live_->wait(RankState::Blocked)) && !anyComplete()) {
            runtime_->recordBlocked(call_->step, requests);
        }
    }
    awaited_ = {};
}

template <class Meanwhile>
void ProgramRank::suspend(Meanwhile meanwhile) {
    const int checkedDepth = checker_ ? checker_->suspend() : 0;
    Call* const own = std::exchange(call_, &outside_);
    const int depth = lock_->suspend();
    meanwhile();
    lock_->resume(depth);
    threads_.noteOverlap(0); // the thread that has waited for the lock was this one, whose call is known
    call_ = own;
    client_->setThread(own->thread);
    client_->notePause();
    if (checker_) {
        checker_->resume(checkedDepth);
    }
}

void ProgramRank::blockAmongThreads(std::span<Request* const> requests) {
    BlockedCall own{call_, requests};
    threads_.add(own);
    while (!own.ready()) {
        if (!threads_.leads(own)) {
            own.woken = false;
            suspend([&own] { own.woken.wait(false); });
            continue;
        }
        threads_.wakeReady();
        // Another thread's call may have completed a transfer that a collective waits for.
        if (runtime_->advanceCalls() || afterProgress(live_->wait(RankState::Blocked))) {
            for (const BlockedCall* const each : threads_.blocked()) {
                client_->setThread(each->call->thread);
                runtime_->recordBlocked(each->call->step,
                                        each->requests.first(each->ready() ? 0 : each->requests.size()));
            }
            client_->setThread(call_->thread);
        }
        threads_.wakeReady();
        if (lock_->hasWaiters() && !own.ready()) {
            suspend([] {});
        }
    }
    threads_.remove(own);
}

void ProgramRank::awaitUntil(const std::function<bool()>& reached) {
    engine_->flush();
    runtime_->advanceCalls();
    while (!reached()) {
        afterProgress(live_->wait(RankState::Blocked));
        threads_.wakeReady();
        if (lock_->hasWaiters()) {
            suspend([] {});
        }
    }
}

void ProgramRank::awaitEnd() {
    while (true) {
        check(live_->wait(RankState::Blocked));
    }
}

void ProgramRank::await(Request& request) {
    if (!request.complete()) {
        block(std::array{&request});
    }
}

} // namespace rankscope::mpi
