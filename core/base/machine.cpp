#include "core/base/machine.h"

#include <cstdlib>

namespace rankscope {

std::string environmentValue(const char* name) {
    const char* value = std::getenv(name); // NOLINT(concurrency-mt-unsafe): the product sets no variable
    return value != nullptr ? value : "";
}

} // namespace rankscope
