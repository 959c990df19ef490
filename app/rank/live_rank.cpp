#include "app/rank/live_rank.h"

#include "app/rank/placement.h"
#include "core/base/version.h"

#include <thread>

namespace rankscope {
namespace {

using namespace std::chrono_literals;
using control::RankState;

/// How long an idle rank spins before it blocks. Waking costs many round trips, but a rank that shares its
/// core takes time from one that has work.
constexpr std::chrono::nanoseconds kSpin = 1ms;
constexpr std::chrono::nanoseconds kCrowdedSpin = 50us;

/// A spinning rank gives way after so many looks, which take a few microseconds.
constexpr int kLooksInMemory = 1024;
constexpr int kCrowdedLooksInMemory = 64;
constexpr int kLooksAtSockets = 32;

/// A busy rank reads the clock after so many steps and moves, and has a look if the last is that old.
constexpr std::int64_t kTurnsBetweenClocks = 64;
constexpr std::chrono::nanoseconds kLookEvery = 200us;
/// What a yield takes beyond this has gone to other processes.
constexpr std::chrono::nanoseconds kYieldCost = 5us;

} // namespace

LiveRank::LiveRank(LauncherClient& client, Poller& poller, RunDescription run, Rank rank,
                   const control::Setup& setup)
    : client_(&client),
      poller_(&poller),
      run_(std::move(run)),
      crowded_(setup.crowded),
      detail_(setup.detail),
      check_(setup.check),
      hostOf_(setup.hostOf),
      faults_(run_.settings(), rank, setup.events ? &client : nullptr,
              std::bind_front(&LauncherClient::scriptTime, &client), killSelf) {
    faults_.placeBy(client.places());
}

Result<std::unique_ptr<LiveRank>> LiveRank::prepare(LauncherClient& client, Poller& poller,
                                                    const control::Invitation& invitation) {
    const control::Hello hello{invitation.secret, invitation.rank, std::string(productVersion())};
    RS_ASSIGN(const control::Setup setup, client.greet(hello));
    if (setup.bindToCore) {
        const auto before = std::span(setup.hostOf).first(invitation.rank);
        RS_TRY(bindToCore(static_cast<Rank>(std::ranges::count(before, setup.hostOf[invitation.rank]))));
    }
    RS_ASSIGN(RunDescription run, RunDescription::read(setup.source));
    std::unique_ptr<LiveRank> live(new LiveRank(client, poller, std::move(run), invitation.rank, setup));
    const RunSettings& settings = live->run_.settings();
    if (setup.events) {
        RS_TRY(client.openRing(*setup.events, settings.ranks(), hello));
    }
    RS_ASSIGN(live->links_, RankLinks::open(poller, settings, setup, invitation, live->faults_));
    live->listeners_ = poller.handles();
    std::erase(live->listeners_, client.handle());
    RS_ASSIGN(
        live->engine_,
        Engine::create({invitation.rank, settings.ranks(), settings.tuning, setup.events ? &client : nullptr,
                        settings.faults.empty() && !setup.scheduled ? nullptr : &live->faults_},
                       [&](ChannelHost& host) { return live->links_->makeChannel(host); }));
    live->runtime_ = std::make_unique<RankRuntime>(*live->engine_, setup.keptOperations);
    return live;
}

Result<> LiveRank::start() {
    RS_ASSIGN(const std::vector<control::Ready> peers, client_->awaitStart(links_->endpoints()));
    links_->setPeers(peers);
    faults_.schedule = client_->takeSchedule();
    pollsCheaply_ = links_->pollsMemory() && !crowded_ && engine_->interference() == nullptr;
    client_->setDetail(detail_);
    faults_.start();
    return {};
}

bool LiveRank::countStep() {
    client_->notePause();
    idleSince_.reset();
    return ++stepsDone_ % kTurnsBetweenClocks == 0;
}

bool LiveRank::lookIsDue() {
    const std::int64_t now = client_->now();
    const bool due = now - lastLook_ >= kLookEvery.count();
    lastLook_ = due ? now : lastLook_;
    return due;
}

Result<> LiveRank::lookIfDue() {
    if (lookIsDue()) {
        RS_TRY(look());
    }
    return {};
}

Result<bool> LiveRank::poll() {
    const bool asksClock = polls_ >= kPollsBetweenClocks;
    polls_ = asksClock ? 0 : polls_;
    if (pollsCheaply_ && !(asksClock && lookIsDue())) {
        client_->notePause();
        RS_ASSIGN(const bool moved, engine_->serveOpen());
        moves_ += moved ? 1 : 0;
        return moved;
    }
    RS_ASSIGN(const bool moved, look());
    if (!moved) {
        const std::int64_t before = client_->now();
        std::this_thread::yield(); // the rank that it polls for may share its core
        client_->failedPolls().yielded +=
            std::max<std::int64_t>(client_->now() - before - kYieldCost.count(), 0);
    }
    return moved;
}

Result<bool> LiveRank::look() {
    RS_ASSIGN(const bool moved, progressOnAllLinks());
    moves_ += moved ? 1 : 0;
    serve(RankState::Busy);
    return moved;
}

void LiveRank::standAside(std::int64_t wake) {
    faults_.pump();
    client_->waitForLauncher(blockingTime(wake));
    serve(RankState::Busy);
}

Result<bool> LiveRank::acceptConnections() {
    RS_TRY(poller_->wait(0ns));
    client_->notePause();
    RS_ASSIGN(const bool advanced, engine_->serveHandshakes());
    standAside(client_->scriptTime());
    return advanced;
}

Result<bool> LiveRank::serveMessages(const std::function<bool()>& goesOn) {
    constexpr int kMostTurns = 256;
    RS_ASSIGN(const bool moved, look());
    bool more = moved;
    for (int turn = 0; more && turn < kMostTurns && goesOn(); ++turn) {
        client_->notePause();
        RS_ASSIGN(more, spin());
    }
    return moved;
}

std::optional<std::vector<int>> LiveRank::armLinks() {
    return poller_->arm(1h) > 0ns ? std::optional(poller_->handles(false)) : std::nullopt;
}

Result<bool> LiveRank::spin() {
    const bool inMemory = links_->pollsMemory();
    const int crowdedLooks = inMemory ? kCrowdedLooksInMemory : 0;
    const int looks = inMemory ? kLooksInMemory : kLooksAtSockets;
    // The first look needs no poll: what the last one found may not have been used up.
    for (int look = 0; look <= (crowded_ ? crowdedLooks : looks); ++look) {
        if (inMemory && engine_->idle()) {
            continue;
        }
        RS_ASSIGN(const bool moved, inMemory || look == 0 ? engine_->serveOpen() : progressOnAllLinks());
        if (moved) {
            return true;
        }
    }
    return false;
}

Result<bool> LiveRank::progressOnAllLinks() {
    // Taken before the look at the links, which then finds all that those ranks have sent.
    const std::vector<Rank> lost = client_->takeLost();
    RS_TRY(poller_->wait(0ns));
    client_->notePause();
    const bool pumped = faults_.pump();
    RS_ASSIGN(const bool moved, engine_->progress());
    for (const Rank rank : lost) {
        RS_TRY(engine_->giveUpOn(rank));
    }
    return moved || pumped || !lost.empty();
}

void LiveRank::serve(RankState state) {
    Traffic traffic = engine_->traffic();
    traffic.lostPeers += faults_.broken() ? 1 : 0;
    const std::int32_t threads =
        state == RankState::Blocked && freeThreads && client_->hasMail()
            ? freeThreads(std::chrono::nanoseconds(idleSince_ ? client_->now() - *idleSince_ : 0))
            : 0;
    state = threads > 0 ? RankState::Waiting : state;
    state = faults_.wakeTime() ? RankState::Busy : state;
    const bool rests = faults_.schedule.takesTurns && state != RankState::Busy;
    if (const std::pair counts(stepsDone_, moves_); rests && std::exchange(answeredAt_, counts) != counts) {
        client_->tellResting(state == RankState::Finished || !offers().empty());
    }
    client_->serve({.state = state,
                    .traffic = traffic,
                    .stepsDone = stepsDone_,
                    .moves = moves_ + faults_.bytesMoved(),
                    .freeThreads = threads,
                    .offers = rests ? offers() : std::vector<Offer>()});
}

std::vector<Offer> LiveRank::offers() const {
    std::vector<Offer> all = runtime_->offers();
    listCallOffers(all);
    return all;
}

void LiveRank::takeTurn(const Offer& offer) {
    answeredAt_ = {-1, 0};
    idleSince_.reset();
    if (offer.point < 0) {
        turnOfCall(offer);
    } else {
        engine_->force(offer.name, offer.value);
    }
}

Result<> LiveRank::wait(RankState state, std::optional<std::int64_t> wake) {
    client_->notePause();
    // A turn is no move, or a rank that polls in vain would seem to get on.
    if (const std::optional<Offer> turn = client_->hasTurn() ? client_->takeTurn() : std::nullopt)
        [[unlikely]] {
        takeTurn(*turn);
        return {};
    }
    RS_ASSIGN(const bool moved, spin());
    if (!moved) {
        return rest(state, wake);
    }
    idleSince_.reset();
    return ++moves_ % kTurnsBetweenClocks == 0 ? lookIfDue() : Result<>();
}

Result<> LiveRank::rest(RankState state, std::optional<std::int64_t> wake) {
    RS_ASSIGN(const bool moved, progressOnAllLinks());
    moves_ += moved ? 1 : 0;
    // The state is from before that progress, so it holds only if there was none.
    serve(moved ? RankState::Busy : state);
    if (moved || client_->concluding() || client_->hasTurn()) {
        idleSince_.reset();
        return {};
    }
    const std::int64_t now = client_->now();
    idleSince_ = idleSince_.value_or(now);
    const std::chrono::nanoseconds idle(now - idleSince_.value_or(now));
    if (idle < (crowded_ ? kCrowdedSpin : kSpin)) {
        std::this_thread::yield();
        return {};
    }
    return poller_->wait(blockingTime(wake));
}

std::chrono::nanoseconds LiveRank::blockingTime(std::optional<std::int64_t> wake) const {
    if (const std::optional<std::int64_t> fault = faults_.wakeTime()) {
        wake = std::min(*fault, wake.value_or(*fault));
    }
    if (!wake) {
        return 1h;
    }
    const auto left = std::chrono::nanoseconds(*wake - client_->scriptTime());
    return client_->paused() && left > 0ns ? 1h : std::chrono::floor<std::chrono::milliseconds>(left);
}

} // namespace rankscope
