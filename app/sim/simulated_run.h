// A simulation as a Run, on a thread of its own. It is held exactly where a step ends.
#pragma once

#include "app/run/run.h"

namespace rankscope {

/// Returns at once. An error here means that nothing was started.
Result<std::unique_ptr<Run>> startSimulation(std::shared_ptr<const Lab> lab, const RunOptions& options);

} // namespace rankscope
