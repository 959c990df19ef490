// The sending half of a connection: a queue of packets, the first of which may be partly written. Under
// `fast`, small packets are copied together into a batch, and count as sent when all of that has been
// written.
#pragma once

#include "channels/common/flat_cursor.h"
#include "channels/link/stream_link.h"
#include "core/engine/channel.h"
#include "core/engine/outflow.h"

namespace rankscope {

/// Sends wait for others only until so much has gathered.
inline constexpr std::int64_t kBatchBytes = 16 * kKiB;

class PacketWriter {
public:
    PacketWriter(ChannelHost& host, std::size_t maxSlices);

    /// Counts the packets that are partly written, too.
    [[nodiscard]] std::int64_t queued() const { return queue_.size() + batched_.size(); }

    /// Whether the packet is one that shares a write with others.
    [[nodiscard]] bool batches(const OutgoingPacket& packet) const {
        return packet.header.length < batchesBelow_;
    }

    void enqueue(OutgoingPacket& packet) { queue_.pushBack(packet.queued, packet); }
    bool withdraw(OutgoingPacket& packet);

    /// Writes until the queue is empty or the stream is full.
    Activity flush(Stream& stream);

private:
    void start(OutgoingPacket& packet);
    Activity writeFirst(Stream& stream);
    template <class Write>
    Activity writeSome(const OutgoingPacket& packet, Write write);
    void fillBatch();
    Activity writeBatch(Stream& stream);

    ChannelHost* host_;
    Recorder recorder_;
    std::size_t maxSlices_;
    std::int64_t batchesBelow_;
    IntrusiveList<OutgoingPacket> queue_;
    bool flushing_ = false;
    FlatCursor flat_;
    Outflow outflow_;
    Bytes kept_;                 ///< for the event of a packet
    std::uint32_t sequence_ = 0; ///< of the last packet; the handshake's was 0

    IntrusiveList<OutgoingPacket> batched_; ///< they come before the queue
    Bytes batch_;
    IoSlice unwritten_;
};

} // namespace rankscope
