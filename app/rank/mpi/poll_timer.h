// Measures the time that a rank spends in the tests and probes that find nothing. Two readings of the clock
// cost more than such a call, so in a long run of them a sample stands for the rest.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace rankscope::mpi {

class PollTimer {
public:
    static constexpr std::int64_t kAllTimed = 64;
    /// A prime, so that the sample does not keep step with what a rank does in every so many polls.
    static constexpr std::int64_t kTimedEvery = 17;

    /// A call begins, after so many that have failed in a row.
    template <class Clock>
    void begin(std::int64_t failed, Clock now) {
        weight_ = failed < kAllTimed ? 1 : kTimedEvery * (failed % kTimedEvery == 0 ? 1 : 0);
        begun_ = weight_ > 0 ? now() : 0;
    }

    /// It has failed too. Gives the nanoseconds to count.
    template <class Clock>
    std::int64_t end(Clock now) {
        if (weight_ == 0) {
            return 0;
        }
        const std::int64_t ended = now();
        return std::min(std::exchange(weight_, 0) * (ended - begun_),
                        ended - std::exchange(lastEnded_, ended));
    }

private:
    std::int64_t weight_ = 0; ///< how many calls this one stands for
    std::int64_t begun_ = 0;
    std::int64_t lastEnded_ = 0;
};

} // namespace rankscope::mpi
