// The terms that the engine, its events and the reports share. Recordings hold these values as numbers, so
// a new one goes at the end of its enum.
#pragma once

#include "core/wire/packet.h"

namespace rankscope {

/// A lab's step, from 1, or a place where a program calls MPI. Zero is no step.
using StepNumber = std::int32_t;

/// An index into the run's list of types.
using TypeId = std::int32_t;
inline constexpr TypeId kNoType = -1;

/// A program's threads count from 0, for the one that initialised MPI, in the order of their first calls.
using ThreadNumber = std::uint16_t;
/// The library's own thread, which works while the program is outside MPI.
inline constexpr ThreadNumber kLibraryThread = 0xFFFF;

enum class RequestKind : std::uint8_t { Send, Receive, Probe, Collective, Window, Generalized };
RS_ENUM_NAMES(RequestKind, "send", "recv", "probe", "collective", "window", "generalized")

enum class SendMode : std::uint8_t { Standard, Synchronous, Ready };
RS_ENUM_NAMES(SendMode, "standard", "synchronous", "ready")

enum class RequestState : std::uint8_t {
    Created,
    Queued,              ///< a packet of the send waits for its turn on the connection
    Sending,             ///< its payload is being written
    AwaitingClearToSend, ///< its request-to-send has gone
    AwaitingMatch, ///< a synchronous send whose data has gone, or a send to oneself that is not buffered
    Cancelling,    ///< only the reply to its cancel request is missing
    Posted,
    Matched,
    Receiving,
    Probing,
    Complete,
};
RS_ENUM_NAMES(RequestState, "created", "queued", "sending", "awaiting_clear_to_send", "awaiting_match",
              "cancelling", "posted", "matched", "receiving", "probing", "complete")

enum class Protocol : std::uint8_t { None, Eager, Rendezvous, Self, Rdma, SingleCopy };
RS_ENUM_NAMES(Protocol, "none", "eager", "rendezvous", "self", "rdma", "single_copy")

/// Whether the sender asks first, and waits for the match.
constexpr bool isRendezvous(Protocol protocol) {
    return protocol == Protocol::Rendezvous || protocol == Protocol::SingleCopy;
}

enum class ProtocolReason : std::uint8_t {
    NullProcess,
    Internal,
    WithinEagerLimit,
    OverEagerLimit,
    EagerOff,
    ShareSpent,
    Synchronous, ///< to oneself, where buffering would gain nothing
    Schedule,    ///< a simulation's schedule says so
    // Of a window's messages.
    WindowControl, ///< it is no access, or answers one
    NoRdma,        ///< the channel has none
    DirectAccess,
    NeedsTarget, ///< the target has to combine the data
    SparseLayout,
    Unregistered, ///< the window is dynamic, or the device has refused it
    // Of a receiver that could read the message from its sender's memory.
    LoneMessage,
    RingQuicker,
    SparseReceive,
    ReadRefused,
};
RS_ENUM_NAMES(ProtocolReason, "null_process", "internal", "within_eager_limit", "over_eager_limit",
              "eager_off", "share_spent", "synchronous", "schedule", "window_control", "no_rdma",
              "direct_access", "needs_target", "sparse_layout", "unregistered", "lone_message",
              "ring_quicker", "sparse_receive", "read_refused")

constexpr bool isOfSingleCopy(ProtocolReason reason) {
    return reason >= ProtocolReason::LoneMessage;
}

enum class TransferError : std::uint8_t {
    None,
    Truncate,
    PartialElement,
    NoMemory,
    PeerLost,
    TooShort,
    OutsideWindow
};
RS_ENUM_NAMES(TransferError, "none", "truncate", "partial_element", "no_memory", "peer_lost", "too_short",
              "outside_window")

enum class Side : std::uint8_t { Send, Receive };
RS_ENUM_NAMES(Side, "send", "recv")

enum class LoadTarget : std::uint8_t { User, Srbuf, Discard, Tmp, Packet };
RS_ENUM_NAMES(LoadTarget, "user", "srbuf", "discard", "tmp", "packet")

enum class CompletionAction : std::uint8_t {
    Complete,
    ReloadIov,
    UnpackSrbufAndReloadIov,
    UnpackSrbufAndComplete
};
RS_ENUM_NAMES(CompletionAction, "complete", "reload_iov", "unpack_srbuf_and_reload_iov",
              "unpack_srbuf_and_complete")

enum class LoadReason : std::uint8_t {
    ReachesEnd, ///< the gather holds all that is left
    Dense,
    Sparse,
    StillStaging, ///< a receive stays with the SRBuf
    NoSrbuf,
    PastRoom,
    Unexpected,
    InPacket, ///< the channel packs and unpacks its packets directly
};
RS_ENUM_NAMES(LoadReason, "reaches_end", "dense", "sparse", "still_staging", "no_srbuf", "past_room",
              "unexpected", "in_packet")

/// Where a read lands or a write comes from: one flat buffer, an IOV over user memory, or unexpected data.
enum class BufferKind : std::uint8_t { Simple, Vec, Tmp };
RS_ENUM_NAMES(BufferKind, "simple", "vec", "tmp")

enum class CopySource : std::uint8_t { Srbuf, Tmp, SendBuffer };
RS_ENUM_NAMES(CopySource, "srbuf", "tmp", "send_buffer")

enum class CancelOutcome : std::uint8_t {
    Unposted,  ///< a receive or probe stopped waiting
    Withdrawn, ///< a send left the send queue before its first byte
    Asked,     ///< a cancel request follows the message
    Removed,   ///< the message left the unexpected queue
    TooLate,   ///< it had matched
};
RS_ENUM_NAMES(CancelOutcome, "unposted", "withdrawn", "asked", "removed", "too_late")

enum class ConnectionChange : std::uint8_t { Connecting, Open, Duplicate, Lost };
RS_ENUM_NAMES(ConnectionChange, "connecting", "open", "duplicate", "lost")

/// Why a packet does not go now.
enum class WaitReason : std::uint8_t {
    Connection,
    Behind, ///< the active send, or others in the send queue
    LinkFull,
    SendTokens,
    PeerTokens,
    InHandler,
    Batching, ///< a non-blocking send waits for others to share its write
};
RS_ENUM_NAMES(WaitReason, "connection", "behind", "link_full", "send_tokens", "peer_tokens", "in_handler",
              "batching")

enum class WorkKind : std::uint8_t { Send, InlineSend, Read, Write };
RS_ENUM_NAMES(WorkKind, "send", "inline_send", "read", "write")

enum class RegionChange : std::uint8_t { Registered, Reused, Deregistered };
RS_ENUM_NAMES(RegionChange, "registered", "reused", "deregistered")

enum class RegionUse : std::uint8_t { EagerBuffers, SendBuffer, Srbuf, User, Window };
RS_ENUM_NAMES(RegionUse, "eager_buffers", "send_buffer", "srbuf", "user", "window")

enum class FaultKind : std::uint8_t { Cap, Delay, Stall, Cut, Kill, RefuseSrbuf, Corrupt };
RS_ENUM_NAMES(FaultKind, "cap", "delay", "stall", "cut", "kill", "refuse_srbuf", "corrupt")

/// What a person can do to a simulated link.
enum class LinkAction : std::uint8_t {
    Hold,
    Release,
    Next, ///< its oldest packet arrives before any other, held or not
};
RS_ENUM_NAMES(LinkAction, "hold", "release", "next")

/// The contexts of a program's MPI_COMM_WORLD and MPI_COMM_SELF.
inline constexpr ContextId kWorldContext = 0;
inline constexpr ContextId kSelfContext = 1;

/// The messages of a collective use their communicator's context plus this. See CollectiveTag.
inline constexpr ContextId kCollectiveContexts = 1 << 30;

/// The context of MPI_COMM_WORLD or MPI_COMM_SELF, in any letter case, and with or without the prefixes.
std::optional<ContextId> contextNamed(std::string_view name);

constexpr bool isCollective(ContextId context) {
    return context >= kCollectiveContexts;
}

/// Whether its messages are a lab's or a program's own sends.
constexpr bool isPointToPoint(ContextId context) {
    return context >= 0 && !isCollective(context);
}

/// How much of a run is recorded: its calls and matches, or also its packets and loads.
enum class DetailLevel : std::uint8_t { Full, Calls };
RS_ENUM_NAMES(DetailLevel, "full", "calls")

enum class CrashKind : std::uint8_t { None, BadAccess, Other };
RS_ENUM_NAMES(CrashKind, "none", "bad_access", "other")

/// Why the MPI library has ended a rank. With `misuse`, a misuse_found event has the details.
enum class LossCause : std::uint8_t { Other, InvalidArgument, SameBuffers, Misuse };
RS_ENUM_NAMES(LossCause, "other", "invalid_argument", "same_buffers", "misuse")

/// How closely a program's use of MPI is checked.
enum class CheckLevel : std::uint8_t { Off, Default, Thorough };
RS_ENUM_NAMES(CheckLevel, "off", "default", "thorough")

struct Envelope {
    ContextId context = 0;
    Rank source = 0;
    Tag tag = 0;

    RS_FIELDS(context, source, tag)
    friend bool operator==(const Envelope&, const Envelope&) = default;
};

/// Whether a receive for `pattern`, which may have wildcards, takes a message with `envelope`.
constexpr bool matches(const Envelope& pattern, const Envelope& envelope) {
    return (pattern.tag == envelope.tag || pattern.tag == kAnyTag) &&
           (pattern.source == envelope.source || pattern.source == kAnySource) &&
           pattern.context == envelope.context;
}

/// How a request ended. For a send, `source` is its own rank.
struct Status {
    Rank source = kAnySource;
    Tag tag = kAnyTag;
    std::int64_t bytes = 0;
    TransferError error = TransferError::None;
    bool cancelled = false;
    Protocol protocol = Protocol::None;
    bool unexpected = false;

    RS_FIELDS(source, tag, bytes, error, cancelled, protocol, unexpected)
    friend bool operator==(const Status&, const Status&) = default;
};

/// One filling of an IOV. It moves the stream offsets [first, last).
struct Load {
    std::int64_t first = 0;
    std::int64_t last = 0;
    std::int64_t entries = 0;
    LoadTarget target = LoadTarget::User;
    CompletionAction action = CompletionAction::Complete;
    std::int64_t carried = 0; ///< bytes that the load before left at the front of the SRBuf

    RS_FIELDS(first, last, entries, target, action, carried)
    friend bool operator==(const Load&, const Load&) = default;
};

/// "3", "any" or "null".
std::string rankText(Rank rank);

/// "7" or "any".
std::string tagText(Tag tag);

/// "rank 3", "any rank" or "the null process".
std::string peerPhrase(Rank rank);

} // namespace rankscope
