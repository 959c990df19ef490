// What one quick pass over a lab's text can tell, without parsing it.
#pragma once

#include "core/base/result.h"

namespace rankscope {

/// Refuses what would take the parser seconds, gigabytes or its whole stack.
Result<> checkBeforeParsing(std::string_view text);

/// The key of the string that holds the byte at `offset`. Empty if no string does.
std::string_view keyOfStringAt(std::string_view text, std::size_t offset);

} // namespace rankscope
