#include "app/mpi/gate.h"

#include "app/mpi/system.h"

namespace rankscope::mpi {

void Gate::favourThisThread() {
    if (prepareToFenceThreads()) {
        favoured_ = std::this_thread::get_id();
        contested_ = false;
    }
}

bool Gate::contest() {
    const bool before = contested_.exchange(true);
    if (!before) {
        fenceAllThreads();
    }
    return before;
}

void Gate::lock() {
    ++queued_;
    mutex_.lock();
    if (favoured_.load() != std::this_thread::get_id()) {
        contest();
        while (depth_ != 0) {
            std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
    }
    --queued_;
}

} // namespace rankscope::mpi
