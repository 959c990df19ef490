// A reliable-connected queue pair with a completion queue of its own, connected through librdmacm.
#pragma once

#include "channels/links/verbs/rdma_core.h"

#include <deque>

namespace rankscope::verbs {

/// What all queue pairs of a device share.
struct DeviceContext {
    Poller* poller = nullptr;
    ibv_pd* domain = nullptr;
    ibv_comp_channel* completions = nullptr;
    ibv_device_attr attributes{};
    std::int64_t maxMessage = 0;
    Bytes password;
};

class HardwareQueuePair final : public QueuePair, Doorbell {
public:
    /// With a `peer` it calls. Without one, `id` is that of a caller.
    static Result<std::unique_ptr<QueuePair>> create(const DeviceContext& device, ConnectionId id,
                                                     QueueDepths depths, std::optional<Endpoint> peer);

    HardwareQueuePair(const DeviceContext& device, ConnectionId id, std::optional<Endpoint> peer)
        : Doorbell(*device.poller), device_(&device), id_(std::move(id)), peer_(peer) {}
    ~HardwareQueuePair() override;

    [[nodiscard]] WorkLimits limits() const override { return limits_; }
    [[nodiscard]] QueuePairState state() const override { return state_; }

    Result<> start() override;
    Result<> post(const WorkRequest& work) override;
    Result<std::optional<Completion>> poll() override;
    std::chrono::nanoseconds arm() override;

    /// For an event of librdmacm whose id has this as its context.
    Result<> handle(rdma_cm_event_type event, int status);

private:
    Result<> createQueues(QueueDepths depths);
    [[nodiscard]] rdma_conn_param parameters() const;

    /// False if the completion queue cannot be read.
    bool fetchCompletions();

    const DeviceContext* device_;
    ConnectionId id_;
    std::optional<Endpoint> peer_;
    CompletionQueue queue_;
    WorkLimits limits_;
    QueuePairState state_ = QueuePairState::Connecting;
    std::deque<Completion> fetched_;
    std::vector<ibv_sge> entries_;
};

} // namespace rankscope::verbs
