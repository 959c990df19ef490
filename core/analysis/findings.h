// The findings that a recording shows by itself.
#pragma once

#include "core/trace/event_reader.h"

namespace rankscope {

/// Whether this version ever reports the kind. A check for any other could never fail.
bool isLookedFor(FindingKind kind);

/// The same fault on the same step and rank is reported once, with its count. What is left in the queues
/// counts only if every rank ran its last step.
Result<std::vector<Finding>> findIn(EventReader& reader);

} // namespace rankscope
