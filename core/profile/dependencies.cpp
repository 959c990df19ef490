#include "core/profile/dependencies.h"

#include <algorithm>
#include <ranges>

namespace rankscope {
namespace {

constexpr std::size_t kMostReceivedListed = 16;

void countMessage(CallTraffic& call, Rank peer, std::int64_t bytes, TypeId type, bool sent) {
    call.peer = call.peer == kNullRank || call.peer == peer ? peer : kAnySource;
    ++call.messages;
    call.messageBytes += bytes;
    call.largestMessage = std::max(call.largestMessage, bytes);
    if (2 * bytes >= call.largestMessage) {
        call.types.at(sent ? 0 : 1) = type;
    }
}

WaitKind waitKindOf(SyncKind sync) {
    switch (sync) {
    case SyncKind::Fence: return WaitKind::Fence;
    case SyncKind::Lock: return WaitKind::Lock;
    case SyncKind::Create:
    case SyncKind::Free: return WaitKind::Collective;
    default: return WaitKind::Epoch;
    }
}

/// True if it is now the latest.
bool await(CallEntry& latest, const CallEntry& other) {
    if (other.time <= latest.time) {
        return false;
    }
    latest = other;
    return true;
}

} // namespace

Dependencies::Open* Dependencies::RankState::find(RequestId id) {
    const auto found = requests.find(id);
    return found != requests.end() ? &found->second : nullptr;
}

const CallEntry& Dependencies::RankState::entryFor(const Open& request) {
    if (!request.inner) {
        return call.entry;
    }
    const Open* const owner = find(request.owner);
    const CallEntry& awaited = owner != nullptr ? owner->awaited : call.awaited;
    return awaited.time > call.entry.time ? awaited : call.entry;
}

Dependencies::RankState& Dependencies::at(Rank rank) {
    std::unique_ptr<RankState>& state = ranks_[rank];
    if (!state) {
        state = std::make_unique<RankState>();
    }
    return *state;
}

Dependencies::Open* Dependencies::sendOf(const MessageId& message) {
    const bool known = message.source >= 0 && message.source < std::ssize(ranks_);
    Open* const send = known ? at(message.source).find(message.request) : nullptr;
    return send != nullptr && send->kind == RequestKind::Send ? send : nullptr;
}

void Dependencies::enter(const CallEntry& entry, bool blocked) {
    RankState& rank = at(entry.rank);
    rank.call = {.entry = entry, .blocked = blocked};
    rank.received.clear();
}

std::optional<std::int64_t> Dependencies::take(const Event& event) {
    RankState& rank = at(event.rank);
    const RequestId id = event.subject.request;
    if (const auto* begun = event.as<event::RequestBegun>()) {
        return begin(rank, event, *begun);
    }
    if (const auto* call = event.as<event::CollectiveBegun>();
        call != nullptr && call->start != CollectiveStart::Init) {
        return begin(rank, event, *call);
    }
    if (std::optional<std::int64_t> sent; takeOneSided(rank, event, sent)) {
        return sent;
    }
    if (const auto* completed = event.as<event::RequestCompleted>()) {
        complete(rank, event, completed->status);
    } else if (const auto* released = event.as<event::RequestReleased>()) {
        release(rank, id, released->detached);
    } else if (const auto* matched = event.as<event::Matched>()) {
        match(rank, id, matched->message);
    } else if (event.as<event::RankBlocked>() != nullptr) {
        rank.call.blocked = true;
    } else if (event.as<event::ConnectionChanged>() != nullptr) {
        rank.call.connects = true;
    } else if (const auto* probed = event.as<event::Probed>()) {
        if (const Open* const send = sendOf(probed->message);
            send != nullptr && await(rank.call.awaited, send->own)) {
            rank.call.peer = probed->message.source;
        }
    } else if (const auto* changed = event.as<event::StateChanged>();
               changed != nullptr && changed->from == RequestState::AwaitingClearToSend) {
        if (Open* const send = rank.find(id)) {
            send->own = rank.entryFor(*send);
        }
    }
    return std::nullopt;
}

bool Dependencies::takeOneSided(RankState& rank, const Event& event, std::optional<std::int64_t>& sent) {
    CallTraffic& call = rank.call;
    if (const auto* access = event.as<event::AccessBegun>(); access != nullptr && !isLocal(access->access)) {
        call.bytes += *(sent = access->bytes);
        countMessage(call, access->peer, access->bytes, access->type, !fetches(access->access));
    } else if (const auto* file = event.as<event::FileAccessed>()) {
        call.bytes += file->bytes;
        call.inFiles += std::max<std::int64_t>(file->duration, 0);
    } else if (const auto* sync = event.as<event::SyncBegun>()) {
        call.ofWindow = waitKindOf(sync->call.sync);
        call.peer = call.peer == kNullRank ? sync->call.peer : call.peer;
        rank.unlock = sync->call.sync == SyncKind::Unlock ? call.entry : rank.unlock;
    } else if (const auto* ended = event.as<event::SyncEnded>();
               ended != nullptr && ended->call.sync == SyncKind::Lock) {
        await(call.awaited, std::exchange(rank.grant, {}));
    } else if (const auto* lock = event.as<event::LockChanged>();
               lock != nullptr && lock->peer >= 0 && lock->peer < std::ssize(ranks_)) {
        if (lock->change == LockChange::Released) {
            rank.lastHolder = at(lock->peer).unlock;
        } else if (lock->change == LockChange::Queued) {
            rank.queued.insert(lock->peer);
        } else if (rank.queued.erase(lock->peer) > 0) {
            await(at(lock->peer).grant, rank.lastHolder);
        }
    } else {
        return false;
    }
    return true;
}

std::optional<std::int64_t> Dependencies::begin(RankState& rank, const Event& event,
                                                const event::RequestBegun& begun) {
    // A target serves its window whatever it is doing, so only the messages between two calls make a wait.
    if (begun.kind == RequestKind::Probe || begun.peer == kNullRank ||
        (isWindowContext(begun.context) && !synchronizes(rmaTypeOf(begun.tag)))) {
        return std::nullopt;
    }
    Open& request = rank.requests[event.subject.request];
    request.kind = begun.kind;
    request.inner = !isPointToPoint(begun.context);
    request.standard = begun.mode == SendMode::Standard;
    request.peer = begun.peer;
    request.type = begun.type;
    request.bytes = begun.bytes;
    request.begunAt = rank.call.entry.time;
    if (begun.round != 0) {
        const auto owner =
            std::ranges::find_if(std::views::reverse(rank.collectives), [&](const OpenCollective& each) {
                return each.number == begun.collectiveNumber &&
                       each.context == begun.context % kCollectiveContexts;
            });
        request.owner = owner != rank.collectives.rend() ? owner->request : 0;
    }
    if (begun.kind != RequestKind::Send) {
        return std::nullopt;
    }
    request.own = rank.entryFor(request);
    if (request.inner) {
        return std::nullopt;
    }
    rank.call.bytes += begun.bytes;
    countMessage(rank.call, begun.peer, begun.bytes, begun.type, true);
    return begun.bytes;
}

std::int64_t Dependencies::begin(RankState& rank, const Event& event, const event::CollectiveBegun& begun) {
    Open& request = rank.requests[event.subject.request];
    request.kind = RequestKind::Collective;
    request.type = begun.count >= 0 ? begun.type : begun.recvType;
    request.bytes = begun.count >= 0 ? begun.bytes : begun.recvBytes;
    rank.collectives.push_back({begun.context, begun.collectiveNumber, event.subject.request});
    rank.call.collective = true;
    return request.bytes;
}

void Dependencies::match(RankState& rank, RequestId id, const MessageId& message) {
    Open* const receive = rank.find(id);
    if (Open* const send = sendOf(message); send != nullptr && receive != nullptr) {
        receive->message = message;
        if (send->completedAt == 0) {
            send->awaited = rank.entryFor(*receive);
            send->stalled = !receive->inner && receive->begunAt < rank.call.entry.time;
        }
        receive->begunAt = send->begunAt;
    }
}

void Dependencies::complete(RankState& rank, const Event& event, const Status& status) {
    Open* const request = rank.find(event.subject.request);
    if (request == nullptr) {
        return;
    }
    request->completedAt = std::max<std::int64_t>(event.time, 1);
    if (request->kind == RequestKind::Send) {
        request->own = rank.entryFor(*request);
        request->rendezvous = isRendezvous(status.protocol);
        request->delivered = request->delivered || status.cancelled || status.error != TransferError::None;
        // An eager send that has waited for its connection is start-up.
        if (!request->rendezvous && (!rank.call.blocked || (rank.call.connects && request->standard))) {
            request->awaited = {};
        } else if (request->awaited.rank == kNullRank && request->peer >= 0 &&
                   request->peer < std::ssize(ranks_)) {
            request->awaited = at(request->peer).call.entry; // it has made room on the link
        }
        return;
    }
    request->peer = status.source;
    request->bytes = status.bytes;
    if (Open* const send = sendOf(request->message)) {
        request->awaited = send->own;
        request->stalled = !request->inner && send->own.time > send->begunAt;
        send->delivered = true;
        if (send->released) {
            at(request->message.source).requests.erase(request->message.request);
        }
    }
}

void Dependencies::release(RankState& rank, RequestId id, bool detached) {
    Open* const request = rank.find(id);
    if (request == nullptr) {
        return;
    }
    CallTraffic& call = rank.call;
    const bool ofCollective = request->inner || request->kind == RequestKind::Collective;
    const bool sends = request->kind == RequestKind::Send;
    if (Open* const owner = request->owner != 0 ? rank.find(request->owner) : nullptr) {
        await(owner->awaited, request->awaited);
        owner->innerBytes += sends ? request->bytes : 0;
    } else if (!detached && await(call.awaited, request->awaited)) {
        const WaitKind byKind = sends ? WaitKind::LateReceiver : WaitKind::LateSender;
        call.kind = ofCollective ? WaitKind::Collective : byKind;
        call.stalled = request->stalled;
        call.forRendezvous = !ofCollective && request->standard && request->rendezvous && !request->stalled;
    }
    if (request->kind == RequestKind::Collective) {
        std::erase_if(rank.collectives, [id](const OpenCollective& each) { return each.request == id; });
        request->bytes = request->bytes > 0 ? request->bytes : request->innerBytes; // its counts may vary
    }
    if (!request->inner && !detached && (!sends || request->begunAt != call.entry.time)) {
        call.collective = call.collective || ofCollective;
        call.bytes += sends ? 0 : request->bytes;
        countMessage(call, request->peer, request->bytes, request->type, sends);
    }
    if (!ofCollective && request->message.request != 0 && rank.received.size() < kMostReceivedListed) {
        rank.received.push_back({request->message.source, request->begunAt, request->completedAt});
    }
    request->released = true;
    request->awaited = {};
    if (!sends || request->delivered) {
        rank.requests.erase(id);
    }
}

} // namespace rankscope
