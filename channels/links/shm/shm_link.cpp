#include "channels/links/shm/shm_link.h"

#include "channels/links/shm/handover.h"

namespace rankscope {
namespace {

class ShmPipe final : public PacketPipe, Doorbell {
public:
    /// The side that is called. It has a place for an `error`.
    ShmPipe(Poller& poller, Socket socket, std::size_t ringSize, std::optional<Error>* error)
        : Doorbell(poller),
          socket_(std::move(socket)),
          watch_(poller, socket_.handle()),
          ringSize_(ringSize),
          error_(error) {}

    ShmPipe(Poller& poller, handover::Call call, std::size_t ringSize)
        : ShmPipe(poller, std::move(call.socket), ringSize, nullptr) {
        use(std::move(call.memory), true);
        gone_ = !call.answered;
    }

    std::span<std::byte> claim(std::int64_t size) override {
        return writer_ ? writer_->claim(size) : std::span<std::byte>();
    }
    void publish() override { wakeIf(writer_->publish()); }
    void consume() override { wakeIf(reader_->consume()); }

    Peeked peek() override {
        while (watch_.readable && !gone_) {
            listen();
        }
        const ByteView packet = reader_ ? reader_->peek() : ByteView();
        return {packet, packet.empty() && (gone_ || (reader_ && reader_->corrupt()))};
    }

    [[nodiscard]] bool idle() const override {
        return !watch_.readable && !gone_ && reader_ && reader_->empty();
    }

    PeerMemory* peerMemory() override {
        if (!peer_) {
            peer_ = memoryOfPeer(socket_);
        }
        return peer_.get();
    }

    std::chrono::nanoseconds arm() override {
        using Clock = std::chrono::steady_clock;
        const bool settled = Clock::now() >= settledAt_;
        const ring::Arming arming =
            reader_ ? std::min(reader_->arm(), writer_->arm()) : ring::Arming::Renewed;
        if (arming == ring::Arming::Renewed) {
            return settled ? std::chrono::nanoseconds::max() : ring::kSettlingTime;
        }
        settledAt_ = Clock::now() + ring::kSettlingTime;
        return arming == ring::Arming::Fresh ? ring::kSettlingTime : std::chrono::nanoseconds();
    }

private:
    void use(handover::Memory memory, bool caller) {
        memory_ = std::move(memory);
        writer_.emplace(std::span(memory_.get() + (caller ? 0 : ringSize_), ringSize_));
        reader_.emplace(std::span(memory_.get() + (caller ? ringSize_ : 0), ringSize_));
    }

    /// Takes the memory, a ring of the doorbell, or the end.
    [[gnu::noinline]] void listen() {
        if (reader_) {
            std::array<std::byte, kCacheLine> rings{};
            const IoSlice slice{rings.data(), rings.size()};
            const Moved moved = socket_.read({&slice, 1});
            gone_ = moved.closed;
            watch_.readable = gone_ || moved.bytes > 0;
        } else if (Result<handover::Offer> offer = handover::take(socket_, 2 * ringSize_); !offer) {
            *error_ = std::move(offer.error());
            gone_ = true;
        } else if (offer->memory) {
            use(std::move(offer->memory), false);
        } else {
            watch_.readable = gone_ = offer->refused;
        }
    }

    void wakeIf(bool asleep) const {
        if (asleep) [[unlikely]] {
            wake();
        }
    }

    [[gnu::noinline]] void wake() const {
        // If this fails, the socket is full of earlier rings or the other side is gone.
        std::byte ring{};
        const IoSlice slice{&ring, 1};
        std::ignore = socket_.write({&slice, 1});
    }

    Socket socket_;
    Watch watch_;
    std::size_t ringSize_;
    std::optional<Error>* error_;
    handover::Memory memory_;
    std::optional<ring::Writer> writer_;
    std::optional<ring::Reader> reader_;
    std::unique_ptr<PeerMemory> peer_;
    std::chrono::steady_clock::time_point settledAt_;
    bool gone_ = false;
};

} // namespace

Result<std::unique_ptr<ShmLink>> ShmLink::listen(Poller& poller, const Endpoints& ranks,
                                                 std::size_t ringSize) {
    RS_ASSIGN(handover::Listener listener, handover::listen());
    return std::make_unique<ShmLink>(poller, ranks, ringSize, std::move(listener.socket), listener.endpoint);
}

Result<std::unique_ptr<PacketPipe>> ShmLink::connectTo(Poller& poller, Endpoint endpoint,
                                                       std::size_t ringSize) {
    RS_ASSIGN(handover::Call call, handover::call(endpoint, 2 * ringSize));
    return std::make_unique<ShmPipe>(poller, std::move(call), ringSize);
}

Result<std::unique_ptr<PacketPipe>> ShmLink::accept() {
    if (error_) {
        return ErrorValue(*error_);
    }
    if (!watch_.readable) {
        return nullptr;
    }
    RS_ASSIGN(Socket socket, handover::accept(listener_));
    if (!socket) {
        watch_.readable = false;
        return nullptr;
    }
    return std::make_unique<ShmPipe>(watch_.poller(), std::move(socket), ringSize_, &error_);
}

} // namespace rankscope
