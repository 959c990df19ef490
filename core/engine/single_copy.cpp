#include "core/engine/single_copy.h"

namespace rankscope {
namespace {

bool isDense(const Segment& buffer, const Tuning& tuning) {
    const TypeMetrics& type = buffer.type().metrics();
    return buffer.isOneBlock() || type.size / type.blocks >= tuning.iovDensityMin;
}

} // namespace

void SingleCopies::answer(Request& receive, const RemoteRange& source) {
    PeerMemory* const memory = outbox_->peerMemory(receive.message.source);
    // Nothing is read beyond what the sender has offered.
    const bool whole = memory != nullptr && source.length >= receive.status.bytes;
    choose(receive, whole ? reasonFor(receive, *memory) : ProtocolReason::ReadRefused);
    if (whole && receive.status.protocol == Protocol::SingleCopy) {
        reads_.emplace_back(*context_, *memory, source.address)
            .flow.begin({.receive = &receive}, Loading::Room);
        advanceReads();
    }
}

ProtocolReason SingleCopies::reasonFor(Request& receive, PeerMemory& memory) const {
    if (!memory.allowsReads()) {
        return ProtocolReason::ReadRefused;
    }
    if (!isDense(receive.transfer.buffer, context_->tuning)) {
        return ProtocolReason::SparseReceive;
    }
    receive.timed = context_->tuning.singleCopy == SingleCopy::Auto;
    return !receive.timed || memory.prefersReading(receive.status.bytes) ? ProtocolReason::LoneMessage
                                                                         : ProtocolReason::RingQuicker;
}

void SingleCopies::choose(Request& receive, ProtocolReason reason) {
    const bool reads = reason == ProtocolReason::LoneMessage;
    receive.status.protocol = reads ? Protocol::SingleCopy : Protocol::Rendezvous;
    context_->recorder.record(receive.subject(),
                              event::ProtocolChosen{receive.status.protocol, reason, receive.messageBytes});
    if (!reads) {
        context_->requests.move(receive, RequestState::Matched);
        outbox_->sendControl(answerFrom(receive, PacketType::RndvClearToSend), receive.subject());
    }
}

void SingleCopies::arrivedInPackets(const Request& receive) {
    if (PeerMemory* const memory = outbox_->peerMemory(receive.message.source)) {
        memory->messageMoved();
    }
}

bool SingleCopies::advanceReads() {
    bool any = false;
    for (Read& read : reads_) {
        any = advance(read) || any;
    }
    reads_.remove_if([](const Read& read) { return read.over; });
    return any;
}

bool SingleCopies::advance(Read& read) {
    Inflow& flow = read.flow;
    Request& receive = *flow.delivery().receive;
    for (bool any = false; !flow.finished(); any = true) {
        const PeerMemory::Reading reading =
            read.memory->readMemory(read.address + flow.position(), flow.iov().entries());
        if (reading == PeerMemory::Reading::UnderWay) {
            return any;
        }
        if (reading == PeerMemory::Reading::Refused) {
            // Packets bring the message from its start, so a bad send buffer fails in its own rank.
            choose(receive, ProtocolReason::ReadRefused);
            return read.over = true;
        }
        PacketHeader header = answerFrom(receive, PacketType::RdmaRead);
        header.source = context_->rank;
        header.offset = flow.position();
        header.length = flow.iov().bytes();
        context_->recorder.record(flow.subject(), event::MemoryRead{header, flow.load().entries});
        flow.advance(header.length);
        flow.finishLoad();
    }
    if (receive.timed) {
        read.memory->messageMoved();
    }
    outbox_->sendControl(answerFrom(receive, PacketType::RdmaAck), receive.subject());
    context_->requests.complete(receive);
    return read.over = true;
}

void SingleCopies::peerLost(Rank peer) {
    reads_.remove_if(
        [peer](const Read& read) { return read.flow.delivery().receive->message.source == peer; });
}

} // namespace rankscope
