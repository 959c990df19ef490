#include "app/rank/mpi/program_window.h"

#include "app/rank/mpi/checks/buffer_checker.h"
#include "app/rank/mpi/predefined_types.h"
#include "core/base/checked.h"

namespace rankscope::mpi {
namespace {

Op opOf(SyncKind sync) {
    switch (sync) {
    case SyncKind::Fence: return Op::Fence;
    case SyncKind::Lock: return Op::Lock;
    case SyncKind::Unlock: return Op::Unlock;
    case SyncKind::Flush:
    case SyncKind::FlushLocal: return Op::Flush;
    default: return Op::Epoch;
    }
}

Op opOf(AccessKind kind) {
    if (isAtomic(kind)) {
        return Op::Accumulate;
    }
    return kind == AccessKind::Put ? Op::Put : Op::Get;
}

Outcome<> outcomeOf(ProgramRank& rank, const Request& request) {
    rank.heedLoss(request);
    const Status& status = request.status;
    if (status.error == TransferError::OutsideWindow) {
        return Refusal(
            {.errorClass = ErrorClass::RmaRange,
             .what = fmt::format("an access has named memory that rank {} has not attached", status.source),
             .cause = LossCause::Misuse});
    }
    return status.error == TransferError::None
               ? Outcome<>()
               : refuse(ErrorClass::NoMem, "rank {} has had no memory to serve an access", status.source);
}

} // namespace

struct ProgramWindow::Pending {
    Request done;
    UsePointer use;
    std::array<TypePointer, 3> types;
    std::array<std::byte, 64> swapped{}; ///< the new and the old value of a compare-and-swap
};

class ProgramWindow::AccessRequest final : public CompoundRequest {
public:
    AccessRequest(ProgramRank& rank, std::shared_ptr<Pending> pending)
        : rank_(&rank), pending_(std::move(pending)) {}

    [[nodiscard]] bool complete() const override { return pending_->done.complete(); }
    void listOpen(std::vector<Request*>& open) const override {
        open.insert(open.end(), complete() ? 0 : 1, &pending_->done);
    }
    Outcome<> inspect(Completion*) override { return outcomeOf(*rank_, pending_->done); }
    Outcome<> finish(Completion* status) override {
        releaseBuffers();
        return inspect(status);
    }
    void releaseBuffers() override { finishUse(pending_->use); }
    Outcome<> cancel() override {
        return refuse(ErrorClass::Request, "an access to a window cannot be cancelled");
    }

private:
    ProgramRank* rank_;
    std::shared_ptr<Pending> pending_;
};

Outcome<std::unique_ptr<ProgramWindow>> ProgramWindow::create(ProgramRank& rank, CommPointer own,
                                                              const WindowArguments& given) {
    std::unique_ptr<ProgramWindow> made(new ProgramWindow(rank, std::move(own)));
    const Comm& group = *made->comm;
    // Another rank may leave the collective first and send its requests, so they must be served from now on.
    Windows& windows = rank.windows();
    RS_ASSIGN(const std::vector<std::int64_t> all,
              shareNumbers(rank, made->comm, std::array{given.bytes, given.unit}));
    for (std::size_t index = 0; index < all.size(); index += 2) {
        made->parts_.push_back({all[index], all[index + 1]});
    }
    RS_TRY(made->allocate(given));
    const std::span<std::byte> memory(made->parts_[group.rank].base, given.bytes);
    BufferChecker* const checker = rank.checker();
    made->window_ = &windows.add({.id = group.context,
                                  .flavor = given.flavor,
                                  .members = group.members,
                                  .memory = memory,
                                  .step = rank.step(),
                                  .checked = checker != nullptr});
    rank.countServedWindows(group.size() > 1 ? 1 : 0);
    if (checker != nullptr) {
        const Address first = addressOf(memory.data());
        checker->watchWindow(
            {group.context, {first, first + given.bytes}, first, given.flavor != WindowFlavor::Created});
    }
    RS_TRY(made->run({SyncKind::Create}));
    return made;
}

Outcome<> ProgramWindow::allocate(const WindowArguments& given) {
    std::byte*& base = parts_[comm->rank].base;
    if (given.flavor == WindowFlavor::Shared) {
        return share();
    }
    if (given.flavor != WindowFlavor::Allocated) {
        base = static_cast<std::byte*>(given.base);
        return {};
    }
    const Outcome<WindowMemory> memory = allocateWindow(given.bytes);
    memory_ = memory.value_or(nullptr);
    base = memory_.get();
    if (BufferChecker* const checker = rank_->checker()) {
        checker->noteAllocation(base);
    }
    return agreeOn(*rank_, comm, memory ? Outcome<>() : Refusal(memory.error()));
}

Outcome<> ProgramWindow::share() {
    Checked total;
    for (const WindowPart& part : parts_) {
        total = total + part.bytes;
    }
    const std::span<const std::int32_t> hostOf = rank_->hostOf();
    if (std::ranges::any_of(comm->members,
                            [&](Rank rank) { return hostOf[rank] != hostOf[rank_->rank()]; })) {
        return refuse(ErrorClass::RmaShared, "the ranks are on several hosts");
    }
    const std::int64_t bytes = total.valid() ? std::max<std::int64_t>(total.value(), 1) : Checked::kLimit;
    const Outcome<SharedSegment> segment = comm->rank == 0 ? makeSegment(bytes) : SharedSegment();
    RS_TRY(agreeOn(*rank_, comm, segment ? Outcome<>() : Refusal(segment.error())));
    RS_ASSIGN(
        const std::vector<std::int64_t> first,
        shareNumbers(*rank_, comm, std::array<std::int64_t, 2>{segment->process, segment->file.handle()}));
    const Outcome<WindowMemory> memory = mapSegment(first[0], first[1], bytes);
    RS_TRY(agreeOn(*rank_, comm, memory ? Outcome<>() : Refusal(memory.error())));
    memory_ = *memory;
    for (std::byte* next = memory_.get(); WindowPart & part : parts_) {
        part.base = std::exchange(next, next + part.bytes);
    }
    return {};
}

Outcome<> ProgramWindow::free() {
    RS_TRY(synchronize({SyncKind::Free}));
    if (BufferChecker* const checker = rank_->checker()) {
        checker->unwatchWindow(comm->context);
    }
    rank_->countServedWindows(comm->size() > 1 ? -1 : 0);
    rank_->windows().remove(*std::exchange(window_, nullptr), rank_->step());
    return {};
}

Outcome<> ProgramWindow::heed(std::optional<event::WindowRefused> refusal) const {
    if (!refusal) {
        return {};
    }
    refusal->returned = errorsReturn;
    if (rank_->checker() != nullptr) {
        rank_->engine().recorder().record({.step = rank_->step()}, *refusal);
    }
    const ErrorClass ofAccess =
        refusal->refusal == WindowFault::TooLong ? ErrorClass::Truncate : ErrorClass::RmaRange;
    return Refusal(
        {.errorClass = refusal->refusal >= WindowFault::OutsideWindow ? ofAccess : ErrorClass::RmaSync,
         .what = std::string(reasonText(refusal->refusal)),
         .cause = LossCause::Misuse});
}

Outcome<> ProgramWindow::run(const Sync& sync, std::span<const Rank> group) {
    WindowSync call(*window_, sync, group, rank_->step());
    rank_->windows().start(call);
    rank_->noteNewPeers();
    rank_->await(call.request);
    return outcomeOf(*rank_, call.request);
}

Outcome<> ProgramWindow::synchronize(const Sync& sync, std::span<const Rank> group) {
    rank_->announce(opOf(sync.sync));
    RS_TRY(heed(window_->refusalOf(sync)));
    if (Chooser* const chooser = rank_->chooser(); chooser != nullptr && opOf(sync.sync) == Op::Flush) {
        chooser->giveWay();
    }
    Outcome<> outcome = run(sync, group);
    // In a shared window the call also orders the program's own loads and stores.
    orderMemory();
    for (auto target = checked_.lower_bound(sync.peer);
         completesAccesses(sync.sync) && target != checked_.end() && sync.covers(target->first); ++target) {
        // What another thread has begun meanwhile may still be under way.
        for (auto& open = target->second; !open.empty() && open.front()->done.complete(); open.pop_front()) {
            finishUse(open.front()->use);
        }
    }
    return outcome;
}

Outcome<RmaAccess> ProgramWindow::describe(const AccessArguments& given) const {
    const auto typed = [this](const Data& data) {
        return data.type ? TypedBuffer{data.origin, data.count, &*data.type->program, rank_->idOf(*data.type)}
                         : window_->messages().asBytes({});
    };
    const Checked displacement = Checked(given.displacement) * parts_[given.target].unit;
    RmaAccess access{.kind = given.kind,
                     .target = comm->members[given.target],
                     .displacement = displacement.valid() ? displacement.value() : Checked::kLimit,
                     .operands = typed(given.origin),
                     .result = typed(given.result),
                     .layout = typed(given.layout),
                     .reduce = given.reduce,
                     .step = rank_->step()};
    if (!isAtomic(given.kind) || access.bytes() == 0) {
        return access;
    }
    const std::optional<std::uint8_t> element = rmaElementOf(*given.layout.type);
    const std::span<const RmaElement> elements = window_->messages().types().elements;
    const std::optional<std::uint8_t> own = access.sends() ? rmaElementOf(*given.origin.type) : element;
    if (!element || !own || elements[*own].program->size() != elements[*element].program->size()) {
        return refuse(ErrorClass::Type,
                      "an accumulate needs datatypes that are made of one and the same predefined type");
    }
    if (given.kind != AccessKind::CompareAndSwap && !elements[*element].has(given.reduce)) {
        return refuse(ErrorClass::Op, "the built-in operation is not defined for this datatype");
    }
    access.element = *element;
    return access;
}

void ProgramWindow::checkBuffers(const AccessArguments& given, Pending& pending) const {
    const std::array parts{BufferPart{given.origin}, BufferPart{given.compare},
                           BufferPart{given.result, true}};
    const std::array names{"origin buffer", "compare buffer",
                           given.kind == AccessKind::Get ? "origin buffer" : "result buffer"};
    std::vector<BufferArgument> arguments;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        if (parts[index].data.type) {
            arguments.push_back(
                {names[index], static_cast<Address>(parts[index].data.origin), {&parts[index], 1}});
        }
    }
    pending.use = rank_->checker()->begin(arguments, Holding::Pending);
    if (pending.use && pending.use->unsafe) {
        rank_->checker()->stop();
    }
    if (pending.use) {
        pending.use->request = &pending.done;
    }
}

Outcome<> ProgramWindow::access(const AccessArguments& given, std::unique_ptr<CompoundRequest>* request) {
    const auto pending = std::make_shared<Pending>();
    pending->done.state = RequestState::Complete;
    if (request != nullptr) {
        *request = std::make_unique<AccessRequest>(*rank_, pending);
    }
    if (given.target == kNullRank) {
        return {};
    }
    rank_->announce(opOf(given.kind));
    RS_ASSIGN(RmaAccess access, describe(given));
    RS_TRY(heed(window_->refusalOf(access, parts_[given.target].bytes)));
    if (access.bytes() > 0 && window_->origin.needsKey(access)) {
        RS_TRY(run({SyncKind::FetchKey, access.target}));
    }
    if (rank_->checker() != nullptr) {
        checkBuffers(given, *pending);
        std::deque<std::shared_ptr<Pending>>& open = checked_[access.target];
        while (!open.empty() && !open.front()->use) {
            open.pop_front();
        }
        open.push_back(pending);
    }
    if (given.kind == AccessKind::CompareAndSwap) {
        const std::span<std::byte> both = std::span(pending->swapped).first(2 * access.bytes());
        given.origin.segment().pack(both.first(access.bytes()));
        given.compare.segment().pack(both.last(access.bytes()));
        access.operands = window_->messages().asBytes(both);
    }
    if (pending->use) {
        pending->use->ofWindow = request == nullptr;
    }
    pending->types = {given.origin.type, given.result.type, given.layout.type};
    access.done = &pending->done;
    access.observer = pending->use.get();
    access.awaited = request != nullptr;
    access.holdings = pending;
    rank_->noteNewPeers();
    const Result<> begun = window_->access(std::move(access));
    return begun ? Outcome<>() : refuse(ErrorClass::NoMem, "{}", begun.error().message);
}

Outcome<> ProgramWindow::attach(std::span<std::byte> memory) {
    rank_->announce(Op::Epoch);
    if (!window_->target.attach(memory)) {
        return refuse(ErrorClass::RmaAttach, "the memory overlaps some that is attached already");
    }
    window_->record(WindowChange::Attached, memory, rank_->step());
    if (BufferChecker* const checker = rank_->checker()) {
        checker->watchWindow(
            {comm->context, {addressOf(memory.data()), addressOf(memory.data()) + std::ssize(memory)}});
    }
    return {};
}

Outcome<> ProgramWindow::detach(const void* address) {
    rank_->announce(Op::Epoch);
    const std::optional<std::int64_t> bytes = window_->target.detach(address);
    if (!bytes) {
        return refuse(ErrorClass::Base, "no memory is attached at that address");
    }
    window_->record(WindowChange::Detached,
                    {static_cast<const std::byte*>(address), static_cast<std::size_t>(*bytes)},
                    rank_->step());
    if (BufferChecker* const checker = rank_->checker()) {
        checker->unwatchWindow(comm->context, addressOf(address));
    }
    return {};
}

} // namespace rankscope::mpi
