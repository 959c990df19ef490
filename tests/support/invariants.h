// What must hold of any run, checked on its events with a model that shares no code with the engine.
#pragma once

#include "core/lab/lab.h"

#include <span>

namespace rankscope {

struct Event;

/// The first thing that does not hold, led by the name of its invariant: order, bytes, tokens, credits or
/// requests. Empty if all do. `whole`: every rank finished, and waited for all that it began.
std::string brokenInvariant(const Lab& lab, std::span<const Event> events, bool whole);

} // namespace rankscope
