#include "channels/links/verbs/device_choice.h"

#include <sys/resource.h>

namespace rankscope::verbs {

std::optional<std::int64_t> memoryLockLimit() {
    rlimit limit{};
    const bool limited = ::getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return limited ? std::optional(static_cast<std::int64_t>(limit.rlim_cur)) : std::nullopt;
}

} // namespace rankscope::verbs
