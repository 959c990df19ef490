// A connection on which each packet takes one of the peer's receive tokens, and is packed and unpacked in
// place. A token comes back on any packet that goes the other way, or in a CREDIT once half of them are owed.
#pragma once

#include "channels/common/packet_connection.h"
#include "core/engine/outbox.h"

namespace rankscope {

class TokenConnection : public PacketConnection {
public:
    /// Receive buffers beyond the tokens, for packets that need none. A CREDIT gives back at least half of
    /// the tokens or half of the eager share, so two of each kind can be under way; and there is the
    /// handshake.
    static constexpr std::int64_t kReservedSlots = 5;

protected:
    TokenConnection(ChannelHost& host, Rank peer, std::int64_t tokens)
        : PacketConnection(host, peer, Loading::Packets), tokens_(tokens) {}

    static bool needsToken(PacketType type) { return type != PacketType::Credit; }

    [[nodiscard]] std::optional<WaitReason> obstacle(PacketType type) const override {
        return needsToken(type) && spent_ == tokens_ ? std::optional(WaitReason::PeerTokens) : std::nullopt;
    }

    void stamp(PacketHeader& header) override {
        spent_ += needsToken(header.type) ? 1 : 0;
        header.tokens = static_cast<std::uint16_t>(std::exchange(owed_, 0));
    }

    Result<> arriving(const PacketHeader& header) final {
        if (std::cmp_greater(header.tokens, spent_)) {
            return protocolError(header, "gives back more tokens than were taken");
        }
        if (needsToken(header.type) && owed_ == tokens_) {
            return protocolError(header, "was sent without a token");
        }
        spent_ -= header.tokens;
        return {};
    }

    void consumed(const PacketHeader& header) final { owed_ += needsToken(header.type) ? 1 : 0; }
    TokenState consumedAtOnce(std::uint16_t tokens) final {
        spent_ -= tokens;
        if (spent_ < 0 || ++owed_ > tokens_) {
            return TokenState::Miscounted;
        }
        return owesCredit() ? TokenState::CreditOwed : TokenState::InOrder;
    }

    [[nodiscard]] bool owesCredit() const final { return 2 * owed_ >= tokens_; }

private:
    std::int64_t tokens_;
    std::int64_t spent_ = 0; ///< the peer's tokens that this side has used
    std::int64_t owed_ = 0;  ///< tokens to return to the peer
};

} // namespace rankscope
