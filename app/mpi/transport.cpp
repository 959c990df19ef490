#include "app/mpi/transport.h"

#include "app/mpi/system.h"
#include "core/lab/operations.h"

#include <thread>

namespace rankscope::mpi {
namespace {

using namespace std::chrono_literals;
using control::Standing;

constexpr auto kAnswerEvery = 5ms;

Op opOf(const Request& request) {
    if (request.kind == RequestKind::Send) {
        return Op::Send;
    }
    return request.kind == RequestKind::Probe ? Op::Probe : Op::Recv;
}

} // namespace

Result<Transport*> Transport::join(Gate& gate, const Caller& caller) {
    RS_ASSIGN(const control::Invitation invitation, control::Invitation::fromEnvironment());
    std::unique_ptr<Transport> transport(new Transport);
    RS_ASSIGN(transport->agent_, Agent::connect(transport->poller_, invitation));
    Agent& agent = *transport->agent_;
    Result<std::unique_ptr<LiveRank>> live = LiveRank::prepare(agent, transport->poller_, invitation);
    if (const Result<> started = live ? (*live)->start() : ErrorValue(live.error()); !started) {
        if (agent.concluding()) {
            return ErrorValue(started.error());
        }
        agent.leave(ErrorValue(started.error()));
        std::_Exit(1);
    }
    transport->live_ = std::move(*live);
    transport->engine_ = &transport->live_->engine();
    transport->lastStep_ = transport->stepOf(caller);
    transport->startedAt_ = agent.scriptTime();
    transport->gate_ = &gate;
    gate.favourThisThread();
    startQuietThread([self = transport.get()] { self->answerWhileAway(); });
    return transport.release();
}

void Transport::answerWhileAway() {
    for (bool finished = false; !finished;) {
        std::this_thread::sleep_for(kAnswerEvery);
        gate_->visit([&] {
            finished = outcome_.finished;
            if (!finished) {
                live_->standAside(agent_->scriptTime());
                check({});
            }
        });
    }
}

void Transport::check(const Result<>& result) {
    if (!result || agent_->concluding()) {
        end(result);
    }
}

void Transport::end(const Result<>& result) {
    if (result && gate_->hasQueue() && !awaited_.empty()) {
        fmt::print(stderr,
                   "Rank {} has a second thread that waits to enter MPI. Rankscope provides "
                   "MPI_THREAD_SERIALIZED at most.\n",
                   rank());
    }
    agent_->leave(result ? Result<RankOutcome>(conclude()) : ErrorValue(result.error()));
    std::_Exit(1);
}

StepNumber Transport::stepOf(const Caller& caller) {
    auto& [recent, step] =
        recentSteps_[static_cast<std::uint8_t>(reinterpret_cast<std::uintptr_t>(caller.address))];
    if (recent != caller) [[unlikely]] {
        step = lookUpStep(caller);
        recent = caller;
    }
    return step;
}

StepNumber Transport::lookUpStep(const Caller& caller) {
    if (const StepNumber* known = steps_.find(caller)) {
        return *known;
    }
    const auto [module, offset] = locate(caller.address);
    return steps_[caller] = agent_->ask(control::NameCall{caller.function, module, offset}).value_or(0);
}

TypeId Transport::nameType(const std::string& expression) {
    const auto [known, isNew] = types_.try_emplace(expression);
    if (isNew) {
        known->second = agent_->ask(control::NameType{expression}).value_or(kNoType);
    }
    return known->second;
}

void Transport::tellOfStep() {
    engine_->recorder().record({.step = call_->step}, event::StepBegun{0, call_->op});
    if (Interference* interference = engine_->interference()) {
        interference->stepBegins(call_->step);
    }
}

void Transport::announce(Op op) {
    if (call_->step != 0) {
        return;
    }
    lastStep_ = call_->step = stepOf(call_->caller);
    call_->op = op;
    if (engine_->watched()) {
        tellOfStep();
    }
    if (!isNonBlocking(op)) {
        engine_->flush();
    }
    // Rarely enough that a long list costs no more than a short one.
    if (!detached_.empty() && engine_->completions() - releasedAt_ > std::ssize(detached_) / 8) {
        releaseDetached();
    }
}

void Transport::look() {
    check(live_->lookIfDue());
}

void Transport::leave(Call* outer) {
    if (call_->step != 0 && !outcome_.finished) {
        engine_->recorder().record({.step = call_->step}, event::CallReturned{});
        if (live_->countStep()) {
            look();
        }
    }
    call_ = outer;
}

Transfer Transport::transfer(const Data& data, Rank peer, Tag tag, ContextId context) {
    agent_->notePause(); // a collective may have been computing
    return transfer(data.origin, data.count, *data.type, {context, peer, tag});
}

Transfer Transport::transfer(Origin origin, std::int64_t count, Type& type, const Envelope& envelope) {
    if (engine_->recorder().on() && !type.id && !type.expression.empty()) {
        type.id = nameType(type.expression);
    }
    return {.peer = envelope.source,
            .tag = envelope.tag,
            .context = envelope.context,
            .buffer = {origin, count, *type.program},
            .type = type.id.value_or(kNoType),
            .step = call_->step,
            .keepsPartialElement = type.program->size() > 0 && type.program->isOneBlock(2)};
}

Request& Transport::send(Transfer transfer) {
    transfer.sendIndex = sendIndex_++;
    return engine_->send(transfer);
}

SentAtOnce Transport::sendAtOnce(const Envelope& envelope, ByteView payload) {
    const RequestId id =
        engine_->watched()
            ? 0
            : engine_->sendAtOnce({envelope.source, envelope.tag, envelope.context, payload, sendIndex_});
    return {id, id != 0 ? sendIndex_++ : 0, call_->step};
}

void Transport::countSent(const SentAtOnce& sent, Rank dest, Tag tag, std::int64_t bytes) {
    if (lists()) {
        keep({sent.step,
              rank(),
              Op::Send,
              sent.id,
              dest,
              {rank(), sent.id},
              {.source = rank(), .tag = tag, .bytes = bytes, .protocol = Protocol::Eager}});
    }
}

std::optional<Status> Transport::receiveAtOnce(const Envelope& pattern, std::span<std::byte> buffer) {
    if (engine_->watched()) {
        return std::nullopt;
    }
    const std::optional<Receipt> receipt = engine_->receiveAtOnce(pattern, buffer);
    if (!receipt) {
        return std::nullopt;
    }
    outcome_.receivedBytes += receipt->status.bytes;
    if (lists()) {
        keep({call_->step, rank(), Op::Recv, receipt->request, receipt->status.source, receipt->message,
              receipt->status});
    }
    return receipt->status;
}

Request& Transport::probe(const Envelope& pattern) {
    return engine_->probe({.peer = pattern.source,
                           .tag = pattern.tag,
                           .context = pattern.context,
                           .type = kNoType,
                           .step = call_->step});
}

void Transport::poll() {
    lastStep_ = stepOf(call_->caller);
    agent_->holdWhilePaused();
    const Result<bool> moved = live_->look();
    check(moved ? Result<>() : ErrorValue(moved.error()));
    if (moved == false) {
        std::this_thread::yield(); // the rank that it polls for may share its core
    }
}

void Transport::awaitAny(std::span<Request* const> requests) {
    if (std::ranges::none_of(requests, &Request::complete)) {
        block(requests);
    }
}

[[gnu::flatten]] void Transport::block(std::span<Request* const> requests) {
    const auto anyComplete = [&] { return std::ranges::any_of(requests, &Request::complete); };
    for (const Request* request :
         requests.first(std::min(requests.size(), event::RankBlocked::kMostForOneWait))) {
        engine_->recorder().record({request->id, call_->step}, event::RankBlocked{std::ssize(requests)});
    }
    awaited_ = requests;
    for (std::int64_t seen = engine_->completions();
         std::exchange(seen, engine_->completions()) == engine_->completions() || !anyComplete();) {
        check(live_->wait(Standing::Blocked));
    }
    awaited_ = {};
}

void Transport::awaitEnd() {
    while (true) {
        check(live_->wait(Standing::Blocked));
    }
}

void Transport::await(Request& request) {
    if (!request.complete()) {
        block(std::array{&request});
    }
}

void Transport::release(Request& request) {
    outcome_.receivedBytes += request.kind == RequestKind::Receive ? request.status.bytes : 0;
    if (!isCollective(request.transfer.context) && lists()) {
        const Rank peer = request.kind == RequestKind::Send ? request.transfer.peer : request.status.source;
        keep({request.transfer.step, rank(), opOf(request), request.id, peer, request.message,
              request.status});
    }
    // Under mpiexec a lost rank takes the others with it, before they can blame themselves.
    if (request.status.error == TransferError::PeerLost) {
        awaitEnd();
    }
    engine_->release(request);
}

Status Transport::finish(Request& request) {
    await(request);
    const Status status = request.status;
    release(request);
    return status;
}

void Transport::detach(Request& request, std::shared_ptr<const void> holdings, std::int64_t bufferedBytes) {
    request.detached = true;
    if (request.complete()) {
        release(request);
    } else {
        detached_.push_back({&request, std::move(holdings), bufferedBytes});
        bufferedBytes_ += bufferedBytes;
    }
}

void Transport::releaseDetached() {
    releasedAt_ = engine_->completions();
    detached_.remove_if([this](const Detached& detached) {
        const bool complete = detached.request->complete();
        if (complete) {
            release(*detached.request);
            bufferedBytes_ -= detached.bufferedBytes;
        }
        return complete;
    });
}

bool Transport::canBuffer(std::int64_t bytes, std::int64_t room) {
    if (bufferedBytes_ + bytes > room) {
        poll();
        releaseDetached();
    }
    return bufferedBytes_ + bytes <= room;
}

void Transport::awaitBuffered() {
    detached_.remove_if([this](const Detached& detached) {
        if (detached.bufferedBytes > 0) {
            finish(*detached.request);
        }
        return detached.bufferedBytes > 0;
    });
    bufferedBytes_ = 0;
}

void Transport::finalize() {
    outcome_.passNanoseconds = {agent_->scriptTime() - startedAt_};
    releaseDetached();
    engine_->recorder().record({}, event::RankFinished{engine_->openRequests() - std::ssize(detached_)});
    outcome_.finished = true;
    while (!agent_->concluding()) {
        if (const Result<> waited = live_->wait(Standing::Finished); !waited) {
            check(waited);
        }
        if (engine_->completions() != releasedAt_) {
            releaseDetached();
        }
    }
    agent_->leave(conclude());
    if (!agent_->allFinished()) {
        std::_Exit(1);
    }
}

void Transport::abort(int status, std::string deed, std::string reason) {
    std::ignore = std::fflush(nullptr);
    if (outcome_.finished) {
        fmt::print(stderr, "Rank {} {}{}\n", rank(), deed, reason);
    } else {
        agent_->abort({status, stepOf(call_->caller), std::move(deed), std::move(reason)});
    }
    std::_Exit(status);
}

RankOutcome Transport::conclude() {
    RankOutcome outcome = std::exchange(outcome_, {.finished = outcome_.finished});
    engine_->forEachIncomplete([&](const Request& request) {
        const bool awaited = std::ranges::count(awaited_, &request) > 0;
        outcome.pending.push_back(
            pendingOf(request, rank(), opOf(request), awaited ? call_->step : 0, call_->op));
    });
    if (!outcome.finished && call_->step == 0) {
        outcome.pending.push_back({.step = lastStep_,
                                   .rank = rank(),
                                   .op = Op::Compute,
                                   .state = "computing",
                                   .waitsFor = "its own work or polling, after this call"});
    }
    std::ranges::sort(outcome.operations, {}, &OperationResult::request);
    outcome.peakUnexpectedBytes = engine_->peakUnexpectedBytes();
    return outcome;
}

} // namespace rankscope::mpi
