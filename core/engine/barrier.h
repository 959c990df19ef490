// A lab's barrier. Besides waiting for all ranks, it returns only when this rank has taken in every envelope
// that was sent to it before the others entered. The counts go up a binomial tree and the totals come down.
#pragma once

#include "core/engine/engine.h"

namespace rankscope {

class Barrier : Pinned {
public:
    explicit Barrier(Engine& engine);

    void enter(StepNumber step);

    /// Goes as far as it can without blocking. True once the rank has left the barrier.
    bool advance();

    /// The rank that this one waits to hear from, or kAnySource if it waits for envelopes.
    [[nodiscard]] Rank awaited() const;

    /// The connection with that rank is gone, so the barrier will never end.
    [[nodiscard]] bool cutOff() const;

private:
    enum class Phase : std::uint8_t { Collecting, Reporting, Spreading, Draining };

    /// Releases the requests of a phase if all are complete. A lost peer never lets that happen.
    bool phaseDone();
    void report();
    void spread();
    [[nodiscard]] Transfer transfer(Rank peer, Tag tag, std::span<std::int64_t> counts) const;

    /// The part of totals_ for `rank` and the ranks below it in the tree.
    std::span<std::int64_t> subtree(Rank rank);

    Engine* engine_;
    TypeProgram countType_;
    std::vector<Rank> children_;
    StepNumber step_ = 0;
    Phase phase_ = Phase::Draining;
    std::vector<Request*> requests_;
    std::vector<std::int64_t> sums_;
    std::vector<std::vector<std::int64_t>> childSums_;
    std::vector<std::int64_t> totals_;
};

} // namespace rankscope
