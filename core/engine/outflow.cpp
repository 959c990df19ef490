#include "core/engine/outflow.h"

#include <cstring>

namespace rankscope {

void Outflow::begin(Request& send, Loading loading, std::int64_t bytes) {
    segment_ = send.transfer.buffer;
    loading_ = loading;
    reset(send.subject(), send.message, Side::Send, bytes);
    if (!finished()) {
        context().requests.move(send, RequestState::Sending);
        if (loading != Loading::Packets) {
            loadNext();
        }
    }
}

void Outflow::fill(std::span<std::byte> packet, Rank peer) {
    if (loading_ == Loading::Packets && !packet.empty()) {
        segment_.pack(packet);
        commitPacket(std::ssize(packet));
        return;
    }
    while (!packet.empty()) {
        const event::Io io = moveBy(std::ssize(packet), peer, [&](ByteView piece, std::size_t at) {
            std::memcpy(&packet[at], piece.data(), piece.size());
        });
        context().recorder.record(subject(), event::CopiedOut{io});
        packet = packet.subspan(io.moved);
        if (iov().empty()) {
            finishLoad();
        }
    }
}

void Outflow::finishLoad() {
    if (finished()) {
        releaseSrbuf();
    } else {
        loadNext();
    }
}

void Outflow::loadNext() {
    const std::int64_t first = load().last;
    const Gather gathered = gather(segment_, bytes());
    if (gathered.verdict != LoadReason::Sparse) {
        commit(LoadTarget::User, gathered.verdict, gathered);
        return;
    }
    std::byte* staging = srbuf();
    if (staging == nullptr) {
        commit(LoadTarget::User, LoadReason::NoSrbuf, gathered);
        return;
    }
    const std::int64_t size =
        std::min(segment_.wholeElements(first + context().tuning.srbufSize), bytes()) - first;
    segment_.seek(first); // the gather that was turned down has moved it
    segment_.pack({staging, static_cast<std::size_t>(size)});
    pointAt(staging, size);
    commit(LoadTarget::Srbuf, LoadReason::Sparse, gathered);
}

} // namespace rankscope
