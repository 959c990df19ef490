#include "core/base/version.h"

namespace rankscope {

std::string_view productVersion() {
    return RANKSCOPE_VERSION;
}

} // namespace rankscope
