// The receiving side of a single copy: where a request-to-send says where its data lies, the receiver may
// read that from the sender's memory into its own IOV, and answer RDMA_ACK. Otherwise the rendezvous goes on
// as usual.
#pragma once

#include "core/engine/inflow.h"
#include "core/engine/outbox.h"

#include <list>

namespace rankscope {

class SingleCopies : Pinned {
public:
    SingleCopies(RankContext& context, Outbox& outbox) : context_(&context), outbox_(&outbox) {}

    /// Chooses the protocol of the message that `receive` has just matched, and answers its sender now or
    /// when it has been read.
    void answer(Request& receive, const RemoteRange& source);

    /// A message that answer() has left to packets is all there.
    [[gnu::noinline]] void arrivedInPackets(const Request& receive);

    /// Goes on with the reads that take time. True if any has moved.
    bool advance() { return !reads_.empty() && advanceReads(); }

    void peerLost(Rank peer);

private:
    struct Read {
        Read(RankContext& context, PeerMemory& of, std::uint64_t from)
            : flow(context), memory(&of), address(from) {}

        Inflow flow;
        PeerMemory* memory;
        std::uint64_t address;
        bool over = false;
    };

    [[nodiscard]] ProtocolReason reasonFor(Request& receive, PeerMemory& memory) const;
    void choose(Request& receive, ProtocolReason reason);
    [[gnu::noinline]] bool advanceReads();
    bool advance(Read& read);

    RankContext* context_;
    Outbox* outbox_;
    std::list<Read> reads_;
};

} // namespace rankscope
