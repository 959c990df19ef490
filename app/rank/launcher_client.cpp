#include "app/rank/launcher_client.h"

#include "core/base/overloaded.h"

#include <ctime>

namespace rankscope {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::nanoseconds kIndefinitely = 1h;

/// A rank in the middle of one long transfer still hears a Pause this soon.
constexpr std::chrono::nanoseconds kServeEvery = 5ms;

template <class... Kinds>
constexpr std::uint64_t kBitsOf = ((std::uint64_t{1} << event::Detail(Kinds{}).index()) | ...);

/// A bit for each kind of event that this kind follows with no copy or system call between them.
template <class Kind>
constexpr std::uint64_t followedAtOnce() {
    using namespace event;
    if constexpr (std::is_same_v<Kind, RequestCompleted>) {
        return kBitsOf<CopiedIn, Unpacked, Read, Write>;
    } else if constexpr (std::is_same_v<Kind, PacketSent>) {
        return kBitsOf<CopiedOut>;
    } else if constexpr (std::is_same_v<Kind, CallReturned>) {
        return kBitsOf<RequestCompleted>;
    } else {
        const bool isBookkeeping =
            kIsOneOf<Kind, RequestBegun, ProtocolChosen, StateChanged, ReceivePosted, Matched,
                     MessageUnexpected, RankBlocked, RequestReleased, CreditsReturned, IndexCompleted>;
        return isBookkeeping ? ~std::uint64_t{0} : 0;
    }
}

constexpr auto kFollowedAtOnce = []<class... Kinds>(std::type_identity<std::variant<Kinds...>>) {
    return std::array{followedAtOnce<Kinds>()...};
}(std::type_identity<event::Detail>());

} // namespace

Result<std::unique_ptr<LauncherClient>> LauncherClient::connect(Poller& poller,
                                                                const control::Invitation& invitation) {
    RS_ASSIGN(std::unique_ptr<TcpStream> stream, TcpStream::connect(poller, invitation.launcher));
    return std::make_unique<LauncherClient>(std::move(stream));
}

template <class Reached>
void LauncherClient::answerUntil(Reached reached) {
    for (answerAsBusy(); !reached() && !concluding_; answerAsBusy()) {
        waitForLauncher(kIndefinitely);
    }
}

Result<control::Setup> LauncherClient::greet(const control::Hello& hello) {
    send(hello);
    answerUntil([this] { return setup_.has_value(); });
    return setup_ ? Result<control::Setup>(std::move(*setup_))
                  : failure("the launcher ended the run before it began");
}

Result<std::vector<control::Ready>> LauncherClient::awaitStart(const control::Ready& own) {
    send(own);
    answerUntil([this] { return peers_.has_value(); });
    if (!peers_) {
        ending_ = ending_.value_or(Verdict::Aborted);
        return failure("the launcher ended the run before it began");
    }
    return *peers_;
}

std::optional<std::int32_t> LauncherClient::ask(const control::FromRank& question) {
    const std::int64_t asked = now();
    send(question);
    answerUntil([this] { return answer_.has_value(); });
    timeAsking_ += now() - asked;
    notePause();
    return std::exchange(answer_, std::nullopt);
}

control::Variables LauncherClient::askVariables(const control::AskVariables& question) {
    return ask(question) ? std::move(variables_) : control::Variables();
}

void LauncherClient::awaitAllowance() {
    answerUntil([this] { return allowed_ != 0; });
}

void LauncherClient::nameCommunicator(const CommunicatorName& name) {
    places_.add({}, {&name, 1});
    ask(name);
}

Result<> LauncherClient::openRing(Endpoint launcher, Rank ranks, const control::Hello& hello) {
    RS_ASSIGN(control::EventRingWriter ring,
              control::EventRingWriter::open(launcher, control::eventRingCapacity(ranks)));
    const Bytes greeting = encoded(hello);
    ring.publish(std::ranges::copy(greeting, ring.claim(greeting.size())).out);
    ring_.emplace(std::move(ring));
    rank_ = hello.rank;
    return {};
}

void LauncherClient::setDetail(DetailLevel detail) {
    if (std::exchange(detail_, detail) != detail && ring_) {
        Recorder(rank_, this).record({}, event::DetailChanged{detail});
    }
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): only a rank with a ring makes this its sink
[[gnu::noinline]] void LauncherClient::record(Event& event, ByteView kept) {
    const std::size_t most = EventEncoder::kMostBytes + kept.size();
    std::byte* room = ring_->claim(most);
    if (room == nullptr) [[unlikely]] {
        room = awaitRoom(most);
    }
    if ((kFollowedAtOnce[event.detail.index()] & lastKindBit_) == 0) {
        time_ = std::max(time_, clock_.now() - origin_);
    }
    // A blocking call frees its one request between completing it and returning.
    const bool freesCompleted =
        lastKindBit_ == kBitsOf<event::RequestCompleted> && event.as<event::RequestReleased>() != nullptr;
    lastKindBit_ = (std::uint64_t{1} << event.detail.index()) | (freesCompleted ? lastKindBit_ : 0);
    if (allowed_ == 0 || time_ - lastServed_ > kServeEvery.count()) [[unlikely]] {
        hearLauncher();
    }
    event.time = time_;
    event.subject.thread = thread_;
    if (room != nullptr) {
        ring_->publish(encoder_.encode(room, event, kept));
    }
    if (allowed_ || breakpoint_) [[unlikely]] {
        countAgainstAllowance(event);
    } else if (ring_->hasBatch()) [[unlikely]] {
        tellEventsReady();
    }
}

[[gnu::noinline]] std::byte* LauncherClient::awaitRoom(std::size_t size) {
    const std::int64_t before = now();
    tellEventsReady();
    std::byte* room = nullptr;
    while (room == nullptr && !connection_.closed()) {
        waitForLauncher(1ms);
        answerAsBusy();
        room = ring_->claim(size);
    }
    recordingWait_ += now() - before;
    notePause();
    return room;
}

[[gnu::noinline]] void LauncherClient::tellEventsReady() {
    send(control::EventsReady{});
}

[[gnu::noinline]] void LauncherClient::hearLauncher() {
    waitForLauncher(0ns);
    holdWhilePaused();
    time_ = lastServed_ = std::max(time_, now());
}

[[gnu::noinline]] void LauncherClient::countAgainstAllowance(const Event& event) {
    if (allowed_ > 0) {
        allowed_ = allowed_.value_or(0) - 1;
    }
    if (breakpoint_ && (allowance_.internal || !event.subject.internal) &&
        breakpoint_->matches(event, places_)) {
        send(control::Hit{allowance_.serial});
        allow({0});
    } else if (allowed_ || ring_->hasBatch()) {
        tellEventsReady();
    }
}
// NOLINTEND(bugprone-unchecked-optional-access)

[[gnu::noinline]] void LauncherClient::send(const control::FromRank& message) {
    connection_.send(message);
    while (!connection_.flush() && connection_.wait(kIndefinitely)) {
    }
}

void LauncherClient::waitForLauncher(std::chrono::nanoseconds timeout) {
    // Sending may have noticed a message, which a wait would not notice again.
    if (!connection_.mayReceive() && !connection_.wait(timeout)) {
        concluding_ = true;
    }
}

void LauncherClient::allow(const control::Allow& allowance) {
    const std::int64_t time = now();
    pausedFor_ += time - pausedAt_.value_or(time);
    pausedAt_ = allowance.events == 0 ? std::optional(time) : std::nullopt;
    allowed_ = allowance.events;
    allowance_ = allowance;
    breakpoint_.reset();
    if (allowance.breakpoint) {
        // The launcher is of this version, and has parsed it.
        breakpoint_ = Filter::parse(*allowance.breakpoint).value_or(Filter());
    }
}

void LauncherClient::answerAsBusy() {
    status_.state = control::RankState::Busy;
    serve(status_);
}

void LauncherClient::serve(const control::Status& status) {
    status_ = status;
    // A standstill takes two answers with a look at the links between them. So a further poll that comes
    // during this call gets an answer that does not count, and the launcher asks again.
    bool spent = false;
    while (std::optional<control::FromLauncher> message = connection_.receive<control::FromLauncher>()) {
        std::visit(Overloaded{[&](control::Setup& setup) { setup_ = std::move(setup); },
                              [&](control::Start& start) {
                                  origin_ = start.origin;
                                  time_ = lastServed_ = 0;
                                  peers_ = std::move(start.ranks);
                                  pausedAt_ = pausedAt_ ? std::optional(now()) : std::nullopt;
                              },
                              [&](control::Allow& allowance) { allow(allowance); },
                              [&](control::Poll& poll) {
                                  status_.round = poll.round;
                                  status_.counts = !spent;
                                  toldResting_.reset();
                                  status_.state =
                                      lost_.empty() && !turn_ ? status_.state : control::RankState::Busy;
                                  spent = status_.state != control::RankState::Busy;
                                  status_.time = time_ = lastServed_ = std::max(time_, now());
                                  status_.polls = failedPolls_;
                                  status_.cpuTime = std::clock() * (std::nano::den / CLOCKS_PER_SEC);
                                  send(status_);
                              },
                              [&](RankSchedule& schedule) { schedule_ = std::move(schedule); },
                              [&](control::Turn& turn) { turn_ = turn.offer; },
                              [&](control::Lost& lost) { lost_.push_back(lost.rank); },
                              [&](control::Number& number) {
                                  answer_ = number.value;
                                  if (number.site) {
                                      number.site->stack = std::move(number.stack);
                                      places_.add({{number.value, std::move(*number.site)}}, {});
                                  }
                              },
                              [&](control::Variables& variables) {
                                  answer_ = 0;
                                  variables_ = std::move(variables);
                              },
                              [&](control::Release& /*release*/) { released_ = true; },
                              [&](control::AskOutcome& /*ask*/) { outcomeWanted_ = true; },
                              [&](control::Conclude& conclude) {
                                  concluding_ = true;
                                  ending_ = conclude.ending;
                              }},
                   *message);
    }
    concluding_ = concluding_ || connection_.closed();
}

void LauncherClient::tellResting(bool urgent) {
    if (toldResting_ < urgent) {
        toldResting_ = urgent;
        send(control::Resting{urgent});
    }
}

void LauncherClient::tellOutcomeSoFar(RankOutcome outcome) {
    outcomeWanted_ = false;
    send(control::OutcomeSoFar{std::move(outcome)});
}

void LauncherClient::leave(Result<RankOutcome> outcome) {
    if (outcome) {
        leaveWith(control::Concluded{std::move(*outcome), recordingWait_});
    } else {
        leaveWith(control::Fault::of(outcome.error()));
    }
}

void LauncherClient::leaveWith(const control::FromRank& last) {
    released_ = false;
    send(last);
    for (answerAsBusy(); !released_ && !connection_.closed() && connection_.wait(kIndefinitely);) {
        answerAsBusy();
    }
}

} // namespace rankscope
