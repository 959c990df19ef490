// The sending half of the protocols: the choice among them, and a send's way from packet to packet.
#pragma once

#include "core/engine/envelope_counts.h"
#include "core/engine/receiver.h"
#include "core/wire/rma_operand.h"

namespace rankscope {

class Sender : Pinned {
public:
    /// `ownReceiver` takes the sends that a rank makes to itself.
    Sender(RankContext& context, Outbox& outbox, EnvelopeCounts& counts, Receiver& ownReceiver)
        : context_(&context),
          outbox_(&outbox),
          counts_(&counts),
          ownReceiver_(&ownReceiver),
          lastRendezvous_(context.ranks) {}

    [[gnu::noinline]] Request& send(const Transfer& transfer);
    [[gnu::noinline]] Request& sendRma(const Transfer& transfer, RmaOperand operand, ProtocolReason reason);
    RequestId sendAtOnce(const PlainSend& send);
    Request& requestOf(RequestId sent, const Transfer& transfer);
    void cancel(Request& send);

    /// The channel has sent a packet of `type` that moved the envelope or the payload of `send`.
    void packetSent(Request& send, PacketType type);

    /// Moves on a send whose data has gone, as far as the answers so far allow.
    void settle(Request& send);

    Result<> clearToSendArrived(const PacketHeader& header, ByteView body);
    Result<> nextWindowArrived(const PacketHeader& header, ByteView body);
    Result<> rdmaAckArrived(const PacketHeader& header);
    Result<> syncAckArrived(const PacketHeader& header);
    Result<> cancelReplyArrived(const PacketHeader& header, bool removed);
    void peerLost(Rank peer);

private:
    /// What the choice of a protocol depends on.
    struct Query {
        Rank dest = 0;
        ContextId context = 0;
        SendMode mode = SendMode::Standard;
        std::int64_t bytes = 0;
        std::int64_t sendIndex = 0;
    };

    /// The one place where eager or rendezvous is decided, for sends with and without a request.
    [[nodiscard]] ProtocolReason reasonFor(const Query& send) const;
    void fillIn(Request& send, Protocol protocol) const;
    void sendEnvelope(Request& send);
    /// Where the receiver of a rendezvous may read it from.
    [[gnu::noinline]] std::optional<RemoteRange> expose(Request& send);
    bool withdraw(Request& send);
    void completeCancelled(Request& send);

    /// The open send that an answer from its receiver names.
    Result<Request*> answered(const PacketHeader& header);

    RankContext* context_;
    Outbox* outbox_;
    EnvelopeCounts* counts_;
    Receiver* ownReceiver_;
    PeerTable<RequestId> lastRendezvous_;
};

} // namespace rankscope
