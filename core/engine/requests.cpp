#include "core/engine/requests.h"

#include <algorithm>
#include <vector>

namespace rankscope {

Request& Requests::revive(RequestId id, RequestKind kind, const Transfer& transfer) {
    Request& request = acquire(id, kind);
    request.transfer = transfer;
    return request;
}

Request& Requests::begin(RequestKind kind, const Transfer& transfer) {
    Request& request = revive(takeId(), kind, transfer);
    recorder_.record(request.subject(),
                     event::RequestBegun{kind, transfer.mode, transfer.peer, transfer.tag, transfer.context,
                                         transfer.type, transfer.buffer.count(), transfer.buffer.size(),
                                         transfer.collectiveNumber, transfer.round});
    return request;
}

void Requests::move(Request& request, RequestState state) {
    if (request.state != state) {
        recorder_.record(request.subject(), event::StateChanged{request.state, state});
        request.state = state;
    }
}

void Requests::complete(Request& request) {
    if (recorder_.on()) {
        recorder_.record(request.subject(), event::RequestCompleted{request.state, request.status});
    }
    completeUnwatched(request);
}

void Requests::completeCancelled(Request& request) {
    request.status.cancelled = true;
    request.status.bytes = 0;
    complete(request);
}

void Requests::completeWithLostPeer(Request& request) {
    request.status.error = TransferError::PeerLost;
    request.status.bytes = 0;
    complete(request);
}

void Requests::release(Request& request) {
    if (recorder_.on()) {
        recorder_.record(request.subject(), event::RequestReleased{request.kind, request.detached});
    }
    if (request.findable) {
        forget(request);
    }
    --open_;
    pool_.release(request);
}

void Requests::forEachIncomplete(const std::function<void(Request&)>& visit) {
    const auto isIncomplete = [](const Request& request) { return request.open && !request.complete(); };
    std::vector<Request*> found;
    pool_.forEach([&](Request& request) {
        if (isIncomplete(request)) {
            found.push_back(&request);
        }
    });
    std::ranges::sort(found, {}, &Request::id);
    for (Request* const request : found) {
        if (isIncomplete(*request)) {
            visit(*request);
        }
    }
}

Request* Requests::find(RequestId id, RequestKind kind) {
    Request** found = byId_.find(id);
    return found != nullptr && (*found)->kind == kind ? *found : nullptr;
}

} // namespace rankscope
