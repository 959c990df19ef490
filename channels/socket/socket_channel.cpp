#include "channels/socket/socket_channel.h"

namespace rankscope {

SocketChannel::SocketChannel(ChannelHost& host, StreamLink& link, const Secret& secret)
    : host_(&host),
      link_(&link),
      recorder_(host.context().recorder),
      connector_(host.context(), link, secret),
      byPeer_(host.context().ranks) {}

SocketChannel::Connection& SocketChannel::connectionTo(Rank peer) {
    std::unique_ptr<Connection>& connection = byPeer_[peer];
    if (!connection) {
        // NOLINTNEXTLINE(modernize-make-unique): the halves cannot be moved, so they are built in place
        connection.reset(
            new Connection{peer, PacketWriter(*host_, link_->maxSlices()), PacketReader(*host_, peer)});
        inUse_.push_back(connection.get());
    }
    return *connection;
}

Traffic SocketChannel::traffic() const {
    Traffic traffic = connector_.traffic();
    traffic.sent += sent_;
    for (const Connection* connection : inUse_) {
        traffic.received += connection->reader.received();
    }
    return traffic;
}

void SocketChannel::send(OutgoingPacket& packet) {
    Connection& connection = connectionTo(packet.header.dest);
    const std::int64_t ahead = connection.writer.queued();
    if (ahead > 0 || !connection.stream || !connection.stream->writable()) {
        recorder_.record(packet.subject, event::PacketQueued{packet.header.type, connection.peer, ahead});
    }
    connection.writer.enqueue(packet);
    ++sent_;
    if (connection.stream) {
        flush(connection);
    } else if (Result<> called = connector_.call(connection.peer); !called && !error_) {
        error_ = std::move(called.error());
    }
}

bool SocketChannel::withdraw(OutgoingPacket& packet) {
    const bool withdrawn = byPeer_[packet.header.dest]->writer.withdraw(packet);
    sent_ -= withdrawn ? 1 : 0;
    return withdrawn;
}

Result<bool> SocketChannel::progress() {
    if (error_) {
        return ErrorValue(*error_);
    }
    RS_ASSIGN(bool progressed, connector_.progress(outcomes_));
    for (Connector::Outcome& outcome : outcomes_) {
        Connection& connection = connectionTo(outcome.peer);
        if (!outcome.stream) {
            connection.broken = true;
        } else if (!connection.lost) {
            connection.stream = std::move(outcome.stream);
        }
    }
    outcomes_.clear();
    // NOLINTNEXTLINE(modernize-loop-convert): serving one connection may add another
    for (std::size_t index = 0; index < inUse_.size(); ++index) {
        RS_ASSIGN(const bool served, serve(*inUse_[index]));
        progressed = progressed || served;
    }
    return progressed;
}

Result<bool> SocketChannel::serve(Connection& connection) {
    if (!connection.stream) {
        const bool unreachable = connection.broken && !connection.lost;
        if (unreachable) {
            lose(connection);
        }
        return unreachable;
    }
    // After a failed write, what the peer sent before it went is still worth reading. The read ends it.
    const bool wrote = flush(connection);
    RS_ASSIGN(const Activity read, connection.reader.drain(*connection.stream));
    if (read == Activity::Closed) {
        lose(connection);
    }
    return wrote || read != Activity::None;
}

bool SocketChannel::flush(Connection& connection) {
    const Activity activity =
        connection.broken ? Activity::None : connection.writer.flush(*connection.stream);
    connection.broken = connection.broken || activity == Activity::Closed;
    return activity != Activity::None;
}

void SocketChannel::lose(Connection& connection) {
    connection.stream.reset();
    connection.lost = true;
    recorder_.record({}, event::ConnectionChanged{connection.peer, ConnectionChange::Lost});
    host_->peerLost(connection.peer, connection.reader.unfinished());
}

} // namespace rankscope
