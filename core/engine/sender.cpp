#include "core/engine/sender.h"

namespace rankscope {
namespace {

Protocol protocolFor(ProtocolReason reason, bool toSelf) {
    if (reason == ProtocolReason::NullProcess) {
        return Protocol::None;
    }
    if (toSelf) {
        return Protocol::Self;
    }
    const bool eager = reason == ProtocolReason::WithinEagerLimit || reason == ProtocolReason::Internal;
    return eager ? Protocol::Eager : Protocol::Rendezvous;
}

std::int64_t eagerLimitOf(const Tuning& tuning, const ChannelLimits& limits) {
    return std::min(tuning.eagerLimit, limits.maxEagerBytes);
}

} // namespace

ProtocolReason Sender::reasonFor(const Query& send) const {
    if (send.dest == kNullRank) {
        return ProtocolReason::NullProcess;
    }
    if (send.context < 0) {
        return ProtocolReason::Internal;
    }
    if (send.dest == context_->rank && send.mode == SendMode::Synchronous) {
        return ProtocolReason::Synchronous;
    }
    if (!context_->tuning.eager) {
        return ProtocolReason::EagerOff;
    }
    if (send.bytes > eagerLimitOf(context_->tuning, outbox_->limits())) {
        return ProtocolReason::OverEagerLimit;
    }
    if (!outbox_->shares().fits(send.dest, send.bytes)) {
        return ProtocolReason::ShareSpent;
    }
    const bool forced = context_->interference != nullptr && send.mode != SendMode::Synchronous &&
                        context_->interference->schedule.forcesRendezvous(send.context, send.sendIndex);
    return forced ? ProtocolReason::Schedule : ProtocolReason::WithinEagerLimit;
}

RequestId Sender::sendAtOnce(const PlainSend& send) {
    const std::int64_t bytes = std::ssize(send.payload);
    if (context_->watched() || reasonFor({send.dest, send.context, SendMode::Standard, bytes,
                                          send.sendIndex}) != ProtocolReason::WithinEagerLimit) {
        return 0;
    }
    PacketHeader header;
    header.type = PacketType::Eager;
    header.context = send.context;
    header.dest = send.dest;
    header.tag = send.tag;
    header.bytes = header.length = bytes;
    header.sendIndex = send.sendIndex;
    header.senderRequest = context_->requests.nextId();
    counts_->noteBegun(header);
    if (!outbox_->sendAtOnce(header, send.payload)) {
        counts_->noteWithdrawn(send.dest);
        return 0;
    }
    outbox_->shares().spend(send.dest, bytes);
    return context_->requests.takeId();
}

void Sender::fillIn(Request& send, Protocol protocol) const {
    send.message = {context_->rank, send.id};
    send.sendIndex = send.transfer.sendIndex;
    send.epoch = counts_->epoch();
    send.status.source = context_->rank;
    send.status.tag = send.transfer.tag;
    send.status.bytes = protocol == Protocol::None ? 0 : send.messageBytes;
    send.status.protocol = protocol;
}

Request& Sender::requestOf(RequestId sent, const Transfer& transfer) {
    Request& send = context_->requests.revive(sent, RequestKind::Send, transfer);
    send.messageBytes = transfer.buffer.size();
    fillIn(send, Protocol::Eager);
    context_->requests.complete(send);
    return send;
}

Request& Sender::send(const Transfer& transfer) {
    Request& send = context_->requests.begin(RequestKind::Send, transfer);
    send.messageBytes = transfer.buffer.size();
    const ProtocolReason reason =
        reasonFor({transfer.peer, transfer.context, transfer.mode, send.messageBytes, transfer.sendIndex});
    const Protocol protocol = protocolFor(reason, transfer.peer == context_->rank);
    const bool toNull = protocol == Protocol::None;
    fillIn(send, protocol);
    context_->recorder.record(send.subject(),
                              event::ProtocolChosen{protocol, reason, send.messageBytes,
                                                    eagerLimitOf(context_->tuning, outbox_->limits()),
                                                    toNull ? 0 : outbox_->shares().left(transfer.peer)});
    if (protocol != Protocol::Eager || transfer.mode == SendMode::Synchronous) {
        context_->requests.makeFindable(send);
    }
    if (toNull) {
        context_->requests.complete(send);
    } else if (protocol == Protocol::Self) {
        ownReceiver_->takeOwn(send, reason == ProtocolReason::WithinEagerLimit);
    } else if (outbox_->isLost(transfer.peer)) {
        context_->requests.completeWithLostPeer(send);
    } else {
        sendEnvelope(send);
    }
    return send;
}

Request& Sender::sendRma(const Transfer& transfer, RmaOperand operand, ProtocolReason reason) {
    Request& send = context_->requests.begin(RequestKind::Send, transfer);
    send.messageBytes = transfer.buffer.size();
    const Protocol protocol = transfer.peer == context_->rank ? Protocol::Self : Protocol::Eager;
    fillIn(send, protocol);
    context_->recorder.record(send.subject(), event::ProtocolChosen{protocol, reason, send.messageBytes});
    PacketHeader header = headerFor(send, rmaTypeOf(transfer.tag));
    header.receiverRequest = operand.bits();
    if (protocol == Protocol::Self) {
        context_->requests.makeFindable(send);
        ownReceiver_->takeOwn(send, false);
    } else if (outbox_->isLost(transfer.peer)) {
        context_->requests.completeWithLostPeer(send);
    } else if (!context_->loadsWatched() && transfer.buffer.isOneBlock() &&
               outbox_->sendAtOnce(header, transfer.buffer.block())) {
        send.state = RequestState::Queued; // as protocol_chosen implies
        context_->requests.complete(send);
    } else {
        outbox_->sendFor(send, header);
    }
    return send;
}

void Sender::sendEnvelope(Request& send) {
    const bool eager = send.status.protocol == Protocol::Eager;
    PacketHeader header = headerFor(send, eager ? PacketType::Eager : PacketType::RndvRequestToSend);
    if (!send.internal()) {
        counts_->noteBegun(header);
        if (eager) {
            outbox_->shares().spend(header.dest, header.bytes);
        }
    }
    if (eager && !context_->loadsWatched() && !send.internal() && send.transfer.mode == SendMode::Standard &&
        send.transfer.buffer.isOneBlock() && outbox_->sendAtOnce(header, send.transfer.buffer.block())) {
        send.state = RequestState::Queued; // as protocol_chosen implies
        context_->requests.complete(send);
        return;
    }
    const std::optional<RemoteRange> source = eager ? std::nullopt : expose(send);
    outbox_->sendFor(send, header, source ? rdmaBody(*source) : Bytes());
}

std::optional<RemoteRange> Sender::expose(Request& send) {
    if (RemoteMemory* const rdma = outbox_->limits().rdma) {
        return rdma->expose(send);
    }
    const Rank dest = send.transfer.peer;
    if (!outbox_->offersMemoryTo(dest)) {
        return std::nullopt;
    }
    // In a stream both ranks copy at once, which beats a single copy by one of them.
    const Request* const before =
        context_->requests.find(std::exchange(lastRendezvous_[dest], send.id), RequestKind::Send);
    const bool lone = before == nullptr || before->complete();
    if (!lone || send.messageBytes <= context_->tuning.eagerLimit || !send.transfer.buffer.isOneBlock()) {
        return std::nullopt;
    }
    return RemoteRange{reinterpret_cast<std::uintptr_t>(send.transfer.buffer.block().data()), 0,
                       send.messageBytes};
}

void Sender::completeCancelled(Request& send) {
    if (RemoteMemory* rdma = outbox_->limits().rdma) {
        rdma->release(send);
    }
    context_->requests.completeCancelled(send);
}

void Sender::packetSent(Request& send, PacketType type) {
    if (type == PacketType::RndvRequestToSend) {
        context_->requests.move(send, RequestState::AwaitingClearToSend);
    } else {
        settle(send);
    }
}

void Sender::settle(Request& send) {
    if (send.transfer.mode == SendMode::Synchronous && send.receiverRequest == 0) {
        context_->requests.move(send, RequestState::AwaitingMatch);
    } else if (send.cancelAsked) {
        context_->requests.move(send, RequestState::Cancelling);
    } else {
        context_->requests.complete(send);
    }
}

bool Sender::withdraw(Request& send) {
    // A barrier has told the receiver to expect an envelope of an earlier epoch, so that one has to go.
    if (send.packet == nullptr || send.epoch != counts_->epoch() || !outbox_->withdraw(send)) {
        return false;
    }
    counts_->noteWithdrawn(send.transfer.peer);
    if (send.status.protocol == Protocol::Eager) {
        outbox_->shares().refund(send.transfer.peer, Shares::cost(send.messageBytes));
    }
    return true;
}

void Sender::cancel(Request& send) {
    if (send.cancelAsked || send.status.cancelled) {
        return;
    }
    const auto decide = [&](CancelOutcome outcome) {
        context_->recorder.record(send.subject(), event::CancelDecided{send.message, outcome});
    };
    if (send.status.protocol == Protocol::Self) {
        if (ownReceiver_->removeUnmatched(send.message, send.subject())) {
            context_->requests.completeCancelled(send);
        }
    } else if (send.status.protocol == Protocol::None || send.receiverRequest != 0 ||
               outbox_->isLost(send.transfer.peer)) {
        decide(CancelOutcome::TooLate);
    } else if (withdraw(send)) {
        decide(CancelOutcome::Withdrawn);
        completeCancelled(send);
    } else {
        decide(CancelOutcome::Asked);
        send.cancelAsked = true;
        context_->requests.makeFindable(send);
        if (send.complete()) {
            context_->requests.move(send, RequestState::Cancelling);
        }
        outbox_->sendControl(headerFor(send, PacketType::CancelRequest), send.subject());
    }
}

Result<Request*> Sender::answered(const PacketHeader& header) {
    Request* send = context_->requests.find(header.senderRequest, RequestKind::Send);
    if (send == nullptr || send->complete() || send->transfer.peer != header.source) {
        return protocolError(header, "answers no send to that rank");
    }
    return send;
}

Result<> Sender::clearToSendArrived(const PacketHeader& header, ByteView body) {
    RS_ASSIGN(Request* const send, answered(header));
    if (send->state != RequestState::AwaitingClearToSend || header.receiverRequest == 0) {
        return protocolError(header, "answers a send that did not ask for it");
    }
    send->receiverRequest = header.receiverRequest;
    if (outbox_->limits().rdma != nullptr) {
        context_->requests.move(*send, RequestState::Sending);
        return nextWindowArrived(header, body);
    }
    outbox_->sendFor(*send, headerFor(*send, PacketType::RndvData));
    return {};
}

Result<> Sender::nextWindowArrived(const PacketHeader& header, ByteView body) {
    RS_ASSIGN(Request* const send, answered(header));
    std::optional<Window> window = windowIn(body);
    if (send->state != RequestState::Sending || send->status.protocol != Protocol::Rendezvous || !window ||
        window->room > send->messageBytes ||
        !outbox_->limits().rdma->windowArrived(*send, std::move(*window))) {
        return protocolError(header, "has a window that does not fit its send");
    }
    return {};
}

Result<> Sender::rdmaAckArrived(const PacketHeader& header) {
    RS_ASSIGN(Request* const send, answered(header));
    RemoteMemory* const rdma = outbox_->limits().rdma;
    const bool waiting = send->state == RequestState::AwaitingClearToSend ||
                         (rdma != nullptr && send->state == RequestState::Sending);
    if (!waiting || send->status.protocol != Protocol::Rendezvous || header.receiverRequest == 0 ||
        (rdma != nullptr && !rdma->release(*send))) {
        return protocolError(header, "answers a send that did not ask for it");
    }
    send->status.protocol = rdma != nullptr ? Protocol::Rendezvous : Protocol::SingleCopy;
    send->receiverRequest = header.receiverRequest;
    settle(*send);
    return {};
}

Result<> Sender::syncAckArrived(const PacketHeader& header) {
    RS_ASSIGN(Request* const send, answered(header));
    if (send->transfer.mode != SendMode::Synchronous || send->status.protocol != Protocol::Eager ||
        header.receiverRequest == 0) {
        return protocolError(header, "answers a send that did not ask for it");
    }
    send->receiverRequest = header.receiverRequest;
    if (send->state == RequestState::AwaitingMatch) {
        settle(*send);
    }
    return {};
}

Result<> Sender::cancelReplyArrived(const PacketHeader& header, bool removed) {
    RS_ASSIGN(Request* const send, answered(header));
    if (!send->cancelAsked || (removed && (send->packet != nullptr || send->receiverRequest != 0))) {
        return protocolError(header, "answers a cancel request that it cannot have seen");
    }
    send->cancelAsked = false;
    if (removed) {
        completeCancelled(*send);
    } else if (send->state == RequestState::Cancelling) {
        settle(*send);
    }
    return {};
}

void Sender::peerLost(Rank peer) {
    context_->requests.forEachIncomplete([&](Request& request) {
        if (request.kind == RequestKind::Send && request.transfer.peer == peer) {
            if (request.packet != nullptr) {
                outbox_->release(*request.packet);
            }
            context_->requests.completeWithLostPeer(request);
        }
    });
}

} // namespace rankscope
