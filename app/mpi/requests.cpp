#include "app/mpi/requests.h"

namespace rankscope::mpi {

Outcome<Operation> Operation::checked(Way way, Data data, int peer, int tag, CommPointer comm) {
    RS_ASSIGN(const Rank rank, comm->peer(peer, way == Way::Receive));
    static_assert(MPI_ANY_TAG == kAnyTag);
    if (tag < 0 && (way != Way::Receive || tag != MPI_ANY_TAG)) {
        return refuse(MPI_ERR_TAG, "the tag is {}", tag);
    }
    return Operation{way, std::move(data), rank, tag, std::move(comm)};
}

Op Operation::op(bool blocking) const {
    switch (way) {
    case Way::Receive: return blocking ? Op::Recv : Op::Irecv;
    case Way::Synchronous: return blocking ? Op::Ssend : Op::Issend;
    case Way::Ready: return blocking ? Op::Rsend : Op::Isend;
    case Way::Buffered: return Op::Isend;
    default: return blocking ? Op::Send : Op::Isend;
    }
}

std::int64_t bytesIn(const MPI_Status& status) {
    return std::int64_t{static_cast<std::uint32_t>(status.count_hi_and_cancelled) >> 1U} << 32U |
           static_cast<std::uint32_t>(status.count_lo);
}

void setBytes(MPI_Status& status, std::int64_t bytes) {
    status.count_lo = static_cast<int>(bytes);
    status.count_hi_and_cancelled =
        static_cast<int>(bytes >> 32U << 1U) | (status.count_hi_and_cancelled & 1);
}

bool wasCancelled(const MPI_Status& status) {
    return (status.count_hi_and_cancelled & 1) != 0;
}

void setCancelled(MPI_Status& status, bool cancelled) {
    status.count_hi_and_cancelled = (status.count_hi_and_cancelled & ~1) | (cancelled ? 1 : 0);
}

Outcome<MPI_Status*> wantedStatus(MPI_Status* given) {
    RS_TRY(need(given));
    return reinterpret_cast<std::uintptr_t>(given) == 1 ? nullptr : given;
}

void giveEmptyStatus(MPI_Status* target) {
    if (target != nullptr) {
        *target = {0, 0, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS};
    }
}

Outcome<> giveStatus(const Operation& operation, const Status& status, MPI_Status* target) {
    if (target != nullptr) {
        // MPI_ERROR is for the calls that complete several requests.
        *target = {0, 0, operation.comm->placeOf(status.source), status.tag, target->MPI_ERROR};
        setBytes(*target, status.bytes);
        setCancelled(*target, status.cancelled);
    }
    if (status.error == TransferError::None) {
        return {};
    }
    Refusal refusal = refusalOf(status);
    refusal.value().comm = operation.comm->handle;
    return refusal;
}

Refusal refusalOf(const Status& status) {
    switch (status.error) {
    case TransferError::Truncate:
        return refuse(MPI_ERR_TRUNCATE, "the message from rank {} is longer than the receive's {} B",
                      status.source, status.bytes);
    case TransferError::PartialElement:
        return refuse(MPI_ERR_TYPE, "the message from rank {} ends inside an element of the receive",
                      status.source);
    default: return refuse(MPI_ERR_OTHER, "the transfer ended with {}", nameOf(status.error));
    }
}

Outcome<> UserRequests::start(UserRequest& request) {
    const Operation& operation = request.operation;
    request.engine = nullptr;
    if (operation.way == Way::Buffered && operation.peer != kNullRank) {
        RS_TRY(sendBuffered(operation));
    } else {
        Transfer transfer =
            transport_->transfer(operation.data, operation.peer, operation.tag, operation.comm->context);
        transfer.mode = sendModeOf(operation.op(true));
        request.engine = operation.way == Way::Receive
                             ? &transport_->engine().receive(transfer, operation.claimed)
                             : &transport_->send(transfer);
    }
    request.active = true;
    return {};
}

Outcome<> UserRequests::sendBuffered(const Operation& send) {
    const std::int64_t needed = send.data.bytes() + MPI_BSEND_OVERHEAD;
    if (!attached) {
        return refuse(MPI_ERR_BUFFER, "no buffer has been given to MPI_Buffer_attach");
    }
    if (!transport_->canBuffer(needed, std::ssize(*attached))) {
        return refuse(MPI_ERR_BUFFER,
                      "the attached {} B have no room left for {} B, MPI_BSEND_OVERHEAD included",
                      attached->size(), needed);
    }
    RS_ASSIGN(Scratch packed, Scratch::packedCopyOf(send.data));
    const auto copy = std::make_shared<const Scratch>(std::move(packed));
    transport_->detach(transport_->send(transport_->transfer(*copy, send.peer, send.tag, send.comm->context)),
                       copy, needed);
    return {};
}

Outcome<> UserRequests::finish(UserRequest& request, MPI_Status* status) {
    request.active = false;
    Request* const own = std::exchange(request.engine, nullptr);
    return giveStatus(request.operation, own != nullptr ? transport_->finish(*own) : Status{}, status);
}

Outcome<> UserRequests::carryOut(UserRequest& request, MPI_Status* status) {
    transport_->announce(request.operation.op(true));
    RS_TRY(start(request));
    return finish(request, status);
}

Outcome<> UserRequests::add(UserRequest request, MPI_Request* handle) {
    RS_TRY(need(handle));
    if (!request.persistent) {
        transport_->announce(request.operation.op(false));
        RS_TRY(start(request));
    }
    return give(handle, handles_.add(std::move(request)));
}

Outcome<UserRequest*> UserRequests::active(MPI_Request handle) {
    if (handle == MPI_REQUEST_NULL) {
        return nullptr;
    }
    RS_ASSIGN(UserRequest* const request, handles_.at(handle));
    return request->active ? request : nullptr;
}

Outcome<> UserRequests::finish(MPI_Request& handle, MPI_Status* status) {
    RS_ASSIGN(UserRequest* const request, active(handle));
    if (request == nullptr) {
        giveEmptyStatus(status);
        return {};
    }
    Outcome<> outcome = finish(*request, status);
    if (!request->persistent) {
        handles_.remove(std::exchange(handle, MPI_REQUEST_NULL));
    }
    return outcome;
}

Outcome<> UserRequests::free(MPI_Request& handle) {
    RS_ASSIGN(const UserRequest* const request, handles_.at(handle));
    if (request->engine != nullptr) {
        transport_->detach(*request->engine, request->operation.data.type);
    }
    handles_.remove(std::exchange(handle, MPI_REQUEST_NULL));
    return {};
}

} // namespace rankscope::mpi
