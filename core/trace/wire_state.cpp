#include "core/trace/wire_state.h"

#include <algorithm>

namespace rankscope {

template <class Change>
void WireState::change(Route route, Change change) {
    LinkView& link = links[route];
    change(link);
    if (link.packets.empty() && !link.held) {
        links.erase(route);
    }
}

void WireState::apply(const Event& event, std::int64_t index) {
    tellsArrivals = tellsArrivals || listedPacket(event) == nullptr;
    if (const auto* sent = event.as<event::PacketSent>(); sent != nullptr && tellsArrivals) {
        const PacketHeader& header = sent->header;
        links[{event.rank, header.dest}].packets.push_back({index, header.type, header.sequence,
                                                            messageOf(header), header.tag, header.length,
                                                            header.has(PacketFlag::Internal)});
    } else if (const auto* received = event.as<event::PacketReceived>()) {
        // It is the first, but for the packets of two calls that cross.
        change({received->header.source, event.rank}, [&](LinkView& link) {
            const auto packet = std::ranges::find_if(link.packets, [&](const WirePacket& candidate) {
                return candidate.type == received->header.type &&
                       candidate.sequence == received->header.sequence;
            });
            link.packets.erase(packet, packet != link.packets.end() ? packet + 1 : packet);
        });
    } else if (const auto* steered = event.as<event::LinkSteered>()) {
        change(steered->route, [&](LinkView& link) {
            link.held = steered->action == LinkAction::Next ? link.held : steered->action == LinkAction::Hold;
        });
    } else if (const auto* changed = event.as<event::ConnectionChanged>();
               changed != nullptr && changed->change == ConnectionChange::Lost) {
        change({changed->peer, event.rank}, [](LinkView& link) { link.packets.clear(); });
    }
}

} // namespace rankscope
