// How far a long job has got, and whether it is still wanted. The job's thread and any other may use it at
// once.
#pragma once

#include "core/base/result.h"

#include <algorithm>
#include <atomic>

namespace rankscope {

class Progress {
public:
    /// Fails once the job has been cancelled.
    Result<> reach(std::int64_t done, std::int64_t total) {
        share_.store(static_cast<double>(done) / static_cast<double>(std::max<std::int64_t>(total, 1)),
                     std::memory_order_relaxed);
        return cancelled_ ? failure("cancelled") : Result<>();
    }

    /// From 0 to 1.
    [[nodiscard]] double share() const { return share_; }
    void cancel() { cancelled_ = true; }
    [[nodiscard]] bool cancelled() const { return cancelled_; }

private:
    std::atomic<double> share_ = 0;
    std::atomic<bool> cancelled_ = false;
};

/// For a job that nobody may be watching.
inline Result<> reach(Progress* progress, std::int64_t done, std::int64_t total) {
    return progress != nullptr ? progress->reach(done, total) : Result<>();
}

} // namespace rankscope
