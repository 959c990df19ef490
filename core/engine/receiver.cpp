#include "core/engine/receiver.h"

#include "core/wire/bodies.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

SendMode modeOf(const PacketHeader& header) {
    if (header.has(PacketFlag::Synchronous)) {
        return SendMode::Synchronous;
    }
    return header.has(PacketFlag::Ready) ? SendMode::Ready : SendMode::Standard;
}

Announcement announcementOf(const PacketHeader& header) {
    const bool eager = header.type != PacketType::RndvRequestToSend;
    return {.message = {header.source, header.senderRequest},
            .envelope = {header.context, header.source, header.tag},
            .mode = modeOf(header),
            .protocol = eager ? Protocol::Eager : Protocol::Rendezvous,
            .buffered = eager,
            .bytes = header.bytes,
            .sendIndex = header.sendIndex};
}

/// What counts against unexpected_limit.
std::int64_t heldBy(const Arrival& arrival) {
    return arrival.buffered && arrival.metered() ? arrival.bytes : 0;
}

[[gnu::cold, gnu::noinline]] ErrorValue refuseUnexpected(std::int64_t bytes) {
    return unavailable(fmt::format("no memory for an unexpected message of {}", formatBytes(bytes)),
                       "Lower unexpected_limit or eager_limit.");
}

} // namespace

MessageId Receiver::claim(const Envelope& pattern) {
    Arrival& arrival = *unexpected_.oldestMatch(pattern);
    unexpected_.claim(arrival);
    return arrival.message;
}

Request& Receiver::defer(RequestKind kind, const Transfer& transfer) {
    Request& request = context_->requests.begin(kind, transfer);
    if (completeWithoutPeer(request)) {
        return request;
    }
    deferred_.add(request);
    if (kind == RequestKind::Receive) {
        context_->recorder.record(request.subject(),
                                  event::ReceivePosted{request.pattern(), posted_.size() + deferred_.size()});
    }
    context_->requests.move(request,
                            kind == RequestKind::Receive ? RequestState::Posted : RequestState::Probing);
    matchDeferred();
    return request;
}

void Receiver::matchDeferred() {
    while (const std::optional<DeferredReceives::Match> next =
               deferred_.nextMatch(context_->interference->schedule)) {
        const auto [request, arrival, choice] = *next;
        if (request->kind == RequestKind::Receive) {
            unexpected_.remove(*arrival);
            match(*request, *arrival, true);
        } else {
            completeProbe(*request, *arrival);
        }
        // After the match, which the views then show, and before any other rank can hear of it.
        if (choice != 0) {
            context_->recorder.record(request->subject(),
                                      event::ChoiceMade{ChoiceKind::Match, choice, arrival->envelope.source});
        }
        if (request->kind == RequestKind::Receive) {
            takeUnexpected(*request, *arrival);
        }
    }
}

Request& Receiver::receive(const Transfer& transfer, const MessageId& claimed) {
    if (claimed.request == 0 && defers(transfer)) [[unlikely]] {
        return defer(RequestKind::Receive, transfer);
    }
    Arrival* const arrival = claimed.request != 0
                                 ? unexpected_.find(claimed)
                                 : unexpected_.oldestMatch({transfer.context, transfer.peer, transfer.tag});
    if (canTakeAtOnce(arrival, transfer.buffer.size()) && transfer.takesWhole(arrival->bytes)) {
        Receipt receipt;
        takeAtOnce(*arrival, transfer.buffer.block(), receipt);
        return requestOf(receipt, transfer);
    }
    Request& receive = context_->requests.begin(RequestKind::Receive, transfer);
    if (arrival != nullptr) {
        matchUnexpected(receive, *arrival);
    } else if (!completeWithoutPeer(receive)) {
        posted_.add(receive);
        context_->recorder.record(receive.subject(), event::ReceivePosted{receive.pattern(), posted_.size()});
        context_->requests.move(receive, RequestState::Posted);
    }
    return receive;
}

Request& Receiver::probe(const Transfer& transfer) {
    if (defers(transfer)) {
        return defer(RequestKind::Probe, transfer);
    }
    Request& probe = context_->requests.begin(RequestKind::Probe, transfer);
    if (const Arrival* arrival = unexpected_.oldestMatch(probe.pattern())) {
        completeProbe(probe, *arrival);
    } else if (!completeWithoutPeer(probe)) {
        probes_.pushBack(probe.waiting, probe);
        context_->requests.move(probe, RequestState::Probing);
    }
    return probe;
}

bool Receiver::completeWithoutPeer(Request& request) {
    const Rank peer = request.transfer.peer;
    request.status.source = peer;
    if (peer == kNullRank) {
        context_->requests.complete(request);
    } else if (outbox_->isLost(peer)) {
        context_->requests.completeWithLostPeer(request);
    }
    return request.complete();
}

void Receiver::unpost(Request& request) {
    if (deferred_.remove(request)) {
        return;
    }
    if (request.state == RequestState::Posted) {
        posted_.remove(request);
    } else if (request.state == RequestState::Probing) {
        probes_.remove(request.waiting);
    }
}

void Receiver::cancel(Request& request) {
    if (request.status.cancelled) {
        return;
    }
    const bool waiting = request.state == RequestState::Posted || request.state == RequestState::Probing;
    context_->recorder.record(
        request.subject(),
        event::CancelDecided{{}, waiting ? CancelOutcome::Unposted : CancelOutcome::TooLate});
    if (waiting) {
        unpost(request);
        context_->requests.completeCancelled(request);
        settleDeferred();
    }
}

Request* Receiver::takePosted(const Envelope& envelope) {
    Request* receive = posted_.oldestMatch(envelope);
    if (receive != nullptr) {
        posted_.remove(*receive);
    }
    return receive;
}

Result<Delivery> Receiver::envelopeArrived(const PacketHeader& header, ByteView body) {
    const Announcement announced = announcementOf(header);
    if (header.tag < 0 ||
        header.senderRequest <= std::exchange(lastEnvelope_[header.source], header.senderRequest)) {
        return protocolError(header, "has an impossible envelope");
    }
    if (announced.buffered && announced.metered()) {
        if (!outbox_->shares().mayAdmit(header.source, header.bytes)) {
            return protocolError(header, "is more than that rank's share of unexpected_limit");
        }
        outbox_->shares().admit(header.source, header.bytes);
    }
    Request* receive = takePosted({header.context, header.source, header.tag});
    if (receive == nullptr) {
        return keepUnexpected(announced, body);
    }
    match(*receive, announced, false);
    if (announced.awaitsAnswer()) {
        answerSender(*receive, remoteRangeIn(body));
    }
    return Delivery{.receive = announced.buffered ? receive : nullptr};
}

Result<Delivery> Receiver::keepUnexpected(const Announcement& announced, ByteView body) {
    Arrival& arrival = arrivals_.acquire();
    static_cast<Announcement&>(arrival) = announced;
    if (!arrival.buffered) {
        arrival.source = remoteRangeIn(body);
    } else if (!arrival.allocateTmp()) {
        arrivals_.release(arrival);
        return refuseUnexpected(announced.bytes);
    }
    arrival.filling = arrival.buffered;
    enqueue(arrival);
    const Delivery delivery = arrival.buffered ? Delivery{.unexpected = &arrival} : Delivery{};
    settleDeferred();
    return delivery;
}

Result<Delivery> Receiver::dataArrived(const PacketHeader& header) {
    Request* receive = context_->requests.find(header.receiverRequest, RequestKind::Receive);
    if (receive == nullptr || receive->state != RequestState::Matched ||
        receive->status.protocol != Protocol::Rendezvous || receive->message != messageOf(header) ||
        receive->messageBytes != header.bytes) {
        return protocolError(header, "is for no receive that asked for it");
    }
    return Delivery{.receive = receive};
}

Result<> Receiver::dataAckArrived(const PacketHeader& header, ByteView body) {
    const Request* receive = context_->requests.find(header.receiverRequest, RequestKind::Receive);
    const std::optional<LandedRange> range = landedRangeIn(body);
    if (receive == nullptr || receive->message != messageOf(header) || !range ||
        !outbox_->limits().rdma->dataLanded(*receive, *range)) {
        return protocolError(header, "is for no window that is open");
    }
    return {};
}

void Receiver::payloadArrived(const Delivery& delivery) {
    if (Arrival* arrival = delivery.unexpected) {
        arrival->filling = false;
        if (arrival->receive != nullptr) {
            copyFromTmp(*arrival->receive, *arrival);
        }
        return;
    }
    Request& receive = *delivery.receive;
    context_->requests.complete(receive);
    if (receive.status.protocol == Protocol::Eager && receive.metered()) {
        outbox_->consumed(receive.message.source, receive.messageBytes);
    } else if (receive.timed) {
        singleCopies_.arrivedInPackets(receive);
    }
}

void Receiver::takeOwn(Request& send, bool buffered) {
    const Announcement announced{.message = send.message,
                                 .envelope = {send.transfer.context, context_->rank, send.transfer.tag},
                                 .mode = send.transfer.mode,
                                 .protocol = Protocol::Self,
                                 .bytes = send.messageBytes,
                                 .sendIndex = send.sendIndex};
    if (Request* receive = takePosted(announced.envelope)) {
        match(*receive, announced, false);
        copyFromOwn(*receive, send);
        return;
    }
    Arrival& arrival = arrivals_.acquire();
    static_cast<Announcement&>(arrival) = announced;
    arrival.buffered = buffered && arrival.allocateTmp();
    if (arrival.buffered) {
        outbox_->shares().spend(context_->rank, arrival.bytes);
        Segment(send.transfer.buffer).pack(arrival.data());
        enqueue(arrival);
        context_->requests.complete(send);
    } else {
        enqueue(arrival);
        context_->requests.move(send, RequestState::AwaitingMatch);
    }
    settleDeferred();
}

void Receiver::match(Request& receive, const Announcement& arrival, bool unexpected) {
    const Segment& buffer = receive.transfer.buffer;
    receive.message = {arrival.message.source, arrival.message.request};
    receive.messageBytes = arrival.bytes;
    receive.sendIndex = arrival.sendIndex;
    arrival.describe(receive.status);
    receive.status.unexpected = unexpected;
    if (arrival.bytes > buffer.size()) {
        receive.status.bytes = buffer.size();
        receive.status.error = TransferError::Truncate;
    } else if (!receive.transfer.keepsPartialElement) {
        receive.status.bytes = buffer.wholeElements(arrival.bytes);
        receive.status.error =
            receive.status.bytes < arrival.bytes ? TransferError::PartialElement : TransferError::None;
    }
    if (context_->recorder.on()) {
        context_->recorder.record(receive.subject(),
                                  event::Matched{arrival.message, arrival.envelope, arrival.bytes,
                                                 buffer.size(), receive.status.bytes, unexpected});
        if (receive.transfer.observer != nullptr) {
            receive.transfer.observer->matched(receive.status.bytes);
        }
    }
    context_->requests.move(receive, RequestState::Matched);
}

void Receiver::matchUnexpected(Request& receive, Arrival& arrival) {
    unexpected_.remove(arrival);
    match(receive, arrival, true);
    takeUnexpected(receive, arrival);
}

void Receiver::takeUnexpected(Request& receive, Arrival& arrival) {
    if (arrival.awaitsAnswer()) {
        answerSender(receive, arrival.source);
    }
    if (arrival.filling) {
        arrival.receive = &receive;
        context_->requests.move(receive, RequestState::Receiving);
    } else if (arrival.buffered) {
        copyFromTmp(receive, arrival);
    } else {
        if (arrival.protocol == Protocol::Self) {
            copyFromOwn(receive, *context_->requests.find(arrival.message.request, RequestKind::Send));
        } else if (outbox_->isLost(arrival.message.source)) {
            context_->requests.completeWithLostPeer(receive);
        }
        drop(arrival);
    }
}

void Receiver::answerSender(Request& receive, const std::optional<RemoteRange>& source) {
    if (outbox_->isLost(receive.message.source)) {
        return;
    }
    if (receive.status.protocol == Protocol::Eager) {
        outbox_->sendControl(answerFrom(receive, PacketType::SyncAck), receive.subject());
        return;
    }
    context_->requests.makeFindable(receive);
    if (RemoteMemory* rdma = outbox_->limits().rdma) {
        rdma->pull(receive, source);
    } else if (source) {
        singleCopies_.answer(receive, *source);
    } else {
        outbox_->sendControl(answerFrom(receive, PacketType::RndvClearToSend), receive.subject());
    }
}

void Receiver::copyFromOwn(Request& receive, Request& send) {
    copyStream(send.transfer.buffer, receive.transfer.buffer, receive.status.bytes);
    context_->recorder.record(receive.subject(),
                              event::Unpacked{send.message, CopySource::SendBuffer, 0, receive.status.bytes});
    context_->requests.complete(send);
    context_->requests.complete(receive);
}

void Receiver::copyFromTmp(Request& receive, Arrival& arrival) {
    Segment(receive.transfer.buffer).unpack(arrival.data().first(receive.status.bytes));
    context_->recorder.record(receive.subject(),
                              event::Unpacked{arrival.message, CopySource::Tmp, 0, receive.status.bytes});
    context_->requests.complete(receive);
    drop(arrival);
}

void Receiver::enqueue(Arrival& arrival) {
    unexpected_.add(arrival);
    heldBytes_ += heldBy(arrival);
    peakHeldBytes_ = std::max(peakHeldBytes_, heldBytes_);
    if (context_->recorder.on()) {
        context_->recorder.record(arrival.subject(),
                                  event::MessageUnexpected{arrival.message, arrival.envelope, arrival.bytes,
                                                           arrival.mode, arrival.buffered, unexpected_.size(),
                                                           heldBytes_});
    }
    if (!probes_.empty()) {
        completeProbesFor(arrival);
    }
}

void Receiver::completeProbesFor(const Arrival& arrival) {
    probes_.forEach([&](Request& probe) {
        if (matches(probe.pattern(), arrival.envelope)) {
            unpost(probe);
            completeProbe(probe, arrival);
        }
    });
}

void Receiver::completeProbe(Request& probe, const Arrival& arrival) {
    arrival.describe(probe.status);
    probe.status.unexpected = true;
    context_->recorder.record(probe.subject(),
                              event::Probed{arrival.message, arrival.envelope, arrival.bytes});
    context_->requests.complete(probe);
}

void Receiver::drop(Arrival& arrival) {
    heldBytes_ -= heldBy(arrival);
    if (arrival.buffered && arrival.metered()) {
        outbox_->consumed(arrival.message.source, arrival.bytes);
    }
    arrivals_.release(arrival);
}

bool Receiver::removeUnmatched(const MessageId& message, const Subject& subject) {
    Arrival* arrival = unexpected_.find(message);
    arrival = arrival != nullptr && arrival->claimed ? nullptr : arrival;
    context_->recorder.record(
        subject,
        event::CancelDecided{message, arrival != nullptr ? CancelOutcome::Removed : CancelOutcome::TooLate});
    if (arrival != nullptr) {
        unexpected_.remove(*arrival);
        drop(*arrival);
    }
    return arrival != nullptr;
}

void Receiver::cancelRequested(const PacketHeader& header) {
    PacketHeader reply = header;
    reply.type = PacketType::CancelReply;
    reply.dest = header.source;
    const BodyBytes answer = answerBody(removeUnmatched(messageOf(header), {}));
    outbox_->sendControl(reply, {}, std::span(answer).first(bodySize(reply.type)));
}

void Receiver::peerLost(Rank peer, const Delivery& unfinished) {
    singleCopies_.peerLost(peer);
    if (Arrival* partial = unfinished.unexpected) {
        if (partial->receive == nullptr) {
            unexpected_.remove(*partial);
        }
        drop(*partial);
    }
    context_->requests.forEachIncomplete([&](Request& request) {
        if (request.kind != RequestKind::Send && request.status.source == peer) {
            unpost(request);
            context_->requests.completeWithLostPeer(request);
        }
    });
}

} // namespace rankscope
