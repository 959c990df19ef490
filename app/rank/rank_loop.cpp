#include "app/rank/rank_loop.h"

#include <thread>

namespace rankscope {
namespace {

using namespace std::chrono_literals;
using control::Standing;

/// A few round trips over loopback. Spinning longer would starve ranks that share a core.
constexpr std::chrono::nanoseconds kSpin = 50us;

/// Events wait this long for others to join their batch.
constexpr std::chrono::nanoseconds kFlushAfter = 1ms;

/// A rank that never has to wait still hears its peers and its launcher.
constexpr std::int64_t kStepsBetweenLooks = 32;

/// On a link in memory, so many looks come between two system calls.
constexpr std::int64_t kLooksInMemory = 64;

Standing standingOf(RankPhase phase) {
    switch (phase) {
    case RankPhase::Blocked: return Standing::Blocked;
    case RankPhase::Finished: return Standing::Finished;
    default: return Standing::Busy;
    }
}

} // namespace

Result<> RankLoop::run() {
    faults_->start();
    while (!agent_->concluding()) {
        RS_ASSIGN(const RankPhase phase, interpreter_->advance(agent_->scriptTime()));
        if (phase == RankPhase::Computing) {
            faults_->pump();
            agent_->flushEvents();
            agent_->waitForLauncher(blockingTime(phase));
            serve(Standing::Busy);
        } else if (phase != RankPhase::Running) {
            RS_TRY(wait(phase));
        } else if (idleSince_.reset(); interpreter_->stepsDone() % kStepsBetweenLooks == 0) {
            RS_TRY(poller_->wait(0ns));
            faults_->pump();
            RS_TRY(engine_->progress());
            serve(Standing::Busy);
        }
    }
    return {};
}

Result<bool> RankLoop::progress() {
    while (pollsMemory_ && ++looks_ % kLooksInMemory != 0) {
        RS_ASSIGN(const bool moved, engine_->progress());
        if (moved) {
            return true;
        }
    }
    RS_TRY(poller_->wait(0ns));
    const bool pumped = faults_->pump();
    RS_ASSIGN(const bool moved, engine_->progress());
    return moved || pumped;
}

void RankLoop::serve(Standing standing) {
    Traffic traffic = engine_->traffic();
    traffic.lostPeers += faults_->broken() ? 1 : 0;
    agent_->serve({.standing = faults_->wakeTime() ? Standing::Busy : standing,
                   .traffic = traffic,
                   .stepsDone = interpreter_->stepsDone(),
                   .moves = moves_ + faults_->bytesMoved()});
}

Result<> RankLoop::wait(RankPhase phase) {
    RS_ASSIGN(const bool moved, progress());
    moves_ += moved ? 1 : 0;
    // The phase is from before that progress, so it holds only if there was none.
    serve(moved ? Standing::Busy : standingOf(phase));
    if (moved || agent_->concluding()) {
        idleSince_.reset();
        return {};
    }
    const std::int64_t now = agent_->now();
    idleSince_ = idleSince_.value_or(now);
    const std::chrono::nanoseconds idle(now - idleSince_.value_or(now));
    if (idle < kSpin) {
        std::this_thread::yield();
        return {};
    }
    if (idle < kFlushAfter) {
        return poller_->wait(std::min(kFlushAfter, blockingTime(phase)));
    }
    agent_->flushEvents();
    serve(standingOf(phase));
    return poller_->wait(agent_->concluding() ? 0ns : blockingTime(phase));
}

std::chrono::nanoseconds RankLoop::blockingTime(RankPhase phase) const {
    std::optional<std::int64_t> wake = faults_->wakeTime();
    if (phase == RankPhase::Sleeping || phase == RankPhase::Computing) {
        wake = std::min(interpreter_->wakeTime(), wake.value_or(interpreter_->wakeTime()));
    }
    if (!wake) {
        return 1h;
    }
    const auto left = std::chrono::nanoseconds(*wake - agent_->scriptTime());
    return agent_->paused() && left > 0ns ? 1h : std::chrono::floor<std::chrono::milliseconds>(left);
}

} // namespace rankscope
