#include "channels/common/connected_channel.h"

namespace rankscope {

ConnectedChannel::ConnectedChannel(ChannelHost& host, Dialer dialer, const Secret& secret,
                                   std::int64_t tokens)
    : host_(&host),
      connector_(host.context(), std::move(dialer), secret, tokens),
      byPeer_(host.context().ranks) {}

ConnectedChannel::PeerConnection& ConnectedChannel::lineTo(Rank peer) {
    PeerConnection& line = byPeer_[peer];
    if (!line.connection) {
        line = {peer, makeConnection(peer)};
        inUse_.push_back(&line);
    }
    return line;
}

Traffic ConnectedChannel::traffic() const {
    Traffic traffic = traffic_;
    const auto add = [&](Traffic more) {
        traffic.sent += more.sent;
        traffic.received += more.received;
    };
    add(connector_.traffic());
    for (const PeerConnection* line : inUse_) {
        add(line->connection->traffic());
    }
    return traffic;
}

void ConnectedChannel::send(OutgoingPacket& packet) {
    PeerConnection& line = lineTo(packet.header.dest);
    ++traffic_.sent;
    line.connection->send(packet);
    if (line.state == PeerState::Dialling) {
        noteFault(connector_.call(line.peer));
    }
}

bool ConnectedChannel::sendAtOnce(PacketHeader& header, ByteView payload) {
    const PeerConnection& line = byPeer_[header.dest];
    return line.state == PeerState::Open && line.connection->sendAtOnce(header, payload);
}

PeerMemory* ConnectedChannel::peerMemory(Rank peer) {
    const PeerConnection& line = byPeer_[peer];
    return line.state == PeerState::Open ? line.connection->peerMemory() : nullptr;
}

bool ConnectedChannel::withdraw(OutgoingPacket& packet) {
    const bool withdrawn = connectionTo(packet.header.dest).withdraw(packet);
    traffic_.sent -= withdrawn ? 1 : 0;
    return withdrawn;
}

void ConnectedChannel::noteFault(Result<> result) {
    if (!result && !fault_) {
        fault_ = std::move(result.error());
    }
}

Result<> ConnectedChannel::giveUpOn(Rank peer) {
    PeerConnection& line = lineTo(peer);
    for (Activity activity = Activity::Some; line.state == PeerState::Open && activity == Activity::Some;) {
        RS_ASSIGN(activity, line.connection->serve());
    }
    if (line.state != PeerState::Lost) {
        lose(line);
    }
    return {};
}

bool ConnectedChannel::connecting() const {
    return std::ranges::count(inUse_, PeerState::Dialling, &PeerConnection::state) > 0;
}

Result<bool> ConnectedChannel::progress() {
    RS_ASSIGN(const bool connected, serveHandshakes());
    RS_ASSIGN(const bool served, serveOpen());
    return connected || served;
}

Result<bool> ConnectedChannel::serveHandshakes() {
    RS_ASSIGN(const bool connected, connector_.progress(outcomes_));
    for (Connector::Outcome& outcome : outcomes_) {
        PeerConnection& line = lineTo(outcome.peer);
        if (line.state == PeerState::Dialling && outcome.stream) {
            line.state = PeerState::Open;
            line.connection->attach(std::move(outcome.stream));
        } else if (line.state == PeerState::Dialling) {
            lose(line);
        }
    }
    outcomes_.clear();
    return connected;
}

Result<bool> ConnectedChannel::serveOpen() {
    bool progressed = false;
    const std::size_t lines = inUse_.size();
    turn_ = turn_ + 1 < lines ? turn_ + 1 : 0;
    for (std::size_t index = turn_; index < turn_ + lines && !fault_; ++index) {
        if (PeerConnection& line = *inUse_[index < lines ? index : index - lines];
            line.state == PeerState::Open) {
            RS_ASSIGN(const Activity activity, line.connection->serve());
            progressed = progressed || activity != Activity::None;
            if (activity == Activity::Closed) {
                lose(line);
            }
        }
    }
    if (fault_) {
        return ErrorValue(*fault_);
    }
    return progressed;
}

bool ConnectedChannel::idle() const {
    for (const PeerConnection* const line : inUse_) {
        if (line->state == PeerState::Open && !line->connection->idle()) {
            return false;
        }
    }
    return !fault_;
}

void ConnectedChannel::lose(PeerConnection& line) {
    // A fault of this rank's own is not the peer's end.
    if (!fault_) {
        line.state = PeerState::Lost;
        ++traffic_.lostPeers;
        host_->context().recorder.record({}, event::ConnectionChanged{line.peer, ConnectionChange::Lost});
        host_->peerLost(line.peer, line.connection->close());
    }
}

} // namespace rankscope
