// Names that users have defined may be used in any letter case.
#pragma once

#include "core/base/text.h"

#include <algorithm>

namespace rankscope {

/// The one of `names` that differs from `name` only in case. Nothing if several do.
inline std::optional<std::string_view> inAnotherCase(std::string_view name,
                                                     std::span<const std::string_view> names) {
    const auto isMeant = [name](std::string_view each) { return equalIgnoringCase(each, name); };
    return std::ranges::count_if(names, isMeant) == 1 ? std::optional(*std::ranges::find_if(names, isMeant))
                                                      : std::nullopt;
}

} // namespace rankscope
