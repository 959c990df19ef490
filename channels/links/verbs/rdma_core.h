// Owners for rdma-core's objects. Only this folder includes it.
#pragma once

#include "channels/links/verbs/hardware.h"

#include <rdma/rdma_cma.h>

namespace rankscope::verbs {

template <auto destroy>
struct Destroy {
    void operator()(auto* object) const { destroy(object); }
};

using EventChannel = std::unique_ptr<rdma_event_channel, Destroy<rdma_destroy_event_channel>>;
using ConnectionId = std::unique_ptr<rdma_cm_id, Destroy<rdma_destroy_id>>;
using ProtectionDomain = std::unique_ptr<ibv_pd, Destroy<ibv_dealloc_pd>>;
using CompletionChannel = std::unique_ptr<ibv_comp_channel, Destroy<ibv_destroy_comp_channel>>;
using CompletionQueue = std::unique_ptr<ibv_cq, Destroy<ibv_destroy_cq>>;

inline sockaddr_in socketAddress(Endpoint endpoint) {
    return {AF_INET, htons(endpoint.port), {htonl(endpoint.address)}, {}};
}

/// Binding to an address also binds the id to the device and port that it leads to.
Result<ConnectionId> idBoundTo(rdma_event_channel* events, std::uint32_t address);

/// systemError, but it names a low limit on locked memory, which verbs reports as no memory.
ErrorValue pinningError(std::string_view action);

} // namespace rankscope::verbs
