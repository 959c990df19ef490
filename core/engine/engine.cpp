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
    if (header.context >= 0) {
        counts_.noteTakenIn(header);
    }
    return receiver_.envelopeArrived(header, body);
}

[[gnu::flatten]] void Engine::payloadArrived(const Delivery& delivery) {
    receiver_.payloadArrived(delivery);
}

Result<Delivery> Engine::otherArrived(const PacketHeader& header, ByteView body) {
    const bool rdmaOnly = header.type >= PacketType::RdmaDataAck && header.type <= PacketType::RdmaAck;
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
