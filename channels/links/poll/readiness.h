// The one call that a system needs for the poller.
#pragma once

#include "channels/links/poll/poller.h"

#include <span>

namespace rankscope {

/// Waits until one of the watches' false flags can be set, and sets all that can.
Result<> waitForAny(std::span<Watch* const> watches, int milliseconds);

} // namespace rankscope
