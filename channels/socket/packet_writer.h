// The sending half of a connection: a queue of packets, the first of which may be partly written.
#pragma once

#include "channels/common/flat_cursor.h"
#include "channels/link/stream_link.h"
#include "core/engine/channel.h"
#include "core/engine/outflow.h"

namespace rankscope {

class PacketWriter {
public:
    PacketWriter(ChannelHost& host, std::size_t maxSlices)
        : host_(&host), recorder_(host.context().recorder), maxSlices_(maxSlices), outflow_(host.context()) {}

    /// Counts the packet that is partly written, too.
    [[nodiscard]] std::int64_t queued() const { return queue_.size(); }

    void enqueue(OutgoingPacket& packet) { queue_.pushBack(packet.queued, packet); }
    bool withdraw(OutgoingPacket& packet);

    /// Writes until the queue is empty or the stream is full.
    Activity flush(Stream& stream);

private:
    void start(OutgoingPacket& packet);
    Activity writeSome(Stream& stream, const OutgoingPacket& packet);

    ChannelHost* host_;
    Recorder recorder_;
    std::size_t maxSlices_;
    IntrusiveList<OutgoingPacket> queue_;
    bool started_ = false; ///< the first packet has been announced as sent, whether or not a byte has left
    bool flushing_ = false;
    FlatCursor flat_;
    Outflow outflow_;
    Bytes kept_;                 ///< for the event of a packet
    std::uint32_t sequence_ = 0; ///< of the last packet; the handshake's was 0
};

} // namespace rankscope
