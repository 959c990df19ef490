// The receiving half of the protocols: matching, unexpected messages, probes, and the answers to a sender.
#pragma once

#include "core/engine/deferred_receives.h"
#include "core/engine/match_queues.h"
#include "core/engine/outbox.h"
#include "core/engine/single_copy.h"

namespace rankscope {

/// What a receive without a request has taken.
struct Receipt {
    RequestId request = 0;
    MessageId message;
    Status status;
    std::int64_t sendIndex = 0;
};

class Receiver : Pinned {
public:
    Receiver(RankContext& context, Outbox& outbox)
        : context_(&context),
          outbox_(&outbox),
          deferred_(unexpected_, context.ranks),
          singleCopies_(context, outbox),
          lastEnvelope_(context.ranks) {}

    [[gnu::noinline]] Request& receive(const Transfer& transfer, const MessageId& claimed);
    Request& receivePlain(const PlainReceive& plain);
    [[nodiscard]] bool holds(const Envelope& pattern) { return deferred_.visibleTo(pattern) != nullptr; }
    [[nodiscard]] bool holdsAny() const { return !unexpected_.empty(); }
    bool receiveAtOnce(const Envelope& pattern, std::span<std::byte> buffer, Receipt& receipt);
    MessageId claim(const Envelope& pattern);
    Request& probe(const Transfer& transfer);
    void cancel(Request& request);
    [[nodiscard]] const DeferredReceives& deferred() const { return deferred_; }
    /// Makes the matches that the schedule allows by now.
    void settleDeferred() {
        if (!deferred_.empty()) [[unlikely]] {
            matchDeferred();
        }
    }

    /// Handles an EAGER or RNDV_REQUEST_TO_SEND packet.
    Result<Delivery> envelopeArrived(const PacketHeader& header, ByteView body);
    /// The part of ChannelHost::takeInAtOnce() that matches.
    bool takeInAtOnce(Rank source, const ShortHead& head, ByteView payload);
    [[gnu::noinline]] Result<Delivery> dataArrived(const PacketHeader& header);
    [[gnu::noinline]] Result<> dataAckArrived(const PacketHeader& header, ByteView body);
    void payloadArrived(const Delivery& delivery);
    [[gnu::noinline]] void cancelRequested(const PacketHeader& header);
    void peerLost(Rank peer, const Delivery& unfinished);

    /// See SingleCopies::advance().
    bool advanceReads() { return singleCopies_.advance(); }

    /// Takes a send to oneself, and completes it now or when its receive comes. One that may be
    /// `buffered` waits only if the memory to copy it is refused.
    [[gnu::noinline]] void takeOwn(Request& send, bool buffered);

    /// Removes a message from the unexpected queue. False if it has matched.
    bool removeUnmatched(const MessageId& message, const Subject& subject);

    [[nodiscard]] std::int64_t peakUnexpectedBytes() const { return peakHeldBytes_; }

private:
    /// Whether the message is all there, fits in `room` bytes, and needs no answer and no event.
    [[nodiscard]] bool canTakeAtOnce(const Arrival* arrival, std::int64_t room) const;
    void takeAtOnce(Arrival& arrival, std::span<std::byte> buffer, Receipt& receipt);
    Request& requestOf(const Receipt& receipt, const Transfer& transfer);

    /// Ends a receive or probe that has no one to wait for. False if it has.
    bool completeWithoutPeer(Request& request);
    [[nodiscard]] bool defers(const Transfer& transfer) {
        return context_->interference != nullptr &&
               deferred_.admit({transfer.context, transfer.peer, transfer.tag},
                               context_->interference->schedule);
    }
    [[gnu::noinline]] Request& defer(RequestKind kind, const Transfer& transfer);
    [[gnu::noinline]] void matchDeferred();
    [[gnu::noinline]] bool keepAtOnce(Rank source, const ShortHead& head, ByteView payload);
    Request* takePosted(const Envelope& envelope);
    void unpost(Request& request);

    void match(Request& receive, const Announcement& arrival, bool unexpected);
    [[gnu::noinline]] void matchUnexpected(Request& receive, Arrival& arrival);
    /// What follows the match.
    void takeUnexpected(Request& receive, Arrival& arrival);
    [[gnu::noinline]] void answerSender(Request& receive, const std::optional<RemoteRange>& source);
    Result<Delivery> keepUnexpected(const Announcement& announced, ByteView body);
    [[gnu::noinline]] void copyFromOwn(Request& receive, Request& send);
    void copyFromTmp(Request& receive, Arrival& arrival);

    void enqueue(Arrival& arrival);
    [[gnu::noinline]] void completeProbe(Request& probe, const Arrival& arrival);
    [[gnu::noinline]] void completeProbesFor(const Arrival& arrival);
    void drop(Arrival& arrival);

    RankContext* context_;
    Outbox* outbox_;
    PostedQueue posted_;
    UnexpectedQueue unexpected_;
    DeferredReceives deferred_;
    SingleCopies singleCopies_;
    IntrusiveList<Request> probes_;
    Pool<Arrival> arrivals_;
    PeerTable<RequestId> lastEnvelope_; ///< a peer announces its sends in the order of their ids
    std::int64_t heldBytes_ = 0;
    std::int64_t peakHeldBytes_ = 0;
};

} // namespace rankscope
