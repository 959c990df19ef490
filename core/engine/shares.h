// The bound on unexpected memory. Each sender holds an equal share of every receiver's limit. An eager send
// spends its size and a header, which comes back as credits when the message is consumed or cancelled.
#pragma once

#include "core/base/peer_table.h"
#include "core/wire/packet.h"

#include <utility>

namespace rankscope {

class Shares {
public:
    Shares(std::int64_t unexpectedLimit, Rank ranks) : share_(unexpectedLimit / ranks), peers_(ranks) {}

    static std::int64_t cost(std::int64_t bytes) { return bytes + kHeaderSize; }

    // As a sender.
    [[nodiscard]] std::int64_t left(Rank dest) const { return share_ - peers_[dest].spent; }
    [[nodiscard]] bool fits(Rank dest, std::int64_t bytes) const { return bytes <= left(dest) - kHeaderSize; }
    [[nodiscard]] std::int64_t spent(Rank dest) const { return peers_[dest].spent; }
    void spend(Rank dest, std::int64_t bytes) { peers_[dest].spent += cost(bytes); }
    void refund(Rank dest, std::int64_t credits) { peers_[dest].spent -= credits; }

    // As a receiver.
    /// False if `source` has sent more than its share allows.
    [[nodiscard]] bool mayAdmit(Rank source, std::int64_t bytes) const {
        return bytes <= share_ - peers_[source].admitted - kHeaderSize;
    }
    void admit(Rank source, std::int64_t bytes) { peers_[source].admitted += cost(bytes); }
    void owe(Rank source, std::int64_t credits) { peers_[source].owed += credits; }

    /// admit(), owe() and overdue() for a message that is consumed as it comes.
    bool passThrough(Rank source, std::int64_t bytes) {
        Peer& peer = peers_[source];
        peer.admitted += cost(bytes);
        peer.owed += cost(bytes);
        return isOverdue(peer);
    }

    /// Whether so much is owed that it should not wait for a packet that goes that way anyway.
    [[nodiscard]] bool overdue(Rank source) const { return isOverdue(peers_[source]); }

    std::int64_t pay(Rank source) {
        peers_[source].admitted -= peers_[source].owed;
        return std::exchange(peers_[source].owed, 0);
    }

    /// Undoes pay(), for credits on a packet that never left.
    void unpay(Rank source, std::int64_t credits) {
        peers_[source].admitted += credits;
        owe(source, credits);
    }

private:
    struct Peer {
        std::int64_t spent = 0;    ///< of our share there
        std::int64_t admitted = 0; ///< of its share here, including what is owed
        std::int64_t owed = 0;
    };

    [[nodiscard]] bool isOverdue(const Peer& peer) const { return peer.owed * 2 >= share_; }

    std::int64_t share_;
    PeerTable<Peer> peers_;
};

} // namespace rankscope
