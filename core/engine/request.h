// A send, receive or probe, from its start until its owner releases it.
#pragma once

#include "core/base/intrusive_list.h"
#include "core/base/pinned.h"
#include "core/datatype/segment.h"
#include "core/events/event.h"
#include "core/wire/bodies.h"

namespace rankscope {

struct OutgoingPacket;

/// Hears that a receive has matched, before a byte of its buffer is written.
class MatchObserver : Pinned {
public:
    virtual ~MatchObserver() = default;
    /// So many bytes of the receive's stream will be written.
    virtual void matched(std::int64_t bytes) = 0;
};

/// What a caller asks for. The buffer and its type must stay as they are until the request is complete.
struct Transfer {
    Rank peer = 0;
    Tag tag = 0;
    ContextId context = 0;
    Segment buffer;
    SendMode mode = SendMode::Standard;
    std::int64_t sendIndex = 0; ///< travels in the header, for the receiver to check the payload by
    TypeId type = 0;            ///< for events only, like `step`
    StepNumber step = 0;

    /// The caller promises to call Engine::forget() before it frees the buffer. Only then may a channel keep
    /// it registered after the transfer.
    bool lifetimeKnown = false;

    /// A receive into one block may take a message that ends inside an element, as MPICH lets it.
    bool keepsPartialElement = false;

    /// The send may wait for others to share its write, until Engine::flush() or the next progress.
    bool mayBatch = false;

    /// What reports call the operation, if not just a send, receive or probe.
    std::optional<Op> op;

    /// For events only: the collective call and the round that it is a part of.
    std::int32_t round = 0;
    std::int64_t collectiveNumber = 0;
    MatchObserver* observer = nullptr; ///< heard only while events are recorded

    /// Whether a receive takes a message of this size with one copy, and without an error.
    [[nodiscard]] bool takesWhole(std::int64_t bytes) const {
        return bytes <= buffer.size() && buffer.isOneBlock() &&
               (keepsPartialElement || buffer.wholeElements(bytes) == bytes);
    }
};

/// A standard send of one block, for Engine::sendAtOnce().
struct PlainSend {
    Rank dest = 0;
    Tag tag = 0;
    ContextId context = 0;
    ByteView payload;
    std::int64_t sendIndex = 0;
};

/// A receive into one block, from a rank or from any, while nothing is watched. It keeps a partial element.
struct PlainReceive {
    Envelope pattern;
    Segment buffer;
    StepNumber step = 0;
};

struct Request {
    RequestId id = 0;
    RequestKind kind = RequestKind::Send;
    RequestState state = RequestState::Created;
    Transfer transfer;
    Status status;         ///< final once the state is Complete
    bool detached = false; ///< its owner will not wait for it; for its last event only
    bool findable = false; ///< find() can look it up by its id
    bool open = false;     ///< it has not been released
    bool timed = false;    ///< by its link, see PeerMemory::prefersReading()

    /// A send's own message, or the one that a receive has matched.
    MessageId message;
    std::int64_t messageBytes = 0;
    std::int64_t sendIndex = 0;

    // Sends. An answer can overtake the end of the data, so each is noted apart from the state.
    OutgoingPacket* packet = nullptr; ///< while the channel holds one for it
    RequestId receiverRequest = 0;    ///< set once the receiver says that it has matched
    bool cancelAsked = false;         ///< a cancel was asked for, and not yet answered
    std::int64_t epoch = 0;           ///< the barriers that the rank had entered when it began

    ListNode<Request> waiting; ///< in the posted queue, or among the probes
    ListNode<Request> filed;   ///< in the index of the posted queue

    /// Clears what is not set when a request begins, nor by leaving a list.
    void recycle() {
        state = RequestState::Created;
        status = {};
        detached = findable = open = timed = cancelAsked = false;
        message = {};
        messageBytes = sendIndex = 0;
        receiverRequest = 0;
    }

    [[nodiscard]] bool complete() const { return state == RequestState::Complete; }
    [[nodiscard]] bool internal() const { return transfer.context == kBarrierContext; }
    /// The barrier's messages and those of windows count against no share, and in no epoch.
    [[nodiscard]] bool metered() const { return transfer.context >= 0; }
    [[nodiscard]] Subject subject() const { return {id, transfer.step, internal()}; }

    /// What a receive or probe looks for.
    [[nodiscard]] Envelope pattern() const { return {transfer.context, transfer.peer, transfer.tag}; }
};

/// The header of a packet about a send's message, and of one from the receive that has matched a message.
PacketHeader headerFor(const Request& send, PacketType type);
PacketHeader answerFrom(const Request& receive, PacketType type);

/// A message as its envelope announces it.
struct Announcement {
    MessageId message;
    Envelope envelope;
    SendMode mode = SendMode::Standard;
    Protocol protocol = Protocol::None;
    bool buffered = false; ///< the data comes without being asked for, and has spent some of a share
    std::int64_t bytes = 0;
    std::int64_t sendIndex = 0;

    [[nodiscard]] bool internal() const { return envelope.context == kBarrierContext; }
    [[nodiscard]] bool metered() const { return envelope.context >= 0; }
    [[nodiscard]] Subject subject() const { return {.internal = internal()}; }
    [[nodiscard]] bool awaitsAnswer() const {
        return protocol == Protocol::Rendezvous ||
               (protocol == Protocol::Eager && mode == SendMode::Synchronous);
    }

    void describe(Status& status) const {
        status.source = envelope.source;
        status.tag = envelope.tag;
        status.bytes = bytes;
        status.protocol = protocol;
    }
};

/// The ways to write a pattern that matches an envelope.
inline constexpr std::size_t kPatternShapes = 4;

/// A message that found no receive, and lives on in the unexpected queue.
struct Arrival : Announcement {
    ListNode<Arrival> queued;
    bool filling = false;       ///< the channel is still reading into data()
    bool claimed = false;       ///< by a matched probe, so that no pattern finds it
    bool filed = false;         ///< in any of the queue's indexes
    Request* receive = nullptr; ///< one that matched while it was filling

    std::array<std::byte, 32> small{}; ///< the temporary buffer, if that is enough
    Buffer large;
    std::optional<RemoteRange> source; ///< where RDMA can read it from

    std::array<ListNode<Arrival>, kPatternShapes> byShape;
    ListNode<Arrival> byMessage;

    /// Clears what is not set when a message is announced, nor by leaving a list.
    void recycle() {
        filling = claimed = filed = false;
        receive = nullptr;
        large = {};
        source.reset();
    }

    /// False if the memory is refused.
    [[nodiscard]] bool allocateTmp() {
        if (bytes <= std::ssize(small)) {
            return true;
        }
        large = Buffer::allocate(bytes);
        return static_cast<bool>(large);
    }

    /// The temporary buffer of one that is buffered.
    std::span<std::byte> data() { return large ? large.bytes() : std::span(small).first(bytes); }
};

} // namespace rankscope
