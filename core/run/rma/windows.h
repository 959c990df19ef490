// All windows of one rank, for labs and programs alike. docs/windows.md describes their protocol.
#pragma once

#include "core/run/rma/window_sync.h"

namespace rankscope {

class Windows final : WindowServer {
public:
    /// The engine must outlive it.
    Windows(Engine& engine, RmaTypes types);

    /// No origin may access it before this. It is valid until it is given to remove().
    RmaWindow& add(const WindowSetup& setup);
    /// A call of the kind Free must have ended.
    void remove(RmaWindow& window, StepNumber step);
    [[nodiscard]] bool empty() const { return windows_.empty(); }

    /// The call must stay where it is until its request is complete.
    void start(WindowSync& call);
    /// Comes after the engine has made progress. True if an access or a call has gone on.
    [[gnu::noinline]] bool advance();

    /// The transfer that holds up a request of the kind Window, or null.
    [[nodiscard]] const Request* blocking(const Request& request) const;
    void listOffers(const RankSchedule& schedule, std::vector<Offer>& offers) const;
    [[nodiscard]] WindowMessages& messages() { return messages_; }
    [[nodiscard]] std::int64_t openRequests() const { return messages_.openRequests(); }

private:
    Result<Request*> accept(const PacketHeader& header) override;
    void serve(Request& receive) override {
        windows_.at(windowOf(receive.transfer.context)).target.serve(receive);
    }

    /// Grants the locks that the schedule names next, as far as it can.
    bool grantScheduled(const RankSchedule& schedule);

    WindowMessages messages_;
    std::map<WindowId, RmaWindow> windows_;
    std::vector<WindowSync*> running_;
    std::int64_t grants_ = 0;      ///< under a schedule
    std::int64_t advancedAt_ = -1; ///< the engine's completions when there was last nothing to do
};

} // namespace rankscope
