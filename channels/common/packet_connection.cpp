#include "channels/common/packet_connection.h"

#include "channels/common/arrival_checks.h"
#include "core/wire/short_head.h"

namespace rankscope {
namespace {

constexpr int kPacketsPerTurn = 64;

/// The header of the fragment at `offset`, but for its length and the marks that each packet gets anew.
PacketHeader fragmentOf(PacketHeader header, std::int64_t offset, bool continued) {
    header.offset = offset;
    header.credits = continued ? 0 : header.credits;
    header.set(PacketFlag::Continued, continued);
    return header;
}

bool isWholePayload(const PacketHeader& header) {
    return carriesPayload(header.type) && header.length == header.bytes &&
           !header.has(PacketFlag::Continued) && !header.has(PacketFlag::More);
}

} // namespace

PacketConnection::PacketConnection(ChannelHost& host, Rank peer, Loading loading)
    : host_(&host),
      recorder_(host.context().recorder),
      self_(host.context().rank),
      peer_(peer),
      loading_(loading),
      packetSize_(host.context().tuning.packetSize),
      // A fault may name any field of a header.
      shortHeads_(host.context().tuning.shortHeads && host.context().interference == nullptr),
      turnEndingPacket_(host.context().tuning.turnEndingPacket),
      outflow_(host.context()),
      inflow_(host.context()) {}

void PacketConnection::attach(std::unique_ptr<Stream> stream) {
    pipe_.reset(static_cast<PacketPipe*>(stream.release()));
}

Delivery PacketConnection::close() {
    pipe_.reset();
    return first_ && carriesPayload(first_->type) ? inflow_.delivery() : Delivery{};
}

void PacketConnection::send(OutgoingPacket& packet) {
    IntrusiveList<OutgoingPacket>& lane = packet.header.type == PacketType::Credit ? credits_ : queue_;
    std::optional<WaitReason> wait = WaitReason::Connection;
    if (pipe_) {
        wait = lane.empty() ? attempt(packet, 0).obstacle : WaitReason::Behind;
    }
    if (wait) {
        recorder_.record(packet.subject, event::PacketQueued{packet.header.type, peer_, lane.size(), *wait});
    }
    lane.pushBack(packet.queued, packet);
    if (!wait) {
        flush();
    }
}

bool PacketConnection::withdraw(OutgoingPacket& packet) {
    if (packet.started) {
        return false;
    }
    queue_.remove(packet.queued);
    return true;
}

[[gnu::flatten]] bool PacketConnection::sendAtOnce(PacketHeader& header, ByteView payload) {
    if (!queue_.empty() || header.length > packetSize_ - kHeaderSize || obstacle(header.type)) {
        return false;
    }
    if (!shortHeads_ || !ShortHead::canStandFor(header)) {
        return sendBehindHeader(header, payload);
    }
    return sendBehind(sizeof(ShortHead), header, payload);
}

bool PacketConnection::sendBehindHeader(PacketHeader& header, ByteView payload) {
    return sendBehind(headSize(false), header, payload);
}

bool PacketConnection::sendBehind(std::int64_t head, PacketHeader& header, ByteView payload) {
    const std::span<std::byte> packet = pipe_->claim(head + header.length);
    if (packet.empty()) {
        return false;
    }
    putHead(header, packet.first(head));
    copyBytes(packet.data() + head, payload.data(), payload.size());
    ++traffic_.sent;
    pipe_->publish();
    return true;
}

Result<Activity> PacketConnection::serve() {
    const auto [packet, closed] = pipe_->peek();
    if (!packet.empty()) {
        return takeTurn(packet);
    }
    if (closed) {
        return Activity::Closed;
    }
    return hasBacklog() && flush() ? Activity::Some : Activity::None;
}

[[gnu::flatten]] Result<Activity> PacketConnection::takeTurn(ByteView packet) {
    for (int turn = 1; !packet.empty(); ++turn) {
        if (const std::optional<TokenState> tokens = takeInAtOnce(packet); tokens != TokenState::InOrder) {
            if (tokens == TokenState::Miscounted) {
                return protocolError(PacketType::Eager, peer_, "has miscounted its tokens");
            }
            if (!tokens) {
                RS_TRY(takeIn(packet));
            }
            if (!credits_.empty() || owesCredit()) {
                flushCredits(); // so that the peer need not wait for the end of this turn
            }
        }
        if (turn == kPacketsPerTurn || packet.size() >= turnEndingPacket_) {
            break;
        }
        const Peeked next = pipe_->peek();
        if (next.closed) {
            return Activity::Closed;
        }
        packet = next.packet;
    }
    if (!queue_.empty() || !credits_.empty()) {
        flush();
    }
    return Activity::Some;
}

std::int64_t PacketConnection::headSizeOf(const PacketHeader& whole, std::int64_t offset) const {
    if (shortHeads_ && whole.length <= packetSize_ - kHeaderSize && ShortHead::canStandFor(whole)) {
        return sizeof(ShortHead);
    }
    return headSize(offset > 0);
}

void PacketConnection::putHead(PacketHeader& header, std::span<std::byte> head) {
    header.sequence = ++sentSequence_;
    stamp(header);
    if (head.size() == sizeof(ShortHead)) {
        ShortHead::write(header, head);
    } else {
        writeHead(header, head);
    }
}

PacketConnection::Attempt PacketConnection::attempt(const OutgoingPacket& packet, std::int64_t offset) {
    if (const std::optional<WaitReason> reason = obstacle(packet.header.type)) {
        return {reason};
    }
    const std::int64_t head = headSizeOf(packet.header, offset);
    std::int64_t data = packet.header.length - offset;
    if (data > packetSize_ - head) {
        // Whole cache lines keep every copy of a long message aligned.
        const bool aligns = host_->context().tuning.alignsFragments && packetSize_ >= 4 * kKiB;
        data = aligns ? (packetSize_ - head) / std::int64_t{kCacheLine} * std::int64_t{kCacheLine}
                      : packetSize_ - head;
    }
    const std::span<std::byte> room = pipe_->claim(head + data);
    return {room.empty() ? std::optional(WaitReason::LinkFull) : std::nullopt, room};
}

std::int64_t PacketConnection::emit(OutgoingPacket& packet, std::int64_t offset, std::span<std::byte> out) {
    const std::span<std::byte> head = out.first(headSizeOf(packet.header, offset));
    const std::span<std::byte> data = out.subspan(head.size());
    PacketHeader header = fragmentOf(packet.header, offset, offset > 0);
    header.length = std::ssize(data);
    header.set(PacketFlag::More, offset + header.length < packet.header.length);
    putHead(header, head);
    if (Interference* interference = host_->context().interference) {
        interference->packetLeaves(header, head);
    }
    if (!carriesPayload(header.type)) {
        std::ranges::copy(packet.body().subspan(offset, data.size()), data.begin());
    } else {
        if (offset == 0) {
            outflow_.begin(*packet.send, loading_);
        }
        outflow_.fill(data, peer_);
    }
    const std::int64_t behind = queue_.size() - (!queue_.empty() && queue_.front()->started ? 1 : 0);
    const std::int64_t kept =
        carriesPayload(header.type) ? host_->context().tuning.keptPayload : kMostKeptBytes;
    recorder_.record(packet.subject, event::PacketSent{header, behind},
                     data.first(std::min(header.length, kept)));
    pipe_->publish();
    return header.length;
}

bool PacketConnection::flushCredits() {
    bool any = false;
    creditStalled_ = false;
    for (; !credits_.empty() || owesCredit(); any = true) {
        OutgoingPacket own{.header = {.type = PacketType::Credit, .source = self_, .dest = peer_}};
        OutgoingPacket& packet = credits_.empty() ? own : *credits_.front();
        const Attempt next = attempt(packet, 0);
        if (next.obstacle) {
            creditStalled_ = true;
            break;
        }
        emit(packet, 0, next.packet);
        if (&packet == &own) {
            ++traffic_.sent;
        } else {
            credits_.remove(packet.queued);
            host_->packetSent(packet);
        }
    }
    return any;
}

bool PacketConnection::flush() {
    // Reporting a packet sent may bring another. The loop below will find it.
    if (std::exchange(flushing_, true)) {
        return false;
    }
    bool any = flushCredits();
    // The bound lets a long message take turns with the other peers, and with what comes in.
    for (int turn = 0; turn < kPacketsPerTurn && !queue_.empty(); ++turn, any = true) {
        OutgoingPacket& packet = *queue_.front();
        const Attempt next = attempt(packet, sentBytes_);
        if (next.obstacle) {
            if (packet.started && !std::exchange(stalled_, true)) {
                recorder_.record(packet.subject,
                                 event::SendStalled{messageOf(packet.header), peer_, *next.obstacle,
                                                    sentBytes_, packet.header.length});
            }
            break;
        }
        packet.started = true;
        stalled_ = false;
        sentBytes_ += emit(packet, sentBytes_, next.packet);
        if (sentBytes_ == packet.header.length) {
            queue_.remove(packet.queued);
            sentBytes_ = 0;
            host_->packetSent(packet);
        }
    }
    flushing_ = false;
    return any;
}

void PacketConnection::writeHead(const PacketHeader& header, std::span<std::byte> out) const {
    std::ranges::copy(encodeHeader(header), out.begin());
}

Result<PacketHeader> PacketConnection::readHead(ByteView packet,
                                                const std::optional<PacketHeader>& /*implied*/) const {
    HeaderBytes bytes{};
    if (packet.size() < bytes.size()) {
        return failure("a packet is shorter than a header");
    }
    std::ranges::copy(packet.first(bytes.size()), bytes.begin());
    return decodeHeader(bytes);
}

std::optional<PacketConnection::TokenState> PacketConnection::takeInAtOnce(ByteView packet) {
    if (!ShortHead::begins(packet) || first_) {
        return std::nullopt;
    }
    ShortHead head;
    std::memcpy(&head, packet.data(), sizeof head);
    if (!host_->takeInAtOnce(peer_, head, packet.subspan(sizeof head))) {
        return std::nullopt;
    }
    ++arrivedSequence_;
    ++traffic_.received;
    pipe_->consume();
    return consumedAtOnce(head.tokens);
}

[[gnu::flatten]] Result<> PacketConnection::takeIn(ByteView packet) {
    ++arrivedSequence_;
    if (ShortHead::begins(packet)) {
        return takePacket(ShortHead::read(packet, {peer_, self_}, arrivedSequence_),
                          packet.subspan(sizeof(ShortHead)));
    }
    RS_ASSIGN(const PacketHeader header, checkedHeader(packet));
    return takePacket(header, packet.last(header.length));
}

Result<PacketHeader> PacketConnection::checkedHeader(ByteView packet) const {
    std::optional<PacketHeader> implied;
    if (first_) {
        implied = fragmentOf(*first_, arrivedBytes_, true);
        implied->sequence = arrivedSequence_;
    }
    RS_ASSIGN(const PacketHeader header,
              checkArrival(readHead(packet, implied), peer_, self_, arrivedSequence_));
    if (header.length != std::ssize(packet) - headSize(header.has(PacketFlag::Continued))) {
        return protocolError(header, "is not as long as its header says");
    }
    return header;
}

Result<> PacketConnection::takePacket(const PacketHeader& header, ByteView data) {
    if (recorder_.full()) { // the copy of a header that has just been put together is slow
        recorder_.record({.internal = header.has(PacketFlag::Internal)}, event::PacketReceived{header});
    }
    RS_TRY(arriving(header));
    if (header.type == PacketType::Credit) {
        RS_TRY(host_->packetArrived(header, {}));
        ++traffic_.received;
    } else if (!first_ && isWholePayload(header)) {
        RS_ASSIGN(const Delivery delivery, host_->packetArrived(header, {}));
        inflow_.takeWhole(delivery, loading_, data, peer_);
        ++traffic_.received;
        host_->payloadArrived(delivery);
    } else {
        RS_TRY(takeFragment(header, data));
    }
    pipe_->consume();
    consumed(header);
    return {};
}

Result<> PacketConnection::takeFragment(const PacketHeader& header, ByteView data) {
    const bool payload = carriesPayload(header.type);
    const bool last = !header.has(PacketFlag::More);
    if (header.has(PacketFlag::Continued) != first_.has_value() || header.offset != arrivedBytes_ ||
        (first_ && (header.type != first_->type || header.bytes != first_->bytes ||
                    header.senderRequest != first_->senderRequest))) {
        return protocolError(header, "does not go on where the packet before it ended");
    }
    arrivedBytes_ += header.length;
    if (payload ? arrivedBytes_ > header.bytes || last != (arrivedBytes_ == header.bytes)
                : !bodyFits(header.type, arrivedBytes_)) {
        return protocolError(header, "does not end where its message or body does");
    }
    if (!first_) {
        body_.clear();
        if (payload) {
            RS_ASSIGN(const Delivery delivery, host_->packetArrived(header, {}));
            inflow_.begin(delivery, loading_);
        }
        first_ = header;
    }
    if (payload) {
        inflow_.take(data, peer_);
    } else {
        body_.insert(body_.end(), data.begin(), data.end());
    }
    if (!last) {
        return {};
    }
    const PacketHeader first = *std::exchange(first_, std::nullopt);
    arrivedBytes_ = 0;
    ++traffic_.received;
    if (payload) {
        host_->payloadArrived(inflow_.delivery());
    } else {
        RS_TRY(host_->packetArrived(first, body_));
    }
    return {};
}

} // namespace rankscope
