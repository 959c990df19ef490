#include "app/rank/library/request_table.h"

#include "app/rank/library/generalized_request.h"

namespace rankscope::mpi {

Outcome<> addressOperation(Operation& operation, int peer, int tag, const CommPointer& comm) {
    const bool receives = operation.kind == TransferKind::Receive;
    RS_ASSIGN(operation.peer, peerOf(*comm, peer, receives));
    static_assert(MPI_ANY_TAG == kAnyTag);
    if (tag < 0 && (!receives || tag != MPI_ANY_TAG)) {
        return refuseTag(tag);
    }
    operation.tag = tag;
    operation.comm = comm;
    return {};
}

Outcome<> RequestTable::launch(UserRequest& request, const MPI_Request* handle) {
    RS_TRY(need(handle));
    request.madeAt = request.persistent ? handles_.stepOfCall() : 0;
    return request.persistent ? Outcome<>() : transfers_->begin(request);
}

MPI_Request RequestTable::add(std::unique_ptr<CompoundRequest> compound) {
    return handles_.add({.active = true, .compound = std::move(compound)});
}

MPI_Request RequestTable::addPersistent(std::unique_ptr<CompoundRequest> compound) {
    return handles_.add({.persistent = true, .compound = std::move(compound)});
}

MPI_Request RequestTable::addSent(const PlainOperation& send, const SentAtOnce& sent) {
    const auto [handle, request] = handles_.make();
    PointToPoint::keepSent(send, sent, *request);
    return handle;
}

MPI_Request RequestTable::beginReceive(const PlainOperation& receive, StepNumber step) {
    const auto [handle, request] = handles_.make();
    transfers_->beginReceive(receive, step, *request);
    return handle;
}

Outcome<UserRequest*> RequestTable::active(MPI_Request handle) {
    if (handle == MPI_REQUEST_NULL) {
        return nullptr;
    }
    RS_ASSIGN(UserRequest* const request, handles_.at(handle));
    return request->active ? request : nullptr;
}

Outcome<> RequestTable::finish(MPI_Request& handle, MPI_Status* status) {
    UserRequest* const request = handles_.find(handle);
    if (request == nullptr || !request->active) {
        RS_TRY(active(handle));
        giveEmptyStatus(status);
        return {};
    }
    Outcome<> outcome =
        withStatus(status, [&](Completion* found) { return transfers_->finish(*request, found); });
    if (!request->persistent) {
        handles_.remove(std::exchange(handle, MPI_REQUEST_NULL));
    }
    return outcome;
}

[[gnu::flatten]] int RequestTable::finishPlain(std::span<MPI_Request> handles, MPI_Status* statuses,
                                               bool several) {
    PointToPoint& transfers = *transfers_;
    const auto give = [&statuses, several](const Completion& found) {
        if (statuses != nullptr) {
            writeStatus(found, *statuses);
            if (several) {
                statuses->MPI_ERROR = MPI_SUCCESS;
            }
            ++statuses;
        }
    };
    const auto finished = [&](UserRequest& request) {
        return request.plain && transfers.finishPlain(request, give);
    };
    auto next = handles.begin();
    while (next != handles.end() && handles_.removeIf(*next, finished)) {
        *next++ = MPI_REQUEST_NULL;
    }
    return static_cast<int>(next - handles.begin());
}

Outcome<> RequestTable::inspect(MPI_Request handle, MPI_Status* status) {
    RS_ASSIGN(UserRequest* const request, active(handle));
    if (request == nullptr) {
        giveEmptyStatus(status);
        return {};
    }
    request->releaseBuffers();
    return withStatus(status, [&](Completion* found) { return PointToPoint::inspect(*request, found); });
}

Outcome<> RequestTable::free(MPI_Request& handle) {
    RS_ASSIGN(UserRequest* const request, handles_.at(handle));
    if (request->active && request->compound && request->compound->isCollective()) {
        return refuse(ErrorClass::Request, "a collective has to be waited for before its request is freed");
    }
    Outcome<> outcome = transfers_->abandon(*request);
    // The program still needs the handle to complete a generalized request.
    if (const MPI_Request freed = std::exchange(handle, MPI_REQUEST_NULL); !awaitsProgram(*request)) {
        handles_.remove(freed);
    }
    return outcome;
}

} // namespace rankscope::mpi
