#include "core/run/rma/window_origin.h"

namespace rankscope {
namespace {

PacketType requestFor(const RmaAccess& access) {
    if (!access.sends()) {
        return PacketType::RmaGet;
    }
    switch (access.kind) {
    case AccessKind::Put: return PacketType::RmaPut;
    case AccessKind::Accumulate: return PacketType::RmaAccumulate;
    case AccessKind::GetAccumulate: return PacketType::RmaGetAccumulate;
    default: return PacketType::RmaCompareAndSwap;
    }
}

/// Its addresses are displacements.
Segment targetOf(const RmaAccess& access) {
    return {static_cast<Origin>(access.displacement), access.targetCount(), *access.layout.program};
}

std::uint32_t crc32OfStream(Segment data, std::int64_t bytes) {
    Bytes packed(bytes);
    data.pack(packed);
    return crc32Of(packed);
}

} // namespace

Request* WindowOrigin::OpenAccess::open() const {
    if (send != nullptr && !send->complete()) {
        return send;
    }
    return receive != nullptr && !receive->complete() ? receive : nullptr;
}

ProtocolReason WindowOrigin::routeOf(const RmaAccess& access) const {
    const Engine& engine = messages_->engine();
    if (engine.rdma() == nullptr || access.target == engine.rank()) {
        return ProtocolReason::NoRdma;
    }
    if (isAtomic(access.kind)) {
        return ProtocolReason::NeedsTarget;
    }
    if (setup_->flavor == WindowFlavor::Dynamic) {
        return ProtocolReason::Unregistered;
    }
    // Each of the target's blocks takes a work request, and a read has one place for its data.
    const TypeMetrics& metrics = access.layout.program->type().metrics();
    const bool dense =
        targetOf(access).isOneBlock() || metrics.size / metrics.blocks >= engine.tuning().iovDensityMin;
    return dense && (access.kind == AccessKind::Put || access.result.segment().isOneBlock())
               ? ProtocolReason::DirectAccess
               : ProtocolReason::SparseLayout;
}

bool WindowOrigin::needsKey(const RmaAccess& access) const {
    if (routeOf(access) != ProtocolReason::DirectAccess) {
        return false;
    }
    const auto peer = peers_.find(access.target);
    return peer == peers_.end() || !peer->second.keyFetched;
}

void WindowOrigin::setKey(Rank target, const std::optional<RemoteRange>& key) {
    Peer& peer = peers_[target];
    peer.keyFetched = true;
    peer.key = key;
}

Result<std::uint8_t> WindowOrigin::slotOf(const RmaAccess& access, Peer& peer) {
    const Datatype& type = access.layout.program->type();
    const auto known = std::ranges::find_if(peer.layouts, [&](const Datatype& each) {
        return each.identity() == type.identity() && each.extent() == type.extent();
    });
    if (known != peer.layouts.end()) {
        return static_cast<std::uint8_t>(known - peer.layouts.begin() + 1);
    }
    const std::size_t index = peer.layoutsSent++ % kLayoutSlots;
    peer.layouts.resize(std::max(peer.layouts.size(), index + 1), type);
    peer.layouts[index] = type;
    const auto slot = static_cast<std::uint8_t>(index + 1);
    const auto bytes = std::make_shared<const Bytes>(encodeLayout(type, access.layout.type));
    RS_ASSIGN(Request* const send,
              messages_->send({PacketType::RmaLayout, setup_->id, access.target, access.step, 0, {slot}},
                              messages_->asBytes(*bytes)));
    messages_->detach(*send, bytes);
    return slot;
}

void WindowOrigin::record(const RmaAccess& access) const {
    const Engine& engine = messages_->engine();
    if (setup_->recorded) {
        const TypedBuffer& own = fetches(access.kind) ? access.result : access.operands;
        engine.recorder().record({engine.nextRequestId(), access.step},
                                 event::AccessBegun{setup_->id, access.kind, access.target,
                                                    access.displacement, access.bytes(), access.layout.type,
                                                    access.layout.count, own.type, own.count, 0,
                                                    access.reduce, access.awaited});
    }
}

Result<> WindowOrigin::begin(RmaAccess access) {
    Peer& peer = peers_[access.target];
    const Segment target = targetOf(access);
    RmaMessage message{requestFor(access),  setup_->id,
                       access.target,       access.step,
                       access.displacement, {0, static_cast<std::uint8_t>(access.reduce), access.element},
                       routeOf(access)};
    const std::optional<RemoteRange> key =
        message.reason == ProtocolReason::DirectAccess ? peer.key : std::nullopt;
    if (!key && message.reason == ProtocolReason::DirectAccess) {
        message.reason = ProtocolReason::Unregistered;
    }
    if (target.isOneBlock()) {
        message.displacement += access.layout.program->firstByte();
    } else if (!key) {
        RS_ASSIGN(message.operand.layout, slotOf(access, peer));
    }
    record(access);
    OpenAccess& open = peer.open.emplace_back(OpenAccess{.number = ++issued_,
                                                         .bytes = access.bytes(),
                                                         .holdings = std::move(access.holdings),
                                                         .done = access.done});
    if (key && access.kind == AccessKind::Put) {
        open.send = &messages_->accessByRdma(RequestKind::Send, message, access.operands, *key, target);
    } else if (key) {
        message.type = PacketType::RmaData;
        message.observer = access.observer;
        open.receive = &messages_->accessByRdma(RequestKind::Receive, message, access.result, *key, target);
    } else {
        RS_TRY(sendPackets(access, message, open));
    }
    // Only RMA_ACK tells of an access outside a dynamic window, or of a put that found no SRBuf.
    const bool fallible = setup_->flavor == WindowFlavor::Dynamic ||
                          (access.kind == AccessKind::Put && message.operand.layout != 0);
    peer.mayHaveLost = peer.mayHaveLost || fallible;
    if (!key && (!fetches(access.kind) || fallible)) {
        peer.lastSent = issued_;
        unconfirmed_.insert(access.target);
    }
    if (peer.open.size() == 1 && open.open() == nullptr) {
        retire(access.target, open);
        peer.open.pop_front();
    } else {
        busy_.insert(access.target);
    }
    return {};
}

Result<> WindowOrigin::sendPackets(const RmaAccess& access, RmaMessage message, OpenAccess& open) {
    if (fetches(access.kind)) {
        open.receive = &messages_->receive({.type = PacketType::RmaData,
                                            .window = setup_->id,
                                            .peer = access.target,
                                            .step = access.step,
                                            .observer = access.observer},
                                           access.result);
    }
    storeLittleEndian(open.asked, open.bytes);
    RS_ASSIGN(open.send,
              messages_->send(message, access.sends() ? access.operands : messages_->asBytes(open.asked)));
    return {};
}

void WindowOrigin::retire(Rank target, OpenAccess& access) {
    Status status;
    if (access.send != nullptr) {
        status.error = access.send->status.error;
        messages_->release(*access.send);
    }
    if (Request* const receive = access.receive) {
        const Status& found = receive->status;
        status.bytes = found.bytes;
        if (found.error != TransferError::None) {
            status.error = found.error;
        } else if (found.bytes < access.bytes) {
            status.error = setup_->flavor == WindowFlavor::Dynamic ? TransferError::OutsideWindow
                                                                   : TransferError::NoMemory;
        } else if (const Recorder& recorder = messages_->engine().recorder();
                   recorder.on() && setup_->recorded) {
            recorder.record(receive->subject(),
                            event::AccessFetched{
                                setup_->id, target, found.bytes,
                                setup_->verified ? crc32OfStream(receive->transfer.buffer, found.bytes) : 0});
        }
        if (status.error == TransferError::None && found.protocol != Protocol::Rdma &&
            !peers_[target].mayHaveLost) {
            confirm(target, access.number);
        }
        messages_->release(*receive);
    }
    status.source = target;
    if (status.error != TransferError::None && error_.error == TransferError::None) {
        error_ = status;
    }
    if (access.done != nullptr) {
        access.done->status = status;
        access.done->state = RequestState::Complete;
        messages_->engine().countCompletion();
    }
}

bool WindowOrigin::advance() {
    bool any = false;
    for (auto target = busy_.begin(); target != busy_.end();) {
        std::deque<OpenAccess>& open = peers_[*target].open;
        for (; !open.empty() && open.front().open() == nullptr; open.pop_front(), any = true) {
            retire(*target, open.front());
        }
        target = open.empty() ? busy_.erase(target) : std::next(target);
    }
    return any;
}

Request* WindowOrigin::firstOpen(Rank target, std::int64_t last) const {
    for (auto each = busy_.lower_bound(target);
         each != busy_.end() && (target == kAnySource || *each == target); ++each) {
        if (const OpenAccess& front = peers_.at(*each).open.front(); front.number <= last) {
            Request* const either = front.receive != nullptr ? front.receive : front.send;
            return front.open() != nullptr ? front.open() : either;
        }
    }
    return nullptr;
}

void WindowOrigin::confirm(Rank target, std::int64_t last) {
    if (Peer& peer = peers_[target]; peer.lastSent <= last) {
        peer.mayHaveLost = false;
        unconfirmed_.erase(target);
    }
}

} // namespace rankscope
