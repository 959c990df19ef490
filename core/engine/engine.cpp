#include "core/engine/engine.h"

#include "core/wire/bodies.h"

namespace rankscope {

Result<std::unique_ptr<Engine>> Engine::create(const EngineConfig& config,
                                               const ChannelFactory& makeChannel) {
    Buffer discard = Buffer::allocate(config.tuning.srbufSize);
    if (!discard) {
        return unavailable("no memory for a discard buffer of " + formatBytes(config.tuning.srbufSize),
                           "Lower srbuf_size.");
    }
    return std::unique_ptr<Engine>(new Engine(config, std::move(discard), makeChannel));
}

Engine::Engine(const EngineConfig& config, Buffer discard, const ChannelFactory& makeChannel)
    : context_{config.rank,
               config.ranks,
               config.tuning,
               Recorder(config.rank, config.sink),
               Staging(std::move(discard)),
               Requests(Recorder(config.rank, config.sink)),
               config.interference},
      counts_(config.ranks),
      outbox_(context_),
      receiver_(context_, outbox_),
      sender_(context_, outbox_, counts_, receiver_),
      channel_(makeChannel(*this)) {
    outbox_.attach(*channel_);
}

void Engine::cancel(Request& request) {
    if (request.kind == RequestKind::Send) {
        sender_.cancel(request);
    } else {
        receiver_.cancel(request);
    }
}

void Engine::packetSent(OutgoingPacket& packet) {
    Request* send = packet.send;
    const PacketType type = packet.header.type;
    outbox_.release(packet);
    if (send != nullptr) {
        sender_.packetSent(*send, type);
    }
}

[[gnu::flatten]] Result<Delivery> Engine::packetArrived(const PacketHeader& header, ByteView body) {
    RS_TRY(outbox_.receiveCredits(header));
    if (!carriesEnvelope(header.type)) {
        return otherArrived(header, body);
    }
    if (isRma(header.type) || isWindowContext(header.context)) [[unlikely]] {
        RS_TRY(rmaArrived(header));
    } else if (header.context >= 0) {
        counts_.noteTakenIn(header.has(PacketFlag::OddEpoch));
    }
    return receiver_.envelopeArrived(header, body);
}

[[gnu::flatten]] void Engine::payloadArrived(const Delivery& delivery) {
    Request* const receive = delivery.receive;
    receiver_.payloadArrived(delivery);
    if (receive != nullptr && isWindowContext(receive->transfer.context)) [[unlikely]] {
        serveIfRequest(*receive);
    }
}

[[gnu::flatten]] bool Engine::takeInAtOnce(Rank source, const ShortHead& head, ByteView payload) {
    constexpr unsigned kOddEpoch = 1U << static_cast<unsigned>(PacketFlag::OddEpoch);
    if (watched() || (head.flags & ~kOddEpoch) != 0 || head.context < 0 ||
        (head.credits != 0 && head.credits > outbox_.shares().spent(source)) ||
        !receiver_.takeInAtOnce(source, head, payload)) {
        return false;
    }
    if (head.credits != 0) {
        outbox_.shares().refund(source, head.credits);
    }
    counts_.noteTakenIn(head.flags != 0);
    return true;
}

void Engine::serveIfRequest(Request& receive) {
    if (isRmaRequest(rmaTypeOf(receive.transfer.tag))) {
        windowServer_->serve(receive);
    }
}

Result<> Engine::rmaArrived(PacketHeader header) {
    if (!isRma(header.type) || !isWindowContext(header.context) ||
        header.tag != static_cast<Tag>(header.type) || windowServer_ == nullptr) {
        return protocolError(header, "is for no window");
    }
    if (isRmaRequest(header.type)) {
        RS_TRY(windowServer_->accept(header));
    }
    return {};
}

Result<Request*> Engine::sendRma(const Transfer& transfer, RmaOperand operand, ProtocolReason reason) {
    if (transfer.peer != rank() || !isRmaRequest(rmaTypeOf(transfer.tag))) {
        return &sender_.sendRma(transfer, operand, reason);
    }
    // The send comes first, so that it has the id of its access. It waits for the receive without a copy.
    Request& send = sender_.sendRma(transfer, operand, reason);
    PacketHeader header = headerFor(send, rmaTypeOf(transfer.tag));
    header.source = rank();
    header.receiverRequest = operand.bits();
    RS_ASSIGN(Request* const receive, windowServer_->accept(header));
    windowServer_->serve(*receive);
    return &send;
}

Request& Engine::accessByRdma(RequestKind kind, const Transfer& transfer, const RemoteRange& window,
                              const Segment& target) {
    Request& request = context_.requests.begin(kind, transfer);
    const bool sends = kind == RequestKind::Send;
    request.message = sends ? MessageId{rank(), request.id} : rdmaReadOf(rank(), request.id, transfer.peer);
    request.messageBytes = std::min(transfer.buffer.size(), target.size());
    request.sendIndex = transfer.sendIndex;
    request.status = {.source = request.message.source,
                      .tag = transfer.tag,
                      .bytes = request.messageBytes,
                      .protocol = Protocol::Rdma};
    context_.recorder.record(
        request.subject(),
        event::ProtocolChosen{Protocol::Rdma, ProtocolReason::DirectAccess, request.messageBytes});
    if (outbox_.isLost(transfer.peer)) {
        context_.requests.completeWithLostPeer(request);
        return request;
    }
    context_.requests.move(request, sends ? RequestState::Sending : RequestState::Receiving);
    if (transfer.observer != nullptr) {
        transfer.observer->matched(request.messageBytes);
    }
    rdma()->access(request, window, target);
    return request;
}

Result<Delivery> Engine::otherArrived(const PacketHeader& header, ByteView body) {
    const bool rdmaOnly = (header.type >= PacketType::RdmaDataAck && header.type < PacketType::RdmaAck) ||
                          (header.type == PacketType::RdmaAck && !outbox_.offersMemoryTo(header.source));
    if (outbox_.limits().rdma != nullptr ? header.type == PacketType::RndvData : rdmaOnly) {
        return protocolError(header, "has no place on this channel");
    }
    switch (header.type) {
    case PacketType::RndvData: return receiver_.dataArrived(header);
    case PacketType::RndvClearToSend: RS_TRY(sender_.clearToSendArrived(header, body)); break;
    case PacketType::RdmaRequestDataAck: RS_TRY(sender_.nextWindowArrived(header, body)); break;
    case PacketType::RdmaAck: RS_TRY(sender_.rdmaAckArrived(header)); break;
    case PacketType::RdmaDataAck: RS_TRY(receiver_.dataAckArrived(header, body)); break;
    case PacketType::SyncAck: RS_TRY(sender_.syncAckArrived(header)); break;
    case PacketType::CancelRequest: receiver_.cancelRequested(header); break;
    case PacketType::CancelReply: RS_TRY(sender_.cancelReplyArrived(header, isYes(body))); break;
    case PacketType::Credit: break;
    default: return protocolError(header, "has no place on an open connection");
    }
    return Delivery{};
}

void Engine::peerLost(Rank peer, const Delivery& unfinished) {
    outbox_.markLost(peer);
    sender_.peerLost(peer);
    receiver_.peerLost(peer, unfinished);
}

} // namespace rankscope
