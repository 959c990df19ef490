#include "channels/link/packet_link.h"

#include <algorithm>

namespace rankscope {
namespace {

constexpr std::size_t kLengthSize = 4;

/// A packet pipe over a stream. It holds at most one packet each way, and its buffers grow with the packets,
/// so an idle pipe costs little.
class StreamPipe final : public PacketPipe {
public:
    StreamPipe(std::unique_ptr<Stream> stream, std::int64_t packetSize)
        : stream_(std::move(stream)), packetSize_(packetSize) {}

    std::span<std::byte> claim(std::int64_t size) override {
        if (!flush()) {
            return {};
        }
        claimed_ = kLengthSize + size;
        out_.resize(std::max(out_.size(), claimed_));
        storeLittleEndian(std::span(out_).first(kLengthSize), size);
        return std::span(out_).subspan(kLengthSize, size);
    }

    void publish() override {
        unsent_ = {out_.data(), claimed_};
        flush();
    }

    Peeked peek() override {
        flush();
        while (!closed_) {
            const std::size_t length =
                filled_ < kLengthSize ? 0 : loadLittleEndian(std::span(in_).first(kLengthSize));
            if (filled_ >= kLengthSize && (length == 0 || std::cmp_greater(length, packetSize_))) {
                closed_ = true;
            } else if (filled_ >= kLengthSize + length) {
                return {std::span(in_).subspan(kLengthSize, length)};
            } else if (!readUpTo(length == 0 ? kLengthSize : 2 * kLengthSize + length)) {
                break;
            }
        }
        return {{}, closed_};
    }

    void consume() override {
        // The read that ended this packet may have brought the length of the next.
        const std::size_t end = kLengthSize + loadLittleEndian(std::span(in_).first(kLengthSize));
        std::ranges::copy(std::span(in_).first(filled_).subspan(end), in_.begin());
        filled_ -= end;
    }

    PeerMemory* peerMemory() override { return stream_->peerMemory(); }

private:
    bool flush() {
        while (unsent_.size > 0 && stream_->writable()) {
            const Moved moved = stream_->write({&unsent_, 1});
            if (moved.bytes == 0 && !moved.closed) {
                break;
            }
            // The reading side notices a closed stream, after it has taken what came before.
            const std::size_t gone = moved.closed ? unsent_.size : moved.bytes;
            unsent_ = {unsent_.data + gone, unsent_.size - gone};
        }
        return unsent_.size == 0;
    }

    bool readUpTo(std::size_t end) {
        in_.resize(std::max(in_.size(), end));
        const IoSlice room{&in_[filled_], end - filled_};
        const Moved moved = stream_->readable() ? stream_->read({&room, 1}) : Moved{};
        filled_ += moved.bytes;
        closed_ = moved.closed;
        return moved.bytes > 0;
    }

    std::unique_ptr<Stream> stream_;
    std::int64_t packetSize_;
    Bytes out_;
    std::size_t claimed_ = 0;
    IoSlice unsent_;
    Bytes in_;
    std::size_t filled_ = 0;
    bool closed_ = false;
};

class StreamPacketLink final : public PacketLink {
public:
    StreamPacketLink(StreamLink& streams, std::int64_t packetSize)
        : streams_(&streams), packetSize_(packetSize) {}

    Result<std::unique_ptr<PacketPipe>> connect(std::int32_t rank) override {
        return pipeOver(streams_->connect(rank));
    }
    Result<std::unique_ptr<PacketPipe>> accept() override { return pipeOver(streams_->accept()); }
    [[nodiscard]] bool sharesMemoryWith(std::int32_t rank) const override {
        return streams_->sharesMemoryWith(rank);
    }

private:
    [[nodiscard]] Result<std::unique_ptr<PacketPipe>> pipeOver(Result<std::unique_ptr<Stream>> made) const {
        RS_ASSIGN(std::unique_ptr<Stream> stream, std::move(made));
        return stream ? std::make_unique<StreamPipe>(std::move(stream), packetSize_) : nullptr;
    }

    StreamLink* streams_;
    std::int64_t packetSize_;
};

} // namespace

Moved PacketPipe::read(std::span<const IoSlice> slices) {
    const auto [packet, closed] = peek();
    if (packet.size() != slices.front().size) {
        return {0, closed || !packet.empty()};
    }
    std::ranges::copy(packet, slices.front().data);
    consume();
    return {std::ssize(packet)};
}

Moved PacketPipe::write(std::span<const IoSlice> slices) {
    const std::span<std::byte> packet = claim(static_cast<std::int64_t>(slices.front().size));
    if (packet.empty()) {
        return {0, peek().closed};
    }
    std::copy_n(slices.front().data, packet.size(), packet.begin());
    publish();
    return {std::ssize(packet)};
}

std::unique_ptr<PacketLink> packetsOver(StreamLink& streams, std::int64_t packetSize) {
    return std::make_unique<StreamPacketLink>(streams, packetSize);
}

} // namespace rankscope
