// One rank's memory of a window. It serves the origins' requests as they arrive, and keeps the window's lock.
#pragma once

#include "core/run/rma/layout.h"
#include "core/run/rma/window_messages.h"

#include <map>

namespace rankscope {

struct WindowSetup {
    WindowId id = 0;
    WindowFlavor flavor = WindowFlavor::Created;
    std::vector<Rank> members;
    std::span<std::byte> memory; ///< none if it is dynamic, whose displacements are addresses
    StepNumber step = 0;
    bool recorded = true;  ///< false for one of the library's own, of which only the messages are events
    bool checked = true;   ///< mistakes are recorded
    bool verified = false; ///< the event of what it fetches has a CRC
};

class WindowTarget : Pinned {
public:
    /// Both must outlive it.
    WindowTarget(WindowMessages& messages, const WindowSetup& setup) : messages_(&messages), setup_(&setup) {}

    /// See WindowServer.
    Result<Request*> accept(const PacketHeader& header);
    void serve(Request& receive);

    /// For a dynamic window. False if the memory overlaps what is attached.
    bool attach(std::span<std::byte> memory);
    /// Gives the size of what was attached at that address, if anything was.
    std::optional<std::int64_t> detach(const void* address);

    /// Why an access of that origin was not carried out, unless an RMA_ACK or this has told it already.
    std::optional<AccessLoss> takeLoss(Rank origin);

    /// Under a schedule that takes turns, locks are granted only by this. The origin must be among the
    /// offers.
    void grantTo(Rank origin);
    /// An offer for each origin that could have the lock now, with the value and the point filled in.
    [[nodiscard]] std::vector<Offer> offers() const;

private:
    /// What is known of one origin.
    struct Client {
        PacketHeader header;             ///< of its latest request
        std::shared_ptr<Buffer> payload; ///< of that, unless it goes straight into the window or `small`
        alignas(std::max_align_t) std::array<std::byte, 64> small{};
        std::array<std::shared_ptr<const Layout>, kLayoutSlots> layouts;
        std::optional<AccessLoss> lost; ///< why an access since its last RMA_ACK was not carried out

        [[nodiscard]] RmaOperand operand() const { return RmaOperand::from(header.receiverRequest); }
        [[nodiscard]] ByteView data() const {
            return payload ? payload->bytes() : ByteView(small).first(header.bytes);
        }
        /// Null for one block.
        [[nodiscard]] std::shared_ptr<const Layout> layout() const {
            return operand().layout != 0 ? layouts[operand().layout - 1] : nullptr;
        }
    };

    struct LockRequest {
        Rank origin = 0;
        bool exclusive = false;
    };

    [[nodiscard]] bool isWellFormed(const Client& client) const;
    /// The memory that the client's request names. Nothing, after a refusal, if that is not all the window's.
    std::optional<TypedBuffer> locate(Client& client, std::int64_t bytes);
    [[nodiscard]] bool holds(std::int64_t first, std::int64_t size) const;
    void serveGet(Client& client);
    void serveAtomic(Client& client);
    void serveKey(const Client& client);
    [[nodiscard]] bool takesTurns() const {
        const Interference* const interference = messages_->engine().interference();
        return interference != nullptr && interference->schedule.takesTurns;
    }
    void lock(const LockRequest& request);
    void unlock(Rank origin);
    [[nodiscard]] bool canGrant(const LockRequest& request) const {
        return holders_ == 0 || (!exclusive_ && !request.exclusive);
    }
    void grant(const LockRequest& request);
    void recordLock(LockChange change, const LockRequest& request) const;
    void acknowledge(Client& client);
    /// Answers with a copy of the first `bytes` of the data, as it is now. With none if there is no memory.
    void answerWithCopy(const Client& client, const std::optional<TypedBuffer>& data, std::int64_t bytes);
    [[nodiscard]] RmaMessage answer(PacketType type, const Client& client) const {
        return {type, setup_->id, client.header.source, 0, client.header.sendIndex};
    }

    WindowMessages* messages_;
    const WindowSetup* setup_;
    std::map<Rank, Client> clients_;
    std::map<std::int64_t, std::int64_t> attached_; ///< sizes by address
    std::int64_t holders_ = 0;
    bool exclusive_ = false;
    std::deque<LockRequest> waiting_; ///< nobody passes them, so that no origin starves
};

} // namespace rankscope
