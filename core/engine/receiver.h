// The receiving half of the protocols: matching, unexpected messages, probes, and the answers to a sender.
#pragma once

#include "core/engine/match_queues.h"
#include "core/engine/outbox.h"

namespace rankscope {

class Receiver : Pinned {
public:
    Receiver(RankContext& context, Outbox& outbox) : context_(&context), outbox_(&outbox) {}

    Request& receive(const Transfer& transfer, const MessageId& claimed);
    [[nodiscard]] bool holds(const Envelope& pattern) { return unexpected_.oldestMatch(pattern) != nullptr; }
    MessageId claim(const Envelope& pattern);
    Request& probe(const Transfer& transfer);
    void cancel(Request& request);

    /// EAGER or RNDV_REQUEST_TO_SEND.
    Result<Delivery> envelopeArrived(const PacketHeader& header, ByteView body);
    Result<Delivery> dataArrived(const PacketHeader& header);
    Result<> dataAckArrived(const PacketHeader& header, ByteView body);
    void payloadArrived(const Delivery& delivery);
    void cancelRequested(const PacketHeader& header);
    void peerLost(Rank peer, const Delivery& unfinished);

    /// Takes a send to oneself, and completes it now or when its receive comes. One that may be
    /// `buffered` waits only if the memory to copy it is refused.
    void takeOwn(Request& send, bool buffered);

    /// Removes a message from the unexpected queue. False if it has matched.
    bool removeUnmatched(const MessageId& message, const Subject& subject);

    [[nodiscard]] std::int64_t peakUnexpectedBytes() const { return peakHeldBytes_; }

private:
    /// Ends a receive or probe that has no one to wait for. False if it has.
    bool completeWithoutPeer(Request& request);
    Request* takePosted(const Envelope& envelope);
    void unpost(Request& request);

    void match(Request& receive, const Arrival& arrival, bool unexpected);
    void matchUnexpected(Request& receive, Arrival& arrival);
    void answerSender(Request& receive, const Arrival& arrival);
    void copyFromOwn(Request& receive, Request& send);
    void copyFromTmp(Request& receive, Arrival& arrival);

    void enqueue(Arrival& arrival);
    void completeProbe(Request& probe, const Arrival& arrival);
    void drop(Arrival& arrival);

    RankContext* context_;
    Outbox* outbox_;
    PostedQueue posted_;
    UnexpectedQueue unexpected_;
    IntrusiveList<Request> probes_;
    Pool<Arrival> arrivals_;
    std::int64_t heldBytes_ = 0;
    std::int64_t peakHeldBytes_ = 0;
};

} // namespace rankscope
