#include "channels/links/verbs/hardware_queue_pair.h"

#include <fmt/core.h>

namespace rankscope::verbs {
namespace {

constexpr int kResolveMilliseconds = 10'000;
constexpr std::uint32_t kWantedInline = 256;
constexpr int kMostReadsAtOnce = 16;
constexpr std::uint8_t kMostTransportRetries = 7;

WorkStatus statusOf(ibv_wc_status status) {
    switch (status) {
    case IBV_WC_SUCCESS: return WorkStatus::Success;
    case IBV_WC_WR_FLUSH_ERR: return WorkStatus::Flushed;
    case IBV_WC_LOC_LEN_ERR: return WorkStatus::LocalLength;
    case IBV_WC_LOC_PROT_ERR: return WorkStatus::LocalProtection;
    case IBV_WC_REM_ACCESS_ERR: return WorkStatus::RemoteAccess;
    case IBV_WC_REM_INV_REQ_ERR: return WorkStatus::RemoteInvalidRequest;
    case IBV_WC_RNR_RETRY_EXC_ERR: return WorkStatus::ReceiverNotReady;
    case IBV_WC_RETRY_EXC_ERR: return WorkStatus::RetryExceeded;
    default: return WorkStatus::DeviceError;
    }
}

ibv_wr_opcode opcodeOf(Opcode opcode) {
    switch (opcode) {
    case Opcode::Read: return IBV_WR_RDMA_READ;
    case Opcode::Write: return IBV_WR_RDMA_WRITE;
    default: return IBV_WR_SEND;
    }
}

/// For librdmacm's calls, which give -1 and set errno.
Result<> checked(int result, std::string_view action) {
    return result == 0 ? Result<>() : systemError(action);
}

} // namespace

Result<std::unique_ptr<QueuePair>> HardwareQueuePair::create(const DeviceContext& device, ConnectionId id,
                                                             QueueDepths depths,
                                                             std::optional<Endpoint> peer) {
    auto pair = std::make_unique<HardwareQueuePair>(device, std::move(id), peer);
    RS_TRY(pair->createQueues(depths));
    return pair;
}

HardwareQueuePair::~HardwareQueuePair() {
    if (id_->qp != nullptr) {
        rdma_disconnect(id_.get()); // it fails only if there is no connection to end
        rdma_destroy_qp(id_.get());
    }
}

Result<> HardwareQueuePair::createQueues(QueueDepths depths) {
    id_->context = this;
    queue_.reset(ibv_create_cq(id_->verbs, static_cast<int>(depths.send + depths.receive), nullptr,
                               device_->completions, 0));
    if (!queue_) {
        return pinningError("make a completion queue");
    }
    // A device reports no limit for inline data, and may not give its most entries along with it.
    auto entries = static_cast<std::uint32_t>(device_->attributes.max_sge);
    for (std::uint32_t inlined = kWantedInline;; inlined /= 4, entries = (entries + 1) / 2) {
        ibv_qp_init_attr wanted{
            .send_cq = queue_.get(), .recv_cq = queue_.get(), .qp_type = IBV_QPT_RC, .sq_sig_all = 1};
        wanted.cap = {static_cast<std::uint32_t>(depths.send), static_cast<std::uint32_t>(depths.receive),
                      entries, 1, inlined};
        if (rdma_create_qp(id_.get(), device_->domain, &wanted) == 0) {
            limits_ = {entries, device_->maxMessage, inlined};
            return {};
        }
        if (inlined == 0) {
            return pinningError("make a queue pair");
        }
    }
}

rdma_conn_param HardwareQueuePair::parameters() const {
    const auto reads = static_cast<std::uint8_t>(std::min(
        {device_->attributes.max_qp_rd_atom, device_->attributes.max_qp_init_rd_atom, kMostReadsAtOnce}));
    // Credits make sure of a posted receive, so a missing one is a fault to show, not to retry.
    return {.responder_resources = reads,
            .initiator_depth = reads,
            .retry_count = kMostTransportRetries,
            .rnr_retry_count = 0};
}

Result<> HardwareQueuePair::start() {
    if (peer_) {
        sockaddr_in remote = socketAddress(*peer_);
        return checked(
            rdma_resolve_addr(id_.get(), nullptr, reinterpret_cast<sockaddr*>(&remote), kResolveMilliseconds),
            "look up another rank's RDMA address");
    }
    rdma_conn_param offer = parameters();
    return checked(rdma_accept(id_.get(), &offer), "accept an RDMA connection");
}

Result<> HardwareQueuePair::handle(rdma_cm_event_type event, int status) {
    switch (event) {
    case RDMA_CM_EVENT_ADDR_RESOLVED:
        return checked(rdma_resolve_route(id_.get(), kResolveMilliseconds), "find an RDMA route");
    case RDMA_CM_EVENT_ROUTE_RESOLVED: {
        rdma_conn_param offer = parameters();
        offer.private_data = device_->password.data();
        offer.private_data_len = static_cast<std::uint8_t>(device_->password.size());
        return checked(rdma_connect(id_.get(), &offer), "make an RDMA connection");
    }
    case RDMA_CM_EVENT_ESTABLISHED: state_ = QueuePairState::Ready; return {};
    case RDMA_CM_EVENT_REJECTED:
    case RDMA_CM_EVENT_DISCONNECTED: state_ = QueuePairState::Closed; return {};
    case RDMA_CM_EVENT_TIMEWAIT_EXIT:
    case RDMA_CM_EVENT_ADDR_CHANGE: return {};
    default:
        return unavailable(
            fmt::format("an RDMA connection failed with {} (status {})", rdma_event_str(event), status),
            "Check the port with rankscope-cli doctor, and that the ranks' addresses reach each other.");
    }
}

Result<> HardwareQueuePair::post(const WorkRequest& work) {
    entries_.clear();
    for (const Sge& entry : work.local) {
        entries_.push_back({reinterpret_cast<std::uintptr_t>(entry.data), entry.length, entry.key});
    }
    const auto count = static_cast<int>(entries_.size());
    if (work.opcode == Opcode::Receive) {
        ibv_recv_wr request{work.id, nullptr, entries_.data(), count};
        ibv_recv_wr* refused = nullptr;
        errno = ibv_post_recv(id_->qp, &request, &refused);
    } else {
        ibv_send_wr request{work.id,
                            nullptr,
                            entries_.data(),
                            count,
                            opcodeOf(work.opcode),
                            work.inlined ? unsigned{IBV_SEND_INLINE} : 0U};
        request.wr.rdma = {work.remoteAddress, work.remoteKey};
        ibv_send_wr* refused = nullptr;
        errno = ibv_post_send(id_->qp, &request, &refused);
    }
    return checked(errno, "post a work request");
}

bool HardwareQueuePair::fetchCompletions() {
    std::array<ibv_wc, 16> batch; // NOLINT(cppcoreguidelines-pro-type-member-init): filled before use
    const int count = ibv_poll_cq(queue_.get(), batch.size(), batch.data());
    for (const ibv_wc& done : std::span(batch).first(std::max(count, 0))) {
        fetched_.push_back(
            {done.wr_id, statusOf(done.status), done.status == IBV_WC_SUCCESS ? done.byte_len : 0});
    }
    return count >= 0;
}

Result<std::optional<Completion>> HardwareQueuePair::poll() {
    if (fetched_.empty() && !fetchCompletions()) {
        return failure("the verbs device cannot read a completion queue; see dmesg");
    }
    if (fetched_.empty()) {
        return std::nullopt;
    }
    const Completion completion = fetched_.front();
    fetched_.pop_front();
    return completion;
}

std::chrono::nanoseconds HardwareQueuePair::arm() {
    // A completion that came before the request for notice gives none, so look once more after it.
    const bool idle = ibv_req_notify_cq(queue_.get(), 0) == 0 && fetchCompletions() && fetched_.empty();
    return idle ? std::chrono::nanoseconds::max() : std::chrono::nanoseconds();
}

} // namespace rankscope::verbs
