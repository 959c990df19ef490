// What live and simulated runs share: a thread that sees the run through, its recording, and its report.
#pragma once

#include "app/run/remote.h"
#include "core/trace/recording_writer.h"

#include <functional>

namespace rankscope {

/// Runs the ranks to their end as the remote wishes. The writer is null if the run is not traced.
using RunBody = std::function<Result<RunResult>(Remote&, RecordingWriter*)>;

/// Returns at once. `info` needs only what runInfoOf() leaves out and the options do not say.
Result<std::unique_ptr<Run>> runOnThread(std::shared_ptr<const Lab> lab, const RunOptions& options,
                                         RunInfo info, RunBody body);

} // namespace rankscope
