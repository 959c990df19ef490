#include "core/engine/inflow.h"

#include <cstring>

namespace rankscope {

void Inflow::begin(const Delivery& delivery, Loading loading) {
    delivery_ = delivery;
    loading_ = delivery.unexpected != nullptr ? Loading::Iov : loading;
    if (Arrival* arrival = delivery.unexpected) {
        reset(arrival->subject(), arrival->message, Side::Receive, arrival->bytes);
        if (!finished()) {
            pointAt(arrival->data().data(), arrival->bytes);
            commit(LoadTarget::Tmp, LoadReason::Unexpected, {});
        }
        return;
    }
    Request& receive = *delivery.receive;
    segment_ = receive.transfer.buffer;
    reset(receive.subject(), receive.message, Side::Receive,
          loading == Loading::Room ? room() : receive.messageBytes);
    if (!finished()) {
        context().requests.move(receive, RequestState::Receiving);
        if (loading != Loading::Packets) {
            loadNext();
        }
    }
}

void Inflow::take(ByteView packet, Rank peer) {
    if (loading_ == Loading::Packets && !packet.empty()) {
        segment_.unpack(packet.first(std::clamp<std::int64_t>(room() - position(), 0, std::ssize(packet))));
        commitPacket(std::ssize(packet));
        return;
    }
    while (!packet.empty()) {
        const event::Io io =
            moveBy(std::ssize(packet), peer, [&](std::span<std::byte> piece, std::size_t at) {
                std::memcpy(piece.data(), &packet[at], piece.size());
            });
        context().recorder.record(subject(), event::CopiedIn{io});
        packet = packet.subspan(io.moved);
        if (iov().empty()) {
            finishLoad();
        }
    }
}

void Inflow::finishLoad() {
    if (load().target == LoadTarget::Srbuf) {
        const std::int64_t carried = unpackSrbuf();
        if (position() < room()) {
            loadSrbuf(LoadReason::StillStaging, {}, carried);
            return;
        }
        releaseSrbuf();
    }
    if (!finished()) {
        loadNext();
    }
}

void Inflow::loadNext() {
    const std::int64_t first = load().last;
    Status& status = delivery_.receive->status;
    if (first >= room()) {
        loadDiscard(status.error == TransferError::NoMemory ? LoadReason::NoSrbuf : LoadReason::PastRoom, {});
        return;
    }
    const Gather gathered = gather(segment_, room());
    if (gathered.verdict != LoadReason::Sparse) {
        commit(LoadTarget::User, gathered.verdict, gathered);
    } else if (srbuf() != nullptr) {
        loadSrbuf(LoadReason::Sparse, gathered, 0);
    } else {
        status.error = TransferError::NoMemory;
        status.bytes = first;
        if (loading_ == Loading::Room) {
            cutShort();
        } else {
            loadDiscard(LoadReason::NoSrbuf, gathered);
        }
    }
}

void Inflow::loadSrbuf(LoadReason reason, const Gather& gathered, std::int64_t carried) {
    pointAt(srbuf() + carried, std::min(context().tuning.srbufSize - carried, room() - load().last));
    commit(LoadTarget::Srbuf, reason, gathered, carried);
}

void Inflow::loadDiscard(LoadReason reason, const Gather& gathered) {
    const Buffer& discard = context().staging.discard();
    pointAt(discard.data(), std::min(discard.size(), bytes() - load().last));
    commit(LoadTarget::Discard, reason, gathered);
}

std::int64_t Inflow::unpackSrbuf() {
    const std::int64_t first = load().first - load().carried;
    const std::int64_t last = segment_.wholeElements(load().last);
    const std::int64_t carried = load().last - last;
    segment_.seek(first);
    segment_.unpack({srbuf(), static_cast<std::size_t>(last - first)});
    std::memmove(srbuf(), srbuf() + (last - first), static_cast<std::size_t>(carried));
    context().recorder.record(subject(), event::Unpacked{message(), CopySource::Srbuf, first, last, carried});
    return carried;
}

} // namespace rankscope
