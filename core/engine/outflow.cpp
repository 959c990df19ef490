#include "core/engine/outflow.h"

namespace rankscope {

void Outflow::begin(Request& send) {
    segment_ = send.transfer.buffer;
    reset(send.subject(), send.message, Side::Send, segment_.size());
    if (!finished()) {
        context().requests.move(send, RequestState::Sending);
        loadNext();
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
    const std::int64_t size = segment_.wholeElements(first + context().tuning.srbufSize) - first;
    segment_.seek(first); // the gather that was turned down has moved it
    segment_.pack({staging, static_cast<std::size_t>(size)});
    pointAt(staging, size);
    commit(LoadTarget::Srbuf, LoadReason::Sparse, gathered);
}

} // namespace rankscope
