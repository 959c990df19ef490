#include "channels/socket/packet_reader.h"

#include "channels/common/arrival_checks.h"

namespace rankscope {
namespace {

constexpr int kReadsPerTurn = 64;

} // namespace

Result<Activity> PacketReader::drain(Stream& stream) {
    Activity activity = Activity::None;
    for (int reads = 0; ahead_.holdsBytes() || (reads < kReadsPerTurn && stream.readable()); ++reads) {
        const IoSlice flat = flat_.rest();
        const bool payload = phase_ == Phase::Payload;
        const Moved moved = payload ? ahead_.read(stream, inflow_.iov().entries(), inflow_.iov().bytes())
                                    : ahead_.read(stream, {&flat, 1}, flat_.left());
        if (moved.bytes == 0) {
            return moved.closed ? Activity::Closed : activity;
        }
        activity = Activity::Some;
        if (payload) {
            payloadRead(moved.bytes);
        } else {
            RS_TRY(flatRead(moved.bytes));
        }
        if (ahead_.ranDry()) {
            break;
        }
    }
    return activity;
}

Result<> PacketReader::flatRead(std::int64_t bytes) {
    const std::int64_t asked = flat_.left();
    flat_.advance(bytes);
    if (bytes < asked) {
        recorder_.record(
            {}, event::ShortRead{{.peer = peer_, .asked = asked, .moved = bytes, .headerBytes = bytes}});
        return {};
    }
    if (phase_ == Phase::Header) {
        RS_TRY(checkHeader());
        if (!carriesPayload(header_.type) && header_.length > 0) {
            flat_.extend(header_.length);
            phase_ = Phase::Body;
            return {};
        }
    }
    return dispatch();
}

Result<> PacketReader::checkHeader() {
    RS_ASSIGN(header_, checkArrival(flat_.header(), peer_, host_->context().rank,
                                    static_cast<std::uint32_t>(received_ + 1)));
    if (!carriesPayload(header_.type) && header_.length != bodySize(header_.type)) {
        return protocolError(header_, "has a body that has no place on this channel");
    }
    if (carriesPayload(header_.type) && header_.length != header_.bytes) {
        return protocolError(header_, "holds only a part of its message");
    }
    return {};
}

Result<> PacketReader::dispatch() {
    recorder_.record({.internal = header_.has(PacketFlag::Internal)}, event::PacketReceived{header_});
    const BodyBytes body = flat_.body();
    const std::int64_t size = carriesPayload(header_.type) ? 0 : header_.length;
    RS_ASSIGN(const Delivery delivery, host_->packetArrived(header_, std::span(body).first(size)));
    flat_.expect();
    if (delivery) {
        phase_ = Phase::Payload;
        inflow_.begin(delivery);
        finishIfWhole();
    } else {
        phase_ = Phase::Header;
        ++received_;
    }
    return {};
}

void PacketReader::payloadRead(std::int64_t bytes) {
    event::Io io = inflow_.advance(bytes);
    io.peer = peer_;
    if (io.moved < io.asked) {
        recorder_.record(inflow_.subject(), event::ShortRead{io});
        return;
    }
    recorder_.record(inflow_.subject(), event::Read{io});
    inflow_.finishLoad();
    finishIfWhole();
}

void PacketReader::finishIfWhole() {
    if (inflow_.finished()) {
        phase_ = Phase::Header;
        ++received_;
        host_->payloadArrived(inflow_.delivery());
    }
}

} // namespace rankscope
