// Whether lone messages come quicker by a single copy or through the ring. That depends on the processor, and
// on where the two ranks run at the moment, so both ways are timed as messages come.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace rankscope {

class CopySpeeds {
public:
    /// The first so many messages take turns, a single copy first. That also touches the ring's pages.
    static constexpr std::int64_t kTrials = 12;
    /// After that, one message in so many goes the slower way, in case that has changed.
    static constexpr std::int64_t kRetryEvery = 32;

    /// True if the next message is to be read.
    bool choose() {
        const std::int64_t number = messages_++;
        reads_ = number < kTrials ? number % 2 == 0 : (reading_ >= ring_) != (number % kRetryEvery == 0);
        return reads_;
    }

    /// The message of the last choice has moved.
    void note(std::int64_t bytes, std::chrono::nanoseconds time) {
        const double latest =
            static_cast<double>(bytes) / static_cast<double>(std::max<std::int64_t>(time.count(), 1));
        // A disturbance only ever slows a message down, so one slow message counts little.
        double& speed = reads_ ? reading_ : ring_;
        speed = std::max(latest, 0.75 * speed + 0.25 * latest);
    }

private:
    std::int64_t messages_ = 0;
    bool reads_ = false;
    double reading_ = 0; ///< bytes in a nanosecond
    double ring_ = 0;
};

} // namespace rankscope
