// A send, receive or probe, from its start until its owner releases it.
#pragma once

#include "core/base/intrusive_list.h"
#include "core/datatype/segment.h"
#include "core/events/event.h"
#include "core/wire/bodies.h"

namespace rankscope {

struct OutgoingPacket;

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
};

struct Request {
    RequestId id = 0;
    RequestKind kind = RequestKind::Send;
    RequestState state = RequestState::Created;
    Transfer transfer;
    Status status;         ///< final once the state is Complete
    bool detached = false; ///< its owner will not wait for it; for its last event only

    /// A send's own message, or the one that a receive has matched.
    MessageId message;
    std::int64_t messageBytes = 0;
    std::int64_t sendIndex = 0;

    // Sends. An answer can overtake the end of the data, so each is noted apart from the state.
    OutgoingPacket* packet = nullptr; ///< while the channel holds one for it
    RequestId receiverRequest = 0;    ///< set once the receiver says that it has matched
    bool cancelAsked = false;         ///< and not yet answered
    std::int64_t epoch = 0;           ///< the barriers that the rank had entered when it began

    ListNode<Request> waiting; ///< in the posted queue, or among the probes
    ListNode<Request> live;

    [[nodiscard]] bool complete() const { return state == RequestState::Complete; }
    [[nodiscard]] bool internal() const { return transfer.context < 0; }
    [[nodiscard]] Subject subject() const { return {id, transfer.step, internal()}; }

    /// What a receive or probe looks for.
    [[nodiscard]] Envelope pattern() const { return {transfer.context, transfer.peer, transfer.tag}; }
};

/// The header of a packet about a send's message, and of one from the receive that has matched a message.
PacketHeader headerFor(const Request& send, PacketType type);
PacketHeader answerFrom(const Request& receive, PacketType type);

/// A message as its envelope announces it. One that finds no receive lives on in the unexpected queue.
struct Arrival {
    MessageId message;
    Envelope envelope;
    std::int64_t bytes = 0;
    std::int64_t sendIndex = 0;
    SendMode mode = SendMode::Standard;
    Protocol protocol = Protocol::None;
    bool buffered = false; ///< the data comes without being asked for, and has spent some of a share
    std::optional<RemoteRange> source; ///< where RDMA can read it from

    Buffer data;                ///< the temporary buffer
    bool filling = false;       ///< the channel is still reading into `data`
    Request* receive = nullptr; ///< one that matched while it was filling
    bool claimed = false;       ///< by a matched probe, so that no pattern finds it

    std::array<ListNode<Arrival>, 4> queued; ///< one for each way to write a pattern that matches it

    [[nodiscard]] bool internal() const { return envelope.context < 0; }
    [[nodiscard]] Subject subject() const { return {.internal = internal()}; }
};

} // namespace rankscope
