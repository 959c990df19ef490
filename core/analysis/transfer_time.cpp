#include "core/analysis/transfer_time.h"

#include <algorithm>
#include <numeric>

namespace rankscope {
namespace {

/// Adds up the time during which something holds.
class Meter {
public:
    void set(bool on, std::int64_t time) {
        total_ = at(time);
        on_ = on;
        since_ = time;
    }

    [[nodiscard]] std::int64_t at(std::int64_t time) const { return total_ + (on_ ? time - since_ : 0); }

private:
    bool on_ = false;
    std::int64_t since_ = 0;
    std::int64_t total_ = 0;
};

struct Copy {
    CopyKind kind = CopyKind::IntoSrbuf;
    std::int64_t bytes = 0;
};

/// The copy that has just ended, if the event tells of one.
std::optional<Copy> copyIn(const Event& event) {
    if (const auto* loaded = event.as<event::IovLoaded>()) {
        const std::int64_t bytes = loaded->load.last - loaded->load.first;
        if (loaded->load.target == LoadTarget::Packet) {
            return Copy{loaded->side == Side::Send ? CopyKind::IntoPacket : CopyKind::OutOfPacket, bytes};
        }
        if (loaded->load.target == LoadTarget::Srbuf && loaded->side == Side::Send) {
            return Copy{CopyKind::IntoSrbuf, bytes};
        }
    } else if (const auto* out = event.as<event::CopiedOut>()) {
        return Copy{CopyKind::IntoPacket, out->moved};
    } else if (const auto* in = event.as<event::CopiedIn>()) {
        return Copy{CopyKind::OutOfPacket, in->moved};
    } else if (const auto* read = event.as<event::MemoryRead>()) {
        return Copy{CopyKind::FromSender, read->header.length};
    } else if (const auto* unpacked = event.as<event::Unpacked>()) {
        const CopyKind staged =
            unpacked->from == CopySource::Srbuf ? CopyKind::OutOfSrbuf : CopyKind::OutOfTmp;
        return Copy{unpacked->from == CopySource::SendBuffer ? CopyKind::ToSelf : staged,
                    unpacked->last - unpacked->first};
    } else if (const auto* own = event.as<event::MessageUnexpected>();
               own != nullptr && own->buffered && own->message.source == event.rank) {
        return Copy{CopyKind::IntoTmp, own->bytes};
    }
    return std::nullopt;
}

class Timer {
public:
    Timer(RunState start, std::optional<MessageId> only, std::function<void(const TransferTime&)> take)
        : state_(std::move(start)), only_(only), take_(std::move(take)) {}

    void take(const Event& event) {
        state_.apply(event);
        now_ = event.time;
        if (!event.subject.internal) {
            follow(event);
        }
        ranks_[event.rank].lastEvent = now_;
        if (event.as<event::StepBegun>() != nullptr || event.as<event::CallReturned>() != nullptr ||
            event.as<event::RankFinished>() != nullptr) {
            updateComputing(event.rank);
        } else if (const auto* sent = event.as<event::PacketSent>()) {
            updateStarved({event.rank, sent->header.dest});
        } else if (const auto* received = event.as<event::PacketReceived>()) {
            updateStarved({event.rank, received->header.source});
            countCrossing(received->header);
        } else if (const PacketHeader* const operation = listedPacket(event)) {
            countCrossing(*operation);
        }
    }

    /// Gives out the transfers that have not finished.
    void finish() {
        for (auto& [id, transfer] : open_) {
            charge(transfer, transfer.time.view.dest, std::nullopt);
            settle(transfer, transfer.time.view.receive.request == 0 ? std::optional(now_) : std::nullopt);
            handOut(transfer);
        }
    }

private:
    struct RankClock {
        Meter computing;
        std::int64_t lastEvent = 0;
    };

    struct Stretch {
        std::int64_t end = 0;
        TimeCause cause = TimeCause::Wire;
    };

    struct Open {
        TransferTime time;
        std::int64_t begun = 0;
        std::int64_t charged = 0; ///< the time up to which it has been given to causes
        TimeCause cause = TimeCause::Wire;
        std::array<bool, 2> queued{}; ///< a packet of the sender, or of the receiver
        bool stalled = false;         ///< the sender has been idle for all that the events tell
        bool matched = false;
        std::vector<Stretch> early; ///< until the match tells when the receive began
        int completions = 0;
        // The meters of the sender and the receiver, when it was last charged.
        std::array<std::int64_t, 2> computing{};
        std::array<std::int64_t, 2> starved{};

        [[nodiscard]] Route route(std::size_t side) const {
            return side == 0 ? Route{time.message.source, time.view.dest}
                             : Route{time.view.dest, time.message.source};
        }
    };

    [[nodiscard]] const ConnectionView* connection(Route route) const {
        const auto rank = state_.ranks.find(route.source);
        if (rank == state_.ranks.end() || !rank->second.channel.connections.contains(route.dest)) {
            return nullptr;
        }
        return &rank->second.channel.connections.at(route.dest);
    }

    void countCrossing(const PacketHeader& header) {
        if (!carriesPayload(header.type) && !isRdmaOperation(header.type)) {
            return;
        }
        const bool pulled = header.type == PacketType::RdmaRead;
        crossed_[pulled ? Route{header.dest, header.source} : Route{header.source, header.dest}] +=
            header.length;
        if (const auto own = open_.find(messageOf(header)); own != open_.end()) {
            own->second.time.rivalBytes -= header.length;
        }
    }

    void handOut(Open& transfer) {
        transfer.time.rivalBytes += crossed_[transfer.route(0)];
        for (const std::size_t side : {0, 1}) {
            const Route route = transfer.route(side);
            for (const FaultView& struck : state_.ranks[route.source].faults) {
                const event::FaultInjected& fault = struck.fault;
                const bool lifted = fault.fault == FaultKind::Stall && !struck.isForGood() &&
                                    struck.time + fault.amount <= transfer.begun;
                if (fault.fault <= FaultKind::Cut && struck.concerns(route.dest) && !lifted) {
                    transfer.time.fault = fault.fault;
                }
            }
        }
        take_(transfer.time);
    }

    void updateComputing(Rank rank) {
        const auto view = state_.ranks.find(rank);
        ranks_[rank].computing.set(view != state_.ranks.end() &&
                                       (view->second.op == Op::Compute || view->second.returned) &&
                                       !view->second.finished,
                                   now_);
    }

    void updateStarved(Route route) {
        starved_[route].set(connection(route) != nullptr && connection(route)->outOfTokens(), now_);
    }

    void follow(const Event& event) {
        const RequestView* request = state_.request(event.rank, event.subject.request);
        const MessageId id =
            messageOf(event).request == 0 && request != nullptr ? request->message : messageOf(event);
        const MessageView* view = state_.message(id);
        if (view == nullptr) {
            return;
        }
        // A read of a window has no send, so its message is known only with its protocol.
        const bool begins = view->protocol == Protocol::Rdma && view->read
                                ? event.as<event::ProtocolChosen>() != nullptr
                                : event.as<event::RequestBegun>() != nullptr;
        if (begins && (only_ ? *only_ == id : !steersWindow(view->envelope.context, view->envelope.tag))) {
            Open& transfer = open_[id] = {{id, *view}, now_, now_};
            transfer.time.rivalBytes = -crossed_[transfer.route(0)];
            // A target makes no call, so neither side is late for the other.
            transfer.matched = isWindowContext(view->envelope.context);
            for (const std::size_t side : {0, 1}) {
                updateComputing(transfer.route(side).source);
                updateStarved(transfer.route(side));
            }
            charge(transfer, event.rank, std::nullopt);
        }
        const auto found = open_.find(id);
        if (found == open_.end() || event.as<event::RequestReleased>() != nullptr ||
            event.as<event::RankBlocked>() != nullptr) {
            return;
        }
        Open& transfer = found->second;
        const std::optional<Copy> copy = copyIn(event);
        const bool idled = copy && event.rank == id.source && std::exchange(transfer.stalled, false);
        // A single copy is the transfer itself, so it counts as the wire.
        const bool packed = copy && !idled && copy->kind != CopyKind::FromSender;
        charge(transfer, event.rank, packed ? std::optional(ranks_[event.rank].lastEvent) : std::nullopt);
        if (copy) {
            transfer.time.copiedBytes[static_cast<std::size_t>(copy->kind)] += copy->bytes;
        }
        transfer.time.view = *view;
        transfer.time.callsOnly |= state_.callsOnly.contains(event.rank);
        if (event.as<event::Matched>() != nullptr && request != nullptr) {
            settle(transfer, request->time);
        }
        turn(transfer, event, request);
        if (transfer.time.finished) {
            settle(transfer, std::nullopt);
            handOut(transfer);
            open_.erase(found);
        }
    }

    /// Gives out the time since the transfer's last event. `rank` has the event that ends it.
    void charge(Open& transfer, Rank rank, std::optional<std::int64_t> copyingSince) {
        const std::int64_t packing = copyingSince ? now_ - std::max(*copyingSince, transfer.charged) : 0;
        const auto give = [&](TimeCause cause, std::int64_t most) {
            const std::int64_t end = cause == TimeCause::Packing ? now_ : now_ - packing;
            const std::int64_t part = std::min(most, end - transfer.charged);
            if (part <= 0) {
                return;
            }
            transfer.charged += part;
            if (transfer.matched) {
                transfer.time.nanoseconds[static_cast<std::size_t>(cause)] += part;
            } else {
                transfer.early.push_back({transfer.charged, cause});
            }
        };
        std::array<std::int64_t, 2> computed{};
        std::int64_t starved = 0;
        for (const std::size_t side : {0, 1}) {
            const Route route = transfer.route(side);
            const std::int64_t computing = ranks_[route.source].computing.at(now_);
            computed[side] = computing - std::exchange(transfer.computing[side], computing);
            const std::int64_t total = starved_[route].at(now_);
            const std::int64_t more = total - std::exchange(transfer.starved[side], total);
            starved += transfer.queued[side] ? more : 0;
        }
        // A rank that computes makes no progress, so what waited for it found it late.
        const bool onSender = rank == transfer.time.message.source;
        give(onSender ? TimeCause::LateSender : TimeCause::LateReceiver, computed[onSender ? 0 : 1]);
        give(TimeCause::Tokens, starved);
        give(transfer.cause, now_);
        give(TimeCause::Packing, now_);
    }

    /// Divides the time so far, now that it is known when the receive began.
    static void settle(Open& transfer, std::optional<std::int64_t> receiveBegun) {
        if (std::exchange(transfer.matched, true)) {
            return;
        }
        const auto add = [&](TimeCause cause, std::int64_t time) {
            transfer.time.nanoseconds[static_cast<std::size_t>(cause)] += std::max<std::int64_t>(time, 0);
        };
        const std::int64_t posted = receiveBegun.value_or(transfer.begun);
        add(TimeCause::LateSender, transfer.begun - posted);
        add(TimeCause::LateReceiver, posted - transfer.begun);
        std::int64_t start = transfer.begun;
        for (const Stretch& stretch : std::exchange(transfer.early, {})) {
            add(stretch.cause, stretch.end - std::max(std::exchange(start, stretch.end), posted));
        }
    }

    /// In an access by RDMA the target has no request to complete.
    static int absentSideOf(const MessageView& view) {
        if (view.protocol != Protocol::Rdma) {
            return 0;
        }
        return view.read ? 1 : 2;
    }

    static void noteProtocol(Open& transfer, const event::ProtocolChosen& chosen) {
        transfer.time.reason = isOfSingleCopy(chosen.reason) ? transfer.time.reason : chosen.reason;
        transfer.cause = chosen.protocol == Protocol::SingleCopy ? TimeCause::Wire : transfer.cause;
        transfer.completions |= absentSideOf(transfer.time.view);
    }

    /// Notes what the transfer waits for from now on.
    void turn(Open& transfer, const Event& event, const RequestView* request) const {
        const std::size_t side = event.rank == transfer.time.message.source ? 0 : 1;
        // The answer to a synchronous send leaves while its data may still be coming.
        const bool beside = side == 1 && transfer.time.view.protocol == Protocol::Eager;
        const auto wait = [&](Rank dest, WaitReason reason) {
            const ConnectionView* view = connection({event.rank, dest});
            const TimeCause open = reason == WaitReason::SendTokens ? TimeCause::Tokens : TimeCause::Wire;
            const TimeCause cause =
                view == nullptr || view->state == ConnectionChange::Connecting ? TimeCause::Handshake : open;
            transfer.cause = beside ? transfer.cause : cause;
            transfer.queued[side] = true;
        };
        if (const auto* chosen = event.as<event::ProtocolChosen>()) {
            noteProtocol(transfer, *chosen);
        } else if (const auto* queued = event.as<event::PacketQueued>()) {
            wait(queued->dest, queued->reason);
        } else if (const auto* stalled = event.as<event::SendStalled>()) {
            wait(stalled->dest, stalled->reason);
            transfer.stalled = side == 0;
        } else if (const PacketHeader* sent = listedPacket(event)) {
            const bool data = carriesPayload(sent->type) || isRdmaOperation(sent->type);
            transfer.cause = data || beside ? TimeCause::Wire : TimeCause::Handshake;
            transfer.queued[side] = false;
        } else if (const auto* completed = event.as<event::RequestCompleted>();
                   completed != nullptr && request != nullptr) {
            transfer.completions |= request->begun.kind == RequestKind::Send ? 1 : 2;
            transfer.cause = transfer.completions == 2 ? TimeCause::Handshake : transfer.cause;
            transfer.time.finished = transfer.completions == 3 || completed->status.cancelled;
        }
    }

    RunState state_;
    std::optional<MessageId> only_;
    std::function<void(const TransferTime&)> take_;
    std::int64_t now_ = 0;
    std::map<MessageId, Open> open_;
    std::map<Rank, RankClock> ranks_;
    std::map<Route, Meter> starved_;
    std::map<Route, std::int64_t> crossed_; ///< bytes of payload
};

} // namespace

std::int64_t TransferTime::total() const {
    return std::reduce(nanoseconds.begin(), nanoseconds.end());
}

TimeCause TransferTime::mainCause() const {
    return static_cast<TimeCause>(std::ranges::max_element(nanoseconds) - nanoseconds.begin());
}

std::vector<CopyKind> TransferTime::copies() const {
    std::vector<CopyKind> kinds;
    for (std::size_t kind = 0; kind < copiedBytes.size(); ++kind) {
        if (copiedBytes[kind] > 0) {
            kinds.push_back(static_cast<CopyKind>(kind));
        }
    }
    return kinds;
}

Result<> timeTransfers(EventReader& reader, std::int64_t cursor,
                       const std::function<void(const TransferTime&)>& take, Progress* progress) {
    RS_ASSIGN(const RunState* const start, reader.stateAt(0));
    Timer timer(*start, std::nullopt, take);
    RS_TRY(reader.recording().scan(0, cursor, progress,
                                   [&](std::int64_t, const Event& event, ByteView) { timer.take(event); }));
    timer.finish();
    return {};
}

Result<TransferTime> timeTransfer(EventReader& reader, const MessageView& message, std::int64_t cursor) {
    RS_ASSIGN(const RunState* const start, reader.stateAt(message.send.event));
    TransferTime time;
    Timer timer(*start, MessageId{message.envelope.source, message.send.request},
                [&](const TransferTime& taken) { time = taken; });
    for (std::int64_t index = message.send.event; index < cursor && !time.finished; ++index) {
        RS_ASSIGN(const Record* const record, reader.at(index));
        timer.take(record->event);
    }
    timer.finish();
    return time;
}

} // namespace rankscope
