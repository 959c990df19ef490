#include "app/agent/agent.h"

#include "core/base/overloaded.h"
#include "core/events/record.h"

namespace rankscope {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kBatchBytes = std::size_t{32} * 1024;
constexpr std::chrono::nanoseconds kIndefinitely = 1h;

/// A rank in the middle of one long transfer still hears a Pause this soon.
constexpr std::chrono::nanoseconds kServeEvery = 5ms;

} // namespace

Result<std::unique_ptr<Agent>> Agent::connect(Poller& poller, const control::Invitation& invitation) {
    RS_ASSIGN(std::unique_ptr<TcpStream> stream, TcpStream::connect(poller, invitation.launcher));
    return std::make_unique<Agent>(std::move(stream));
}

Result<control::Setup> Agent::greet(const control::Hello& hello) {
    send(hello);
    while (!setup_ && !concluding_) {
        waitForLauncher(kIndefinitely);
        answerAsBusy();
    }
    if (!setup_) {
        return failure("the launcher ended the run before it began");
    }
    return std::move(*setup_);
}

Result<Endpoints> Agent::awaitStart(Endpoint own) {
    send(control::Ready{own});
    for (answerAsBusy(); !endpoints_ && !concluding_; answerAsBusy()) {
        waitForLauncher(kIndefinitely);
    }
    return endpoints_ ? Result<Endpoints>(*endpoints_)
                      : failure("the launcher ended the run before it began");
}

std::optional<std::int32_t> Agent::ask(const control::FromRank& question) {
    send(question);
    for (answerAsBusy(); !answer_ && !concluding_; answerAsBusy()) {
        waitForLauncher(kIndefinitely);
    }
    return std::exchange(answer_, std::nullopt);
}

void Agent::holdWhilePaused() {
    for (answerAsBusy(); allowed_ == 0 && !concluding_; answerAsBusy()) {
        waitForLauncher(kIndefinitely);
    }
}

void Agent::record(Event& event, ByteView kept) {
    event.time = now();
    if (allowed_ == 0 || event.time - lastServed_ > kServeEvery.count()) {
        waitForLauncher(0ns);
        holdWhilePaused();
        event.time = lastServed_ = now();
    }
    Bytes& records = std::get<control::Events>(batch_).records;
    encodeRecord(records, event, kept);
    if (allowed_ > 0) {
        allowed_ = allowed_.value_or(0) - 1;
    }
    if (breakpoint_ && (allowance_.internal || !event.subject.internal) && breakpoint_->matches(event)) {
        flushEvents();
        send(control::Hit{allowance_.serial});
        allow({0});
    } else if (allowed_ || records.size() >= kBatchBytes) {
        flushEvents();
    }
}

void Agent::flushEvents() {
    Bytes& records = std::get<control::Events>(batch_).records;
    if (!records.empty()) {
        send(batch_);
        records.clear();
    }
}

void Agent::send(const control::FromRank& message) {
    connection_.send(message);
    if (connection_.flush()) {
        return;
    }
    const std::int64_t before = now();
    while (!connection_.flush() && connection_.wait(kIndefinitely)) {
    }
    recordingWait_ += std::holds_alternative<control::Events>(message) ? now() - before : 0;
}

void Agent::waitForLauncher(std::chrono::nanoseconds timeout) {
    // Sending may have noticed a message, which a wait would not notice again.
    if (!connection_.mayReceive() && !connection_.wait(timeout)) {
        concluding_ = true;
    }
}

void Agent::allow(const control::Allow& allowance) {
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

void Agent::answerAsBusy() {
    status_.standing = control::Standing::Busy;
    serve(status_);
}

void Agent::serve(const control::Status& status) {
    status_ = status;
    while (std::optional<control::FromLauncher> message = connection_.receive<control::FromLauncher>()) {
        std::visit(Overloaded{[&](control::Setup& setup) { setup_ = std::move(setup); },
                              [&](control::Start& start) {
                                  origin_ = start.origin;
                                  endpoints_ = std::move(start.endpoints);
                                  pausedAt_ = pausedAt_ ? std::optional(now()) : std::nullopt;
                              },
                              [&](control::Allow& allowance) { allow(allowance); },
                              [&](control::Poll& poll) {
                                  flushEvents();
                                  status_.round = poll.round;
                                  status_.time = lastServed_ = now();
                                  send(status_);
                              },
                              [&](control::Number& number) { answer_ = number.value; },
                              [&](control::Conclude& conclude) {
                                  concluding_ = true;
                                  allFinished_ = conclude.allFinished;
                              }},
                   *message);
    }
    concluding_ = concluding_ || connection_.closed();
}

void Agent::leave(Result<RankOutcome> outcome) {
    flushEvents();
    if (outcome) {
        leaveWith(control::Concluded{std::move(*outcome), recordingWait_});
    } else {
        leaveWith(control::Fault{outcome.error().kind, outcome.error().message, outcome.error().hint});
    }
}

void Agent::leaveWith(const control::FromRank& last) {
    flushEvents();
    send(last);
    for (answerAsBusy(); !connection_.closed() && connection_.wait(kIndefinitely);) {
        answerAsBusy();
    }
}

} // namespace rankscope
