// OTF2, as a trace of an MPI program would have it: a region for each step, and the sends and receives
// inside.
#include "app/formats/export/open_frames.h"
#include "app/formats/export/otf2_archive.h"
#include "app/formats/export/writers.h"
#include "core/base/version.h"
#include "core/report/report_text.h"

#include <fmt/format.h>

#include <deque>
#include <numeric>

namespace rankscope {
namespace {

/// Each rank being written has a file open, with some MiB of buffers. More ranks take more passes.
constexpr Rank kRanksAtOnce = 32;
/// For the same reason, a rank's later threads share the last of so many locations.
constexpr ThreadNumber kMostThreads = 16;

/// A lab's region has the number of its Op. A program's come after these, one for each step.
constexpr OTF2_RegionRef kLabRegions = kNames<Op>.size();

std::string regionName(Op op) {
    if (op >= Op::Fence && op <= Op::Flush) {
        return "MPI_Win_" + std::string(nameOf(op));
    }
    if (op == Op::Wait || op == Op::ReduceScatter || op == Op::IreduceScatter) {
        return functionName(nameOf(op)) + (op == Op::Wait ? "all" : "_block");
    }
    return takesTime(op) || op == Op::Collective || op == Op::Icollective || op >= Op::Epoch
               ? std::string(nameOf(op))
               : functionName(nameOf(op));
}

OTF2_CollectiveOp collectiveOpOf(const event::CollectiveBegun& begun) {
    const bool plain = begun.form == CollectiveForm::Plain;
    if (begun.form == CollectiveForm::ForCommunicator) {
        return OTF2_COLLECTIVE_OP_CREATE_HANDLE;
    }
    switch (begun.collective) {
    case Collective::Bcast: return OTF2_COLLECTIVE_OP_BCAST;
    case Collective::Gather: return plain ? OTF2_COLLECTIVE_OP_GATHER : OTF2_COLLECTIVE_OP_GATHERV;
    case Collective::Scatter: return plain ? OTF2_COLLECTIVE_OP_SCATTER : OTF2_COLLECTIVE_OP_SCATTERV;
    case Collective::NeighborAllgather:
    case Collective::Allgather: return plain ? OTF2_COLLECTIVE_OP_ALLGATHER : OTF2_COLLECTIVE_OP_ALLGATHERV;
    case Collective::NeighborAlltoall:
    case Collective::Alltoall:
        if (begun.form == CollectiveForm::Types) {
            return OTF2_COLLECTIVE_OP_ALLTOALLW;
        }
        return plain ? OTF2_COLLECTIVE_OP_ALLTOALL : OTF2_COLLECTIVE_OP_ALLTOALLV;
    case Collective::Reduce: return OTF2_COLLECTIVE_OP_REDUCE;
    case Collective::Allreduce: return OTF2_COLLECTIVE_OP_ALLREDUCE;
    case Collective::ReduceScatter:
        return plain ? OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK : OTF2_COLLECTIVE_OP_REDUCE_SCATTER;
    case Collective::Scan: return OTF2_COLLECTIVE_OP_SCAN;
    case Collective::Exscan: return OTF2_COLLECTIVE_OP_EXSCAN;
    default: return OTF2_COLLECTIVE_OP_BARRIER;
    }
}

OTF2_LocationRef locationOf(Rank rank, ThreadNumber thread) {
    return OTF2_LocationRef{thread} << 32U | static_cast<std::uint32_t>(rank);
}

OTF2_RmaAtomicType atomicTypeOf(AccessKind kind) {
    if (kind == AccessKind::CompareAndSwap) {
        return OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP;
    }
    return fetches(kind) ? OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE : OTF2_RMA_ATOMIC_TYPE_ACCUMULATE;
}

OTF2_TimeStamp stampOf(const Event& event) {
    return std::max<std::int64_t>(event.time, 0);
}

/// What the passes over the events find out for the definitions.
struct Tally {
    /// A context, with the ranks of a collective's group. Other messages name the ranks of the run, and have
    /// none.
    using Communicator = std::pair<ContextId, std::vector<Rank>>;
    std::map<Communicator, OTF2_CommRef> communicators{{{}, 0}};
    std::map<std::pair<Rank, ThreadNumber>, std::uint64_t> records;
    std::map<WindowId, OTF2_RmaWinRef> windows;
    std::int64_t messages = 0;
    OTF2_TimeStamp end = 0;

    Places places;
    Rank ranks = 0;
    std::map<StepNumber, OTF2_RegionRef> regions;
    std::map<std::string, OTF2_RegionRef> functions;
    /// By region, after a lab's. A function of the program has Op::Compute.
    std::vector<std::pair<Op, CallSite>> calls;

    OTF2_RegionRef regionOf(StepNumber step, Op op) {
        if (places.site(step) == nullptr) {
            return std::min<OTF2_RegionRef>(static_cast<OTF2_RegionRef>(op), kLabRegions - 1);
        }
        const auto [region, isNew] =
            regions.try_emplace(step, static_cast<OTF2_RegionRef>(kLabRegions + calls.size()));
        if (isNew) {
            calls.emplace_back(op, *places.site(step));
        }
        return region->second;
    }

    OTF2_RegionRef regionOf(const Frame& frame) {
        const auto [region, isNew] = functions.try_emplace(
            OpenFrames::nameOf(frame), static_cast<OTF2_RegionRef>(kLabRegions + calls.size()));
        if (isNew) {
            calls.emplace_back(Op::Compute, CallSite{region->first, {}, frame.file});
        }
        return region->second;
    }

    OTF2_CommRef communicatorOf(ContextId context, std::vector<Rank> members = {}) {
        return communicators
            .try_emplace({context, std::move(members)}, static_cast<OTF2_CommRef>(communicators.size()))
            .first->second;
    }
};

class Location {
public:
    Location(Otf2Archive& archive, Tally& tally, Rank rank)
        : archive_(&archive), tally_(&tally), rank_(rank) {
        switchTo(0);
    }

    void take(const Event& event, ByteView kept) {
        now_ = std::max(now_, stampOf(event));
        switchTo(event.subject.thread == kLibraryThread
                     ? 0
                     : std::min<ThreadNumber>(event.subject.thread, kMostThreads - 1));
        takeOneSided(event);
        if (const auto* step = event.as<event::StepBegun>()) {
            leave();
            enter(event.subject.step, step->op);
        } else if (event.as<event::CallReturned>() != nullptr) {
            leave();
        } else if (event.as<event::RankFinished>() != nullptr) {
            releaseAll();
            leave();
        } else if (const auto* polls = event.as<event::PollsFailed>()) {
            spin(event.subject.step, *polls);
        } else if (event.as<event::BarrierLeft>() != nullptr) {
            put(OTF2_EvtWriter_MpiCollectiveEnd, OTF2_COLLECTIVE_OP_BARRIER, 0U, OTF2_UNDEFINED_UINT32, 0U,
                0U);
        } else if (const auto* call = event.as<event::CollectiveBegun>()) {
            beginCall(event.subject.request, *call, kept);
        } else if (const auto* ended = event.as<event::CollectiveEnded>()) {
            if (const auto open = calls_.find(event.subject.request); open != calls_.end()) {
                open->second.ended = *ended;
            }
        } else if (const auto* begun = event.as<event::RequestBegun>();
                   begun != nullptr && !event.subject.internal && begun->ofUser()) {
            begin(event.subject.request, *begun);
        } else if (const auto* completed = event.as<event::RequestCompleted>()) {
            // A cancel may open it again, so its record waits until it is released.
            if (const auto open = open_.find(event.subject.request); open != open_.end()) {
                open->second.status = completed->status;
            }
        } else if (event.as<event::RequestReleased>() != nullptr) {
            release(event.subject.request);
            endCall(event.subject.request);
        }
    }

    /// A step that never ended lasts until `end`.
    void close(OTF2_TimeStamp end) {
        now_ = std::max(now_, end);
        releaseAll();
        for (const auto& [number, thread] : threads_) {
            switchTo(number);
            leave();
            moveFrames(nullptr);
            archive_->check(
                OTF2_EvtWriter_GetNumberOfEvents(thread.writer, &tally_->records[{rank_, number}]));
            archive_->check(OTF2_Archive_CloseEvtWriter(archive_->handle(), thread.writer));
        }
    }

private:
    struct Open {
        bool sending = false;
        bool blocking = false;
        OTF2_CommRef communicator = 0;
        std::optional<Status> status;
    };

    struct Thread {
        OTF2_EvtWriter* writer = nullptr;
        OTF2_TimeStamp writtenAt = 0;
        OpenFrames frames;
        std::optional<Op> op;
        OTF2_RegionRef region = 0;
    };

    struct OpenCall {
        event::CollectiveBegun begun;
        OTF2_CommRef communicator = 0;
        event::CollectiveEnded ended;
    };

    template <class... Parameters, class... Arguments>
    void put(OTF2_ErrorCode (*record)(OTF2_EvtWriter*, OTF2_AttributeList*, OTF2_TimeStamp, Parameters...),
             Arguments... arguments) {
        archive_->check(record(own_->writer, nullptr, now_, static_cast<Parameters>(arguments)...));
        own_->writtenAt = now_;
    }

    void switchTo(ThreadNumber thread) {
        own_ = &threads_[thread];
        if (own_->writer == nullptr) {
            own_->writer = OTF2_Archive_GetEvtWriter(archive_->handle(), locationOf(rank_, thread));
        }
    }

    OTF2_RmaWinRef windowOf(WindowId window) {
        return tally_->windows.try_emplace(window, static_cast<OTF2_RmaWinRef>(tally_->windows.size()))
            .first->second;
    }

    void takeOneSided(const Event& event) {
        const RequestId id = event.subject.request;
        if (const auto* access = event.as<event::AccessBegun>();
            access != nullptr && !isLocal(access->access)) {
            accesses_[access->window].emplace(access->peer, id);
            if (isAtomic(access->access)) {
                put(OTF2_EvtWriter_RmaAtomic, windowOf(access->window), access->peer,
                    atomicTypeOf(access->access), access->reduce == ReduceOp::NoOp ? 0 : access->bytes,
                    fetches(access->access) ? access->bytes : 0, id);
            } else {
                put(access->access == AccessKind::Put ? OTF2_EvtWriter_RmaPut : OTF2_EvtWriter_RmaGet,
                    windowOf(access->window), access->peer, access->bytes, id);
            }
        } else if (const auto* begun = event.as<event::SyncBegun>()) {
            if (begun->call.sync == SyncKind::Fence) {
                put(OTF2_EvtWriter_RmaCollectiveBegin);
            } else if (begun->call.sync == SyncKind::Lock) {
                putLock(OTF2_EvtWriter_RmaRequestLock, begun->window, begun->call);
            }
        } else if (const auto* ended = event.as<event::SyncEnded>()) {
            endSync(ended->window, ended->call);
        }
    }

    /// OTF2 has an undefined rank for all targets, which is what kAnySource becomes.
    void putLock(decltype(&OTF2_EvtWriter_RmaRequestLock) record, WindowId window, const Sync& call) {
        put(record, windowOf(window), call.peer, 0, call.exclusive ? OTF2_LOCK_EXCLUSIVE : OTF2_LOCK_SHARED);
    }

    void endSync(WindowId window, const Sync& call) {
        std::multimap<Rank, RequestId>& open = accesses_[window];
        for (auto access = open.lower_bound(call.peer);
             completesAccesses(call.sync) && access != open.end() && call.covers(access->first);
             access = open.erase(access)) {
            put(OTF2_EvtWriter_RmaOpCompleteNonBlocking, windowOf(window), access->second);
        }
        if (call.sync == SyncKind::Fence) {
            put(OTF2_EvtWriter_RmaCollectiveEnd, OTF2_COLLECTIVE_OP_BARRIER,
                OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY, windowOf(window),
                OTF2_UNDEFINED_UINT32, 0, 0);
        } else if (call.sync == SyncKind::Lock) {
            putLock(OTF2_EvtWriter_RmaAcquireLock, window, call);
        } else if (call.sync == SyncKind::Unlock) {
            put(OTF2_EvtWriter_RmaReleaseLock, windowOf(window), call.peer, 0);
        }
    }

    void spin(StepNumber step, const event::PollsFailed& polls) {
        if (polls.spinning() && !own_->op) {
            const OTF2_TimeStamp end = now_;
            now_ -= std::min<OTF2_TimeStamp>(polls.duration, now_ - own_->writtenAt);
            enter(step, Op::Test);
            now_ = end;
            leave();
        }
    }

    void moveFrames(const CallSite* site) {
        own_->frames.moveTo(
            site,
            [&](const Frame& frame) {
                archive_->check(
                    OTF2_EvtWriter_Leave(own_->writer, nullptr, own_->writtenAt, tally_->regionOf(frame)));
            },
            [&](const Frame& frame) { put(OTF2_EvtWriter_Enter, tally_->regionOf(frame)); });
    }

    void enter(StepNumber step, Op op) {
        moveFrames(tally_->places.site(step));
        own_->op = op;
        own_->region = tally_->regionOf(step, op);
        put(OTF2_EvtWriter_Enter, own_->region);
        if (op == Op::Barrier) {
            put(OTF2_EvtWriter_MpiCollectiveBegin);
        }
    }

    void leave() {
        if (std::exchange(own_->op, std::nullopt)) {
            put(OTF2_EvtWriter_Leave, own_->region);
        }
    }

    void begin(RequestId id, const event::RequestBegun& begun) {
        if (begun.peer == kNullRank || begun.kind == RequestKind::Probe) {
            return;
        }
        const Open open{begun.kind == RequestKind::Send, !isNonBlocking(own_->op.value_or(Op::Isend)),
                        tally_->communicatorOf(begun.context)};
        open_[id] = open;
        tally_->messages += open.sending ? 1 : 0;
        if (open.sending && open.blocking) {
            put(OTF2_EvtWriter_MpiSend, begun.peer, open.communicator, begun.tag, begun.bytes);
        } else if (open.sending) {
            put(OTF2_EvtWriter_MpiIsend, begun.peer, open.communicator, begun.tag, begun.bytes, id);
        } else if (!open.blocking) {
            put(OTF2_EvtWriter_MpiIrecvRequest, id);
        }
    }

    void beginCall(RequestId id, const event::CollectiveBegun& begun, ByteView kept) {
        std::vector<Rank> members = CollectiveLists::from(kept).ranks(begun.leader, begun.ranks);
        const auto isRank = [this](Rank rank) { return rank >= 0 && rank < tally_->ranks; };
        if (begun.start == CollectiveStart::Init || members.empty() ||
            !std::ranges::all_of(members, isRank)) {
            return;
        }
        // A lab's groups have contexts of their own.
        const bool all = std::ssize(members) == tally_->ranks && std::ranges::is_sorted(members);
        const ContextId context = all && !tally_->places.ofProgram() ? 0 : begun.context;
        calls_[id] = {begun, tally_->communicatorOf(context, all ? std::vector<Rank>() : std::move(members))};
        if (begun.start == CollectiveStart::Blocking) {
            put(OTF2_EvtWriter_MpiCollectiveBegin);
        } else {
            put(OTF2_EvtWriter_NonBlockingCollectiveRequest, id);
        }
    }

    void endCall(RequestId id) {
        const auto entry = calls_.extract(id);
        if (!entry) {
            return;
        }
        const auto& [begun, communicator, ended] = entry.mapped();
        const std::uint32_t root = begun.root >= 0 ? begun.root : OTF2_UNDEFINED_UINT32;
        if (begun.start == CollectiveStart::Blocking) {
            put(OTF2_EvtWriter_MpiCollectiveEnd, collectiveOpOf(begun), communicator, root, ended.bytes,
                ended.recvBytes);
        } else {
            put(OTF2_EvtWriter_NonBlockingCollectiveComplete, collectiveOpOf(begun), communicator, root,
                ended.bytes, ended.recvBytes, id);
        }
    }

    void releaseAll() {
        while (!open_.empty()) {
            release(open_.begin()->first);
        }
    }

    void release(RequestId id) {
        const auto entry = open_.extract(id);
        if (!entry || !entry.mapped().status) {
            return;
        }
        const Open& open = entry.mapped();
        const Status& status = *open.status;
        const bool happened = !status.cancelled && status.source >= 0;
        if (open.blocking) {
            if (!open.sending && happened) {
                put(OTF2_EvtWriter_MpiRecv, status.source, open.communicator, status.tag, status.bytes);
            }
        } else if (!happened) {
            put(OTF2_EvtWriter_MpiRequestCancelled, id);
        } else if (open.sending) {
            put(OTF2_EvtWriter_MpiIsendComplete, id);
        } else {
            put(OTF2_EvtWriter_MpiIrecv, status.source, open.communicator, status.tag, status.bytes, id);
        }
    }

    Otf2Archive* archive_;
    Tally* tally_;
    Rank rank_;
    OTF2_TimeStamp now_ = 0;
    std::map<ThreadNumber, Thread> threads_;
    Thread* own_ = nullptr;                                       ///< that of the present event
    std::map<WindowId, std::multimap<Rank, RequestId>> accesses_; ///< that are open, by target
    std::map<RequestId, Open> open_;
    std::map<RequestId, OpenCall> calls_;
};

OTF2_RegionRole roleOf(Op op) {
    if (usesWindow(op) || op == Op::File) {
        return op == Op::File ? OTF2_REGION_ROLE_FILE_IO : OTF2_REGION_ROLE_RMA;
    }
    if (op == Op::Barrier || callsCollective(op)) {
        return op == Op::Barrier ? OTF2_REGION_ROLE_BARRIER : OTF2_REGION_ROLE_COLL_OTHER;
    }
    return takesTime(op) ? OTF2_REGION_ROLE_FUNCTION : OTF2_REGION_ROLE_POINT2POINT;
}

std::string locationName(Rank rank, ThreadNumber thread) {
    return thread == 0 ? fmt::format("Rank {}", rank) : fmt::format("Rank {}, thread {}", rank, thread);
}

/// `some` are its members, unless it has all ranks.
std::string communicatorName(const Places& places, ContextId context, std::span<const Rank> some) {
    const std::string known = places.communicatorText(context, some.empty() ? 0 : some.front());
    const std::string number = (some.empty() ? "context " : "group ") + std::to_string(context);
    return known.empty() ? number : known;
}

void define(Otf2Archive& archive, const RunInfo& info, const Tally& tally) {
    OTF2_GlobalDefWriter* writer = OTF2_Archive_GetGlobalDefWriter(archive.handle());
    OTF2_StringRef strings = 0;
    const auto text = [&](const std::string& string) {
        archive.check(OTF2_GlobalDefWriter_WriteString(writer, strings, string.c_str()));
        return strings++;
    };
    archive.check(OTF2_GlobalDefWriter_WriteClockProperties(writer, 1'000'000'000, 0, tally.end + 1,
                                                            info.startedAt > 0 ? info.startedAt
                                                                               : OTF2_UNDEFINED_TIMESTAMP));
    const OTF2_StringRef none = text("");
    OTF2_RegionRef regions = 0;
    const auto region = [&](Op op, const CallSite& site) {
        const OTF2_StringRef name = text(site.function);
        archive.check(OTF2_GlobalDefWriter_WriteRegion(
            writer, regions++, name, name, none, roleOf(op),
            takesTime(op) ? OTF2_PARADIGM_USER : OTF2_PARADIGM_MPI, OTF2_REGION_FLAG_NONE,
            site.file.empty() ? none : text(site.file), site.line, site.line));
    };
    for (const Op op : valuesOf<Op>()) {
        region(op, {regionName(op)});
    }
    for (const auto& [op, site] : tally.calls) {
        region(op, site);
    }
    const OTF2_StringRef setting = text(describeSetting(info));
    archive.check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, setting, text("machine"),
                                                           OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    const auto ranks = static_cast<std::uint32_t>(info.ranks);
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        const OTF2_StringRef name = text("Rank " + std::to_string(rank));
        archive.check(OTF2_GlobalDefWriter_WriteLocationGroup(
            writer, rank, name, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, OTF2_UNDEFINED_LOCATION_GROUP));
    }
    for (const auto& [location, records] : tally.records) {
        const auto [rank, thread] = location;
        const OTF2_StringRef name = text(locationName(rank, thread));
        archive.check(OTF2_GlobalDefWriter_WriteLocation(writer, locationOf(rank, thread), name,
                                                         OTF2_LOCATION_TYPE_CPU_THREAD, records, rank));
    }
    std::vector<std::uint64_t> members(ranks);
    std::iota(members.begin(), members.end(), 0);
    OTF2_GroupRef group = 0;
    for (const OTF2_GroupType type : {OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_GROUP_TYPE_COMM_GROUP}) {
        archive.check(OTF2_GlobalDefWriter_WriteGroup(writer, group++, none, type, OTF2_PARADIGM_MPI,
                                                      OTF2_GROUP_FLAG_NONE, ranks, members.data()));
    }
    std::map<OTF2_CommRef, const Tally::Communicator*> inOrder;
    for (const auto& [communicator, reference] : tally.communicators) {
        inOrder[reference] = &communicator;
    }
    const OTF2_GroupRef all = group - 1;
    for (const auto& [reference, communicator] : inOrder) {
        const auto& [context, some] = *communicator;
        if (!some.empty()) {
            members.assign(some.begin(), some.end());
            archive.check(OTF2_GlobalDefWriter_WriteGroup(
                writer, group++, none, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
                static_cast<std::uint32_t>(members.size()), members.data()));
        }
        const OTF2_StringRef name =
            text(reference == 0 ? "MPI_COMM_WORLD" : communicatorName(tally.places, context, some));
        archive.check(OTF2_GlobalDefWriter_WriteComm(writer, reference, name, some.empty() ? all : group - 1,
                                                     OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
    }
    // Accesses name the ranks of the run.
    std::map<OTF2_RmaWinRef, WindowId> windows;
    for (const auto& [window, reference] : tally.windows) {
        windows[reference] = window;
    }
    for (const auto& [reference, window] : windows) {
        archive.check(OTF2_GlobalDefWriter_WriteRmaWin(
            writer, reference, text(tally.places.windowPhrase(window, 0)), 0, OTF2_RMA_WIN_FLAG_NONE));
    }
}

} // namespace

Result<std::int64_t> writeOtf2(const std::filesystem::path& anchor, const Recording& recording,
                               Progress* progress) {
    RS_ASSIGN(const std::unique_ptr<Otf2Archive> archive, Otf2Archive::create(anchor));
    OTF2_Archive* handle = archive->handle();
    const RunInfo& info = recording.info();
    archive->check(OTF2_Archive_SetCreator(handle, ("Rankscope " + std::string(productVersion())).c_str()));
    archive->check(OTF2_Archive_SetDescription(handle, printable(labNameOf(info)).substr(0, 1024).c_str()));
    archive->check(OTF2_Archive_OpenEvtFiles(handle));
    Tally tally{.places = recording.places(), .ranks = info.ranks};
    const std::int64_t events = recording.eventCount();
    for (Rank first = 0; first < info.ranks; first += kRanksAtOnce) {
        std::deque<Location> locations;
        for (Rank rank = first; rank < std::min(first + kRanksAtOnce, info.ranks); ++rank) {
            locations.emplace_back(*archive, tally, rank);
        }
        const auto take = [&](std::int64_t, const Event& event, ByteView kept) {
            tally.end = std::max(tally.end, stampOf(event));
            if (event.rank >= first && event.rank - first < std::ssize(locations)) {
                locations[event.rank - first].take(event, kept);
            }
        };
        enter(progress, first / kRanksAtOnce, (info.ranks + kRanksAtOnce - 1) / kRanksAtOnce);
        RS_TRY(recording.scan(0, events, progress, take));
        std::ranges::for_each(locations, [&](Location& location) { location.close(tally.end); });
        RS_TRY(archive->status());
    }
    archive->check(OTF2_Archive_CloseEvtFiles(handle));
    // Readers expect a file of local definitions for each location, even an empty one.
    archive->check(OTF2_Archive_OpenDefFiles(handle));
    for (const auto& [location, records] : tally.records) {
        archive->check(OTF2_Archive_CloseDefWriter(
            handle, OTF2_Archive_GetDefWriter(handle, locationOf(location.first, location.second))));
    }
    archive->check(OTF2_Archive_CloseDefFiles(handle));
    define(*archive, info, tally);
    RS_TRY(archive->commit());
    return tally.messages;
}

} // namespace rankscope
