#include "tests/support/invariants.h"

#include "core/events/event.h"

#include <fmt/format.h>

#include <deque>

namespace rankscope {
namespace {

using RequestName = std::pair<Rank, RequestId>;

void require(bool condition, const char* invariant) {
    if (!condition) {
        throw std::logic_error(invariant);
    }
}

bool fits(const event::RequestBegun& receive, Rank source, const event::RequestBegun& send) {
    return receive.context == send.context && (receive.peer == kAnySource || receive.peer == source) &&
           (receive.tag == kAnyTag || receive.tag == send.tag);
}

/// Packets keep their order on a link, and matches are those that MPI's rules demand.
class Order {
public:
    void take(const Event& event) {
        require(std::exchange(time_, event.time) <= event.time, "order: time runs backwards");
        const RequestId id = event.subject.request;
        if (const auto* sent = event.as<event::PacketSent>();
            sent != nullptr && !isHandshake(sent->header.type)) {
            inFlight_[{event.rank, sent->header.dest}].push_back(sent->header);
        } else if (const auto* received = event.as<event::PacketReceived>();
                   received != nullptr && !isHandshake(received->header.type)) {
            std::deque<PacketHeader>& link = inFlight_[{received->header.source, event.rank}];
            require(!link.empty() && link.front() == received->header,
                    "order: a packet is not the oldest that was sent");
            link.pop_front();
        } else if (const auto* begun = event.as<event::RequestBegun>();
                   begun != nullptr && begun->kind != RequestKind::Probe) {
            (begun->kind == RequestKind::Send ? unmatched_[{event.rank, begun->peer}]
                                              : posted_[event.rank])[id] = *begun;
        } else if (const auto* chosen = event.as<event::ProtocolChosen>();
                   chosen != nullptr && chosen->protocol == Protocol::Rdma) {
            forget(event.rank, id, true);
        } else if (const auto* matched = event.as<event::Matched>()) {
            match(event.rank, id, matched->message);
        } else if (const auto* cancel = event.as<event::CancelDecided>();
                   cancel != nullptr && cancel->outcome == CancelOutcome::Removed) {
            unmatched_[{cancel->message.source, event.rank}].erase(cancel->message.request);
        } else if (const auto* completed = event.as<event::RequestCompleted>()) {
            forget(event.rank, id, completed->status.cancelled);
        }
    }

    void finish() const {
        for (const auto& [route, packets] : inFlight_) {
            require(packets.empty(), "bytes: a packet never arrived");
        }
    }

private:
    using Requests = std::map<RequestId, event::RequestBegun>;

    void forget(Rank rank, RequestId id, bool sendToo) {
        posted_[rank].erase(id);
        for (auto& [route, sends] : unmatched_) {
            sends.erase(sendToo && route.source == rank ? id : 0);
        }
    }

    void match(Rank rank, RequestId id, const MessageId& message) {
        Requests& sends = unmatched_[{message.source, rank}];
        Requests& receives = posted_[rank];
        require(sends.contains(message.request) && receives.contains(id),
                "order: a message or receive matches twice");
        const auto oldestSend = std::ranges::find_if(
            sends, [&](const auto& send) { return fits(receives[id], message.source, send.second); });
        require(oldestSend != sends.end() && oldestSend->first == message.request,
                "order: a message overtakes another");
        const auto oldestReceive = std::ranges::find_if(receives, [&](const auto& receive) {
            return fits(receive.second, message.source, oldestSend->second);
        });
        require(oldestReceive->first == id, "order: a receive overtakes another");
        sends.erase(oldestSend);
        receives.erase(oldestReceive);
    }

    std::int64_t time_ = 0;
    std::map<Route, std::deque<PacketHeader>> inFlight_;
    std::map<Route, Requests> unmatched_;
    std::map<Rank, Requests> posted_;
};

/// Loads, fragments and unpacking each cover a message once, from its start and without a gap.
class Coverage {
public:
    void take(const Event& event) {
        if (const auto* loaded = event.as<event::IovLoaded>()) {
            Covered& covered = messages_[loaded->message];
            extend(loaded->side == Side::Send ? covered.sent : covered.received, loaded->load.first,
                   loaded->load.last);
            require(loaded->load.last > loaded->load.first, "bytes: a load is empty");
            covered.placed += loaded->side == Side::Receive && loaded->load.target == LoadTarget::User
                                  ? loaded->load.last - loaded->load.first
                                  : 0;
            covered.inPackets = covered.inPackets ||
                                (loaded->side == Side::Receive && loaded->load.target == LoadTarget::Packet);
        } else if (const PacketHeader* sent = listedPacket(event);
                   sent != nullptr && (carriesPayload(sent->type) || isRdmaOperation(sent->type))) {
            extend(messages_[messageOf(*sent)].moved, sent->offset, sent->offset + sent->length);
        } else if (const auto* unpacked = event.as<event::Unpacked>()) {
            extend(messages_[unpacked->message].placed, unpacked->first, unpacked->last);
        } else if (const auto* matched = event.as<event::Matched>()) {
            matches_[{event.rank, event.subject.request}] = matched->message;
        } else if (const auto* completed = event.as<event::RequestCompleted>()) {
            if (const auto match = matches_.extract({event.rank, event.subject.request});
                match && completed->status.error != TransferError::PeerLost) {
                complete(messages_[match.mapped()], completed->status);
            }
        }
    }

private:
    struct Covered {
        std::int64_t sent = 0;
        std::int64_t moved = 0;
        std::int64_t received = 0;
        std::int64_t placed = 0; ///< in the receive buffer
        bool inPackets = false;
    };

    static void extend(std::int64_t& end, std::int64_t first, std::int64_t last) {
        require(std::exchange(end, last) == first, "bytes: some are skipped or moved twice");
    }

    static void complete(const Covered& covered, const Status& status) {
        require(covered.inPackets || covered.placed == status.bytes,
                "bytes: the buffer got more or fewer than the status says");
        require(status.protocol == Protocol::Self ||
                    (covered.moved == covered.received && covered.moved >= status.bytes),
                "bytes: a receive completes without all that was sent");
    }

    std::map<MessageId, Covered> messages_;
    std::map<RequestName, MessageId> matches_;
};

/// Tokens and credits are neither made nor lost.
class Accounts {
public:
    explicit Accounts(const Lab& lab)
        : lab_(&lab), share_(lab.settings.tuning.unexpectedLimit / lab.ranks()) {}

    void take(const Event& event) {
        if (const auto* changed = event.as<event::ConnectionChanged>()) {
            Account& account = accounts_[{event.rank, changed->peer}];
            account.tokens = changed->change == ConnectionChange::Open ? changed->tokens : account.tokens;
            account.lost = account.lost || changed->change == ConnectionChange::Lost;
        } else if (const auto* sent = event.as<event::PacketSent>()) {
            send(sent->header);
        } else if (const auto* received = event.as<event::PacketReceived>()) {
            receive(received->header);
        } else if (const auto* returned = event.as<event::SendTokensReturned>()) {
            require((sendTokens_[event.rank] -= returned->tokens) >= 0,
                    "tokens: more send tokens return than were taken");
        } else if (!event.subject.internal) {
            follow(event);
        }
    }

    void finish() const {
        for (const auto& [route, account] : accounts_) {
            require(account.tokens == 0 ||
                        (account.tokensOut == account.tokensOwed && 2 * account.tokensOwed < account.tokens),
                    "tokens: some never came back");
            const std::int64_t owed = account.creditsConsumed - account.creditsPaid;
            require(route.source == route.dest || owed == 0 || 2 * owed < share_,
                    "credits: some never came back");
        }
    }

private:
    /// Of what goes along one route.
    struct Account {
        std::int64_t tokens = 0;
        std::int64_t tokensOut = 0;
        std::int64_t tokensOwed = 0;
        std::int64_t creditsOut = 0;
        std::int64_t creditsArriving = 0;
        std::int64_t creditsConsumed = 0;
        std::int64_t creditsPaid = 0;
        bool lost = false;
    };

    static bool takesToken(const PacketHeader& header) {
        return !isHandshake(header.type) && header.type != PacketType::Credit;
    }

    void send(const PacketHeader& header) {
        Account& there = accounts_[{header.source, header.dest}];
        Account& back = accounts_[{header.dest, header.source}];
        if (takesToken(header) && there.tokens > 0) {
            require(++there.tokensOut <= there.tokens, "tokens: a packet goes without one");
            require(lab_->settings.channel != ChannelKind::Gm ||
                        ++sendTokens_[header.source] <= lab_->settings.tuning.sendTokens,
                    "tokens: a packet goes without a send token");
        }
        require((back.tokensOwed -= header.tokens) >= 0, "tokens: more are given back than came");
        require((back.creditsPaid += header.credits) <= back.creditsConsumed,
                "credits: more are given back than were consumed");
    }

    void receive(const PacketHeader& header) {
        accounts_[{header.source, header.dest}].tokensOwed += takesToken(header) ? 1 : 0;
        Account& own = accounts_[{header.dest, header.source}];
        own.tokensOut -= header.tokens;
        // The engine sees a packet with a body only when that is whole.
        own.creditsArriving += header.credits;
        if (carriesPayload(header.type) || !header.has(PacketFlag::More)) {
            own.creditsOut -= std::exchange(own.creditsArriving, 0);
        }
    }

    void follow(const Event& event) {
        const RequestName name{event.rank, event.subject.request};
        const auto* cancel = event.as<event::CancelDecided>();
        if (const auto* begun = event.as<event::RequestBegun>()) {
            peer_ = isWindowContext(begun->context) ? kNullRank : begun->peer;
        } else if (const auto* chosen = event.as<event::ProtocolChosen>();
                   chosen != nullptr && !isOfSingleCopy(chosen->reason) && peer_ >= 0 &&
                   peer_ != event.rank) {
            Account& account = accounts_[{event.rank, peer_}];
            require(account.lost || chosen->shareLeft == share_ - account.creditsOut,
                    "credits: the sender has miscounted its share");
            if (chosen->protocol == Protocol::Eager && !account.lost) {
                costs_[name] = {peer_, chosen->bytes + kHeaderSize};
                require((account.creditsOut += chosen->bytes + kHeaderSize) <= share_,
                        "credits: a send passes its share");
            }
        } else if (cancel != nullptr && cancel->outcome == CancelOutcome::Withdrawn &&
                   costs_.contains(name)) {
            accounts_[{event.rank, costs_[name].first}].creditsOut -= costs_[name].second;
        } else if (event.as<event::Matched>() != nullptr ||
                   (cancel != nullptr && cancel->outcome == CancelOutcome::Removed)) {
            if (const auto cost = costs_.extract({messageOf(event).source, messageOf(event).request})) {
                accounts_[{cost.key().first, event.rank}].creditsConsumed += cost.mapped().second;
            }
        }
    }

    const Lab* lab_;
    std::int64_t share_;
    Rank peer_ = 0; ///< of the request that has just begun, if that counts against a share
    std::map<Route, Account> accounts_;
    std::map<Rank, std::int64_t> sendTokens_;
    std::map<RequestName, std::pair<Rank, std::int64_t>> costs_;
};

/// Each request goes from state to state, and is freed once, when it is complete. So is each work request.
class Lifetimes {
public:
    void take(const Event& event) {
        const RequestName name{event.rank, event.subject.request};
        const auto move = [&](RequestState from, RequestState to) {
            require(open_.contains(name) && std::exchange(open_[name], to) == from,
                    "requests: one is not in the state that it leaves");
        };
        if (event.as<event::RequestBegun>() != nullptr) {
            require(open_.emplace(name, RequestState::Created).second, "requests: an id is used twice");
        } else if (const auto* changed = event.as<event::StateChanged>()) {
            move(changed->from, changed->to);
        } else if (const auto* completed = event.as<event::RequestCompleted>()) {
            move(completed->from, RequestState::Complete);
        } else if (event.as<event::RequestReleased>() != nullptr) {
            move(RequestState::Complete, RequestState::Complete);
            open_.erase(name);
        }
        work_ += (event.as<event::WorkPosted>() != nullptr ? 1 : 0) -
                 (event.as<event::WorkCompleted>() != nullptr ? 1 : 0);
    }

    void finish() const {
        require(open_.empty(), "requests: one has leaked");
        // The handshake's work is posted before it is told of, and may complete after.
        require(work_ <= 0, "requests: a work request never completed");
    }

private:
    std::map<RequestName, RequestState> open_;
    std::int64_t work_ = 0;
};

} // namespace

std::string brokenInvariant(const Lab& lab, std::span<const Event> events, bool whole) {
    Order order;
    Coverage coverage;
    Accounts accounts(lab);
    Lifetimes lifetimes;
    std::size_t index = 0;
    try {
        for (; index < events.size(); ++index) {
            order.take(events[index]);
            coverage.take(events[index]);
            accounts.take(events[index]);
            lifetimes.take(events[index]);
        }
        if (whole) {
            order.finish();
            accounts.finish();
            lifetimes.finish();
        }
    } catch (const std::logic_error& broken) {
        return fmt::format("{}, at event {}", broken.what(), index + 1);
    }
    return {};
}

} // namespace rankscope
