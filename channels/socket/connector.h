// Makes connections on first use. The caller sends CONTEXT, with its rank, the wire version and the run's
// secret, and the other side answers with ACK. If two ranks call each other at once, the lower rank's call
// is accepted and the other is refused, so one connection is left.
#pragma once

#include "channels/link/stream_link.h"
#include "channels/socket/flat_cursor.h"
#include "core/engine/channel.h"
#include "core/wire/bodies.h"

#include <list>

namespace rankscope {

class Connector {
public:
    /// The end of an attempt to reach a peer, from either side. The stream is null if the peer is gone.
    struct Outcome {
        Rank peer = 0;
        std::unique_ptr<Stream> stream;
    };

    Connector(RankContext& context, StreamLink& link, const Secret& secret)
        : context_(&context), link_(&link), secret_(secret), claimed_(context.ranks) {}

    /// Does nothing if a connection to `peer` is made or being made.
    Result<> call(Rank peer);

    /// Takes every handshake as far as it can go, and appends those that ended. Says whether bytes moved.
    Result<bool> progress(std::vector<Outcome>& outcomes);

    [[nodiscard]] Traffic traffic() const { return traffic_; }

private:
    enum class Phase : std::uint8_t {
        Calling,
        SendingContext,
        AwaitingAck,
        AwaitingContext,
        Accepting,
        Refusing,
        Over
    };

    struct Handshake {
        std::unique_ptr<Stream> stream;
        Phase phase = Phase::Calling;
        Rank peer = kAnySource; ///< unknown until a caller's CONTEXT has been checked
        FlatCursor flat;
    };

    enum class Claim : std::uint8_t { None, Called, Settled };

    Result<bool> acceptCallers();
    static Activity transfer(Handshake& handshake);
    Result<> advance(Handshake& handshake, std::vector<Outcome>& outcomes);
    void answer(Handshake& handshake);
    Result<bool> readAck(Handshake& handshake);
    void send(Handshake& handshake, PacketType type, const BodyBytes& body);
    void noteReceived(const PacketHeader& header);

    RankContext* context_;
    StreamLink* link_;
    Secret secret_;
    std::vector<Claim> claimed_;
    std::list<Handshake> handshakes_;
    Traffic traffic_;
};

} // namespace rankscope
