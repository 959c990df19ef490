// Tells who waits for whom. It needs only the pending operations, so it works with recording off.
#pragma once

#include "core/events/finding.h"
#include "core/lab/outcome.h"

namespace rankscope {

/// Follows the waits from the lowest blocked rank until they close a cycle or reach a rank that has finished.
Finding explainDeadlock(Rank ranks, std::span<const PendingOperation> pending);

} // namespace rankscope
