#include "channels/links/verbs/device_choice.h"
#include "channels/links/verbs/rdma_core.h"

#include <fmt/core.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <map>

namespace rankscope::verbs {
namespace {

using Addresses = std::map<std::pair<std::string, int>, std::uint32_t>;

/// By device and port. Trying each address finds those of RoCE and of IPoIB alike, and sends nothing.
Addresses addressesOfPorts() {
    Addresses addresses;
    const EventChannel events(rdma_create_event_channel());
    ifaddrs* first = nullptr;
    if (!events || ::getifaddrs(&first) != 0) {
        return addresses;
    }
    const std::unique_ptr<ifaddrs, Destroy<::freeifaddrs>> owner(first);
    for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
        if (entry->ifa_addr != nullptr && entry->ifa_addr->sa_family == AF_INET &&
            (entry->ifa_flags & IFF_LOOPBACK) == 0) {
            const std::uint32_t address =
                ntohl(reinterpret_cast<const sockaddr_in*>(entry->ifa_addr)->sin_addr.s_addr);
            if (const Result<ConnectionId> id = idBoundTo(events.get(), address)) {
                addresses.try_emplace({ibv_get_device_name((*id)->verbs->device), (*id)->port_num}, address);
            }
        }
    }
    return addresses;
}

std::string stateName(ibv_port_state state) {
    switch (state) {
    case IBV_PORT_ACTIVE: return "active";
    case IBV_PORT_INIT:
    case IBV_PORT_ARMED: return "not configured";
    default: return "down";
    }
}

DeviceInfo inspect(ibv_device* device, const Addresses& addresses) {
    DeviceInfo info{ibv_get_device_name(device)};
    const std::unique_ptr<ibv_context, Destroy<ibv_close_device>> context(ibv_open_device(device));
    ibv_device_attr attributes{};
    if (const int code = context ? ibv_query_device(context.get(), &attributes) : errno;
        code != 0 || !context) {
        info.fault = std::generic_category().message(code);
        return info;
    }
    info.limits.maxSge = attributes.max_sge;
    info.maxQueueDepth = attributes.max_qp_wr;
    for (int number = 1; std::cmp_less_equal(number, attributes.phys_port_cnt); ++number) {
        ibv_port_attr port{};
        const bool known = ibv_query_port(context.get(), static_cast<std::uint8_t>(number), &port) == 0;
        const auto address = addresses.find({info.name, number});
        info.ports.push_back({number, known ? stateName(port.state) : "unknown",
                              port.link_layer == IBV_LINK_LAYER_ETHERNET ? "Ethernet" : "InfiniBand",
                              address != addresses.end() ? address->second : 0});
        info.limits.maxMessage = std::max<std::int64_t>(info.limits.maxMessage, port.max_msg_sz);
    }
    return info;
}

} // namespace

bool builtWithRdmaCore() {
    return true;
}

std::vector<DeviceInfo> listDevices() {
    int count = 0;
    const std::unique_ptr<ibv_device*, Destroy<ibv_free_device_list>> list(ibv_get_device_list(&count));
    std::vector<DeviceInfo> devices;
    if (list && count > 0) {
        const Addresses addresses = addressesOfPorts();
        for (ibv_device* device : std::span(list.get(), count)) {
            devices.push_back(inspect(device, addresses));
        }
    }
    return devices;
}

Result<ConnectionId> idBoundTo(rdma_event_channel* events, std::uint32_t address) {
    rdma_cm_id* made = nullptr;
    if (rdma_create_id(events, &made, nullptr, RDMA_PS_TCP) != 0) {
        return systemError("make an RDMA connection id");
    }
    ConnectionId id(made);
    sockaddr_in local = socketAddress({address, 0});
    if (rdma_bind_addr(id.get(), reinterpret_cast<sockaddr*>(&local)) != 0 || id->verbs == nullptr) {
        return systemError("bind to the verbs device's address");
    }
    return id;
}

ErrorValue pinningError(std::string_view action) {
    const bool exhausted = errno == ENOMEM || errno == EPERM;
    ErrorValue error = systemError(action);
    if (const std::optional<std::int64_t> limit = memoryLockLimit(); exhausted && limit) {
        error.value().message += fmt::format(". The limit on locked memory is {}", formatBytes(*limit));
        error.value().hint = fmt::format(
            "{} Each connection locks recv_tokens times packet_size, and a transfer its whole buffer.",
            kMemoryLockRemedy);
    }
    return error;
}

} // namespace rankscope::verbs
