#include "core/engine/outbox.h"

#include <fmt/format.h>

namespace rankscope {

ErrorValue protocolError(PacketType type, Rank source, std::string_view fault) {
    return failure(fmt::format("protocol error: the {} packet from rank {} {}", nameOf(type), source, fault));
}

Outbox::Outbox(RankContext& context)
    : context_(&context), shares_(context.tuning.unexpectedLimit, context.ranks), lost_(context.ranks) {}

void Outbox::address(PacketHeader& header, const Subject& subject) {
    header.source = context_->rank;
    header.credits = shares_.pay(header.dest);
    header.set(PacketFlag::Internal, subject.internal);
}

bool Outbox::sendAtOnce(PacketHeader& header, ByteView payload) {
    address(header, {});
    if (channel_->sendAtOnce(header, payload)) {
        return true;
    }
    shares_.unpay(header.dest, header.credits);
    return false;
}

OutgoingPacket& Outbox::prepare(const PacketHeader& header, const Subject& subject, ByteView body) {
    OutgoingPacket& packet = packets_.acquire();
    packet.header = header;
    address(packet.header, subject);
    packet.subject = subject;
    if (!carriesPayload(header.type)) {
        packet.header.length = std::ssize(body);
    }
    if (body.size() <= packet.shortBody.size()) {
        std::ranges::copy(body, packet.shortBody.begin());
    } else {
        packet.longBody.assign(body.begin(), body.end());
    }
    return packet;
}

void Outbox::sendControl(const PacketHeader& header, const Subject& subject, ByteView body) {
    if (!isLost(header.dest)) {
        channel_->send(prepare(header, subject, body));
    }
}

void Outbox::sendFor(Request& send, const PacketHeader& header, ByteView body) {
    OutgoingPacket& packet = prepare(header, send.subject(), body);
    packet.send = &send;
    send.packet = &packet;
    mayHoldBatch_ = mayHoldBatch_ || send.transfer.mayBatch;
    context_->requests.move(send, RequestState::Queued);
    channel_->send(packet);
}

bool Outbox::withdraw(Request& send) {
    OutgoingPacket& packet = *send.packet;
    if (!channel_->withdraw(packet)) {
        return false;
    }
    const Rank dest = packet.header.dest;
    const std::int64_t credits = packet.header.credits;
    release(packet);
    if (credits > 0) {
        shares_.unpay(dest, credits);
        if (shares_.overdue(dest)) {
            sendCredits(dest);
        }
    }
    return true;
}

void Outbox::release(OutgoingPacket& packet) {
    if (packet.send != nullptr) {
        packet.send->packet = nullptr;
    }
    packets_.release(packet);
}

void Outbox::consumed(Rank source, std::int64_t bytes) {
    if (source == context_->rank) {
        shares_.refund(source, Shares::cost(bytes));
        return;
    }
    shares_.owe(source, Shares::cost(bytes));
    if (shares_.overdue(source)) [[unlikely]] {
        sendCredits(source);
    }
}

void Outbox::sendCredits(Rank source) {
    sendControl({.type = PacketType::Credit, .dest = source}, {});
}

void Outbox::flushBatch() {
    mayHoldBatch_ = false;
    channel_->flush();
}

Result<> Outbox::receiveCredits(const PacketHeader& header) {
    if (header.credits == 0) {
        return {};
    }
    if (header.credits > shares_.spent(header.source)) {
        return protocolError(header, "returns more credits than were spent");
    }
    shares_.refund(header.source, header.credits);
    context_->recorder.record(
        {}, event::CreditsReturned{header.source, header.credits, shares_.left(header.source)});
    return {};
}

} // namespace rankscope
