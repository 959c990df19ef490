#include "app/rank/mpi/collectives.h"

#include "app/rank/mpi/checks/buffer_checker.h"
#include "app/rank/mpi/predefined_types.h"

namespace rankscope::mpi {
namespace {

[[gnu::cold, gnu::noinline]] Refusal refusalOfCall(const Status& status, Rank own, ContextId context) {
    if (status.error == TransferError::NoMemory) {
        return Refusal({ErrorClass::NoMem, "there is no memory for a copy of the data", context});
    }
    const bool tooShort = status.error == TransferError::TooShort;
    const std::string sender =
        status.source == own ? "its own send buffer has" : fmt::format("rank {} has sent", status.source);
    if (tooShort || status.error == TransferError::Truncate) {
        return Refusal({tooShort ? ErrorClass::Other : ErrorClass::Truncate,
                        fmt::format("the arguments do not agree, as {} {} data than it expects", sender,
                                    tooShort ? "less" : "more"),
                        context});
    }
    return refusalOf(status, context);
}

} // namespace

ProgramCollective::ProgramCollective(ProgramRank& rank, CommPointer comm, Collective kind,
                                     CollectiveForm form, CollectiveStart how)
    : rank_(&rank), comm_(std::move(comm)), call_(&rank.runtime().newCollective()) {
    static Type& byte =
        *predefinedType("MPI_BYTE"); // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
    CollectiveArguments& given = call_->arguments;
    given.kind = kind;
    given.form = form;
    given.start = how;
    given.group = &comm_->collective;
    given.packed = {.program = &*byte.program, .type = rank.idOf(byte)};
}

ProgramCollective::~ProgramCollective() {
    rank_->runtime().free(*call_);
}

TypedBuffer ProgramCollective::typed(const Data& data) {
    if ((rank_->checker() != nullptr ||
         (arguments().start != CollectiveStart::Blocking && !data.type->predefined)) &&
        (types_.empty() || types_.back() != data.type)) {
        types_.push_back(data.type);
    }
    return {data.origin, data.count, &*data.type->program, rank_->idOf(*data.type)};
}

void ProgramCollective::combineWith(Arithmetic arithmetic, ReduceOp op) const {
    arguments().reduce = op;
    arguments().combine = [arithmetic, op](const TypedBuffer& in, const TypedBuffer& inOut) {
        arithmetic(op, in.address(), inOut.address(), in.count);
    };
}

void ProgramCollective::combineWith(std::function<void(void*, void*, int)> function, bool commutes) {
    arguments().reduce = commutes ? ReduceOp::User : ReduceOp::UserNonCommutative;
    arguments().combine = [rank = rank_, own = std::move(function)](const TypedBuffer& in,
                                                                    const TypedBuffer& inOut) {
        combineInPieces(own, in, inOut);
        rank->notePause();
    };
}

std::vector<BufferPart> ProgramCollective::partsOf(const BlockBuffer& buffer, bool written,
                                                   std::span<const Rank> peers) const {
    const CollectiveArguments& given = arguments();
    // In place, a gather only reads the rank's own block.
    const bool keepsOwn = written && !passed_[0] && given.input &&
                          (given.kind == Collective::Gather || given.kind == Collective::Allgather);
    const bool alike = !keepsOwn && !buffer.varies() && std::ranges::count(peers, kNullRank) == 0;
    std::vector<BufferPart> parts;
    for (std::int64_t index = 0; index < (alike ? 1 : buffer.blocks()); ++index) {
        const TypedBuffer block = alike ? buffer.whole() : buffer.block(index);
        if (block.bytes() == 0 || (std::ssize(peers) == buffer.blocks() && peers[index] == kNullRank)) {
            continue;
        }
        const bool writes = written && (!keepsOwn || index != comm_->rank);
        if (Data* const last =
                !parts.empty() && parts.back().written == writes ? &parts.back().data : nullptr;
            last != nullptr && &*last->type->program == block.program &&
            TypedBuffer{last->origin, 0, block.program}.part(last->count, 0).origin == block.origin) {
            last->count += block.count;
        } else {
            const TypePointer& type = *std::ranges::find(
                types_, block.program, [](const TypePointer& each) { return &*each->program; });
            parts.push_back({{block.origin, block.count, type}, writes});
        }
    }
    return parts;
}

void ProgramCollective::checkBuffers() {
    const CollectiveArguments& given = arguments();
    const bool isRoot = given.kind == Collective::Bcast && given.root == given.group->place;
    std::array<std::vector<BufferPart>, 2> parts;
    std::array<BufferArgument, 2> buffers;
    for (std::size_t side = 0; side < buffers.size(); ++side) {
        if (!passed_[side]) {
            continue;
        }
        const bool written = side == 0 ? given.inPlace : !isRoot;
        std::span<const Rank> peers;
        if (given.neighbors != nullptr) {
            peers = side == 0 ? given.neighbors->destinations : given.neighbors->sources;
        }
        parts[side] = partsOf(side == 0 ? given.input : given.output, written, peers);
        buffers[side] = {written ? "receive buffer" : "send buffer", *passed_[side], parts[side],
                         given.form == CollectiveForm::Types};
    }
    use_ = rank_->checker()->begin(
        buffers, given.start == CollectiveStart::Blocking ? Holding::DuringCall : Holding::Pending, madeAt_);
    if (use_) {
        use_->request = &call_->request;
        use_->landed = std::numeric_limits<std::int64_t>::max();
    }
}

Outcome<> ProgramCollective::prepare() {
    if (rank_->checker() != nullptr && arguments().start == CollectiveStart::Persistent) {
        madeAt_ = rank_->site();
    } else if (rank_->checker() != nullptr) {
        checkBuffers();
    }
    rank_->announce(arguments().start == CollectiveStart::Blocking ? Op::Collective : Op::Icollective);
    if (!rank_->runtime().prepare(*call_, rank_->step())) {
        return refuse(ErrorClass::NoMem, "there is no memory for a copy of the data");
    }
    return {};
}

Outcome<> ProgramCollective::start() {
    if (madeAt_ != 0) {
        checkBuffers();
    }
    rank_->announce(Op::Icollective);
    if (use_ && use_->unsafe) {
        call_->announce(
            rank_->step()); // so that its arguments are still compared with those of the other ranks
        rank_->checker()->stop();
    }
    if (!rank_->runtime().canStart(*call_)) {
        return refuse(ErrorClass::Other,
                      "a collective that was made a multiple of {} calls away from it is still not complete",
                      CollectiveTag::kNumbers);
    }
    rank_->start(*call_);
    return {};
}

[[gnu::flatten]] Outcome<> ProgramCollective::run() {
    RS_TRY(prepare());
    RS_TRY(ProgramCollective::start());
    rank_->await(call_->request);
    return ProgramCollective::finish(nullptr);
}

void ProgramCollective::listOpen(std::vector<Request*>& open) const {
    if (!complete()) {
        open.push_back(&call_->request);
    }
}

Outcome<> ProgramCollective::inspect(Completion* status) {
    if (status != nullptr) {
        *status = {};
    }
    const Status& found = call_->request.status;
    return found.error == TransferError::None ? Outcome<>()
                                              : refusalOfCall(found, rank_->rank(), comm_->context);
}

Outcome<> ProgramCollective::finish(Completion* status) {
    rank_->heedLoss(call_->request);
    if (use_) {
        finishUse(use_);
    }
    rank_->runtime().release(*call_);
    return inspect(status);
}

Outcome<> ProgramCollective::cancel() {
    return refuse(ErrorClass::Request, "a collective cannot be cancelled");
}

void combineInPieces(const std::function<void(void*, void*, int)>& function, const TypedBuffer& in,
                     const TypedBuffer& inOut) {
    constexpr std::int64_t kMost = std::numeric_limits<int>::max();
    for (std::int64_t first = 0; first < in.count; first += kMost) {
        const int count = static_cast<int>(std::min(in.count - first, kMost));
        function(in.part(first, count).address(), inOut.part(first, count).address(), count);
    }
}

Outcome<std::vector<std::int64_t>> shareNumbers(ProgramRank& rank, const CommPointer& comm,
                                                std::span<const std::int64_t> own) {
    std::vector<std::int64_t> all(own.size() * comm->size());
    std::ranges::copy(own, all.begin() + std::ssize(own) * comm->rank);
    ProgramCollective call(rank, comm, Collective::Allgather, CollectiveForm::ForCommunicator);
    CollectiveArguments& arguments = call.arguments();
    arguments.algorithm = Algorithm::Bruck;
    arguments.output.assign(
        call.typed({originOf(all.data()), std::ssize(own), predefinedType("MPI_INT64_T")}), comm->size());
    arguments.input.assign(arguments.output.block(comm->rank));
    RS_TRY(call.run());
    return all;
}

Outcome<> awaitAllRanks(ProgramRank& rank, const CommPointer& comm) {
    return ProgramCollective(rank, comm, Collective::Barrier, CollectiveForm::Plain).run();
}

Outcome<> agreeOn(ProgramRank& rank, const CommPointer& comm, Outcome<> own) {
    constexpr std::int64_t kSuccess = -1;
    RS_ASSIGN(const std::vector<std::int64_t> all,
              shareNumbers(rank, comm,
                           std::array{own ? kSuccess : static_cast<std::int64_t>(own.error().errorClass)}));
    const auto failed = std::ranges::find_if(all, [](std::int64_t each) { return each != kSuccess; });
    if (!own || failed == all.end()) {
        return own;
    }
    return refuse(static_cast<ErrorClass>(*failed), "it has failed on rank {}",
                  comm->members[failed - all.begin()]);
}

} // namespace rankscope::mpi
