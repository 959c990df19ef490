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
    const auto* rdma = event.as<event::RdmaPosted>();
    return rdma != nullptr ? &rdma->header : nullptr;
}

} // namespace rankscope
