#include "app/mpi/transport.h"

#include "app/mpi/system.h"
#include "core/lab/operations.h"

#include <thread>

namespace rankscope::mpi {
namespace {

using namespace std::chrono_literals;
using control::Standing;

constexpr auto kAnswerEvery = 5ms;
constexpr std::size_t kAwaitedTold = 16;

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
    startQuietThread([self = transport.get()] { self->answerWhileAway(); });
    return transport.release();
}

void Transport::answerWhileAway() {
    while (true) {
        std::this_thread::sleep_for(kAnswerEvery);
        if (const std::unique_lock lock(gate_->mutex, std::try_to_lock); lock) {
            if (outcome_.finished) {
                return;
            }
            live_->standAside(agent_->scriptTime());
            endIfConcluding();
        }
    }
}

void Transport::check(const Result<>& result) {
    if (!result) {
        agent_->leave(ErrorValue(result.error()));
        std::_Exit(1);
    }
    endIfConcluding();
}

void Transport::endIfConcluding() {
    if (agent_->concluding()) {
        if (gate_->queued > 0 && !awaited_.empty()) {
            fmt::print(stderr,
                       "Rank {} has a second thread that waits to enter MPI. Rankscope provides "
                       "MPI_THREAD_SERIALIZED at most.\n",
                       rank());
        }
        agent_->leave(conclude());
        std::_Exit(1);
    }
}

StepNumber Transport::stepOf(const Caller& caller) {
    const auto [known, isNew] = steps_.try_emplace({caller.address, caller.function});
    if (isNew) {
        const auto [module, offset] = locate(caller.address);
        known->second = agent_->ask(control::NameCall{caller.function, module, offset}).value_or(0);
    }
    return known->second;
}

void Transport::announce(Op op) {
    if (call_.step != 0) {
        return;
    }
    lastStep_ = call_.step = stepOf(call_.caller);
    call_.op = op;
    engine_->recorder().record({.step = call_.step}, event::StepBegun{0, op});
    agent_->flushEvents(); // a wild buffer may crash it
    if (Interference* interference = engine_->interference()) {
        interference->stepBegins(call_.step);
    }
    // Rarely enough that a long list costs no more than a short one.
    if (engine_->completions() - releasedAt_ > std::ssize(detached_) / 8) {
        releaseDetached();
    }
}

void Transport::leave(const Call& outer) {
    if (call_.step != 0 && !outcome_.finished) {
        engine_->recorder().record({.step = call_.step}, event::CallReturned{});
        check(live_->endStep());
        // The program may crash before its next call.
        agent_->flushEvents();
    }
    call_ = outer;
}

Transfer Transport::transfer(const Data& data, Rank peer, Tag tag, ContextId context) {
    Type& type = *data.type;
    if (!type.id && engine_->recorder().on() && !type.expression.empty()) {
        const auto [known, isNew] = types_.try_emplace(type.expression);
        if (isNew) {
            known->second = agent_->ask(control::NameType{type.expression}).value_or(kNoType);
        }
        type.id = known->second;
    }
    return {.peer = peer,
            .tag = tag,
            .context = context,
            .buffer = data.segment(),
            .type = type.id.value_or(kNoType),
            .step = call_.step,
            .keepsPartialElement =
                type.layout.metrics().blocks == 1 && type.layout.extent() == type.layout.size()};
}

Request& Transport::send(Transfer transfer) {
    transfer.sendIndex = sendIndex_++;
    return engine_->send(transfer);
}

Request& Transport::probe(const Envelope& pattern) {
    return engine_->probe({.peer = pattern.source,
                           .tag = pattern.tag,
                           .context = pattern.context,
                           .type = kNoType,
                           .step = call_.step});
}

void Transport::poll() {
    lastStep_ = stepOf(call_.caller);
    agent_->holdWhilePaused();
    const Result<bool> moved = live_->look();
    check(moved ? Result<>() : ErrorValue(moved.error()));
    if (moved == false) {
        std::this_thread::yield(); // the rank that it polls for may share its core
    }
}

void Transport::awaitAny(std::span<Request* const> requests) {
    const auto anyComplete = [&] { return std::ranges::any_of(requests, &Request::complete); };
    if (anyComplete()) {
        return;
    }
    for (const Request* request : requests.first(std::min(requests.size(), kAwaitedTold))) {
        engine_->recorder().record({request->id, call_.step}, event::RankBlocked{std::ssize(requests)});
    }
    awaited_ = requests;
    for (std::int64_t seen = engine_->completions();
         std::exchange(seen, engine_->completions()) == engine_->completions() || !anyComplete();) {
        check(live_->wait(Standing::Blocked));
    }
    awaited_ = {};
}

Status Transport::release(Request& request) {
    const Status status = request.status;
    // Under mpiexec a lost rank takes the others with it, before they can blame themselves.
    while (status.error == TransferError::PeerLost) {
        check(live_->wait(Standing::Blocked));
    }
    outcome_.receivedBytes += request.kind == RequestKind::Receive ? status.bytes : 0;
    if (!isCollective(request.transfer.context) && ++outcome_.operationCount <= live_->keptOperations()) {
        outcome_.operations.push_back(
            {request.transfer.step, rank(), opOf(request), request.id,
             request.kind == RequestKind::Send ? request.transfer.peer : status.source, request.message,
             status});
    }
    engine_->release(request);
    return status;
}

Status Transport::finish(Request& request) {
    awaitAny(std::array{&request});
    return release(request);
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
        agent_->abort({status, stepOf(call_.caller), std::move(deed), std::move(reason)});
    }
    std::_Exit(status);
}

RankOutcome Transport::conclude() {
    RankOutcome outcome = outcome_;
    engine_->forEachIncomplete([&](const Request& request) {
        const bool awaited = std::ranges::count(awaited_, &request) > 0;
        outcome.pending.push_back(
            pendingOf(request, rank(), opOf(request), awaited ? call_.step : 0, call_.op));
    });
    if (!outcome.finished && call_.step == 0) {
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
