#include "app/rank/mpi/point_to_point.h"

#include "app/rank/mpi/checks/buffer_checker.h"

namespace rankscope::mpi {
namespace {

void stopObserving(const UserRequest& request) {
    if (request.engine != nullptr) {
        request.engine->transfer.observer = nullptr;
    }
}

} // namespace

Op Operation::op(bool blocking) const {
    switch (kind) {
    case TransferKind::Receive: return blocking ? Op::Recv : Op::Irecv;
    case TransferKind::Synchronous: return blocking ? Op::Ssend : Op::Issend;
    case TransferKind::Ready: return blocking ? Op::Rsend : Op::Isend;
    case TransferKind::Buffered: return Op::Isend;
    default: return blocking ? Op::Send : Op::Isend;
    }
}

void UserRequest::listOpen(std::vector<Request*>& open) const {
    if (compound) {
        compound->listOpen(open);
    } else if (!complete()) {
        open.push_back(engine);
    }
}

void UserRequest::releaseBuffers() {
    if (compound) {
        compound->releaseBuffers();
    } else if (use) {
        stopObserving(*this);
        finishUse(use);
    }
}

Outcome<> complete(const Comm& comm, const Status& status, Completion* target) {
    if (target != nullptr) {
        *target = {comm.placeOf(status.source), status.tag, status.bytes, status.cancelled};
    }
    if (status.error == TransferError::None) {
        return {};
    }
    return refusalOf(status, comm.context);
}

Refusal refusalOf(const Status& status, std::optional<ContextId> context) {
    MpiError error{ErrorClass::Other, fmt::format("the transfer ended with {}", nameOf(status.error)),
                   context};
    if (status.error == TransferError::Truncate) {
        error.errorClass = ErrorClass::Truncate;
        error.what = fmt::format("the message from rank {} is longer than the receive's {} B", status.source,
                                 status.bytes);
    } else if (status.error == TransferError::PartialElement) {
        error.errorClass = ErrorClass::Type;
        error.what =
            fmt::format("the message from rank {} ends inside an element of the receive", status.source);
    }
    return Refusal(std::move(error));
}

void PointToPoint::check(UserRequest& request, const Operation* sent, bool pending) {
    BufferChecker* const checker = rank_->checker();
    if (checker == nullptr) {
        return;
    }
    std::array<BufferPart, 2> parts;
    std::array<BufferArgument, 2> arguments;
    std::size_t count = 0;
    for (const Operation* operation : {sent, static_cast<const Operation*>(&request.operation)}) {
        if (operation != nullptr && operation->peer != kNullRank) {
            const bool receives = operation->kind == TransferKind::Receive;
            parts[count] = {operation->data, receives};
            arguments[count] = {.name = receives ? "receive buffer" : "send buffer",
                                .base = static_cast<Address>(operation->data.origin),
                                .parts = {&parts[count], 1},
                                .isRoom = receives};
            ++count;
        }
    }
    // A buffered send has made its copy when its call returns.
    const bool holds = pending && request.operation.kind != TransferKind::Buffered;
    request.use = checker->begin(std::span(arguments).first(count),
                                 holds ? Holding::Pending : Holding::DuringCall, request.madeAt);
    if (request.use && request.use->unsafe) {
        checker->stop();
    }
}

Outcome<> PointToPoint::start(UserRequest& request, bool mayBatch) {
    const Operation& operation = request.operation;
    request.engine = nullptr;
    if (operation.kind == TransferKind::Buffered && operation.peer != kNullRank) {
        RS_ASSIGN(request.buffered, sendBuffered(operation));
    } else {
        Transfer transfer =
            rank_->transfer(operation.data, operation.peer, operation.tag, operation.comm->context);
        transfer.mode = sendModeOf(operation.op(true));
        transfer.mayBatch = mayBatch;
        transfer.observer = request.use.get();
        request.engine = operation.kind == TransferKind::Receive
                             ? &runtime_->receive(transfer, operation.claimed)
                             : &rank_->send(transfer);
        if (request.use) {
            request.use->request = request.engine;
        }
    }
    request.active = true;
    return {};
}

Outcome<HeldRequest> PointToPoint::sendBuffered(const Operation& send) {
    const std::shared_ptr<AttachedBuffer>& buffer = send.comm->attached ? send.comm->attached : attached;
    if (!buffer) {
        return refuse(ErrorClass::Buffer, "no buffer has been given to MPI_Buffer_attach");
    }
    const std::int64_t needed = send.data.bytes() + buffer->overhead;
    if (!rank_->canBuffer(*buffer, needed)) {
        return refuse(ErrorClass::Buffer,
                      "the attached {} B have no room left for {} B, MPI_BSEND_OVERHEAD included",
                      buffer->memory.size(), needed);
    }
    RS_ASSIGN(Scratch packed, Scratch::packedCopyOf(send.data));
    const auto copy = std::make_shared<const Scratch>(std::move(packed));
    return rank_->detach(rank_->send(rank_->transfer(*copy, send.peer, send.tag, send.comm->context)), copy,
                         buffer, needed);
}

Outcome<> PointToPoint::finishBuffered(UserRequest& request, Completion* status) {
    Status found;
    if (Request* const cancelled = std::exchange(request.engine, nullptr)) {
        found.cancelled = cancelled->status.cancelled;
    }
    rank_->letGo(*std::exchange(request.buffered, std::nullopt));
    return complete(*request.operation.comm, found, status);
}

SentAtOnce PointToPoint::sendAtOnce(const PlainOperation& send, StepNumber step) {
    return runtime_->sendAtOnce(step, send.peer, send.tag, send.context(), send.bytes());
}

std::optional<Completion> PointToPoint::receiveAtOnce(const PlainOperation& receive, StepNumber step) {
    const std::optional<Status> found = runtime_->receiveAtOnce(step, receive.pattern(), receive.bytes());
    if (!found) {
        return std::nullopt;
    }
    rank_->engine().flush();
    return Completion{(*receive.comm)->placeOf(found->source), found->tag, found->bytes};
}

Outcome<> PointToPoint::receive(const PlainOperation& receive, Completion* status) {
    rank_->announce(Op::Recv);
    return finish(rank_->engine().receivePlain({receive.pattern(), receive.segment(), rank_->step()}),
                  **receive.comm, status);
}

void PointToPoint::keepSent(const PlainOperation& send, const SentAtOnce& sent, UserRequest& request) {
    Operation& operation = request.operation;
    operation.kind = TransferKind::Standard;
    operation.data.origin = send.origin;
    operation.data.count = send.count;
    if (operation.data.type != *send.type) {
        operation.data.type = *send.type;
    }
    operation.peer = send.peer;
    operation.tag = send.tag;
    operation.comm = *send.comm;
    request.active = request.plain = true;
    request.sent.id = sent.id; // one by one, or the copy would wait for the stores to the ring
    request.sent.sendIndex = sent.sendIndex;
    request.sent.step = sent.step;
}

void PointToPoint::beginReceive(const PlainOperation& receive, StepNumber step, UserRequest& request) {
    // A basic type lives for good, and the engine knows the rest.
    request.operation.kind = TransferKind::Receive;
    request.operation.comm = *receive.comm;
    request.active = request.plain = true;
    request.engine = &rank_->engine().receivePlain({receive.pattern(), receive.segment(), step});
}

Outcome<> PointToPoint::cancel(UserRequest& request) {
    if (request.compound) {
        return request.compound->cancel();
    }
    request.engine = request.buffered ? (*request.buffered)->request : request.engine;
    if (request.engine == nullptr && request.sent.id == 0) {
        return {};
    }
    rank_->announce(Op::Cancel);
    if (request.engine != nullptr) {
        runtime_->cancel(*request.engine);
        if (request.engine->complete() && request.engine->status.cancelled) {
            request.releaseBuffers();
        }
        return {};
    }
    const Operation& send = request.operation;
    request.engine = &runtime_->cancel(std::exchange(request.sent, {}),
                                       rank_->transfer(send.data, send.peer, send.tag, send.comm->context));
    return {};
}

void PointToPoint::accountIfSent(UserRequest& request) {
    if (const Operation& send = request.operation; request.sent.id != 0) {
        runtime_->account(request.sent, send.peer, send.tag, runtime_->hasRoom() ? send.data.bytes() : 0);
    }
}

Outcome<> PointToPoint::finish(Request& own, const Comm& comm, Completion* status) {
    rank_->await(own);
    Outcome<> outcome = complete(comm, own.status, status);
    rank_->release(own);
    return outcome;
}

Outcome<> PointToPoint::finish(UserRequest& request, Completion* status) {
    // It stays active during the wait, since another thread may cancel or inspect it.
    if (request.engine != nullptr) {
        rank_->await(*request.engine);
    } else if (request.compound) [[unlikely]] {
        await(*request.compound);
    }
    request.active = false;
    if (request.use) [[unlikely]] {
        request.releaseBuffers();
    }
    if (request.buffered) [[unlikely]] {
        return finishBuffered(request, status);
    }
    if (Request* const own = std::exchange(request.engine, nullptr)) {
        return finish(*own, *request.operation.comm, status);
    }
    if (request.compound) [[unlikely]] {
        return request.compound->finish(status);
    }
    accountIfSent(request);
    return complete(*request.operation.comm, {}, status);
}

void PointToPoint::await(const CompoundRequest& request) {
    while (!request.complete()) {
        std::vector<Request*> open;
        request.listOpen(open);
        rank_->awaitAny(open);
    }
}

Outcome<> PointToPoint::inspect(const UserRequest& request, Completion* status) {
    if (request.compound) {
        return request.compound->inspect(status);
    }
    return complete(*request.operation.comm, request.engine != nullptr ? request.engine->status : Status{},
                    status);
}

Outcome<> PointToPoint::carryOut(UserRequest& request, Completion* status) {
    check(request, nullptr, false);
    rank_->announce(request.operation.op(true));
    rank_->engine().flush(); // a buffered send is announced as non-blocking
    RS_TRY(start(request));
    return finish(request, status);
}

Outcome<> PointToPoint::begin(UserRequest& request) {
    if (request.compound) [[unlikely]] {
        RS_TRY(request.compound->start());
        request.active = true;
        return {};
    }
    check(request, nullptr, true);
    rank_->announce(request.operation.op(false));
    return start(request, true);
}

Outcome<> PointToPoint::abandon(UserRequest& request) {
    if (request.compound) {
        return request.compound->abandon();
    }
    accountIfSent(request);
    stopObserving(request);
    request.use.reset();
    if (request.buffered) {
        rank_->letGo(*request.buffered);
    } else if (request.engine != nullptr) {
        rank_->letGo(
            rank_->detach(*request.engine, std::make_shared<TypePointer>(request.operation.data.type)));
    }
    return {};
}

} // namespace rankscope::mpi
