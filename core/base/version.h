#pragma once

#include <string_view>

namespace rankscope {

/// The product's version, as the top CMakeLists.txt states it.
std::string_view productVersion();

} // namespace rankscope
