// The TOML parser names what it expected. This names what the writer probably meant, and the mend.
#pragma once

#include "core/base/result.h"

#include <string_view>

namespace rankscope {

/// `description` is the parser's, of an error at `offset`.
ErrorValue syntaxError(std::string_view text, std::size_t offset, std::string_view description);

} // namespace rankscope
