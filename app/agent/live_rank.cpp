#include "app/agent/live_rank.h"

#include "app/agent/placement.h"
#include "core/base/version.h"

#include <thread>

namespace rankscope {
namespace {

using namespace std::chrono_literals;
using control::Standing;

/// A few round trips over loopback. Spinning longer would starve ranks that share a core.
constexpr std::chrono::nanoseconds kSpin = 50us;

/// Events wait this long for others to join their batch.
constexpr std::chrono::nanoseconds kFlushAfter = 1ms;

constexpr std::int64_t kStepsBetweenLooks = 32;

/// On a link in memory, so many looks come between two system calls.
constexpr std::int64_t kLooksInMemory = 64;

} // namespace

LiveRank::LiveRank(Agent& agent, Poller& poller, Lab lab, Rank rank, const control::Setup& setup)
    : agent_(&agent),
      poller_(&poller),
      lab_(std::move(lab)),
      keptOperations_(setup.keptOperations),
      faults_(lab_, rank, setup.traced ? &agent : nullptr, std::bind_front(&Agent::scriptTime, &agent),
              [&agent] {
                  agent.flushEvents();
                  killSelf();
              }) {}

Result<std::unique_ptr<LiveRank>> LiveRank::prepare(Agent& agent, Poller& poller,
                                                    const control::Invitation& invitation) {
    RS_ASSIGN(const control::Setup setup,
              agent.greet({invitation.secret, invitation.rank, std::string(productVersion())}));
    if (setup.bindToCore) {
        RS_TRY(bindToCore(invitation.rank));
    }
    RS_ASSIGN(Lab read, readLab(setup.lab));
    std::unique_ptr<LiveRank> live(new LiveRank(agent, poller, std::move(read), invitation.rank, setup));
    const Lab& lab = live->lab_;
    RS_ASSIGN(live->links_, RankLinks::open(poller, lab, setup.links, invitation.secret, live->faults_));
    RS_ASSIGN(live->engine_,
              Engine::create({invitation.rank, lab.ranks(), lab.tuning, setup.traced ? &agent : nullptr,
                              lab.faults.empty() ? nullptr : &live->faults_},
                             [&](ChannelHost& host) { return live->links_->makeChannel(host); }));
    return live;
}

Result<> LiveRank::start() {
    RS_ASSIGN(Endpoints peers, agent_->awaitStart(links_->endpoint()));
    links_->setPeers(std::move(peers));
    faults_.start();
    return {};
}

Result<> LiveRank::endStep() {
    idleSince_.reset();
    if (++stepsDone_ % kStepsBetweenLooks == 0) {
        RS_TRY(look());
    }
    return {};
}

Result<bool> LiveRank::look() {
    RS_ASSIGN(const bool moved, progressOnAllLinks());
    serve(Standing::Busy);
    return moved;
}

void LiveRank::standAside(std::int64_t wake) {
    faults_.pump();
    agent_->flushEvents();
    agent_->waitForLauncher(blockingTime(wake));
    serve(Standing::Busy);
}

Result<bool> LiveRank::progress() {
    while (links_->pollsMemory() && ++looks_ % kLooksInMemory != 0) {
        RS_ASSIGN(const bool moved, engine_->progress());
        if (moved) {
            return true;
        }
    }
    return progressOnAllLinks();
}

Result<bool> LiveRank::progressOnAllLinks() {
    RS_TRY(poller_->wait(0ns));
    const bool pumped = faults_.pump();
    RS_ASSIGN(const bool moved, engine_->progress());
    return moved || pumped;
}

void LiveRank::serve(Standing standing) {
    Traffic traffic = engine_->traffic();
    traffic.lostPeers += faults_.broken() ? 1 : 0;
    agent_->serve({.standing = faults_.wakeTime() ? Standing::Busy : standing,
                   .traffic = traffic,
                   .stepsDone = stepsDone_,
                   .moves = moves_ + faults_.bytesMoved()});
}

Result<> LiveRank::wait(Standing standing, std::optional<std::int64_t> wake) {
    RS_ASSIGN(const bool moved, progress());
    moves_ += moved ? 1 : 0;
    // The standing is from before that progress, so it holds only if there was none.
    serve(moved ? Standing::Busy : standing);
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
        return poller_->wait(std::min(kFlushAfter, blockingTime(wake)));
    }
    agent_->flushEvents();
    serve(standing);
    return poller_->wait(agent_->concluding() ? 0ns : blockingTime(wake));
}

std::chrono::nanoseconds LiveRank::blockingTime(std::optional<std::int64_t> wake) const {
    if (const std::optional<std::int64_t> fault = faults_.wakeTime()) {
        wake = std::min(*fault, wake.value_or(*fault));
    }
    if (!wake) {
        return 1h;
    }
    const auto left = std::chrono::nanoseconds(*wake - agent_->scriptTime());
    return agent_->paused() && left > 0ns ? 1h : std::chrono::floor<std::chrono::milliseconds>(left);
}

} // namespace rankscope
