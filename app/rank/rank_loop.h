// Drives a lab's interpreter on a live rank: it spins briefly when the rank has to wait, and then blocks.
#pragma once

#include "app/agent/agent.h"
#include "app/faults/fault_injector.h"
#include "core/lab/interpreter.h"

namespace rankscope {

class RankLoop {
public:
    /// See RankLinks for `pollsMemory`.
    RankLoop(Agent& agent, Poller& poller, Engine& engine, Interpreter& interpreter, FaultInjector& faults,
             bool pollsMemory)
        : agent_(&agent),
          poller_(&poller),
          engine_(&engine),
          interpreter_(&interpreter),
          faults_(&faults),
          pollsMemory_(pollsMemory) {}

    /// Returns when the launcher concludes the run.
    Result<> run();

private:
    /// Looks at the links without waiting, and says whether anything moved.
    Result<bool> progress();
    Result<> wait(RankPhase phase);
    void serve(control::Standing standing);

    /// How long a wait may block. The system's timer is coarse, so the end of a sleep is spun through.
    [[nodiscard]] std::chrono::nanoseconds blockingTime(RankPhase phase) const;

    Agent* agent_;
    Poller* poller_;
    Engine* engine_;
    Interpreter* interpreter_;
    FaultInjector* faults_;
    bool pollsMemory_;
    std::int64_t moves_ = 0;
    std::int64_t looks_ = 0;
    std::optional<std::int64_t> idleSince_;
};

} // namespace rankscope
