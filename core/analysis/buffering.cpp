#include "core/analysis/buffering.h"

#include "core/analysis/deadlock.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

/// So many acts may wait for the end of the run, where more can be told. Past that, memory matters more.
constexpr std::int64_t kBacklog = 200'000;
/// The replay waits for a send's receive until so many acts have piled up behind it.
constexpr std::int64_t kMostBacklog = 1'000'000;
constexpr std::size_t kWaitsTold = 4;

} // namespace

void BufferingFinder::take(const Event& event, const RunState& state) {
    const auto [id, step, internal, thread] = event.subject;
    const auto known = [&](Rank rank) { return rank >= 0 && rank < std::ssize(ranks_); };
    // The replay takes a rank's calls for one sequence, which those of its threads are not.
    if (const auto* begun = event.as<event::StepBegun>();
        begun != nullptr && thread != 0 && !std::exchange(threaded_, true)) {
        list_->add(FindingKind::CheckSkipped, {step, 2}, event.rank, [&] {
            return Finding{
                .ranks = {event.rank},
                .message = findingMessage(
                    "Several threads call MPI, so it was not checked whether sends need buffering.",
                    {fmt::format("Thread {} of rank {} calls {}.", event.subject.thread, event.rank,
                                 state.places.call(event.subject.step, nameOf(begun->op)))},
                    {}),
                .events = {state.cursor - 1},
                .steps = {event.subject.step}};
        });
    }
    if (!known(event.rank) || threaded_) {
        return;
    }
    Replay& replay = ranks_[event.rank];
    // A collective's own messages are left out: another library has other algorithms.
    if (const auto* begun = event.as<event::RequestBegun>()) {
        if (begun->ofUser()) {
            replay.open[id] = {*begun, step, state.cursor - 1, {}, begun->peer == kNullRank};
            append(event.rank, {Act::Kind::Begin, step, id});
        }
    } else if (const auto* call = event.as<event::CollectiveBegun>()) {
        beginCall(event, *call, state);
    } else if (event.as<event::Matched>() != nullptr || event.as<event::Probed>() != nullptr) {
        const RequestView* request = state.request(event.rank, id);
        if (known(messageOf(event).source) && (request == nullptr || request->begun.ofUser())) {
            pair(event.rank, id, messageOf(event), event.as<event::Matched>() != nullptr);
        }
    } else if (event.as<event::RequestReleased>() != nullptr) {
        release(event, state);
    } else if (const auto* stepBegun = event.as<event::StepBegun>();
               stepBegun != nullptr && stepBegun->op == Op::Barrier) {
        append(event.rank, {Act::Kind::EnterBarrier, step});
    } else if (event.as<event::BarrierLeft>() != nullptr) {
        append(event.rank, {Act::Kind::LeaveBarrier, step});
    }
    if (backlog_ > kBacklog + nextCheck_) {
        breakCycles(false);
        if (backlog_ > kMostBacklog) {
            giveUpOnUnreceived();
        }
        nextCheck_ = backlog_;
    }
}

void BufferingFinder::beginCall(const Event& event, const event::CollectiveBegun& begun,
                                const RunState& state) {
    // No library has a rank wait for others than its neighbours.
    if (begun.collectiveNumber == 0 || begun.start == CollectiveStart::Init ||
        isOfNeighbors(begun.collective)) {
        return;
    }
    Call& call = calls_[begun.key()];
    if (call.parts.empty()) {
        call = {begun.name(), begun.ranks};
    }
    call.parts.emplace_back(event.rank, event.subject.request);
    call.lastBegun = state.cursor - 1;
    ranks_[event.rank].open[event.subject.request] = {.begun = {RequestKind::Collective},
                                                      .step = event.subject.step,
                                                      .event = call.lastBegun,
                                                      .call = begun.key()};
    append(event.rank, {Act::Kind::Begin, event.subject.step, event.subject.request});
}

void BufferingFinder::release(const Event& event, const RunState& state) {
    const RequestId id = event.subject.request;
    const auto& released = *event.as<event::RequestReleased>();
    Replay& replay = ranks_[event.rank];
    const RequestView* request = state.request(event.rank, id);
    if (released.kind == RequestKind::Collective ? !replay.open.contains(id)
                                                 : request == nullptr || !request->begun.ofUser()) {
        return;
    }
    Open& open = replay.open[id];
    open.released = state.cursor - 1;
    if (request != nullptr) {
        open.free |= released.detached || request->status.cancelled ||
                     request->status.error == TransferError::PeerLost;
        open.wasEager = !isRendezvous(request->status.protocol);
    }
    const RankView& view = state.ranks.at(event.rank);
    const Act::Kind wait = view.op == Op::Waitany ? Act::Kind::WaitAny : Act::Kind::Wait;
    append(event.rank, {view.op == Op::Test ? Act::Kind::Test : wait, view.step, id});
}

void BufferingFinder::giveUpOnUnreceived() {
    for (bool any = true; any && backlog_ > kMostBacklog;) {
        any = false;
        for (Rank rank = 0; rank < std::ssize(ranks_); ++rank) {
            Replay& replay = ranks_[rank];
            const auto held = replay.open.find(replay.acts.empty() ? 0 : replay.acts.front().request);
            if (held == replay.open.end() || awaitedBy(rank)) {
                continue;
            }
            Open& send = held->second;
            // A request that began before a recording's first event is unknown here.
            if (send.step != 0) {
                list_->add(FindingKind::CheckSkipped, {send.step, 2}, rank, [&] {
                    return Finding{
                        .ranks = {rank},
                        .message = findingMessage(
                            send.call
                                ? "A rank stayed away from a collective for too long to check whether that "
                                  "has to synchronize."
                                : "A message stayed unreceived for too long to check whether its send needs "
                                  "buffering.",
                            {fmt::format("Rank {} {} it at {}.", rank, send.call ? "called" : "sent",
                                         places_->name(send.step))},
                            {}),
                        .events = {send.event},
                        .steps = {send.step}};
                });
            }
            send.free = any = relied_ = true;
            advance(rank);
        }
    }
}

void BufferingFinder::finish() {
    if (threaded_) {
        return;
    }
    // A message that nobody took is a finding of its own, and so is a call that a rank never made.
    for (Replay& replay : ranks_) {
        for (auto& [id, request] : replay.open) {
            const Call* const call = callOf(request);
            request.free |= call != nullptr
                                ? std::ssize(call->parts) < call->ranks
                                : request.begun.kind == RequestKind::Send && request.partner.request == 0;
        }
    }
    for (Rank rank = 0; rank < std::ssize(ranks_); ++rank) {
        advance(rank);
    }
    breakCycles(true);
}

void BufferingFinder::append(Rank rank, Act act) {
    ranks_[rank].acts.push_back(act);
    ++backlog_;
    if (ranks_[rank].acts.size() == 1) {
        advance(rank);
    }
}

void BufferingFinder::pair(Rank rank, RequestId receive, const MessageId& message, bool takesIt) {
    ranks_[rank].open[receive].partner = message;
    Replay& sender = ranks_[message.source];
    if (const auto send = sender.open.find(message.request); takesIt && send != sender.open.end()) {
        send->second.partner = {rank, receive};
        if (!sender.acts.empty() && sender.acts.front().request == message.request) {
            advance(message.source);
        }
    }
}

void BufferingFinder::advance(Rank first) {
    for (std::vector<Rank> woken{first}; !woken.empty();) {
        const Rank rank = woken.back();
        woken.pop_back();
        std::deque<Act>& acts = ranks_[rank].acts;
        for (; !acts.empty() && perform(rank, acts.front(), woken); acts.pop_front()) {
            --backlog_;
        }
    }
}

const BufferingFinder::Call* BufferingFinder::callOf(const Open& request) const {
    const auto found = request.call ? calls_.find(*request.call) : calls_.end();
    return found != calls_.end() ? &found->second : nullptr;
}

bool BufferingFinder::canComplete(const Open& request) const {
    if (request.call) {
        const Call* const call = callOf(request);
        return request.free || call == nullptr || call->entered >= call->ranks;
    }
    const auto [rank, partner] = request.partner;
    return request.free || (partner != 0 && ranks_[rank].begun >= partner);
}

bool BufferingFinder::perform(Rank rank, const Act& act, std::vector<Rank>& woken) {
    Replay& replay = ranks_[rank];
    switch (act.kind) {
    case Act::Kind::Begin:
        replay.begun = act.request;
        if (const Open& request = replay.open[act.request]; request.call) {
            if (Call& call = calls_[*request.call]; ++call.entered == call.ranks) {
                std::ranges::transform(call.parts, std::back_inserter(woken),
                                       &std::pair<Rank, RequestId>::first);
            }
        } else if (request.begun.kind != RequestKind::Send) {
            replay.lastReceive = act.request;
        }
        replay.letThrough.erase(act.request);
        while (!replay.waiters.empty() && replay.waiters.begin()->first <= replay.begun) {
            woken.push_back(replay.waiters.extract(replay.waiters.begin()).value().second);
        }
        return true;
    case Act::Kind::EnterBarrier:
        if (++entered_[++replay.barriers] == std::ssize(ranks_)) {
            entered_.erase(replay.barriers);
            for (Rank other = 0; other < std::ssize(ranks_); ++other) {
                woken.push_back(other);
            }
        }
        return true;
    case Act::Kind::LeaveBarrier: return !entered_.contains(replay.barriers);
    default: break;
    }
    const Open& request = replay.open[act.request];
    if (canComplete(request)) {
        if (const auto call = request.call ? calls_.find(*request.call) : calls_.end();
            call != calls_.end() && ++call->second.left >= call->second.ranks) {
            calls_.erase(call);
        }
        replay.open.erase(act.request);
        return true;
    }
    if (request.partner.request != 0) {
        ranks_[request.partner.source].waiters.emplace(request.partner.request, rank);
    }
    return false;
}

std::optional<Rank> BufferingFinder::awaitedBy(Rank rank) const {
    const Replay& replay = ranks_[rank];
    if (replay.acts.empty()) {
        return std::nullopt;
    }
    if (replay.acts.front().kind == Act::Kind::LeaveBarrier) {
        const auto late = std::ranges::find_if(
            ranks_, [&](const Replay& other) { return other.barriers < replay.barriers; });
        return late != ranks_.end() ? std::optional(static_cast<Rank>(late - ranks_.begin())) : std::nullopt;
    }
    const Open& request = replay.open.at(replay.acts.front().request);
    if (const Call* const call = callOf(request)) {
        const auto late = std::ranges::find_if(
            call->parts, [this](const auto& part) { return ranks_[part.first].begun < part.second; });
        return late != call->parts.end() ? std::optional(late->first) : std::nullopt;
    }
    const MessageId partner = request.partner;
    return partner.request != 0 ? std::optional(partner.source) : std::nullopt;
}

void BufferingFinder::breakCycles(bool final) {
    for (bool broken = true; broken;) {
        anyChoice_.reset();
        std::vector<Rank> freed;
        std::vector<bool> seen(ranks_.size());
        for (Rank start = 0; start < std::ssize(ranks_); ++start) {
            std::vector<Rank> path;
            std::optional<Rank> next = start;
            for (; next && !seen[*next]; next = awaitedBy(*next)) {
                seen[*next] = true;
                path.push_back(*next);
            }
            const std::span cycle(std::ranges::find(path, next), path.end());
            std::ranges::rotate(cycle, std::ranges::min_element(cycle));
            if (breakCycle(cycle, final)) {
                freed.insert(freed.end(), cycle.begin(), cycle.end());
            }
        }
        for (const Rank rank : freed) {
            advance(rank);
        }
        broken = !freed.empty();
    }
}

bool BufferingFinder::breakCycle(std::span<const Rank> cycle, bool final) {
    const auto awaited = [this](Rank rank) -> Open* {
        const RequestId id = ranks_[rank].acts.front().request;
        return id != 0 ? &ranks_[rank].open.at(id) : nullptr;
    };
    // In the run, one of the cycle's waits was over before what it waits for began. A collective is blamed
    // last.
    auto buffered = std::ranges::find_if(cycle, [&](Rank rank) {
        const Open* send = awaited(rank);
        return send != nullptr && send->begun.kind == RequestKind::Send &&
               send->begun.mode != SendMode::Synchronous && send->wasEager;
    });
    if (buffered == cycle.end()) {
        buffered = std::ranges::find_if(cycle, [&](Rank rank) {
            const Call* const call = awaited(rank) != nullptr ? callOf(*awaited(rank)) : nullptr;
            return call != nullptr && awaited(rank)->released < call->lastBegun;
        });
    }
    if (buffered == cycle.end()) {
        return false;
    }
    bool certain = std::ranges::none_of(cycle, [this](Rank rank) { return hasChoice(rank, false); });
    if (!certain && final) {
        for (Rank rank = 0; !anyChoice_ && rank < std::ssize(ranks_); ++rank) {
            anyChoice_ = hasChoice(rank, true) ? std::optional(true) : std::nullopt;
        }
        anyChoice_ = anyChoice_.value_or(false);
        certain = anyChoice_ == false;
    }
    if (certain) {
        std::vector<Rank> fromSender(cycle.size());
        std::ranges::rotate_copy(cycle, buffered, fromSender.begin());
        report(fromSender);
    }
    Open& send = *awaited(*buffered);
    send.free = relied_ = true;
    if (!send.call) {
        ranks_[send.partner.source].letThrough[send.partner.request] = {send.begun.context, *buffered,
                                                                        send.begun.tag};
    }
    return true;
}

bool BufferingFinder::hasChoice(Rank rank, bool onlyOnOffer) const {
    const Replay& replay = ranks_[rank];
    // A test that had failed would have let the program do anything.
    if (!replay.acts.empty() && replay.acts.front().kind == Act::Kind::Test) {
        return true;
    }
    const bool inWaitany = !replay.acts.empty() && replay.acts.front().kind == Act::Kind::WaitAny;
    return std::any_of(replay.open.begin(), replay.open.upper_bound(replay.begun), [&](const auto& entry) {
        const Open& request = entry.second;
        if (inWaitany && entry.first != replay.acts.front().request &&
            (!onlyOnOffer || canComplete(request))) {
            return true;
        }
        // It might have taken what the replay has given to a later receive.
        return request.begun.peer == kAnySource && !canComplete(request) &&
               (!onlyOnOffer || entry.first < replay.lastReceive || isOnOffer(rank, request.begun.pattern()));
    });
}

bool BufferingFinder::isOnOffer(Rank dest, const Envelope& pattern) const {
    for (Rank rank = 0; rank < std::ssize(ranks_); ++rank) {
        const Replay& replay = ranks_[rank];
        if (std::any_of(replay.open.begin(), replay.open.upper_bound(replay.begun), [&](const auto& entry) {
                const event::RequestBegun& send = entry.second.begun;
                return send.kind == RequestKind::Send && send.peer == dest &&
                       (entry.second.free || !canComplete(entry.second)) &&
                       matches(pattern, {send.context, rank, send.tag});
            })) {
            return true;
        }
    }
    return std::ranges::any_of(ranks_[dest].letThrough,
                               [&](const auto& entry) { return matches(pattern, entry.second); });
}

void BufferingFinder::report(const std::vector<Rank>& cycle) {
    const Replay& sender = ranks_[cycle.front()];
    const Open& send = sender.open.at(sender.acts.front().request);
    list_->add(FindingKind::NeedsBuffering, {send.step, 0}, cycle.front(), [&] {
        Finding finding{.ranks = cycle, .cycle = cycle};
        std::vector<std::string> waits;
        for (const Rank rank : std::span(cycle).first(std::min(cycle.size(), kWaitsTold))) {
            const Act& act = ranks_[rank].acts.front();
            const Open* request = act.request != 0 ? &ranks_[rank].open.at(act.request) : nullptr;
            if (request != nullptr) {
                finding.events.push_back(request->event);
            }
            finding.steps.push_back(act.step);
            constexpr std::array kDeeds{"receive", "send", "send", "take part"};
            const char* deed = request == nullptr || request->begun.kind > RequestKind::Collective
                                   ? "enter the barrier"
                                   : kDeeds.at(static_cast<std::size_t>(request->begun.kind));
            waits.push_back(
                fmt::format("Rank {} would wait in {} for rank {} to {}.", rank,
                            places_->ofProgram() ? places_->call(act.step, {}) : places_->name(act.step),
                            awaitedBy(rank).value_or(rank), deed));
        }
        if (cycle.size() > kWaitsTold) {
            waits.push_back(fmt::format("The cycle goes on through {}.",
                                        counted(std::ssize(cycle) - std::int64_t{kWaitsTold}, "more rank")));
        }
        if (const Call* const call = callOf(send)) {
            finding.message = findingMessage(
                fmt::format("The run went on only because {} did not synchronize: rank {} left it before all "
                            "ranks had "
                            "come. More data or another MPI library would deadlock in the cycle {}.",
                            places_->theCall(send.step, call->name), cycle.front(), cycleText(cycle)),
                waits,
                "Make the collective and the other calls come in the same order on all ranks, or use "
                "non-blocking calls.");
            return finding;
        }
        finding.message = findingMessage(
            fmt::format("The run went on only because rank {}'s send of {} was eager. A larger message or "
                        "another MPI library would deadlock in the cycle {}.",
                        cycle.front(), formatBytes(send.begun.bytes), cycleText(cycle)),
            waits,
            fmt::format("Post the receive before waiting for the send, with {}.",
                        callsThatPostFirst(*places_)));
        return finding;
    });
}

} // namespace rankscope
