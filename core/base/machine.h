// What this process can learn of its surroundings.
#pragma once

#include <string>

namespace rankscope {

/// The cores that this process may run on, which may be fewer than the machine has.
int usableCores();

std::string hostName();

/// Empty if the variable is not set.
std::string environmentValue(const char* name);

} // namespace rankscope
