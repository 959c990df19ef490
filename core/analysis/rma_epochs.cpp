#include "core/analysis/rma_epochs.h"

#include "core/analysis/window_text.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

std::string fixOf(WindowFault fault, bool ofProgram) {
    switch (fault) {
    case WindowFault::NoEpoch:
        return ofProgram ? "Open an epoch first, with MPI_Win_fence, MPI_Win_lock or MPI_Win_start. A fence "
                           "with MPI_MODE_NOSUCCEED opens none."
                         : "Put a fence, or a lock of the target, before it.";
    case WindowFault::NotLocked: return "Lock the same target first.";
    case WindowFault::LockedAlready: return "Unlock it first.";
    case WindowFault::NotStarted:
    case WindowFault::NotPosted: return "Open the epoch first, and close it once.";
    case WindowFault::EpochOpen: return "Close that epoch first, with the call that goes with its opening.";
    case WindowFault::OutsideWindow:
        return ofProgram ? "Check the displacement, which counts in the target's disp_unit, and the size of "
                           "the target's window, which counts in bytes."
                         : "Lower 'at' or the count, or make the window larger.";
    default: return "Make both sides the same size.";
    }
}

std::string causeOf(const event::WindowRefused& refused, Rank target, const Places& places) {
    if (refused.refusal == WindowFault::OutsideWindow) {
        return fmt::format("An access reaches outside its window. It names {} of {}, {}.",
                           byteRangeText(refused.displacement, refused.bytes),
                           memoryPhrase(places, refused.window, target),
                           refused.message.request != 0 ? "and not all of that is attached"
                                                        : "which has " + formatBytes(refused.room));
    }
    if (refused.refusal == WindowFault::TooLong) {
        return fmt::format("An access moves {}, and its other side has room for {}.",
                           formatBytes(refused.bytes), formatBytes(refused.room));
    }
    if (refused.refusal == WindowFault::NoEpoch) {
        return fmt::format("An access to {} lies outside an epoch.",
                           memoryPhrase(places, refused.window, target));
    }
    return fmt::format("A call on {} is out of order, since {}.", places.windowPhrase(refused.window, target),
                       reasonText(refused.refusal));
}

FindingKind kindOf(WindowFault fault) {
    if (fault == WindowFault::OutsideWindow) {
        return FindingKind::BufferOverrun;
    }
    return fault == WindowFault::TooLong ? FindingKind::Truncate : FindingKind::RmaEpoch;
}

std::string callOf(const RunState& state, Rank rank, StepNumber step) {
    const auto view = state.ranks.find(rank);
    return state.places.ofProgram() || view == state.ranks.end() || view->second.step != step
               ? state.places.call(step, "step")
               : state.places.call(step, nameOf(view->second.op));
}

} // namespace

std::optional<Rank> EpochChecker::noteRefusal(const Event& event, const RunState& state) {
    const auto& refused = *event.as<event::WindowRefused>();
    const MessageView* const message = state.message(refused.message);
    const bool atTarget = refused.message.request != 0;
    const Rank origin = atTarget ? refused.peer : event.rank;
    const StepNumber step = message != nullptr ? message->send.step : event.subject.step;
    const bool ofAccess =
        refused.refusal == WindowFault::NoEpoch || refused.refusal >= WindowFault::OutsideWindow;
    const auto describe = [&] {
        std::vector lines{fmt::format("It is rank {}'s {}.", origin, callOf(state, origin, step))};
        if (refused.otherStep != 0) {
            lines.push_back(fmt::format("That epoch is the one of {}.",
                                        state.places.ofProgram() ? state.places.call(refused.otherStep, {})
                                                                 : state.places.name(refused.otherStep)));
        }
        Finding finding{.ranks = {origin},
                        .message = findingMessage(
                            causeOf(refused, ofAccess && !atTarget ? refused.peer : event.rank, state.places),
                            lines, fixOf(refused.refusal, state.places.ofProgram())),
                        .events = {state.cursor - 1},
                        .steps = {step, refused.otherStep}};
        std::erase(finding.steps, 0);
        return finding;
    };
    const bool listed = list_->add(kindOf(refused.refusal), {step, refused.otherStep}, origin, describe,
                                   refused.returned ? Leniency::Returned : Leniency::None);
    return listed ? std::optional(origin) : std::nullopt;
}

void EpochChecker::take(const Event& event, ByteView kept, const RunState& state) {
    places_ = &state.places;
    const auto ifChecked = [&](WindowId id, const Sync& call, auto use) {
        if (const WindowView* const view = state.windows.view(id, event.rank);
            view != nullptr && view->made.checked && places_->ofProgram()) {
            use(windows_[{id, view->made.leader}],
                Deed{event.rank, event.subject.step, state.cursor - 1, call});
        }
    };
    if (const auto* begun = event.as<event::AccessBegun>()) {
        ifChecked(begun->window, {}, [&](Shared& window, const Deed& deed) {
            checkAccess(window, deed, *begun, state.windows.view(begun->window, event.rank)->epochs.fenced);
        });
    } else if (const auto* sync = event.as<event::SyncBegun>()) {
        ifChecked(sync->window, sync->call,
                  [&](Shared& window, const Deed& deed) { beginSync(window, deed, kept); });
    } else if (const auto* ended = event.as<event::SyncEnded>()) {
        ifChecked(ended->window, ended->call, [&](Shared& window, const Deed& deed) {
            if (deed.call.sync == SyncKind::Lock) {
                checkLock(window, deed);
            } else if (deed.call.sync == SyncKind::Start) {
                checkStart(window, deed.rank, true);
            } else if (deed.call.sync == SyncKind::Wait) {
                window.members[deed.rank].exposure = {};
            }
        });
    } else if (const auto* changed = event.as<event::WindowChanged>();
               changed != nullptr && changed->change == WindowChange::Freed) {
        windows_.erase({changed->window, changed->leader});
    }
}

void EpochChecker::checkAccess(Shared& window, const Deed& deed, const event::AccessBegun& begun,
                               bool inFence) {
    Member& own = window.members[deed.rank];
    if (isLocal(begun.access)) {
        own.store = begun.access == AccessKind::Store ? deed : own.store;
        return;
    }
    const Member& target = window.members[begun.peer];
    own.access = inFence ? deed : own.access;
    // The target may be in its next fence already.
    const Deed& exposure = inFence && target.fences > own.fences ? target.earlierExposure : target.exposure;
    const bool sameEpoch = exposure.call.sync == SyncKind::Post ? !own.targets.empty() : inFence;
    if (exposure.call.assertions.noput && sameEpoch && changesMemory(begun.access, begun.reduce)) {
        refute(exposure, "NOPUT", deed, "writes to that rank's memory with");
    }
}

void EpochChecker::beginSync(Shared& window, const Deed& deed, ByteView kept) {
    Member& own = window.members[deed.rank];
    if (const Deed store = std::exchange(own.store, {}); store.step != 0 && deed.call.assertions.nostore) {
        refute(deed, "NOSTORE", store, "has written to its window at");
    }
    switch (deed.call.sync) {
    case SyncKind::Fence: checkFence(window, deed); break;
    case SyncKind::Post:
        own.exposure = deed;
        own.exposure.ended = order_->tick(deed.rank);
        break;
    case SyncKind::Start:
        own.start = deed;
        own.targets = groupOfSync(kept);
        checkStart(window, deed.rank, false);
        break;
    case SyncKind::Complete: own.targets.clear(); break;
    case SyncKind::Unlock:
        if (const auto lock = window.locks.find({deed.call.peer, deed.rank}); lock != window.locks.end()) {
            lock->second.ended = {deed.rank, countAt(order_->clockOf(deed.rank), deed.rank)};
        }
        break;
    default: break;
    }
}

void EpochChecker::checkFence(Shared& window, const Deed& deed) {
    Member& own = window.members[deed.rank];
    const Assertions& asserted = deed.call.assertions;
    if (const Deed access = std::exchange(own.access, {}); access.step != 0 && asserted.noprecede) {
        refute(deed, "NOPRECEDE", access, "has an access for it to complete, of");
    }
    ++own.fences;
    if (std::exchange(window.fences, own.fences) != own.fences) {
        window.fence = deed;
    }
    for (const auto& [flag, name] :
         {std::pair(&Assertions::noprecede, "NOPRECEDE"), std::pair(&Assertions::nosucceed, "NOSUCCEED")}) {
        if (asserted.*flag != window.fence.call.assertions.*flag) {
            refute(asserted.*flag ? deed : window.fence, name, asserted.*flag ? window.fence : deed,
                   "has to assert it too, and does not, in");
        }
    }
    own.earlierExposure = std::exchange(own.exposure, deed);
}

void EpochChecker::checkStart(Shared& window, Rank rank, bool ended) {
    const Member& own = window.members[rank];
    const bool unchecked = own.start.call.assertions.nocheck;
    for (const Rank target : own.targets) {
        const Deed& post = window.members[target].exposure;
        const bool posted = post.step != 0 && post.call.sync == SyncKind::Post;
        if (!ended && unchecked && !(posted && post.ended.knownTo(order_->clockOf(rank)))) {
            refute(own.start, "NOCHECK", {target}, "need not have called MPI_Win_post by then");
        } else if (ended && posted && unchecked != post.call.assertions.nocheck) {
            refute(unchecked ? own.start : post, "NOCHECK", unchecked ? post : own.start,
                   "has to assert it too, and does not, in");
        }
    }
}

void EpochChecker::checkLock(Shared& window, const Deed& deed) {
    const Sync& call = deed.call;
    window.anyUnchecked = window.anyUnchecked || call.assertions.nocheck;
    for (auto entry = window.locks.begin(); window.anyUnchecked && entry != window.locks.end(); ++entry) {
        const Deed& other = entry->second;
        const bool conflicts = other.rank != deed.rank && (call.exclusive || other.call.exclusive) &&
                               (call.covers(other.call.peer) || other.call.covers(call.peer));
        if (conflicts && (call.assertions.nocheck || other.call.assertions.nocheck) &&
            !other.ended.knownTo(order_->clockOf(deed.rank))) {
            refute(call.assertions.nocheck ? deed : other, "NOCHECK", call.assertions.nocheck ? other : deed,
                   "may hold a conflicting lock at the same time, from");
        }
    }
    window.locks[{call.peer, deed.rank}] = deed;
}

void EpochChecker::refute(const Deed& asserter, std::string_view assertion, const Deed& other,
                          std::string_view how) {
    list_->add(FindingKind::RmaEpoch, {asserter.step, other.step}, asserter.rank, [&] {
        const CallSite* const site = places_->site(other.step);
        const std::string where = site != nullptr && site->function.empty() ? places_->name(other.step)
                                                                            : places_->call(other.step, {});
        Finding finding{
            .ranks = {asserter.rank, other.rank},
            .message = findingMessage(
                fmt::format("The assertion MPI_MODE_{} is false.", assertion),
                {fmt::format("Rank {} makes it in {}.", asserter.rank, places_->call(asserter.step, {})),
                 fmt::format("Rank {} {}{}.", other.rank, how, other.step != 0 ? " " + where : "")},
                "Leave the assertion out. A library that trusts it may lose data."),
            .events = {asserter.event},
            .steps = {asserter.step}};
        if (other.step != 0) {
            finding.events.push_back(other.event);
            finding.steps.push_back(other.step);
        }
        return finding;
    });
}

void EpochChecker::finish(const RunState& state) {
    for (const auto& entry : state.windows.views) {
        const WindowId window = entry.first.first;
        const Rank rank = entry.first.second;
        const Epochs& epochs = entry.second.epochs;
        const StepNumber step = epochs.openedAt();
        if (step == 0 || !entry.second.made.checked || !state.ranks.at(rank).finished) {
            continue;
        }
        list_->add(FindingKind::RmaEpoch, {step, 0}, rank, [&] {
            const Places& places = state.places;
            const bool ofFence = step == epochs.fencedAccess;
            return Finding{.ranks = {rank},
                           .message = findingMessage(
                               fmt::format("Rank {} has left an epoch on {} open.", rank,
                                           places.windowPhrase(window, rank)),
                               {fmt::format("{} {}.", ofFence ? "No fence follows" : "It was opened by",
                                            places.theCall(step, ofFence ? "access" : "lock"))},
                               "Close it with the call that goes with its opening."),
                           .events = {state.ranks.at(rank).stepEvent},
                           .steps = {step}};
        });
    }
}

} // namespace rankscope
