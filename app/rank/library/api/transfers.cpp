// Sends and receives.
#include "app/rank/library/library.h"
#include "app/rank/library/portability.h"
#include "app/rank/mpi/compound_requests.h"

namespace rankscope::mpi {
namespace {

/// One side's arguments, as the program has given them.
struct Arguments {
    TransferKind kind = TransferKind::Receive;
    const void* buffer = nullptr;
    MPI_Count count = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int peer = MPI_PROC_NULL;
    int tag = 0;

    [[nodiscard]] Outcome<> describe(Library& mpi, const CommPointer& comm, Operation& operation) const {
        operation.kind = kind;
        notePortabilityOfTag(mpi, peer != MPI_PROC_NULL ? tag : 0);
        // The null process needs no buffer, so any address will do.
        RS_TRY(mpi.types.describe(peer == MPI_PROC_NULL && buffer == nullptr ? &mpi : buffer, count, type,
                                  operation.data));
        return addressOperation(operation, peer, tag, comm);
    }

    /// Converts the arguments of a valid receive or standard send of a basic type, which need few checks.
    /// Returns nothing for all other arguments, including wrong ones, and those are then checked in full.
    [[nodiscard]] std::optional<PlainOperation> plain(Library& mpi, MPI_Comm handle) const {
        const CommPointer* comm = mpi.findComm(handle);
        const TypePointer* basic = mpi.types.basic(type);
        const bool receives = kind == TransferKind::Receive;
        if ((!receives && kind != TransferKind::Standard) || comm == nullptr || basic == nullptr ||
            !DatatypeTable::isPlainBuffer(buffer, count) || tag < (receives ? MPI_ANY_TAG : 0)) {
            return std::nullopt;
        }
        const Group& peers = (*comm)->peers;
        const bool named = static_cast<std::size_t>(peer) < peers.size();
        if (!named && (!receives || peer != MPI_ANY_SOURCE)) {
            return std::nullopt;
        }
        return PlainOperation{originOf(buffer), count, basic, named ? peers[peer] : kAnySource, tag, comm};
    }
};

[[gnu::noinline]] int transferFully(const Caller& caller, const Arguments& side, MPI_Comm handle,
                                    MPI_Status* status) {
    return callOn(caller, handle, [&](Library& mpi, const CommPointer& comm) -> Outcome<> {
        UserRequest request;
        RS_TRY(side.describe(mpi, comm, request.operation));
        RS_ASSIGN(MPI_Status* const target, wantedStatus(status));
        return withStatus(target, [&](Completion* found) { return mpi.transfers->carryOut(request, found); });
    });
}

[[gnu::noinline]] int beginFully(const Caller& caller, const Arguments& side, MPI_Comm handle,
                                 bool persistent, MPI_Request* made) {
    return callOn(caller, handle, [&](Library& mpi, const CommPointer& comm) -> Outcome<> {
        return mpi.requests->add(made, [&](UserRequest& request) {
            request.persistent = persistent;
            return side.describe(mpi, comm, request.operation);
        });
    });
}

/// Takes the step of a plain operation: `take(library, operation, step)`. False if nothing was done, here or
/// there.
template <class Take, class WorthTrying = decltype([](Library&) { return true; })>
bool takePlainStep(const Caller& caller, const Arguments& side, MPI_Comm handle, Take take,
                   WorthTrying worthTrying = {}) {
    const PlainEntry entry(PlainEntry::unwatched);
    const std::optional<PlainOperation> plain =
        entry && worthTrying(*entry) ? side.plain(*entry, handle) : std::nullopt;
    if (!plain) {
        return false;
    }
    Library& mpi = *entry;
    if (!take(mpi, *plain, mpi.rank->beginPlainStep(caller))) {
        return false;
    }
    mpi.rank->endPlainStep();
    return true;
}

/// The two sides of MPI_Sendrecv and its relatives.
struct ExchangeArguments {
    Arguments sent;
    Arguments received;
    bool replacing = false;

    /// `op` announces the call.
    Outcome<> start(Library& mpi, const CommPointer& comm, Op op, Exchange& both) const {
        RS_TRY(sent.describe(mpi, comm, both.send.operation));
        RS_TRY(received.describe(mpi, comm, both.receive.operation));
        return both.begin(op, replacing);
    }
};

int exchange(const Caller& caller, const ExchangeArguments& given, MPI_Comm handle, MPI_Status* status) {
    return callOn(caller, handle, [&](Library& mpi, const CommPointer& comm) -> Outcome<> {
        RS_ASSIGN(MPI_Status* const target, wantedStatus(status));
        Exchange both(*mpi.transfers, *mpi.rank);
        RS_TRY(given.start(mpi, comm, Op::Sendrecv, both));
        return withStatus(target, [&](Completion* found) { return both.finish(found); });
    });
}

int beginExchange(const Caller& caller, const ExchangeArguments& given, MPI_Comm handle,
                  MPI_Request* request) {
    return callOn(caller, handle, [&](Library& mpi, const CommPointer& comm) -> Outcome<> {
        RS_TRY(need(request));
        auto both = std::make_unique<Exchange>(*mpi.transfers, *mpi.rank);
        RS_TRY(given.start(mpi, comm, Op::Isend, *both));
        return give(request, mpi.requests->add(std::move(both)));
    });
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
/// The blocking and the non-blocking send of one mode.
#define RS_SENDS(blocking, immediate, kind)                                                                  \
    RS_MPI(blocking, const void* buffer, MPI_Count count, MPI_Datatype type, int dest, int tag,              \
           MPI_Comm comm) {                                                                                  \
        return transferFully(caller, {kind, buffer, count, type, dest, tag}, comm, MPI_STATUS_IGNORE);       \
    }                                                                                                        \
    RS_MPI(immediate, const void* buffer, MPI_Count count, MPI_Datatype type, int dest, int tag,             \
           MPI_Comm comm, MPI_Request* request) {                                                            \
        return beginFully(caller, {kind, buffer, count, type, dest, tag}, comm, false, request);             \
    }

#define RS_PERSISTENT_SEND(name, kind)                                                                       \
    RS_MPI(name, const void* buffer, MPI_Count count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,   \
           MPI_Request* request) {                                                                           \
        return beginFully(caller, {kind, buffer, count, type, dest, tag}, comm, true, request);              \
    }
// NOLINTEND(bugprone-macro-parentheses)

RS_SENDS(Bsend, Ibsend, TransferKind::Buffered)
RS_SENDS(Ssend, Issend, TransferKind::Synchronous)
RS_SENDS(Rsend, Irsend, TransferKind::Ready)
RS_PERSISTENT_SEND(Send_init, TransferKind::Standard)
RS_PERSISTENT_SEND(Bsend_init, TransferKind::Buffered)
RS_PERSISTENT_SEND(Ssend_init, TransferKind::Synchronous)
RS_PERSISTENT_SEND(Rsend_init, TransferKind::Ready)

// Everything is inlined into the four that most messages take. Each lists its arguments twice, since those
// that go to a function of their own cannot stay in registers.

[[gnu::flatten]] RS_MPI(Send, const void* buffer, MPI_Count count, MPI_Datatype type, int dest, int tag,
                        MPI_Comm comm) {
    const auto send = [](Library& mpi, const PlainOperation& plain, StepNumber step) {
        const SentAtOnce sent = mpi.transfers->sendAtOnce(plain, step);
        if (sent.id != 0) {
            mpi.rank->runtime().account(sent, plain.peer, plain.tag, std::ssize(plain.bytes()));
            mpi.rank->engine().flush();
        }
        return sent.id != 0;
    };
    return takePlainStep(caller, {TransferKind::Standard, buffer, count, type, dest, tag}, comm, send)
               ? MPI_SUCCESS
               : transferFully(caller, {TransferKind::Standard, buffer, count, type, dest, tag}, comm,
                               MPI_STATUS_IGNORE);
}

[[gnu::flatten]] RS_MPI(Isend, const void* buffer, MPI_Count count, MPI_Datatype type, int dest, int tag,
                        MPI_Comm comm, MPI_Request* request) {
    const auto send = [request](Library& mpi, const PlainOperation& plain, StepNumber step) {
        const SentAtOnce sent = mpi.transfers->sendAtOnce(plain, step);
        if (sent.id != 0) {
            *request = mpi.requests->addSent(plain, sent);
        }
        return sent.id != 0;
    };
    return request != nullptr &&
                   takePlainStep(caller, {TransferKind::Standard, buffer, count, type, dest, tag}, comm, send)
               ? MPI_SUCCESS
               : beginFully(caller, {TransferKind::Standard, buffer, count, type, dest, tag}, comm, false,
                            request);
}

[[gnu::flatten]] RS_MPI(Recv, void* buffer, MPI_Count count, MPI_Datatype type, int source, int tag,
                        MPI_Comm comm, MPI_Status* status) {
    const auto take = [status](Library& mpi, const PlainOperation& plain, StepNumber step) {
        const std::optional<Completion> found = mpi.transfers->receiveAtOnce(plain, step);
        if (found && !isIgnored(status)) {
            writeStatus(*found, *status);
        }
        return found.has_value();
    };
    if (status != nullptr && PlainEntry::unwatched.load(std::memory_order_relaxed) != nullptr) {
        if (takePlainStep(caller, {TransferKind::Receive, buffer, count, type, source, tag}, comm, take,
                          [](Library& mpi) { return mpi.rank->engine().holdsAny(); })) {
            return MPI_SUCCESS;
        }
        const Entry entry(caller, false);
        if (const std::optional<PlainOperation> plain =
                Arguments{TransferKind::Receive, buffer, count, type, source, tag}.plain(entry.mpi, comm)) {
            const Outcome<> outcome =
                withStatus(isIgnored(status) ? nullptr : status,
                           [&](Completion* found) { return entry.mpi.transfers->receive(*plain, found); });
            return outcome ? MPI_SUCCESS : raise(caller, comm, outcome.error());
        }
    }
    return transferFully(caller, {TransferKind::Receive, buffer, count, type, source, tag}, comm, status);
}

[[gnu::flatten]] RS_MPI(Irecv, void* buffer, MPI_Count count, MPI_Datatype type, int source, int tag,
                        MPI_Comm comm, MPI_Request* request) {
    const auto post = [request](Library& mpi, const PlainOperation& plain, StepNumber step) {
        *request = mpi.requests->beginReceive(plain, step);
        return true;
    };
    return request != nullptr &&
                   takePlainStep(caller, {TransferKind::Receive, buffer, count, type, source, tag}, comm,
                                 post)
               ? MPI_SUCCESS
               : beginFully(caller, {TransferKind::Receive, buffer, count, type, source, tag}, comm, false,
                            request);
}

RS_MPI(Recv_init, void* buffer, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
       MPI_Request* request) {
    return beginFully(caller, {TransferKind::Receive, buffer, count, type, source, tag}, comm, true, request);
}

RS_MPI(Sendrecv, const void* sendBuffer, MPI_Count sendCount, MPI_Datatype sendType, int dest, int sendTag,
       void* receiveBuffer, MPI_Count receiveCount, MPI_Datatype receiveType, int source, int receiveTag,
       MPI_Comm comm, MPI_Status* status) {
    return exchange(caller,
                    {{TransferKind::Standard, sendBuffer, sendCount, sendType, dest, sendTag},
                     {TransferKind::Receive, receiveBuffer, receiveCount, receiveType, source, receiveTag}},
                    comm, status);
}

RS_MPI(Sendrecv_replace, void* buffer, MPI_Count count, MPI_Datatype type, int dest, int sendTag, int source,
       int receiveTag, MPI_Comm comm, MPI_Status* status) {
    return exchange(caller,
                    {{TransferKind::Standard, buffer, count, type, dest, sendTag},
                     {TransferKind::Receive, buffer, count, type, source, receiveTag},
                     true},
                    comm, status);
}

RS_MPI(Isendrecv, const void* sendBuffer, MPI_Count sendCount, MPI_Datatype sendType, int dest, int sendTag,
       void* receiveBuffer, MPI_Count receiveCount, MPI_Datatype receiveType, int source, int receiveTag,
       MPI_Comm comm, MPI_Request* request) {
    return beginExchange(
        caller,
        {{TransferKind::Standard, sendBuffer, sendCount, sendType, dest, sendTag},
         {TransferKind::Receive, receiveBuffer, receiveCount, receiveType, source, receiveTag}},
        comm, request);
}

RS_MPI(Isendrecv_replace, void* buffer, MPI_Count count, MPI_Datatype type, int dest, int sendTag, int source,
       int receiveTag, MPI_Comm comm, MPI_Request* request) {
    return beginExchange(caller,
                         {{TransferKind::Standard, buffer, count, type, dest, sendTag},
                          {TransferKind::Receive, buffer, count, type, source, receiveTag},
                          true},
                         comm, request);
}

} // namespace rankscope::mpi
