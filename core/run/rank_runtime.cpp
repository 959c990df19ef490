#include "core/run/rank_runtime.h"

#include <map>

namespace rankscope {
namespace {

/// A report has at most so many calls, and fewer if there are many ranks, which each tell of their part.
constexpr std::int64_t kCollectivesListed = 1000;
constexpr std::int64_t kCollectivePartsListed = 256'000;

Op opOf(const Request& request) {
    if (request.transfer.op) {
        return *request.transfer.op;
    }
    if (request.kind == RequestKind::Send) {
        return Op::Send;
    }
    return request.kind == RequestKind::Probe ? Op::Probe : Op::Recv;
}

PendingOperation pendingOf(const Request& request, Rank rank, const Places& places) {
    const Transfer& transfer = request.transfer;
    const Rank peer = transfer.peer == kAnySource ? request.status.source : transfer.peer;
    return {.step = transfer.step,
            .rank = rank,
            .op = opOf(request),
            .state = std::string(nameOf(request.state)),
            .peer = transfer.peer,
            .tag = transfer.tag,
            .context = transfer.context,
            .bytes = transfer.buffer.size(),
            .waitsFor = places.awaitedPhrase(request.state, rank, {transfer.context, peer, transfer.tag}),
            .request = request.id};
}

} // namespace

RankRuntime::RankRuntime(Engine& engine, std::int64_t listedOperations)
    : engine_(&engine),
      room_(listedOperations),
      hasRoom_(room_ > 0),
      host_{&engine},
      collectiveRoom_(
          std::clamp<std::int64_t>(kCollectivePartsListed / engine.ranks(), 16, kCollectivesListed)) {}

void RankRuntime::recordStep(StepNumber step, const event::StepBegun& begun) {
    engine_->recorder().record({.step = step}, begun);
    if (Interference* interference = engine_->interference()) {
        interference->stepBegins(step);
    }
}

SentAtOnce RankRuntime::sendAtOnce(StepNumber step, Rank dest, Tag tag, ContextId context, ByteView payload) {
    const RequestId id = engine_->sendAtOnce({dest, tag, context, payload, sendIndex_});
    return {id, id != 0 ? sendIndex_++ : 0, step};
}

std::optional<Status> RankRuntime::receiveAtOnce(StepNumber step, const Envelope& pattern,
                                                 std::span<std::byte> buffer) {
    Receipt receipt;
    if (!engine_->receiveAtOnce(pattern, buffer, receipt)) {
        return std::nullopt;
    }
    outcome_.receivedBytes += receipt.status.bytes;
    ++outcome_.operationCount;
    if (hasRoom()) {
        list({step, engine_->rank(), Op::Recv, receipt.request, receipt.status.source, receipt.message,
              receipt.status});
    }
    return receipt.status;
}

Request& RankRuntime::cancel(const SentAtOnce& sent, Transfer transfer) {
    transfer.sendIndex = sent.sendIndex;
    transfer.step = sent.step;
    Request& request = engine_->requestOf(sent.id, transfer);
    cancel(request);
    return request;
}

bool RankRuntime::canStart(const CollectiveCall& call) const {
    // It takes so many calls to get that far.
    return call.arguments.group->calls <= CollectiveTag::kNumbers ||
           std::ranges::none_of(running_, [&](const CollectiveCall* other) {
               return other->arguments.group == call.arguments.group && other->tag() == call.tag();
           });
}

void RankRuntime::start(CollectiveCall& call, StepNumber step) {
    ++unreleasedCalls_;
    call.start(step);
    call.advance();
    if (!call.request.complete()) {
        running_.push_back(&call);
    }
}

bool RankRuntime::advanceRunning() {
    bool any = false;
    // One call's send to its own rank may complete another's receive.
    while (std::exchange(advancedAt_, engine_->completions()) != engine_->completions() || host_.stepwise) {
        for (CollectiveCall* call : running_) {
            any = (!(any && host_.stepwise) && call->advance()) || any;
        }
        std::erase_if(running_, [](const CollectiveCall* call) { return call->request.complete(); });
        if (host_.stepwise) {
            break;
        }
    }
    return any;
}

void RankRuntime::release(CollectiveCall& call, bool counts) {
    engine_->recorder().record(call.request.subject(), event::RequestReleased{RequestKind::Collective});
    --unreleasedCalls_;
    if (counts && call.number() != 0) {
        outcome_.receivedBytes += call.resultBytes();
        outcome_.collectivesLed += call.arguments.group->place == 0 ? 1 : 0;
        if (std::ssize(outcome_.collectives) < collectiveRoom_) {
            outcome_.collectives.push_back(call.result());
        }
    }
}

std::vector<Offer> RankRuntime::offers() const {
    const RankSchedule& schedule = engine_->interference()->schedule;
    std::vector<Offer> offers;
    engine_->deferred().listOffers(schedule, offers);
    if (windows_) {
        windows_->listOffers(schedule, offers);
    }
    return offers;
}

std::int64_t RankRuntime::openRequests() const {
    std::int64_t open =
        engine_->openRequests() + unreleasedCalls_ - (windows_ ? windows_->openRequests() : 0);
    for (const CollectiveCall* call : running_) {
        open -= call->openTransfers();
    }
    return open;
}

const Request* RankRuntime::blocking(const Request* request) const {
    if (request->kind == RequestKind::Window) {
        const Request* const awaited = windows_ ? windows_->blocking(*request) : nullptr;
        return awaited != nullptr ? awaited : request;
    }
    if (request->kind != RequestKind::Collective) {
        return request;
    }
    const auto call =
        std::ranges::find(running_, request, [](const CollectiveCall* each) { return &each->request; });
    const Request* const awaited = call != running_.end() ? (*call)->awaited() : nullptr;
    return awaited != nullptr ? awaited : request;
}

void RankRuntime::recordBlocked(StepNumber step, std::span<Request* const> requests) const {
    if (!engine_->recorder().on()) {
        return;
    }
    for (const Request* request :
         requests.first(std::min(requests.size(), event::RankBlocked::kMostForOneWait))) {
        engine_->recorder().record({blocking(request)->id, step}, event::RankBlocked{std::ssize(requests)});
    }
}

OperationResult RankRuntime::resultOf(const Request& request) const {
    const Rank peer = request.kind == RequestKind::Send ? request.transfer.peer : request.status.source;
    return {request.transfer.step, engine_->rank(), opOf(request), request.id, peer,
            request.message,       request.status};
}

void RankRuntime::account(const Request& request, Listed listing, std::optional<std::uint32_t> crc32) {
    outcome_.receivedBytes += request.kind == RequestKind::Receive ? request.status.bytes : 0;
    ++outcome_.operationCount;
    if (listing == Listed::Always || hasRoom()) {
        list(request, crc32);
    }
}

void RankRuntime::account(const SentAtOnce& sent, Rank dest, Tag tag, std::int64_t bytes) {
    ++outcome_.operationCount;
    if (const Rank rank = engine_->rank(); hasRoom()) {
        list({sent.step,
              rank,
              Op::Send,
              sent.id,
              dest,
              {rank, sent.id},
              {.source = rank, .tag = tag, .bytes = bytes, .protocol = Protocol::Eager}});
    }
}

void RankRuntime::list(const OperationResult& operation) {
    outcome_.operations.push_back(operation);
    hasRoom_ = std::ssize(outcome_.operations) < room_;
}

void RankRuntime::list(const Request& request, std::optional<std::uint32_t> crc32) {
    list(resultOf(request));
    outcome_.operations.back().crc32 = crc32;
}

void RankRuntime::fail(Failure failure) {
    if (outcome_.failures.size() < kFailuresKept) {
        outcome_.failures.push_back(std::move(failure));
    }
}

void RankRuntime::beginPass() {
    outcome_.operations.clear();
    hasRoom_ = room_ > 0;
    outcome_.operationCount = 0;
    outcome_.receivedBytes = 0;
    outcome_.collectives.clear();
    outcome_.collectivesLed = 0;
}

void RankRuntime::finish(std::int64_t unwaited) {
    engine_->recorder().record({}, event::RankFinished{unwaited});
    outcome_.finished = true;
}

RankOutcome RankRuntime::outcome(std::span<const BlockedOn> blocked, const Places& places) const {
    RankOutcome outcome = outcome_;
    std::map<const Request*, const BlockedOn*> awaited;
    for (const BlockedOn& each : blocked) {
        for (const Request* request : each.requests) {
            awaited[blocking(request)] = &each;
        }
    }
    engine_->forEachIncomplete([&](const Request& request) {
        const auto waiter = awaited.find(&request);
        // A window's messages count only as what a step waits for.
        if (request.internal() || (isWindowContext(request.transfer.context) && waiter == awaited.end())) {
            return;
        }
        PendingOperation& pending = outcome.pending.emplace_back(pendingOf(request, engine_->rank(), places));
        if (waiter != awaited.end()) {
            pending.blocksStep = waiter->second->step;
            pending.blocksIn = waiter->second->op;
        }
        if (isWindowContext(request.transfer.context)) {
            pending.step = pending.blocksStep;
            pending.op = pending.blocksIn;
        }
    });
    std::ranges::sort(outcome.operations, {}, &OperationResult::request);
    outcome.peakUnexpectedBytes = engine_->peakUnexpectedBytes();
    return outcome;
}

} // namespace rankscope
