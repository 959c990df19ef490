// What other threads want of a live run, and what they may know of it.
#pragma once

#include "app/run/run.h"

#include <mutex>

namespace rankscope {

/// Only the latest wish counts.
struct Wish {
    bool paused = false;
    std::optional<Stride> step; ///< on the way to being paused
    std::int64_t serial = 0;    ///< grows with each wish
};

class Remote {
public:
    explicit Remote(bool paused) : wish_{paused} {}

    void ask(bool paused, std::optional<Stride> step = {}) {
        const std::scoped_lock lock(mutex_);
        wish_ = {paused, step, wish_.serial + 1};
    }

    [[nodiscard]] Wish wish() const {
        const std::scoped_lock lock(mutex_);
        return wish_;
    }

    /// The step that was asked for with this serial has ended.
    void stepEnded(std::int64_t serial) {
        const std::scoped_lock lock(mutex_);
        wish_.step = wish_.serial == serial ? std::nullopt : wish_.step;
    }

    void stop() { stopping_ = true; }
    [[nodiscard]] bool stopping() const { return stopping_; }

    void noteSteps(std::int64_t steps) { stepsDone_ = steps; }
    [[nodiscard]] std::int64_t stepsDone() const { return stepsDone_; }

private:
    mutable std::mutex mutex_;
    Wish wish_;
    std::atomic<bool> stopping_ = false;
    std::atomic<std::int64_t> stepsDone_ = 0;
};

} // namespace rankscope
