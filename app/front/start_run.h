#pragma once

#include "app/launch/live_run.h"
#include "app/sim/simulated_run.h"

namespace rankscope {

/// Live or simulated, as the options say. Returns at once. An error here means that nothing was started.
inline Result<std::unique_ptr<Run>> startRun(const std::shared_ptr<const Lab>& lab,
                                             const RunOptions& options) {
    if (lab->isProgram() && options.mode == Mode::Sim) {
        return badInput("a program cannot be simulated, since its own work takes real time", "Run it live.");
    }
    return options.mode == Mode::Sim ? startSimulation(lab, options) : startLiveRun(lab, options);
}

} // namespace rankscope
