#include "channels/links/verbs/device_choice.h"

namespace rankscope::verbs {

std::optional<std::int64_t> memoryLockLimit() {
    return std::nullopt; // there are no verbs devices for it to limit
}

} // namespace rankscope::verbs
