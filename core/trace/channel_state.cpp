#include "core/trace/channel_state.h"

#include "core/base/overloaded.h"

namespace rankscope {
namespace {

bool takesToken(const PacketHeader& header) {
    return header.type != PacketType::Credit && !isHandshake(header.type);
}

void notePacket(LaneView& lane, const PacketHeader& header) {
    if (!header.has(PacketFlag::Continued)) {
        lane = {.moved = messageOf(header) == lane.moved.message ? lane.moved : event::Io{}};
    }
    lane.packet = header;
    ++lane.fragments;
}

} // namespace

void ChannelState::apply(const Event& event) {
    const auto sent = [&](const event::PacketSent& packet) {
        ConnectionView& view = connections[packet.header.dest];
        view.owed -= packet.header.tokens;
        if (takesToken(packet.header)) {
            notePacket(view.out, packet.header);
            view.queued = packet.behind;
            view.waiting.reset();
            ++view.spent;
            ++sendTokensTaken;
        }
    };
    const auto received = [&](const event::PacketReceived& packet) {
        ConnectionView& view = connections[packet.header.source];
        view.spent -= packet.header.tokens;
        if (takesToken(packet.header)) {
            notePacket(view.in, packet.header);
            ++view.owed;
        }
    };
    const auto queued = [&](const event::PacketQueued& packet) {
        if (ConnectionView& view = connections[packet.dest]; packet.packet != PacketType::Credit) {
            ++view.queued;
            view.waiting = packet.reason == WaitReason::Behind ? view.waiting : packet.reason;
        }
    };
    const auto changed = [&](const event::ConnectionChanged& connection) {
        if (ConnectionView& view = connections[connection.peer];
            connection.change != ConnectionChange::Duplicate) {
            view.state = connection.change;
            view.tokens = connection.tokens;
            view.waiting.reset();
        }
    };
    const auto region = [&](const event::RegionChanged& change) {
        regionsReused += change.change == RegionChange::Reused ? 1 : 0;
        regions[change.key] = change;
        if (change.change == RegionChange::Deregistered) {
            regions.erase(change.key);
        }
    };
    const auto other = [&]<class Kind>(const Kind& detail) {
        using std::is_same_v;
        if constexpr (is_same_v<Kind, event::Write> || is_same_v<Kind, event::ShortWrite> ||
                      is_same_v<Kind, event::CopiedOut>) {
            connections[detail.peer].out.moved = static_cast<const event::Io&>(detail);
        } else if constexpr (is_same_v<Kind, event::Read> || is_same_v<Kind, event::ShortRead> ||
                             is_same_v<Kind, event::CopiedIn>) {
            connections[detail.peer].in.moved = static_cast<const event::Io&>(detail);
        }
    };
    std::visit(
        Overloaded{sent, received, queued, changed, region, other,
                   [&](const event::SendStalled& stall) { connections[stall.dest].waiting = stall.reason; },
                   [&](const event::SendTokensReturned& returned) { sendTokensTaken -= returned.tokens; },
                   [&](const event::WorkPosted& work) {
                       connections[work.peer].outstanding = work.outstanding;
                       connections[work.peer].depth = work.depth;
                   },
                   [&](const event::WorkCompleted& work) {
                       connections[work.peer].outstanding = work.outstanding;
                       ++connections[work.peer].completed[work.kind];
                   }},
        event.detail);
}

void ChannelState::withdraw(Rank dest) {
    ConnectionView& view = connections[dest];
    view.queued = std::max<std::int64_t>(view.queued - 1, 0);
}

} // namespace rankscope
