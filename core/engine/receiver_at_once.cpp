// The receiver's shortcuts for a rank that makes no events. Each leaves what is unusual to receiver.cpp.

#include "core/engine/receiver.h"

namespace rankscope {

Request& Receiver::receivePlain(const PlainReceive& plain) {
    const Envelope& pattern = plain.pattern;
    if (unexpected_.oldestMatch(pattern) != nullptr || outbox_->isLost(pattern.source)) [[unlikely]] {
        return receive({.peer = pattern.source,
                        .tag = pattern.tag,
                        .context = pattern.context,
                        .buffer = plain.buffer,
                        .step = plain.step,
                        .keepsPartialElement = true},
                       {});
    }
    Request& receive = context_->requests.beginUnwatched(RequestKind::Receive);
    // Field by field, since the compiler would build a whole Transfer elsewhere, and copy it.
    auto& [peer, tag, context, buffer, mode, sendIndex, type, step, lifetimeKnown, keepsPartialElement,
           mayBatch, op, round, collectiveNumber, observer] = receive.transfer;
    receive.status.source = peer = pattern.source;
    tag = pattern.tag;
    context = pattern.context;
    buffer = plain.buffer;
    mode = SendMode::Standard;
    sendIndex = 0;
    type = kNoType;
    step = plain.step;
    lifetimeKnown = mayBatch = false;
    keepsPartialElement = true;
    op.reset();
    round = 0;
    collectiveNumber = 0;
    observer = nullptr;
    receive.state = RequestState::Posted;
    posted_.add(receive);
    return receive;
}

bool Receiver::receiveAtOnce(const Envelope& pattern, std::span<std::byte> buffer, Receipt& receipt) {
    Arrival* const arrival = context_->watched() ? nullptr : unexpected_.oldestMatch(pattern);
    if (!canTakeAtOnce(arrival, std::ssize(buffer))) {
        return false;
    }
    takeAtOnce(*arrival, buffer, receipt);
    return true;
}

bool Receiver::canTakeAtOnce(const Arrival* arrival, std::int64_t room) const {
    return arrival != nullptr && !context_->watched() && arrival->buffered && !arrival->filling &&
           !arrival->awaitsAnswer() && arrival->bytes <= room;
}

void Receiver::takeAtOnce(Arrival& arrival, std::span<std::byte> buffer, Receipt& receipt) {
    receipt.request = context_->requests.takeId();
    receipt.message = {arrival.message.source, arrival.message.request};
    receipt.sendIndex = arrival.sendIndex;
    receipt.status.unexpected = true;
    arrival.describe(receipt.status);
    copyBytes(buffer.data(), arrival.data().data(), arrival.bytes);
    unexpected_.remove(arrival);
    drop(arrival);
}

Request& Receiver::requestOf(const Receipt& receipt, const Transfer& transfer) {
    Request& receive = context_->requests.revive(receipt.request, RequestKind::Receive, transfer);
    receive.message = receipt.message;
    receive.messageBytes = receipt.status.bytes;
    receive.sendIndex = receipt.sendIndex;
    receive.status = receipt.status;
    context_->requests.complete(receive);
    return receive;
}

bool Receiver::takeInAtOnce(Rank source, const ShortHead& head, ByteView payload) {
    const std::int64_t bytes = std::ssize(payload);
    RequestId& lastEnvelope = lastEnvelope_[source];
    if (head.tag < 0 || head.sendIndex < 0 || head.senderRequest <= lastEnvelope ||
        !outbox_->shares().mayAdmit(source, bytes)) {
        return false;
    }
    Request* const receive = posted_.oldestMatch({head.context, source, head.tag});
    if (receive == nullptr) {
        return keepAtOnce(source, head, payload);
    }
    if (!receive->transfer.takesWhole(bytes)) {
        return false;
    }
    lastEnvelope = head.senderRequest;
    posted_.remove(*receive);
    receive->message = {source, head.senderRequest};
    receive->sendIndex = head.sendIndex;
    receive->messageBytes = receive->status.bytes = bytes;
    receive->status.source = source;
    receive->status.tag = head.tag;
    receive->status.protocol = Protocol::Eager;
    context_->requests.completeUnwatched(*receive);
    copyBytes(receive->transfer.buffer.block().data(), payload.data(), payload.size());
    if (outbox_->shares().passThrough(source, bytes)) [[unlikely]] {
        outbox_->sendCredits(source);
    }
    return true;
}

[[gnu::flatten]] bool Receiver::keepAtOnce(Rank source, const ShortHead& head, ByteView payload) {
    Arrival& arrival = arrivals_.acquire();
    static_cast<Announcement&>(arrival) = {.message = {source, head.senderRequest},
                                           .envelope = {head.context, source, head.tag},
                                           .protocol = Protocol::Eager,
                                           .buffered = true,
                                           .bytes = std::ssize(payload),
                                           .sendIndex = head.sendIndex};
    if (!arrival.allocateTmp()) {
        arrivals_.release(arrival);
        return false;
    }
    lastEnvelope_[source] = head.senderRequest;
    outbox_->shares().admit(source, arrival.bytes);
    copyBytes(arrival.data().data(), payload.data(), payload.size());
    enqueue(arrival);
    return true;
}

} // namespace rankscope
