#include "app/rank/mpi/program_rank.h"

#include "app/rank/mpi/checks/buffer_checker.h"
#include "app/rank/mpi/crash_report.h"
#include "app/rank/mpi/predefined_types.h"
#include "app/rank/mpi/system.h"
#include "app/rank/threads.h"
#include "core/base/version.h"

namespace rankscope::mpi {
namespace {

using namespace std::chrono_literals;
using control::RankState;

/// A call that begins a first send waits at most so long for its connection.
constexpr std::chrono::nanoseconds kConnectWithin = 1s;

} // namespace

ProgramRank::ProgramRank(EntryLock& lock, ThreadLevel level) : lock_(&lock), threads_(level) {}
ProgramRank::~ProgramRank() = default;

Result<ProgramRank*> ProgramRank::join(EntryLock& lock, const Caller& caller, ThreadLevel level) {
    RS_ASSIGN(const control::Invitation invitation, control::Invitation::fromEnvironment());
    std::unique_ptr<ProgramRank> self(new ProgramRank(lock, level));
    RS_ASSIGN(self->client_, LauncherClient::connect(self->poller_, invitation));
    LauncherClient& client = *self->client_;
    Result<std::unique_ptr<LiveRank>> live = LiveRank::prepare(client, self->poller_, invitation);
    if (const Result<> started = live ? (*live)->start() : ErrorValue(live.error()); !started) {
        if (client.concluding() && !client.ending()) {
            return ErrorValue(started.error());
        }
        // The launcher tells the cause, and only once.
        if (!client.concluding()) {
            client.leave(ErrorValue(started.error()));
        }
        std::ignore = std::fflush(nullptr);
        std::_Exit(1);
    }
    self->live_ = std::move(*live);
    self->engine_ = &self->live_->engine();
    self->runtime_ = &self->live_->runtime();
    self->names_ = std::make_unique<ProgramNames>(client, invitation.rank);
    self->lastStep_ = self->names_->stepOf(caller);
    self->startedAt_ = client.scriptTime();
    self->sentTo_.resize(self->ranks());
    keepFromForks(client.handle());
    reportCrashesTo(client.handle());
    if (const CheckLevel check = self->live_->check(); check != CheckLevel::Off) {
        self->misuses_.emplace(self->engine_->recorder());
        const bool rdma = typeOf(self->live_->run().settings().channel).medium == Medium::Verbs;
        self->checker_ = std::make_unique<BufferChecker>(*self, lock, check, rdma);
    }
    if (const Interference* const interference = self->engine_->interference();
        interference != nullptr && interference->schedule.takesTurns) {
        Chooser* const chooser = (self->chooser_ = std::make_unique<Chooser>(*self)).get();
        self->live_->listCallOffers = [chooser](std::vector<Offer>& offers) { chooser->listOffers(offers); };
        self->live_->turnOfCall = std::bind_front(&Chooser::takeTurn, chooser);
    }
    self->watched_ = self->checker_ || self->engine_->watched();
    RS_ASSIGN(Descriptor event, makeEvent());
    self->doorbell_.emplace(self->poller_, lock, std::move(event));
    self->live_->freeThreads = std::bind_front(&ProgramThreads::countFree, &self->threads_);
    self->background_.emplace(*self->live_, client, lock,
                              std::bind_front(&ProgramRank::afterBackgroundTurn, self.get()));
    std::ignore = client.takeTimeAsking();
    self->joinedAt_ = client.now();
    return self.release();
}

void ProgramRank::abortBeforeJoining(const Caller& caller, control::Abort abort) {
    const Result<control::Invitation> invitation = control::Invitation::fromEnvironment();
    Poller poller;
    const std::unique_ptr<LauncherClient> client =
        invitation ? LauncherClient::connect(poller, *invitation).value_or(nullptr) : nullptr;
    if (!client) {
        return;
    }
    if (const Result<control::Setup> setup =
            client->greet({invitation->secret, invitation->rank, std::string(productVersion())})) {
        abort.call = ProgramNames::describe(caller, std::make_unique<StackTree>()->find(caller));
        abort.detail = setup->check != CheckLevel::Off ? abort.detail : event::RankLost();
        client->abort(abort);
    }
    if (!abort.call.function.empty() || client->ending()) {
        std::_Exit(abort.status);
    }
}

void ProgramRank::enterChecked() {
    checker_->enter();
}

void ProgramRank::leaveChecked() {
    if (lock_->hasWaiters() && !call_->anyTime && threads_.level() < ThreadLevel::Multiple) {
        threads_.noteOverlap(site());
    }
    checker_->leave();
}

void ProgramRank::noteThread(const Call* outer) {
    client_->setThread(call_->thread = threads_.numberOfThisThread());
    client_->notePause();
    if (misuses_ && outer == &outside_ && !runtime_->finished()) {
        threads_.checkLevel(*call_, [this] { return site(); }, rank(), places(), *misuses_);
    }
}

Windows& ProgramRank::windows() {
    if (Windows* const known = runtime_->windows()) {
        return *known;
    }
    Type& byte = *predefinedType("MPI_BYTE");
    return runtime_->enableWindows({{.program = &*byte.program, .type = idOf(byte)}, rmaElements()});
}

void ProgramRank::countServedWindows(int change) {
    // The library's thread must not touch the pages that a thorough check protects.
    if (change != 0 && live_->check() != CheckLevel::Thorough) {
        background_->countWindows(change);
        if (checker_) {
            checker_->expectDataAnyTime();
        }
    }
}

void ProgramRank::afterBackgroundTurn(const Result<>& result) {
    outside_.site = lastStep_;
    check(result);
    if (runtime_->advanceWindows() && checker_ && call_ == &outside_) {
        checker_->settle();
    }
}

void ProgramRank::check(const Result<>& result) {
    if (!result || client_->concluding()) {
        end(result);
    }
    if (client_->outcomeWanted()) {
        tellOutcomeSoFar();
    }
}

bool ProgramRank::afterProgress(const Result<>& result) {
    check(result);
    return runtime_->advanceCalls();
}

void ProgramRank::tellOutcomeSoFar() {
    recordFailedPolls();
    client_->tellOutcomeSoFar(outcome());
}

void ProgramRank::end(const Result<>& result) {
    recordFailedPolls();
    client_->leave(result ? Result<RankOutcome>(outcome()) : ErrorValue(result.error()));
    std::_Exit(1);
}

event::StepBegun ProgramRank::describeStep(Op op) {
    const std::optional<std::int64_t> joinedAt = std::exchange(joinedAt_, std::nullopt);
    return {0, op, joinedAt ? client_->now() - *joinedAt : 0, client_->takeTimeAsking()};
}

void ProgramRank::announce(Op op) {
    if (call_->step != 0) {
        return;
    }
    if (failedPolls_.count > 0) [[unlikely]] {
        recordFailedPolls();
    }
    lastStep_ = call_->step = site();
    call_->op = op;
    if (chooser_) [[unlikely]] {
        chooser_->noteCall();
    }
    runtime_->beginStep(call_->step, op, [&] { return describeStep(op); });
    releaseDetachedIfDue();
}

void ProgramRank::look() {
    afterProgress(live_->lookIfDue());
}

/// Otherwise a first small message would stay here until this rank's next call.
void ProgramRank::awaitConnections() {
    hasNewPeer_ = false;
    const std::int64_t deadline = client_->scriptTime() + kConnectWithin.count();
    while (engine_->connecting() && client_->scriptTime() < deadline) {
        afterProgress(live_->wait(RankState::Busy, deadline));
    }
}

void ProgramRank::leave(Call* outer) {
    if (call_->step != 0 && !runtime_->finished()) {
        if (hasNewPeer_) [[unlikely]] {
            awaitConnections();
        }
        engine_->recorder().record({.step = call_->step}, event::CallReturned{});
        std::ignore = client_->takeTimeAsking(); // it was a part of the call
        if (live_->countStep()) {
            look();
        }
    } else {
        if (call_->polled) {
            countFailedPoll();
        }
        background_->catchUp();
    }
    if (checker_) [[unlikely]] {
        leaveChecked();
    }
    call_ = outer;
}

Transfer ProgramRank::transfer(const Data& data, Rank peer, Tag tag, ContextId context) {
    return transfer(data.origin, data.count, *data.type, {context, peer, tag});
}

TypeId ProgramRank::idOf(Type& type) {
    if (engine_->recorder().on() && !type.id && !type.expression.empty()) {
        type.id = names_->idOf(type.expression);
    }
    return type.id.value_or(kNoType);
}

void ProgramRank::start(CollectiveCall& call) {
    runtime_->start(call, call_->step);
    if (call.arguments.start != CollectiveStart::Blocking) {
        hasNewPeer_ = true; // it may have
    }
}

Transfer ProgramRank::transfer(Origin origin, std::int64_t count, Type& type, const Envelope& envelope) {
    return {.peer = envelope.source,
            .tag = envelope.tag,
            .context = envelope.context,
            .buffer = {origin, count, *type.program},
            .type = idOf(type),
            .step = call_->step,
            .keepsPartialElement = type.program->size() > 0 && type.program->isOneBlock(2)};
}

Request& ProgramRank::send(Transfer transfer) {
    if (transfer.peer >= 0 && !sentTo_[transfer.peer]) [[unlikely]] {
        sentTo_[transfer.peer] = hasNewPeer_ = true;
    }
    return runtime_->send(transfer);
}

Request& ProgramRank::probe(const Envelope& pattern) {
    return runtime_->probe({.peer = pattern.source,
                            .tag = pattern.tag,
                            .context = pattern.context,
                            .type = kNoType,
                            .step = call_->step});
}

void ProgramRank::heedLoss(const Request& request) {
    // Under mpiexec a lost rank takes the others with it, before they can blame themselves.
    if (request.status.error == TransferError::PeerLost) {
        awaitEnd();
    }
}

void ProgramRank::release(Request& request) {
    runtime_->account(request, Listed::WhileThereIsRoom);
    heedLoss(request);
    runtime_->release(request);
}

Status ProgramRank::finish(Request& request) {
    await(request);
    const Status status = request.status;
    release(request);
    return status;
}

HeldRequest ProgramRank::detach(Request& request, std::shared_ptr<const void> holdings,
                                std::shared_ptr<AttachedBuffer> buffer, std::int64_t bufferedBytes) {
    request.detached = true;
    std::int64_t number = 0;
    if (buffer) {
        buffer->used += bufferedBytes;
        number = ++buffer->messages;
    }
    return detached_.insert(detached_.end(),
                            {&request, std::move(holdings), std::move(buffer), bufferedBytes, number, true});
}

void ProgramRank::letGo(HeldRequest held) {
    held->held = false;
    releaseIfDone(held);
}

void ProgramRank::releaseIfDone(HeldRequest entry) {
    if (entry->request->complete()) {
        if (const std::shared_ptr<AttachedBuffer> buffer = std::move(entry->buffer)) {
            buffer->used -= entry->bufferedBytes;
        }
        if (!entry->held && !threads_.await(*entry->request)) {
            release(*entry->request);
            detached_.erase(entry);
        }
    }
}

void ProgramRank::releaseDetached() {
    releasedAt_ = engine_->completions();
    for (auto entry = detached_.begin(); entry != detached_.end();) {
        releaseIfDone(entry++);
    }
}

bool ProgramRank::canBuffer(const AttachedBuffer& buffer, std::int64_t bytes) {
    if (!buffer.fits(bytes)) {
        poll();
        releaseDetached();
    }
    return buffer.fits(bytes);
}

Request* ProgramRank::firstUnsent(const AttachedBuffer* buffer, std::int64_t messages) const {
    const auto found = std::ranges::find_if(detached_, [&](const Detached& entry) {
        return entry.buffer && entry.buffer.get() == buffer && entry.number <= messages &&
               !entry.request->complete();
    });
    return found != detached_.end() ? found->request : nullptr;
}

void ProgramRank::awaitBuffered(const AttachedBuffer* buffer) {
    // Other threads may change the list during each wait.
    const std::int64_t messages = buffer != nullptr ? buffer->messages : 0;
    while (Request* const unsent = firstUnsent(buffer, messages)) {
        await(*unsent);
        releaseDetached();
    }
    releaseDetached();
}

void ProgramRank::finalize() {
    if (checker_) {
        checker_->finishAll();
    }
    runtime_->notePassTime(client_->scriptTime() - startedAt_);
    recordFailedPolls();
    releaseDetached();
    runtime_->finish(runtime_->openRequests() - std::ssize(detached_));
    background_->stop();
    runtime_->advanceCalls();
    while (!client_->concluding()) {
        if (const Result<> waited = live_->wait(RankState::Finished); !waited) {
            check(waited);
        }
        runtime_->advanceCalls();
        if (client_->outcomeWanted()) {
            tellOutcomeSoFar();
        }
        if (engine_->completions() != releasedAt_) {
            releaseDetached();
        }
    }
    client_->leave(outcome());
    if (client_->ending() != Verdict::Passed) {
        std::_Exit(1);
    }
    background_->join();
}

void ProgramRank::abort(int status, std::string deed, std::string reason, event::RankLost detail) {
    std::ignore = std::fflush(nullptr);
    detail = checker_ ? detail : event::RankLost();
    if (runtime_->finished() && detail.cause == LossCause::Other) {
        fmt::print(stderr, "Rank {} {}{}\n", rank(), deed, reason);
    } else {
        recordFailedPolls();
        client_->abort({status, names_->describe(call_->caller), std::move(deed), std::move(reason), detail});
    }
    std::_Exit(status);
}

RankOutcome ProgramRank::outcome() const {
    std::vector<BlockedOn> blocked{{call_->step, call_->op, awaited_}};
    for (const BlockedCall* const each : threads_.blocked()) {
        blocked.push_back({each->call->step, each->call->op, each->requests});
    }
    RankOutcome outcome = runtime_->outcome(blocked, client_->places());
    outcome.buffers = checker_ ? checker_->counts() : BufferCounts();
    if (!outcome.finished && call_->step == 0 && blocked.size() == 1) {
        outcome.pending.push_back({.step = lastStep_,
                                   .rank = rank(),
                                   .op = Op::Compute,
                                   .state = "computing",
                                   .waitsFor = "its own work or polling, after this call"});
    }
    return outcome;
}

} // namespace rankscope::mpi
