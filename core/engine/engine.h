// One rank's point-to-point engine. It has no globals and touches no socket, clock or thread, and no call
// blocks: a caller that waits calls progress() until its request is complete.
#pragma once

#include "core/engine/sender.h"

#include <functional>

namespace rankscope {

struct EngineConfig {
    Rank rank = 0;
    Rank ranks = 1;
    Tuning tuning;
    EventSink* sink = nullptr; ///< null turns recording off
    Interference* interference = nullptr;
};

using ChannelFactory = std::function<std::unique_ptr<Channel>(ChannelHost&)>;

/// Serves what origins ask of this rank's windows, in the order in which each has sent it.
class WindowServer : Pinned {
public:
    virtual ~WindowServer() = default;
    /// Posts the receive for the request's payload.
    virtual Result<Request*> accept(const PacketHeader& header) = 0;
    /// That receive is complete.
    virtual void serve(Request& receive) = 0;
};

class Engine final : ChannelHost {
public:
    /// Fails if the discard buffer cannot be reserved.
    static Result<std::unique_ptr<Engine>> create(const EngineConfig& config,
                                                  const ChannelFactory& makeChannel);

    /// The peer is a rank of the run or kNullRank; receives and probes may also use the wildcards. The
    /// request is valid until it is released.
    Request& send(const Transfer& transfer) { return sender_.send(transfer); }
    Request& receive(const Transfer& transfer, const MessageId& claimed = {}) {
        return receiver_.receive(transfer, claimed);
    }
    Request& receivePlain(const PlainReceive& plain) { return receiver_.receivePlain(plain); }
    Request& probe(const Transfer& transfer) { return receiver_.probe(transfer); }

    /// A message of a window, which is eager whatever its size. See isRma() for its tag and send index.
    Result<Request*> sendRma(const Transfer& transfer, RmaOperand operand, ProtocolReason reason);
    /// See RemoteMemory::access().
    Request& accessByRdma(RequestKind kind, const Transfer& transfer, const RemoteRange& window,
                          const Segment& target);
    /// Null on a channel without RDMA.
    [[nodiscard]] RemoteMemory* rdma() const { return outbox_.limits().rdma; }
    void serveWindowsWith(WindowServer& server) { windowServer_ = &server; }

    /// Whether events are recorded, or faults or a schedule take note of each step.
    [[nodiscard]] bool watched() const { return context_.watched(); }

    /// Sends an eager message that can leave now, without making a request. Gives the send's id, or zero if
    /// it did nothing, as always when watched().
    RequestId sendAtOnce(const PlainSend& send) { return sender_.sendAtOnce(send); }

    /// Takes an unexpected message that is all there and fits, without making a request. False if it did
    /// nothing, as always when watched(). receive() tries this first.
    bool receiveAtOnce(const Envelope& pattern, std::span<std::byte> buffer, Receipt& receipt) {
        return receiver_.receiveAtOnce(pattern, buffer, receipt);
    }

    /// The complete request of a send that went at once, for cancelling it.
    Request& requestOf(RequestId sent, const Transfer& transfer) { return sender_.requestOf(sent, transfer); }

    /// Whether a probe would be complete at once. It makes no event.
    [[nodiscard]] bool holds(const Envelope& pattern) { return receiver_.holds(pattern); }
    [[nodiscard]] bool holdsAny() const { return receiver_.holdsAny(); }
    /// Keeps the message that it would find, which must be there, for the receive that names it.
    MessageId claim(const Envelope& pattern) { return receiver_.claim(pattern); }

    [[nodiscard]] const DeferredReceives& deferred() const { return receiver_.deferred(); }
    /// Adds a choice to the schedule, which the engine must have, and makes the matches that follow from it.
    void force(const ChoiceName& name, std::int64_t value) {
        context_.interference->schedule.choices[name] = value;
        countCompletion();
        receiver_.settleDeferred();
    }

    /// The request's status tells later whether it worked. A complete eager send becomes open again.
    void cancel(Request& request);

    /// The request must be complete.
    void release(Request& request) { context_.requests.release(request); }

    [[nodiscard]] RequestId nextRequestId() const { return context_.requests.nextId(); }
    /// For a request that lives outside the engine, as that of a collective call does.
    RequestId takeRequestId() { return context_.requests.takeId(); }
    void countCompletion() { context_.requests.countCompletion(); }

    /// See Transfer::lifetimeKnown.
    void forget(ByteView memory) {
        if (RemoteMemory* rdma = outbox_.limits().rdma) {
            rdma->forget(memory);
        }
    }

    /// Channel has the contracts of the functions of the same names.
    Result<> giveUpOn(Rank peer) { return channel_->giveUpOn(peer); }
    Result<bool> progress() { return receiver_.advanceReads() ? true : channel_->progress(); }
    Result<bool> serveOpen() { return channel_->serveOpen(); }
    [[nodiscard]] bool idle() const { return channel_->idle(); }
    Result<bool> serveHandshakes() { return channel_->serveHandshakes(); }
    [[nodiscard]] bool connecting() const { return channel_->connecting(); }
    void flush() { outbox_.flush(); }

    [[nodiscard]] Rank rank() const { return context_.rank; }
    [[nodiscard]] Rank ranks() const { return context_.ranks; }
    [[nodiscard]] const Tuning& tuning() const { return context_.tuning; }
    [[nodiscard]] const Recorder& recorder() const { return context_.recorder; }
    [[nodiscard]] Interference* interference() const { return context_.interference; }
    [[nodiscard]] Traffic traffic() const { return channel_->traffic(); }
    [[nodiscard]] std::int64_t completions() const { return context_.requests.completions(); }
    [[nodiscard]] std::int64_t peakUnexpectedBytes() const { return receiver_.peakUnexpectedBytes(); }
    [[nodiscard]] std::int64_t openRequests() const { return context_.requests.open(); }
    void forEachIncomplete(const std::function<void(const Request&)>& visit) {
        context_.requests.forEachIncomplete(visit);
    }
    EnvelopeCounts& envelopeCounts() { return counts_; }

private:
    Engine(const EngineConfig& config, Buffer discard, const ChannelFactory& makeChannel);

    RankContext& context() override { return context_; }
    void packetSent(OutgoingPacket& packet) override;
    Result<Delivery> packetArrived(const PacketHeader& header, ByteView body) override;
    void payloadArrived(const Delivery& delivery) override;
    [[gnu::noinline]] bool takeInAtOnce(Rank source, const ShortHead& head, ByteView payload) override;
    void sendControl(const PacketHeader& header, const Subject& subject, ByteView body) override {
        outbox_.sendControl(header, subject, body);
    }
    void payloadSent(Request& send) override { sender_.settle(send); }
    void peerLost(Rank peer, const Delivery& unfinished) override;

    [[gnu::noinline]] Result<Delivery> otherArrived(const PacketHeader& header, ByteView body);
    [[gnu::noinline]] Result<> rmaArrived(PacketHeader header);
    [[gnu::noinline]] void serveIfRequest(Request& receive);

    RankContext context_;
    EnvelopeCounts counts_;
    Outbox outbox_;
    Receiver receiver_;
    Sender sender_;
    std::unique_ptr<Channel> channel_;
    WindowServer* windowServer_ = nullptr;
};

} // namespace rankscope
