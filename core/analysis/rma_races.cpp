#include "core/analysis/rma_races.h"

#include "core/analysis/window_text.h"
#include "core/base/checked.h"

#include <fmt/format.h>

#include <bit>

namespace rankscope {
namespace {

/// Of accesses to one rank's memory that some rank may not know of.
constexpr std::size_t kMostKept = 100'000;
constexpr std::size_t kFewKept = 64;
/// An atomic access of up to so many bytes may be a flag or a counter.
constexpr std::int64_t kFlagBytes = 16;
constexpr std::size_t kMostFlags = 4096;

std::pair<int, std::int64_t> keyOf(std::int64_t first, std::int64_t size) {
    return {static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size))), first};
}

/// MPI's unified memory model lets a rank poll its own memory, but does not say what it reads meanwhile.
bool mayPoll(const event::AccessBegun& load, const event::AccessBegun& update) {
    return load.byInstruction() && load.access == AccessKind::Load && isAtomic(update.access);
}

std::string fixFor(const event::AccessBegun& earlier, const event::AccessBegun& later, bool sameOrigin,
                   const Places& places) {
    if (isAtomic(earlier.access) && isAtomic(later.access)) {
        return "Use the same operation and basic type in both, or complete one before the other begins.";
    }
    if (mayPoll(earlier, later) || mayPoll(later, earlier)) {
        return "Read it with MPI_Fetch_and_op and MPI_NO_OP, which is atomic, or after the update is "
               "complete.";
    }
    if (sameOrigin) {
        return places.ofProgram()
                   ? "Complete the first with MPI_Win_flush, or end the epoch, before the second begins."
                   : "Put a flush or a fence between them.";
    }
    return places.ofProgram()
               ? "Put them into different epochs, as with MPI_Win_fence or an exclusive lock, or use "
                 "MPI_Accumulate for both."
               : "Put a fence between them, take an exclusive lock for each, or use accumulate for both.";
}

} // namespace

std::pair<const BasicType*, std::int64_t> RmaRaceFinder::Access::elements() const {
    const BasicType* const element = footprint->element;
    return {element, element != nullptr ? first() % element->size : 0};
}

void RmaRaceFinder::take(const Event& event, const RunState& state) {
    const auto ifChecked = [&](WindowId id, auto use) {
        const WindowView* const view = state.windows.view(id, event.rank);
        if (const auto found = view != nullptr ? windows_.find({id, view->made.leader}) : windows_.end();
            found != windows_.end()) {
            use(found->second);
        }
    };
    if (const auto* changed = event.as<event::WindowChanged>()) {
        change(event.rank, *changed);
    } else if (const auto* begun = event.as<event::AccessBegun>()) {
        ifChecked(begun->window, [&](Shared& window) { access(window, event, *begun, state); });
    } else if (const auto* fetched = event.as<event::AccessFetched>()) {
        ifChecked(fetched->window, [&](Shared& window) { endFetch(window, event); });
    } else if (const auto* sync = event.as<event::SyncBegun>()) {
        ifChecked(sync->window, [&](Shared& window) { beginSync(window, event.rank, sync->call); });
    } else if (const auto* ended = event.as<event::SyncEnded>()) {
        ifChecked(ended->window, [&](Shared& window) { endSync(window, event.rank, ended->call); });
    }
}

void RmaRaceFinder::change(Rank rank, const event::WindowChanged& changed) {
    const std::pair key(changed.window, changed.leader);
    if (changed.change == WindowChange::Made && changed.checked) {
        Shared& window = windows_.try_emplace(key, Shared{.unmade = changed.ranks}).first->second;
        window.memories[rank];
        --window.unmade;
    } else if (const auto found = windows_.find(key);
               found != windows_.end() && changed.change == WindowChange::Freed) {
        found->second.memories.erase(rank);
        if (found->second.memories.empty()) {
            windows_.erase(found);
        }
    } else if (found != windows_.end() && changed.change == WindowChange::Detached) {
        // The same addresses may be attached again for something else.
        Memory& memory = found->second.memories[rank];
        for (Index* const index : {&memory.reads, &memory.writes, &memory.atomics}) {
            std::erase_if(*index, [&](const auto& entry) {
                return entry.first.second >= changed.displacement &&
                       entry.first.second < changed.displacement + changed.bytes;
            });
        }
    }
}

RmaRaceFinder::SharedStamp RmaRaceFinder::stampFor(Shared& window, Rank origin,
                                                   const event::AccessBegun& begun) {
    if (isLocal(begun.access)) {
        return std::make_shared<Stamp>(order_->tick(origin));
    }
    Open& open = window.open[{origin, begun.peer}];
    SharedStamp& stamp = fetches(begun.access) ? open.fetches : open.updates;
    return stamp = stamp ? stamp : std::make_shared<Stamp>();
}

void RmaRaceFinder::access(Shared& window, const Event& event, const event::AccessBegun& begun,
                           const RunState& state) {
    Access added{begun, event.rank, event.subject.step, state.cursor - 1};
    const Result<std::shared_ptr<const Footprint>> footprint = footprints_.of(begun);
    if (!footprint || !Checked(begun.displacement).valid()) {
        skip(added,
             "An access was not checked for races: " +
                 (footprint ? "its place is impossible" : footprint.error().message) + ".",
             state.places);
        return;
    }
    added.footprint = *footprint;
    Memory& memory = window.memories[begun.peer];
    const bool atomic = isAtomic(begun.access);
    const bool writes = changesMemory(begun.access, begun.reduce);
    if (atomic) {
        noteAtomic(memory, added);
    }
    compare(memory.writes, added, state.places);
    if (writes) {
        compare(memory.reads, added, state.places);
    }
    if (!atomic || memory.atomicKinds.size() > 1) {
        compare(memory.atomics, added, state.places);
    }
    added.completed = stampFor(window, event.rank, begun);
    if (fetches(begun.access) && (begun.awaited || atomic)) {
        added.fetched = begun.awaited ? std::make_shared<Stamp>() : nullptr;
        fetches_[{event.rank, event.subject.request}] = {begun, added.fetched};
    }
    if (memory.size() >= memory.pruneAt) {
        prune(window, memory, added, state);
    }
    Index& plain = writes ? memory.writes : memory.reads;
    remember(atomic ? memory.atomics : plain, std::move(added));
}

void RmaRaceFinder::noteAtomic(Memory& memory, const Access& access) {
    const auto [element, alignment] = access.elements();
    if (const auto any = memory.atomicKinds.begin();
        access.op() != ReduceOp::NoOp || any == memory.atomicKinds.end() || std::get<0>(*any) != element ||
        std::get<1>(*any) != alignment) {
        memory.atomicKinds.emplace(element, alignment, access.op());
    }
    if (access.op() == ReduceOp::NoOp) {
        return;
    }
    const bool isFlag =
        access.begun.bytes <= kFlagBytes &&
        (memory.atomicAt.size() < kMostFlags || memory.atomicAt.contains(access.begun.displacement));
    VectorClock& known = isFlag ? memory.atomicAt[access.begun.displacement] : memory.otherAtomics;
    known = merged(known, order_->clockOf(access.origin));
}

void RmaRaceFinder::endFetch(Shared& window, const Event& event) {
    const auto fetch = fetches_.extract({event.rank, event.subject.request});
    if (!fetch) {
        return;
    }
    const auto& [begun, stamp] = fetch.mapped();
    if (isAtomic(begun.access)) {
        const Memory& memory = window.memories[begun.peer];
        order_->learn(event.rank, memory.otherAtomics);
        for (auto flag = memory.atomicAt.lower_bound(begun.displacement);
             flag != memory.atomicAt.end() && flag->first < begun.displacement + begun.bytes; ++flag) {
            order_->learn(event.rank, flag->second);
        }
    }
    if (stamp) {
        *stamp = order_->tick(event.rank);
    }
}

void RmaRaceFinder::compare(const Index& earlier, const Access& later, const Places& places) {
    const VectorClock& clock = order_->clockOf(later.origin);
    const std::int64_t end = later.first() + later.footprint->size();
    for (auto next = earlier.begin(); next != earlier.end();) {
        // Those of one size class that reach the later access begin at most so far before it.
        const int bits = next->first.first;
        const std::int64_t from = later.first() - (std::int64_t{1} << std::min(bits, 61));
        for (next = earlier.upper_bound({bits, from});
             next != earlier.end() && next->first < std::pair(bits, end); ++next) {
            const Access& other = next->second;
            if (const std::optional<Block> bytes =
                    other.knownTo(clock)
                        ? std::nullopt
                        : footprints_.shared(*other.footprint, *later.footprint,
                                             later.begun.displacement - other.begun.displacement)) {
                report(other, later, {other.begun.displacement + bytes->offset, bytes->length}, places);
            }
        }
        next = earlier.lower_bound({bits + 1, std::numeric_limits<std::int64_t>::min()});
    }
}

void RmaRaceFinder::report(const Access& earlier, const Access& later, Block bytes, const Places& places) {
    const bool bothAtomic = isAtomic(earlier.begun.access) && isAtomic(later.begun.access);
    const bool sameElements = bothAtomic && earlier.elements() == later.elements();
    const bool sameOp =
        earlier.op() == later.op() || earlier.op() == ReduceOp::NoOp || later.op() == ReduceOp::NoOp;
    if ((sameElements && (sameOp || earlier.origin == later.origin)) ||
        (!changesMemory(earlier.begun.access, earlier.begun.reduce) &&
         !changesMemory(later.begun.access, later.begun.reduce))) {
        return;
    }
    const auto describe = [&] {
        const std::string where = fmt::format("{} of {}", byteRangeText(bytes.offset, bytes.length),
                                              memoryPhrase(places, later.begun.window, later.begun.peer));
        std::string cause =
            fmt::format("Two accesses to {} are not ordered, and at least one of them writes.", where);
        if (bothAtomic) {
            cause = fmt::format("Two accumulates to {} are not ordered, and MPI does not make them atomic, "
                                "since their {} differ.",
                                where, sameElements ? "operations" : "elements");
        }
        const auto [first, second] = std::minmax(earlier, later, [](const Access& a, const Access& b) {
            return std::pair(a.origin, a.event) < std::pair(b.origin, b.event);
        });
        return Finding{.ranks = {first.origin, second.origin, later.begun.peer},
                       .message = findingMessage(
                           cause,
                           {accessSentence(first.begun, first.origin, first.step, places),
                            accessSentence(second.begun, second.origin, second.step, places)},
                           fixFor(earlier.begun, later.begun, earlier.origin == later.origin, places)),
                       .events = {later.event, earlier.event},
                       .steps = {first.step, second.step}};
    };
    list_->add(FindingKind::RmaRace, std::minmax(earlier.step, later.step),
               std::min(earlier.origin, later.origin), describe,
               sameElements || mayPoll(earlier.begun, later.begun) || mayPoll(later.begun, earlier.begun)
                   ? Leniency::Harmless
                   : Leniency::None);
}

void RmaRaceFinder::remember(Index& index, Access access) {
    // Whatever is not ordered after an access is not ordered after its repetition either.
    const auto key = keyOf(access.first(), access.footprint->size());
    const auto [first, last] = index.equal_range(key);
    const auto same = std::find_if(first, last, [&](const auto& entry) {
        const Access& other = entry.second;
        return other.origin == access.origin && other.step == access.step &&
               other.footprint == access.footprint && other.begun.reduce == access.begun.reduce;
    });
    if (same != last) {
        same->second = std::move(access);
    } else {
        index.emplace(key, std::move(access));
    }
}

void RmaRaceFinder::prune(Shared& window, Memory& memory, const Access& latest, const RunState& state) {
    std::vector<VectorClock> clocks;
    for (const auto& [member, unused] : window.memories) {
        if (const auto view = state.ranks.find(member); view == state.ranks.end() || !view->second.finished) {
            clocks.push_back(order_->clockOf(member));
        }
    }
    const auto isSettled = [&](const auto& entry) {
        return window.unmade <= 0 && std::ranges::all_of(clocks, [&](const VectorClock& clock) {
                   return entry.second.knownTo(clock);
               });
    };
    const std::array indices{&memory.reads, &memory.writes, &memory.atomics};
    std::vector<std::int64_t> events;
    for (Index* const index : indices) {
        std::erase_if(*index, isSettled);
        std::ranges::transform(*index, std::back_inserter(events),
                               [](const auto& entry) { return entry.second.event; });
    }
    if (events.size() > kMostKept) {
        const auto middle = events.begin() + std::ssize(events) / 2;
        std::ranges::nth_element(events, middle);
        for (Index* const index : indices) {
            std::erase_if(*index, [&](const auto& entry) { return entry.second.event < *middle; });
        }
        skip(latest,
             fmt::format("More than {} different accesses to one rank's memory could still have had a race. "
                         "The older half was not checked further.",
                         kMostKept),
             state.places);
    }
    memory.pruneAt = 2 * memory.size() + kFewKept;
}

void RmaRaceFinder::skip(const Access& access, const std::string& why, const Places& places) {
    constexpr std::int64_t kOfWindows = 3;
    list_->add(FindingKind::CheckSkipped, {access.step, kOfWindows}, access.origin, [&] {
        return Finding{
            .ranks = {access.origin},
            .message = findingMessage(why,
                                      {fmt::format("One is rank {}'s {}.", access.origin,
                                                   places.call(access.step, nameOf(access.begun.access)))},
                                      {}),
            .events = {access.event},
            .steps = {access.step}};
    });
}

void RmaRaceFinder::beginSync(Shared& window, Rank rank, const Sync& call) {
    if (!completesAccesses(call.sync)) {
        return;
    }
    // The stamp comes at the start of the call, so that the call's own messages carry it.
    const Stamp now = order_->tick(rank);
    for (auto entry = window.open.lower_bound({rank, call.peer});
         entry != window.open.end() && entry->first.first == rank && call.covers(entry->first.second);) {
        Open& open = entry->second;
        if (const SharedStamp fetched = std::move(open.fetches)) {
            *fetched = now;
        }
        if (const SharedStamp updated = call.sync != SyncKind::FlushLocal ? std::move(open.updates) : nullptr;
            updated && call.sync == SyncKind::Complete) {
            window.memories[entry->first.second].awaitingWait.push_back(updated);
        } else if (updated) {
            *updated = now;
        }
        entry = open.updates ? std::next(entry) : window.open.erase(entry);
    }
    if (call.sync == SyncKind::Unlock && !call.assertions.nocheck) {
        VectorClock& unlocks =
            call.peer == kAnySource ? window.unlocksOfAll : window.memories[call.peer].unlocks;
        unlocks = merged(unlocks, order_->clockOf(rank));
        if (call.exclusive) {
            window.memories[call.peer].exclusiveUnlocks = unlocks;
        }
    }
}

void RmaRaceFinder::endSync(Shared& window, Rank rank, const Sync& call) {
    if (call.sync == SyncKind::Wait) {
        const Stamp now = order_->tick(rank);
        for (const SharedStamp& stamp : std::exchange(window.memories[rank].awaitingWait, {})) {
            *stamp = now;
        }
    }
    if (call.sync != SyncKind::Lock || call.assertions.nocheck) {
        return;
    }
    for (auto memory = window.memories.lower_bound(call.peer);
         memory != window.memories.end() && call.covers(memory->first); ++memory) {
        order_->learn(rank, call.exclusive ? merged(memory->second.unlocks, window.unlocksOfAll)
                                           : memory->second.exclusiveUnlocks);
    }
}

} // namespace rankscope
