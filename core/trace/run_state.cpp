#include "core/trace/run_state.h"

namespace rankscope {
namespace {

/// Such a message carries none of a program's data, so the views stay with the last one that did.
bool steersWindow(const Envelope& envelope) {
    const PacketType type = rmaTypeOf(envelope.tag);
    return isWindowContext(envelope.context) && !updatesWindow(type) && type != PacketType::RmaData;
}

constexpr std::size_t kFirstOfWindows = event::Detail(event::WindowChanged()).index();

template <class Map>
auto* lookUp(Map& map, const typename Map::key_type& key) {
    const auto found = map.find(key);
    return found != map.end() ? &found->second : nullptr;
}

bool namesKnownRequest(const Event& event) {
    return event.subject.request != 0 && event.as<event::RequestBegun>() == nullptr;
}

/// Applies one event. The request and message that it is about are found once; either may be null.
class Change {
public:
    Change(RunState& state, RankView& rank, const Event& event)
        : state_(&state),
          event_(&event),
          rank_(&rank),
          request_(namesKnownRequest(event) ? lookUp(rank.requests, event.subject.request) : nullptr),
          id_(messageOf(event)) {
        if (id_.request == 0 && request_ != nullptr) {
            id_ = request_->message;
        }
        message_ = id_.request != 0 ? lookUp(state.messages, id_) : nullptr;
        state.focus = message_ != nullptr && !steersWindow(message_->envelope) ? id_ : state.focus;
    }

    template <class Kind>
    void operator()(const Kind& detail) {
        if constexpr (requires { onRank(detail); }) {
            onRank(detail);
        }
        if constexpr (requires { onRequest(detail); }) {
            if (request_ != nullptr) {
                onRequest(detail);
            }
        }
        if constexpr (requires { onMessage(detail); }) {
            if (message_ != nullptr) {
                onMessage(detail);
            }
        }
    }

private:
    [[nodiscard]] RequestId requestId() const { return event_->subject.request; }

    void enter(RequestState state) {
        constexpr std::size_t kUsualStates = 4;
        request_->history.reserve(kUsualStates);
        request_->history.push_back({state, state_->cursor - 1, event_->time});
    }

    /// The detail `calls` leaves out the change of state that follows the event.
    void enterIfImplied(RequestState state) {
        if (state_->callsOnly.contains(event_->rank)) {
            enter(state);
        }
    }

    void onRank(const event::DetailChanged& changed) {
        if (changed.detail == DetailLevel::Full) {
            state_->callsOnly.erase(event_->rank);
            return;
        }
        state_->callsOnly.insert(event_->rank);
        std::erase_if(state_->wire.links, [&](const auto& link) { return link.first.dest == event_->rank; });
    }

    void onRank(const event::FaultInjected& injected) {
        rank_->faults.push_back({injected, state_->cursor - 1, event_->time});
    }

    void onRank(const event::StepBegun& begun) {
        rank_->step = event_->subject.step;
        rank_->pass = begun.pass;
        rank_->op = begun.op;
        rank_->stepEvent = state_->cursor - 1;
        rank_->inBarrier = begun.op == Op::Barrier;
        rank_->returned = false;
    }

    void onRank(const event::CollectiveBegun& begun) {
        if (begun.start == CollectiveStart::Init) {
            return;
        }
        CollectiveView& part =
            rank_->collectives[requestId()] = {begun, event_->subject.step, state_->cursor - 1};
        CallProgress& call =
            state_->calls.try_emplace(begun.key(), CallProgress{part.event, begun.ranks, begun.rounds})
                .first->second;
        ++call.begun;
        ++call.inRound[part.round];
        focusOn(part, call);
    }

    void onRank(const event::RoundEnded& ended) {
        if (CallProgress* const call = enterRound(ended.nextRound)) {
            focusOn(rank_->collectives.at(requestId()), *call);
        }
    }

    void onRank(const event::CollectiveEnded&) {
        const CollectiveView* const part = lookUp(rank_->collectives, requestId());
        if (CallProgress* const call = part != nullptr ? enterRound(part->begun.rounds + 1) : nullptr) {
            focusOn(*part, *call);
            if (++call->ended >= call->ranks) {
                state_->calls.erase(part->begun.key());
            }
        }
    }

    void onRank(const event::RequestReleased& released) {
        if (released.kind == RequestKind::Collective) {
            rank_->collectives.erase(requestId());
            unblock(event_->subject.thread);
        }
    }

    /// Null if the call is unknown.
    CallProgress* enterRound(std::int32_t round) {
        CollectiveView* const part = lookUp(rank_->collectives, requestId());
        CallProgress* const call = part != nullptr ? lookUp(state_->calls, part->begun.key()) : nullptr;
        if (call != nullptr && round != part->round) {
            const std::int32_t before = call->roundsDone();
            if (--call->inRound[part->round] <= 0) {
                call->inRound.erase(part->round);
            }
            ++call->inRound[part->round = round];
            state_->callFocus.roundEndedAt =
                call->roundsDone() > before ? state_->cursor : state_->callFocus.roundEndedAt;
        }
        return call;
    }

    void focusOn(const CollectiveView& part, const CallProgress& call) {
        state_->callFocus = {part, call.firstEvent, call.roundsDone(), state_->callFocus.roundEndedAt};
    }

    void onRank(const event::CallReturned&) {
        rank_->returned = true;
        if (!rank_->awaited.empty()) {
            unblock(event_->subject.thread);
        }
    }

    void onRank(const event::BarrierLeft&) {
        rank_->inBarrier = false;
        ++rank_->barriersLeft;
    }

    void onRank(const event::RankFinished&) { rank_->finished = true; }

    void onRank(const event::RequestBegun& begun) {
        RequestView& request = rank_->requests[requestId()] = {.step = event_->subject.step,
                                                               .begun = begun,
                                                               .op = rank_->op,
                                                               .event = state_->cursor - 1,
                                                               .time = event_->time};
        if (begun.kind == RequestKind::Send && begun.peer != kNullRank) {
            request.message = {event_->rank, requestId()};
            state_->focus = steersWindow(begun.pattern()) ? state_->focus : request.message;
            state_->messages[request.message] = {
                .envelope = {begun.context, event_->rank, begun.tag},
                .dest = begun.peer,
                .bytes = begun.bytes,
                .send = {requestId(), begun.type, begun.count, request.step, request.event}};
            const PacketType type = rmaTypeOf(begun.tag);
            if (isWindowContext(begun.context) && updatesWindow(type)) {
                // An access that also fetches has begun with its receive.
                linkAccess(state_->messages[request.message],
                           requestId() - (type > PacketType::RmaAccumulate ? 1 : 0));
            } else if (isWindowContext(begun.context) && type == PacketType::RmaData) {
                linkAnswer(state_->messages[request.message]);
            }
        }
    }

    void onRank(const event::ConnectionChanged& changed) {
        if (changed.change == ConnectionChange::Lost) {
            std::erase_if(rank_->unexpected, [&](const auto& entry) {
                const MessageView* message = state_->message(entry.second);
                return message != nullptr && entry.second.source == changed.peer && message->buffered &&
                       message->receive.position < message->bytes;
            });
        }
    }

    void onRequest(const event::StateChanged& changed) { enter(changed.to); }
    void onRequest(const event::RankBlocked&) {
        rank_->awaited.insert(requestId());
        request_->blocksStep = event_->subject.step;
        request_->blocksThread = event_->subject.thread;
    }

    void unblock(ThreadNumber thread) {
        std::erase_if(rank_->awaited, [&](RequestId id) {
            const RequestView* const request = lookUp(rank_->requests, id);
            return request == nullptr || request->blocksThread == thread;
        });
    }

    /// The message moves the data of the access that began as `request`, if that is one.
    void linkAccess(MessageView& message, RequestId request) {
        auto& unlinked = state_->windows.unlinked;
        if (const auto found = unlinked.find({event_->rank, request}); found != unlinked.end()) {
            message.access = found->second;
            if (request == requestId()) {
                unlinked.erase(found);
            }
        }
    }

    /// A target answers an origin's accesses in their order.
    void linkAnswer(MessageView& answer) {
        auto& unlinked = state_->windows.unlinked;
        const auto asked =
            std::find_if(unlinked.lower_bound({answer.dest, 0}), unlinked.end(), [&](const auto& entry) {
                return entry.second.peer == event_->rank && fetches(entry.second.access) &&
                       entry.second.window == windowOf(answer.envelope.context);
            });
        if (asked != unlinked.end() && asked->first.first == answer.dest) {
            answer.access = asked->second;
            unlinked.erase(asked);
        }
    }

    /// The target takes no part in RDMA, so its side of the message is what the access says.
    void beginRdma() {
        const event::RequestBegun& begun = request_->begun;
        const bool reads = begun.kind != RequestKind::Send;
        if (reads) {
            state_->focus = request_->message = rdmaReadOf(event_->rank, requestId(), begun.peer);
            message_ =
                &(state_->messages[request_->message] = {
                      .envelope = {begun.context, begun.peer, begun.tag},
                      .dest = event_->rank,
                      .bytes = begun.bytes,
                      .protocol = Protocol::Rdma,
                      .read = true,
                      .receive = {requestId(), begun.type, begun.count, request_->step, request_->event}});
            linkAccess(*message_, requestId());
        }
        if (message_ != nullptr) {
            const event::AccessBegun access = message_->access.value_or(event::AccessBegun());
            message_->room = message_->bytes = std::min(message_->bytes, access.bytes);
            (reads ? message_->send : message_->receive) = {.request = reads ? request_->message.request : 0,
                                                            .type = access.targetType,
                                                            .count = access.targetCount,
                                                            .step = request_->step,
                                                            .event = request_->event,
                                                            .over = true};
        }
    }

    void onRequest(const event::ProtocolChosen& chosen) {
        request_->status.protocol = chosen.protocol;
        if (chosen.protocol == Protocol::Rdma) {
            beginRdma();
            enterIfImplied(request_->begun.kind == RequestKind::Send ? RequestState::Sending
                                                                     : RequestState::Receiving);
        } else if (chosen.protocol == Protocol::SingleCopy) {
            enterIfImplied(RequestState::Receiving);
        } else if (request_->begun.kind == RequestKind::Send &&
                   (chosen.protocol == Protocol::Eager || chosen.protocol == Protocol::Rendezvous)) {
            enterIfImplied(RequestState::Queued);
        }
    }

    void onRequest(const event::ReceivePosted&) {
        rank_->posted.insert(rank_->posted.end(), requestId());
        enterIfImplied(RequestState::Posted);
    }

    void onRequest(const event::RequestCompleted& completed) {
        enter(RequestState::Complete);
        request_->status = completed.status;
        if (request_->message.request == 0) {
            rank_->posted.erase(requestId());
        }
    }

    void onRequest(const event::Matched& matched) {
        rank_->posted.erase(requestId());
        enterIfImplied(RequestState::Matched);
        request_->message = matched.message;
        if (message_ != nullptr) {
            request_->status.protocol = message_->protocol;
            message_->receive.request = requestId();
            message_->receive.type = request_->begun.type;
            message_->receive.count = request_->begun.count;
            message_->receive.step = request_->step;
            message_->receive.event = request_->event;
        }
    }

    void onRequest(const event::RequestReleased& released) {
        request_->released = true;
        if (rank_->awaited.contains(requestId())) {
            unblock(request_->blocksThread);
        } else if (!rank_->awaited.empty() && !released.detached &&
                   !isWindowContext(request_->begun.context)) {
            unblock(event_->subject.thread);
        }
        state_->retiredRequests.emplace_back(event_->rank, requestId());
        if (state_->retiredRequests.size() > RunState::kRetained) {
            const auto [rank, id] = state_->retiredRequests.front();
            state_->ranks[rank].requests.erase(id);
            state_->retiredRequests.pop_front();
        }
    }

    void onMessage(const event::ProtocolChosen& chosen) {
        message_->protocol = chosen.protocol;
        if (isOfSingleCopy(chosen.reason)) {
            message_->read = chosen.protocol == Protocol::SingleCopy;
        }
    }

    void onMessage(const event::MessageUnexpected& unexpected) {
        message_->buffered = unexpected.buffered;
        message_->arrival = state_->cursor;
        rank_->unexpected[message_->arrival] = id_;
        if (message_->protocol == Protocol::Self && unexpected.buffered) {
            message_->send.settled = message_->receive.position = message_->bytes;
        }
    }

    void onMessage(const event::Matched& matched) {
        message_->room = matched.room;
        rank_->unexpected.erase(message_->arrival);
    }

    void onMessage(const event::IovLoaded& loaded) {
        FlowView& flow = loaded.side == Side::Send ? message_->send : message_->receive;
        flow.load = loaded;
        if (loaded.side == Side::Send && loaded.load.target == LoadTarget::Srbuf) {
            flow.settled = loaded.load.last;
        } else if (loaded.load.target == LoadTarget::Packet) {
            flow.position = loaded.load.last;
            flow.settled =
                loaded.side == Side::Send ? flow.position : std::min(flow.position, message_->room);
        }
    }

    void onMessage(const event::Io& io) {
        FlowView& flow = event_->rank == id_.source ? message_->send : message_->receive;
        flow.position = io.position;
        if (flow.load && flow.load->load.target == LoadTarget::User) {
            flow.settled = io.position;
        }
        if (message_->protocol == Protocol::Rdma || message_->protocol == Protocol::SingleCopy) {
            FlowView& passive = message_->read ? message_->send : message_->receive;
            passive.position = passive.settled = io.position;
        }
    }

    void onMessage(const event::MemoryRead& read) {
        onMessage(event::Io{.position = read.header.offset + read.header.length});
    }

    void onMessage(const event::RdmaPosted& rdma) {
        message_->read = rdma.header.type == PacketType::RdmaRead;
    }

    void onMessage(const event::Unpacked& unpacked) {
        message_->receive.settled = unpacked.last;
        if (unpacked.from == CopySource::SendBuffer) {
            message_->send.settled = unpacked.last;
        }
    }

    void onMessage(const event::CancelDecided& decided) {
        if (decided.outcome == CancelOutcome::Withdrawn) {
            rank_->channel.withdraw(message_->dest);
        }
        if (decided.outcome == CancelOutcome::Removed) {
            rank_->unexpected.erase(message_->arrival);
        }
        if (decided.outcome == CancelOutcome::Removed || decided.outcome == CancelOutcome::Withdrawn) {
            endFlow(message_->receive);
        }
    }

    void onMessage(const event::RequestReleased& released) {
        endFlow(released.kind == RequestKind::Send ? message_->send : message_->receive);
    }

    void endFlow(FlowView& flow) {
        flow.over = true;
        if (!message_->send.over || !message_->receive.over) {
            return;
        }
        state_->retiredMessages.push_back(id_);
        if (state_->retiredMessages.size() > RunState::kRetained) {
            state_->messages.erase(state_->retiredMessages.front());
            state_->retiredMessages.pop_front();
        }
    }

    RunState* state_;
    const Event* event_;
    RankView* rank_;
    RequestView* request_;
    MessageId id_;
    MessageView* message_ = nullptr;
};

} // namespace

void RunState::apply(const Event& event, ByteView kept) {
    if (event.detail.index() >= kFirstOfWindows) {
        windows.apply(event, kept, cursor);
    }
    // A packet whose arrival is not recorded would stay on the wire for good.
    if (const auto* sent = event.as<event::PacketSent>();
        sent == nullptr || !callsOnly.contains(sent->header.dest)) {
        wire.apply(event, cursor);
    }
    ++cursor;
    RankView& rank = ranks[event.rank];
    rank.channel.apply(event);
    if (!event.subject.internal) {
        std::visit(Change(*this, rank, event), event.detail);
    }
}

void RunState::renumberFrom(std::int64_t first) {
    if (first == 0) {
        return;
    }
    const auto shift = [first](std::int64_t& index) { index = std::max<std::int64_t>(index - first, 0); };
    // These order the unexpected queue, so they stay apart, and zero stays for none.
    const auto arrivalOf = [first](std::int64_t key) { return key - first - (key > first ? 0 : 1); };
    cursor -= first;
    for (auto& [rank, view] : ranks) {
        shift(view.stepEvent);
        std::ranges::for_each(view.faults, shift, &FaultView::event);
        for (auto& [id, part] : view.collectives) {
            shift(part.event);
        }
        for (auto& [id, request] : view.requests) {
            shift(request.event);
            std::ranges::for_each(request.history, shift, &StateEntered::event);
        }
        for (const auto& [arrival, id] : std::exchange(view.unexpected, {})) {
            view.unexpected[arrivalOf(arrival)] = id;
        }
    }
    for (auto& [id, message] : messages) {
        shift(message.send.event);
        shift(message.receive.event);
        message.arrival = message.arrival != 0 ? arrivalOf(message.arrival) : 0;
    }
    for (auto& [key, call] : calls) {
        shift(call.firstEvent);
    }
    windows.renumberFrom(first);
    shift(callFocus.firstEvent);
    shift(callFocus.roundEndedAt);
    if (callFocus.part) {
        shift(callFocus.part->event);
    }
    for (auto& [route, link] : wire.links) {
        std::ranges::for_each(link.packets, shift, &WirePacket::event);
    }
}

const RequestView* RunState::request(Rank rank, RequestId id) const {
    const RankView* view = lookUp(ranks, rank);
    return view != nullptr ? lookUp(view->requests, id) : nullptr;
}

const MessageView* RunState::message(const MessageId& id) const {
    return lookUp(messages, id);
}

} // namespace rankscope
