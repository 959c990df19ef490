#include "core/events/event.h"

namespace rankscope {

std::string_view Event::name() const {
    return std::visit([]<class Kind>(const Kind&) { return Kind::kName; }, detail);
}

MessageId messageOf(const Event& event) {
    return std::visit(
        [](const auto& detail) -> MessageId {
            if constexpr (requires { detail.message; }) {
                return detail.message;
            } else if constexpr (requires { detail.header; }) {
                return messageOf(detail.header);
            } else {
                return {};
            }
        },
        event.detail);
}

const PacketHeader* listedPacket(const Event& event) {
    if (const auto* sent = event.as<event::PacketSent>()) {
        return &sent->header;
    }
    if (const auto* read = event.as<event::MemoryRead>()) {
        return &read->header;
    }
    const auto* rdma = event.as<event::RdmaPosted>();
    return rdma != nullptr ? &rdma->header : nullptr;
}

bool movesNoUsersData(const Event& event) {
    const auto ofCall = []<class Kind>(const Kind& detail) -> std::optional<TaggedCall> {
        if constexpr (requires { detail.tagged(); }) {
            return detail.tagged();
        } else if constexpr (requires { detail.header; }) {
            return TaggedCall(detail.header.context, detail.header.tag);
        } else if constexpr (requires { detail.envelope; }) {
            return TaggedCall(detail.envelope.context, detail.envelope.tag);
        } else if constexpr (requires { detail.pattern(); }) {
            return TaggedCall(detail.context, detail.tag);
        } else {
            return std::nullopt;
        }
    };
    const auto [context, tag] = std::visit(ofCall, event.detail).value_or(TaggedCall());
    const Collective kind = CollectiveTag::kindOf(tag);
    return event.subject.internal || steersWindow(context, tag) ||
           (isCollective(context) && (kind == Collective::Barrier || kind == Collective::NewCommunicator));
}

} // namespace rankscope
