#include "channels/socket/packet_writer.h"

namespace rankscope {

bool PacketWriter::withdraw(OutgoingPacket& packet) {
    if (started_ && queue_.front() == &packet) {
        return false;
    }
    queue_.remove(packet.queued);
    return true;
}

Activity PacketWriter::flush(Stream& stream) {
    // Reporting a packet sent may bring another. The loop below will find it.
    if (flushing_) {
        return Activity::None;
    }
    flushing_ = true;
    Activity activity = Activity::None;
    while (!queue_.empty() && activity != Activity::Closed && stream.writable()) {
        OutgoingPacket& packet = *queue_.front();
        if (!started_) {
            start(packet);
        }
        const Activity step = writeSome(stream, packet);
        if (step == Activity::None) {
            break;
        }
        activity = step;
        if (flat_.left() == 0 && outflow_.finished()) {
            queue_.remove(packet.queued);
            started_ = false;
            host_->packetSent(packet);
        }
    }
    flushing_ = false;
    return activity;
}

void PacketWriter::start(OutgoingPacket& packet) {
    started_ = true;
    packet.header.sequence = ++sequence_;
    flat_.hold(packet.header, packet.body());
    if (Interference* interference = host_->context().interference) {
        interference->packetLeaves(packet.header, flat_.head());
    }
    if (!carriesPayload(packet.header.type)) {
        recorder_.record(packet.subject, event::PacketSent{packet.header, queued() - 1}, packet.body());
        return;
    }
    outflow_.begin(*packet.send);
    if (recorder_.on()) {
        kept_.resize(std::min(host_->context().tuning.keptPayload, packet.header.length));
        Segment(packet.send->transfer.buffer).pack(kept_);
        recorder_.record(packet.subject, event::PacketSent{packet.header, queued() - 1}, kept_);
    }
}

Activity PacketWriter::writeSome(Stream& stream, const OutgoingPacket& packet) {
    Iov& iov = outflow_.iov();
    const std::int64_t flatLeft = flat_.left();
    const IoSlice flat = flat_.rest();
    // Were the link to cut the list, that would look like a short write. So a full IOV goes after its header.
    const bool withPayload = !iov.empty() && (flatLeft == 0 || iov.entries().size() < maxSlices_);
    std::span<const IoSlice> slices{&flat, 1};
    if (withPayload) {
        slices = flatLeft > 0 ? iov.behind(flat) : iov.entries();
    }
    const Moved moved = stream.write(slices);
    if (moved.bytes == 0) {
        return moved.closed ? Activity::Closed : Activity::None;
    }

    const std::int64_t headerBytes = std::min(moved.bytes, flatLeft);
    flat_.advance(headerBytes);
    event::Io io = withPayload ? outflow_.advance(moved.bytes - headerBytes) : event::Io{};
    io.peer = packet.header.dest;
    io.asked += flatLeft;
    io.moved = moved.bytes;
    io.headerBytes = headerBytes;
    if (io.moved < io.asked) {
        recorder_.record(packet.subject, event::ShortWrite{io});
    } else if (withPayload) {
        recorder_.record(packet.subject, event::Write{io});
        outflow_.finishLoad();
    }
    return Activity::Some;
}

} // namespace rankscope
