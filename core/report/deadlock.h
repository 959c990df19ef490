// Tells who waits for whom. It needs only the pending operations, so it works with recording off.
#pragma once

#include "core/lab/lab.h"
#include "core/trace/run_state.h"

namespace rankscope {

/// Follows the waits from the lowest blocked rank until they close a cycle or reach a rank that has finished.
/// `last` is the state at the end, for the messages that a waiting rank holds. It may be empty.
Finding explainDeadlock(const Lab& lab, std::span<const PendingOperation> pending, const RunState& last);

} // namespace rankscope
