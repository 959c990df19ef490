// One rank's accesses to a window. It chooses between RDMA and packets, and knows how far each has got.
#pragma once

#include "core/run/rma/window_target.h"

#include <set>

namespace rankscope {

/// What a caller asks for. The buffers must stay as they are until the access is complete at the origin.
struct RmaAccess {
    AccessKind kind = AccessKind::Put;
    Rank target = 0;
    std::int64_t displacement = 0; ///< in bytes
    TypedBuffer operands; ///< what it sends, if anything. A compare-and-swap has the old value second.
    TypedBuffer result;
    TypedBuffer layout; ///< the target's type and count
    ReduceOp reduce = ReduceOp::None;
    std::uint8_t element = 0; ///< an index into RmaTypes::elements
    StepNumber step = 0;

    std::shared_ptr<const void> holdings; ///< they stay until then, and must keep the next two alive
    Request* done = nullptr;              ///< is completed then, if it is given
    MatchObserver* observer = nullptr;    ///< of the result
    bool awaited = false;                 ///< for its event

    [[nodiscard]] bool sends() const { return kind != AccessKind::Get && reduce != ReduceOp::NoOp; }
    /// The size of the data at the target.
    [[nodiscard]] std::int64_t bytes() const {
        return sends() && kind != AccessKind::CompareAndSwap ? operands.bytes() : layout.bytes();
    }
    /// How many items of the target's type that data reaches into.
    [[nodiscard]] std::int64_t targetCount() const {
        return bytes() > 0 ? (bytes() - 1) / layout.program->size() + 1 : 0;
    }
};

class WindowOrigin : Pinned {
public:
    /// Both must outlive it.
    WindowOrigin(WindowMessages& messages, const WindowSetup& setup) : messages_(&messages), setup_(&setup) {}

    /// Whether the access would go by RDMA, but the target's key has not been fetched yet.
    [[nodiscard]] bool needsKey(const RmaAccess& access) const;
    /// Nothing if the target has none to give.
    void setKey(Rank target, const std::optional<RemoteRange>& key);

    /// The access must be valid, and not empty.
    Result<> begin(RmaAccess access);
    /// Retires the accesses that are complete, in their order for each target. True if there were any.
    bool advance();
    [[nodiscard]] bool idle() const { return busy_.empty(); }

    /// Accesses are numbered from 1.
    [[nodiscard]] std::int64_t issued() const { return issued_; }
    /// A request that holds up an access up to `last` to the target, which may be kAnySource. Null if none
    /// does.
    [[nodiscard]] Request* firstOpen(Rank target, std::int64_t last) const;

    /// The targets that have yet to say that they have applied what was sent to them.
    [[nodiscard]] const std::set<Rank>& unconfirmed() const { return unconfirmed_; }
    /// The target has applied all accesses up to `last`.
    void confirm(Rank target, std::int64_t last);
    /// The first error of an access since the last call of this.
    Status takeError() { return std::exchange(error_, {}); }

private:
    struct OpenAccess {
        std::int64_t number = 0;
        Request* send = nullptr;
        Request* receive = nullptr;
        std::int64_t bytes = 0;
        std::array<std::byte, sizeof(std::int64_t)> asked{}; ///< the payload of RMA_GET
        std::shared_ptr<const void> holdings;
        Request* done = nullptr;

        /// Null once it is complete.
        [[nodiscard]] Request* open() const;
    };

    struct Peer {
        std::deque<OpenAccess> open;
        std::int64_t lastSent = 0; ///< the latest access that the target has to confirm
        bool mayHaveLost = false;  ///< so the answer to a later fetch does not confirm them
        bool keyFetched = false;
        std::optional<RemoteRange> key;
        std::vector<Datatype> layouts; ///< by slot
        std::size_t layoutsSent = 0;
    };

    /// Why the access goes as it does, if the target has a key.
    [[nodiscard]] ProtocolReason routeOf(const RmaAccess& access) const;
    /// Sends the layout unless the target has it. Gives its slot.
    Result<std::uint8_t> slotOf(const RmaAccess& access, Peer& peer);
    void record(const RmaAccess& access) const;
    Result<> sendPackets(const RmaAccess& access, RmaMessage message, OpenAccess& open);
    void retire(Rank target, OpenAccess& access);

    WindowMessages* messages_;
    const WindowSetup* setup_;
    std::map<Rank, Peer> peers_;
    std::set<Rank> busy_; ///< the targets that have open accesses
    std::set<Rank> unconfirmed_;
    std::int64_t issued_ = 0;
    Status error_;
};

} // namespace rankscope
