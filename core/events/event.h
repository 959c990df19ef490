// One event for each decision, with the numbers that led to it. Events are small values with no pointers.
// Their fields are stored in the order of RS_FIELDS and printed under those names. Add new ones at the end,
// and let zero mean what older recordings should say.
#pragma once

#include "core/events/choice.h"
#include "core/events/finding.h"
#include "core/events/op.h"
#include "core/events/window_events.h"

#include <variant>

namespace rankscope {
namespace event {

struct StepBegun {
    static constexpr std::string_view kName = "step_begun";
    std::int64_t pass = 0; ///< from 0, warm-up passes included
    Op op = Op::Send;
    std::int64_t sinceInit = 0; ///< nanoseconds; only in a program's first call
    std::int64_t setUp =
        0; ///< nanoseconds since the last call that went to finding a new call's place or type
    RS_FIELDS(pass, op, sinceInit, setUp)
};

struct RankFinished {
    static constexpr std::string_view kName = "rank_finished";
    std::int64_t openRequests = 0;
    RS_FIELDS(openRequests)
};

struct RequestBegun {
    static constexpr std::string_view kName = "request_begun";
    RequestKind kind = RequestKind::Send;
    SendMode mode = SendMode::Standard;
    Rank peer = 0;
    Tag tag = 0;
    ContextId context = 0;
    TypeId type = 0;
    std::int64_t count = 0;
    std::int64_t bytes = 0;
    std::int64_t collectiveNumber = 0; ///< of the call that it is a part of
    std::int32_t round = 0;            ///< in that call, from 1; zero if it is no part of one
    RS_FIELDS(kind, mode, peer, tag, context, type, count, bytes, collectiveNumber, round)

    /// What a receive or probe looks for.
    [[nodiscard]] Envelope pattern() const { return {context, peer, tag}; }
    /// It is no part of a collective call, and no message of a window.
    [[nodiscard]] bool ofUser() const { return round == 0 && !isWindowContext(context); }
};

struct StateChanged {
    static constexpr std::string_view kName = "state_changed";
    RequestState from = RequestState::Created;
    RequestState to = RequestState::Created;
    RS_FIELDS(from, to)
};

/// The last change of state, to `complete`.
struct RequestCompleted {
    static constexpr std::string_view kName = "request_completed";
    RequestState from = RequestState::Created;
    Status status;
    RS_FIELDS(from, status)
};

/// Its owner has waited for the request and taken the status.
struct RequestReleased {
    static constexpr std::string_view kName = "request_released";
    RequestKind kind = RequestKind::Send;
    bool detached = false; ///< nobody has waited: a program had freed it, or it was a buffered send
    RS_FIELDS(kind, detached)
};

struct ProtocolChosen {
    static constexpr std::string_view kName = "protocol_chosen";
    Protocol protocol = Protocol::None;
    ProtocolReason reason = ProtocolReason::NullProcess;
    std::int64_t bytes = 0;
    std::int64_t eagerLimit = 0;
    std::int64_t shareLeft = 0; ///< at the destination, before this send
    RS_FIELDS(protocol, reason, bytes, eagerLimit, shareLeft)
};

struct ReceivePosted {
    static constexpr std::string_view kName = "receive_posted";
    Envelope envelope;
    std::int64_t depth = 0;
    RS_FIELDS(envelope, depth)
};

struct MessageUnexpected {
    static constexpr std::string_view kName = "message_unexpected";
    MessageId message;
    Envelope envelope;
    std::int64_t bytes = 0;
    SendMode mode = SendMode::Standard;
    bool buffered = false; ///< its data is kept in a temporary buffer
    std::int64_t depth = 0;
    std::int64_t heldBytes = 0; ///< in all of the rank's temporary buffers, this one included
    RS_FIELDS(message, envelope, bytes, mode, buffered, depth, heldBytes)
};

struct Matched {
    static constexpr std::string_view kName = "matched";
    MessageId message;
    Envelope envelope;
    std::int64_t bytes = 0;
    std::int64_t capacity = 0;
    std::int64_t room = 0;
    bool unexpected = false;
    RS_FIELDS(message, envelope, bytes, capacity, room, unexpected)
};

struct Probed {
    static constexpr std::string_view kName = "probed";
    MessageId message;
    Envelope envelope;
    std::int64_t bytes = 0;
    RS_FIELDS(message, envelope, bytes)
};

struct PacketQueued {
    static constexpr std::string_view kName = "packet_queued";
    PacketType packet = PacketType::Invalid;
    Rank dest = 0;
    std::int64_t ahead = 0;
    WaitReason reason = WaitReason::Connection;
    RS_FIELDS(packet, dest, ahead, reason)
};

/// Comes before the packet's first byte is written. The start of what follows the header is kept with it.
struct PacketSent {
    static constexpr std::string_view kName = "packet_sent";
    PacketHeader header;
    std::int64_t behind = 0; ///< what waits in the send queue
    RS_FIELDS(header, behind)
};

/// Comes when the header has arrived, and the body if there is one.
struct PacketReceived {
    static constexpr std::string_view kName = "packet_received";
    PacketHeader header;
    RS_FIELDS(header)
};

struct IovLoaded {
    static constexpr std::string_view kName = "iov_loaded";
    MessageId message;
    Side side = Side::Send;
    LoadReason reason = LoadReason::ReachesEnd;
    std::int64_t loadNumber = 0; ///< from 1, on this side of this message
    Load load;
    std::int64_t gatherEntries = 0; ///< zero if nothing was gathered
    std::int64_t gatherBytes = 0;
    std::int64_t densityMin = 0;
    bool uneven = false; ///< the entries that were gathered differ in size
    RS_FIELDS(message, side, reason, loadNumber, load, gatherEntries, gatherBytes, densityMin, uneven)
};

/// Bytes that moved through an IOV at one go.
struct Io {
    MessageId message; ///< none for a header or body on its own
    Rank peer = 0;
    BufferKind buffer = BufferKind::Simple;
    std::int64_t asked = 0;
    std::int64_t moved = 0;
    std::int64_t headerBytes = 0; ///< the part of `moved` that was header or body
    std::int64_t position = 0;    ///< the stream offset that the payload has reached
    std::int64_t retired = 0;     ///< IOV entries that were used up
    std::int64_t trimmed = 0;     ///< bytes taken off the entry that is now first
    RS_FIELDS(message, peer, buffer, asked, moved, headerBytes, position, retired, trimmed)
};

struct Write : Io {
    static constexpr std::string_view kName = "write";
};

struct ShortWrite : Io {
    static constexpr std::string_view kName = "short_write";
};

struct Read : Io {
    static constexpr std::string_view kName = "read";
};

struct ShortRead : Io {
    static constexpr std::string_view kName = "short_read";
};

/// The stream offsets [first, last) were copied into the receive buffer.
struct Unpacked {
    static constexpr std::string_view kName = "unpacked";
    MessageId message;
    CopySource from = CopySource::Srbuf;
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t carried = 0; ///< left over for the next load
    RS_FIELDS(message, from, first, last, carried)
};

struct CancelDecided {
    static constexpr std::string_view kName = "cancel_decided";
    MessageId message; ///< none for a receive
    CancelOutcome outcome = CancelOutcome::TooLate;
    RS_FIELDS(message, outcome)
};

struct CreditsReturned {
    static constexpr std::string_view kName = "credits_returned";
    Rank peer = 0;
    std::int64_t credits = 0;
    std::int64_t shareLeft = 0;
    RS_FIELDS(peer, credits, shareLeft)
};

struct ConnectionChanged {
    static constexpr std::string_view kName = "connection_changed";
    Rank peer = 0;
    ConnectionChange change = ConnectionChange::Connecting;
    std::int64_t tokens = 0; ///< when it opens: the packets that each side may send unanswered, or 0 for any
    RS_FIELDS(peer, change, tokens)
};

struct BarrierLeft {
    static constexpr std::string_view kName = "barrier_left";
    std::int64_t envelopes = 0;
    RS_FIELDS(envelopes)
};

/// A started message has to wait, as the connection's active send.
struct SendStalled {
    static constexpr std::string_view kName = "send_stalled";
    MessageId message;
    Rank dest = 0;
    WaitReason reason = WaitReason::LinkFull;
    std::int64_t offset = 0;
    std::int64_t bytes = 0;
    RS_FIELDS(message, dest, reason, offset, bytes)
};

struct SendTokensReturned {
    static constexpr std::string_view kName = "send_tokens_returned";
    std::int64_t tokens = 0;
    RS_FIELDS(tokens)
};

/// From the sender's IOV into a fragment.
struct CopiedOut : Io {
    static constexpr std::string_view kName = "copied_out";
};

/// From a fragment into the receiver's IOV.
struct CopiedIn : Io {
    static constexpr std::string_view kName = "copied_in";
};

struct WorkPosted {
    static constexpr std::string_view kName = "work_posted";
    Rank peer = 0;
    WorkKind kind = WorkKind::Send;
    std::int64_t bytes = 0;
    std::int64_t outstanding = 0; ///< this one included
    std::int64_t depth = 0;
    RS_FIELDS(peer, kind, bytes, outstanding, depth)
};

struct WorkCompleted {
    static constexpr std::string_view kName = "work_completed";
    Rank peer = 0;
    WorkKind kind = WorkKind::Send;
    std::int64_t outstanding = 0;
    RS_FIELDS(peer, kind, outstanding)
};

/// An RDMA read or write, described like a packet from the rank that posts it. A write's first bytes are
/// kept.
struct RdmaPosted {
    static constexpr std::string_view kName = "rdma_posted";
    PacketHeader header;
    std::uint64_t address = 0;
    std::uint32_t key = 0;
    std::int64_t entries = 0; ///< of local memory
    RS_FIELDS(header, address, key, entries)
};

/// The rank has learnt that RDMA has moved its side of the message up to `position`.
struct RdmaLanded : Io {
    static constexpr std::string_view kName = "rdma_landed";
};

struct RegionChanged {
    static constexpr std::string_view kName = "region_changed";
    RegionChange change = RegionChange::Registered;
    RegionUse use = RegionUse::User;
    std::uint32_t key = 0;
    std::int64_t bytes = 0;
    bool cached = false; ///< it stays registered after the transfer
    RS_FIELDS(change, use, key, bytes, cached)
};

/// The rank cannot go on before the request is complete. A waitany has one for each of its first requests.
struct RankBlocked {
    static constexpr std::string_view kName = "rank_blocked";
    static constexpr std::size_t kMostForOneWait = 16;
    std::int64_t among = 1; ///< any one of so many requests would do
    RS_FIELDS(among)
};

struct FaultInjected {
    static constexpr std::string_view kName = "fault_injected";
    FaultKind fault = FaultKind::Cap;
    Rank peer = kAnySource;
    std::int64_t amount =
        0; ///< a cap's bytes, nanoseconds, a count of SRBufs, or the offset of a header field
    std::int64_t faultNumber = 0; ///< in the lab, from 1
    RS_FIELDS(fault, peer, amount, faultNumber)
};

struct LinkSteered {
    static constexpr std::string_view kName = "link_steered";
    LinkAction action = LinkAction::Hold;
    Route route;
    RS_FIELDS(action, route)
};

/// Whoever runs the ranks records these two. The first line of this one's kept bytes completes
/// "Rank 1 ...", and the rest is the rank's last output. Its step has the stack of a program's crash or
/// abort.
struct RankLost {
    static constexpr std::string_view kName = "rank_lost";
    CrashKind crash = CrashKind::None;
    std::uint64_t address = 0; ///< of a bad access
    LossCause cause = LossCause::Other;
    StepNumber otherStep = 0; ///< that has made or freed an invalid handle
    RS_FIELDS(crash, address, cause, otherStep)
};

/// On the lowest rank that is blocked.
struct DeadlockDetected {
    static constexpr std::string_view kName = "deadlock_detected";
};

/// A program leaves the MPI call that began the step, and does its own work.
struct CallReturned {
    static constexpr std::string_view kName = "call_returned";
};

/// The rank's events have this detail from now on. Before the first of these it is `full`.
struct DetailChanged {
    static constexpr std::string_view kName = "detail_changed";
    DetailLevel detail = DetailLevel::Full;
    RS_FIELDS(detail)
};

/// Comes after a run of tests and probes that found nothing. Its step is that of the first.
struct PollsFailed {
    static constexpr std::string_view kName = "polls_failed";
    std::int64_t count = 0;
    std::int64_t duration = 0; ///< nanoseconds since the first began
    std::int64_t inside = 0;   ///< the part of that which was spent in them; of a long run, from a sample
    RS_FIELDS(count, duration, inside)

    /// They have followed each other too closely to leave room for work.
    [[nodiscard]] bool spinning() const {
        return count > 0 && duration >= 0 && (duration - inside) / count < 20'000;
    }
};

/// A call that may finish any or some of its requests has picked the one at this place in its array.
struct IndexCompleted {
    static constexpr std::string_view kName = "index_completed";
    std::int32_t index = 0;
    RS_FIELDS(index)
};

/// A rank begins its part in a collective call, or makes a persistent one. Its request stands for the whole
/// call, and its kept bytes are CollectiveLists.
struct CollectiveBegun {
    static constexpr std::string_view kName = "collective_begun";
    ContextId context = 0;
    Rank leader = 0; ///< the group's first rank. The parts of a split share a context, and differ in this.
    /// Among the calls of the communicator, from 1. A persistent call keeps that of its making. Zero if only
    /// some of the communicator's ranks make the call.
    std::int64_t collectiveNumber = 0;
    std::int64_t starts = 0; ///< of a persistent call, this one included
    Collective collective = Collective::Barrier;
    CollectiveForm form = CollectiveForm::Plain;
    CollectiveStart start = CollectiveStart::Blocking;
    Algorithm algorithm = Algorithm::Linear;
    Algorithm wanted = Algorithm::Classic; ///< by the step or the tuning key
    AlgorithmReason reason = AlgorithmReason::Named;
    std::int32_t rounds = 0;
    Rank ranks = 0;
    Rank position = 0;     ///< the rank's own place in the group
    Rank root = kNullRank; ///< a place
    ReduceOp reduce = ReduceOp::None;
    /// What it sends to one rank, and what it receives from one. A count is -1 if there is no such buffer, or
    /// if the lists have its parts.
    TypeId type = kNoType;
    std::int64_t count = -1;
    std::int64_t bytes = 0;
    TypeId recvType = kNoType;
    std::int64_t recvCount = -1;
    std::int64_t recvBytes = 0;
    RS_FIELDS(context, leader, collectiveNumber, starts, collective, form, start, algorithm, wanted, reason,
              rounds, ranks, position, root, reduce, type, count, bytes, recvType, recvCount, recvBytes)

    [[nodiscard]] CallKey key() const { return {context, leader, collectiveNumber, starts}; }
    [[nodiscard]] TaggedCall tagged() const {
        return {kCollectiveContexts | context,
                CollectiveTag::of(
                    form == CollectiveForm::ForCommunicator ? Collective::NewCommunicator : collective,
                    std::max<std::int64_t>(collectiveNumber, 0), start >= CollectiveStart::Init)};
    }
    [[nodiscard]] std::string name() const { return collectiveName(collective, form, start); }
};

/// The rank has done its part of a round, and has no part in those between this and the next. The round is 0
/// if it has no part in the first.
struct RoundEnded {
    static constexpr std::string_view kName = "round_ended";
    std::int32_t round = 0;
    std::int32_t nextRound = 0; ///< one more than the call has, if it has no further part
    RS_FIELDS(round, nextRound)
};

struct CollectiveEnded {
    static constexpr std::string_view kName = "collective_ended";
    TransferError error = TransferError::None;
    std::int64_t messages = 0; ///< that this rank has sent
    std::int64_t bytes = 0;
    std::int64_t recvBytes = 0;
    RS_FIELDS(error, messages, bytes, recvBytes)
};

/// The MPI library has caught a program at a mistake. Its step is the call that is at fault. Its kept bytes
/// are a MisuseText, unless the rank has told of the same mistake in the same place before.
struct MisuseFound {
    static constexpr std::string_view kName = "misuse_found";
    FindingKind finding = FindingKind::BufferInUse;
    bool harmless = false;
    StepNumber otherStep = 0; ///< such as where the variable is declared, or the buffer was freed
    /// The buffer, if it is about one. Offsets count from the start of the variable or heap block that holds
    /// it, or from its origin if `objectBytes` is negative.
    TypeId type = kNoType;
    std::int64_t count = 0;
    std::int64_t origin = 0;
    std::int64_t objectBytes = -1;
    std::int64_t faultFirst = 0; ///< the buffer's bytes from here up to the next offset are at fault
    std::int64_t faultLast = 0;
    RS_FIELDS(finding, harmless, otherStep, type, count, origin, objectBytes, faultFirst, faultLast)
};

/// Every rank has only waited or polled in vain for a while. The launcher records one of these for each rank
/// that polls, with the step of its latest poll and the request of a test, and for each that has threads
/// outside MPI.
struct ProgressStalled {
    static constexpr std::string_view kName = "progress_stalled";
    std::int64_t duration = 0;
    bool probes = false; ///< for the envelope
    Envelope envelope;
    std::int32_t following = 0; ///< how many more of these events tell of the same stall
    std::int32_t threads = 0;   ///< that are outside MPI, if the rank does not poll but waits
    RS_FIELDS(duration, probes, envelope, following, threads)
};

/// A schedule has decided something that MPI leaves open.
struct ChoiceMade {
    static constexpr std::string_view kName = "choice_made";
    ChoiceKind choice = ChoiceKind::Match;
    std::int64_t choiceNumber = 0;
    std::int64_t chosen = 0;
    RS_FIELDS(choice, choiceNumber, chosen)
};

/// A single copy has filled the receiver's IOV from the sender's memory. It is described like an RDMA read.
struct MemoryRead {
    static constexpr std::string_view kName = "memory_read";
    PacketHeader header;
    std::int64_t entries = 0; ///< of the IOV
    RS_FIELDS(header, entries)
};

/// Stands for a kind that only a newer version knows, so that the events after it keep their numbers.
struct Unknown {
    static constexpr std::string_view kName = "unknown";
};

/// The position of a kind in this list is its number in recordings.
using Detail = std::variant<
    Unknown, StepBegun, RankFinished, RequestBegun, StateChanged, RequestCompleted, RequestReleased,
    ProtocolChosen, ReceivePosted, MessageUnexpected, Matched, Probed, PacketQueued, PacketSent,
    PacketReceived, IovLoaded, Write, ShortWrite, Read, ShortRead, Unpacked, CancelDecided, CreditsReturned,
    ConnectionChanged, BarrierLeft, SendStalled, SendTokensReturned, CopiedOut, CopiedIn, WorkPosted,
    WorkCompleted, RdmaPosted, RdmaLanded, RegionChanged, RankBlocked, FaultInjected, LinkSteered, RankLost,
    DeadlockDetected, CallReturned, DetailChanged, PollsFailed, IndexCompleted, CollectiveBegun, RoundEnded,
    CollectiveEnded, MisuseFound, ProgressStalled, WindowChanged, AccessBegun, AccessFetched, Accumulated,
    SyncBegun, SyncEnded, LockChanged, WindowRefused, FileAccessed, FileIo, ChoiceMade, MemoryRead>;

template <class Kind, class... Kinds>
inline constexpr bool kIsOneOf = (std::is_same_v<Kind, Kinds> || ...);

/// Whether the detail `calls` has the event.
template <class Kind>
constexpr bool isOfCalls(const Kind& /*detail*/) {
    return kIsOneOf<Kind, StepBegun, CallReturned, RankFinished, RequestBegun, ProtocolChosen,
                    RequestCompleted, RequestReleased, ReceivePosted, MessageUnexpected, Matched, Probed,
                    CancelDecided, RankBlocked, BarrierLeft, ConnectionChanged, FaultInjected, RankLost,
                    DeadlockDetected, DetailChanged, PollsFailed, IndexCompleted, CollectiveBegun, RoundEnded,
                    CollectiveEnded, MisuseFound, ProgressStalled, WindowChanged, AccessBegun, AccessFetched,
                    Accumulated, SyncBegun, SyncEnded, LockChanged, WindowRefused, FileAccessed, ChoiceMade>;
}

/// Other events imply the rest of the changes.
constexpr bool isOfCalls(const StateChanged& changed) {
    constexpr auto kWaitsForPeer = [](RequestState state) {
        return state == RequestState::AwaitingClearToSend || state == RequestState::AwaitingMatch ||
               state == RequestState::Cancelling || state == RequestState::Probing;
    };
    return kWaitsForPeer(changed.from) || kWaitsForPeer(changed.to);
}

} // namespace event

/// Whom an event is about, on the rank where it happens.
struct Subject {
    RequestId request = 0;
    StepNumber step = 0;
    bool internal = false; ///< part of a barrier

    ThreadNumber thread = 0; ///< that records it, which the sink sets
    RS_FIELDS(request, step, internal, thread)
};

struct Event {
    std::int64_t time = 0; ///< nanoseconds since the run began
    Rank rank = 0;
    Subject subject;
    event::Detail detail;

    [[nodiscard]] std::string_view name() const;

    /// Null if the event is of another kind.
    template <class Kind>
    [[nodiscard]] const Kind* as() const {
        return std::get_if<Kind>(&detail);
    }
};

static_assert(std::is_trivially_copyable_v<Event> && sizeof(Event) <= 160);

/// The most that is kept with an event.
inline constexpr std::int64_t kMostKeptBytes = 32768;

/// An event with the bytes that were kept for it.
struct Record {
    Event event;
    Bytes kept;
};

/// The message that an event is about, if it says so itself.
MessageId messageOf(const Event& event);

/// What the event adds to a packet list or capture: a packet as it is sent, an RDMA operation, or a single
/// copy. Else null.
const PacketHeader* listedPacket(const Event& event);

/// Whether the event is part of a barrier, a lab's or a program's, of a call that makes a communicator, or of
/// the packets that only steer a window.
bool movesNoUsersData(const Event& event);

} // namespace rankscope
