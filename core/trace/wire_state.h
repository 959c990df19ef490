// The packets that have been sent and not yet received, as the events tell.
#pragma once

#include "core/events/event.h"

#include <deque>
#include <map>

namespace rankscope {

struct WirePacket {
    std::int64_t event = 0; ///< the index of the one that sent it
    PacketType type = PacketType::Invalid;
    std::uint32_t sequence = 0;
    MessageId message;
    Tag tag = 0;
    std::int64_t length = 0;
    bool internal = false;
    RS_FIELDS(event, type, sequence, message, tag, length, internal)
};

struct LinkView {
    std::deque<WirePacket> packets; ///< oldest first
    bool held = false;
    RS_FIELDS(packets, held)
};

struct WireState {
    std::map<Route, LinkView> links; ///< those that have packets, or are held
    bool tellsArrivals = false;      ///< a capture does not, and its packets would pile up here
    RS_FIELDS(links, tellsArrivals)

    void apply(const Event& event, std::int64_t index);

private:
    template <class Change>
    void change(Route route, Change change);
};

} // namespace rankscope
