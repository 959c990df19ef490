#include "core/datatype/basic_type.h"

#include "core/expression/letter_case.h"

#include <algorithm>
#include <array>

namespace rankscope {
namespace {

constexpr auto kTypes = std::to_array<BasicType>({
    {"byte", 1, 1},
    {"char", 1, 1},
    {"int", 4, 4},
    {"float", 4, 4},
    {"double", 8, 8},
    {"int8", 1, 1},
    {"int16", 2, 2},
    {"int32", 4, 4},
    {"int64", 8, 8},
    {"uint8", 1, 1},
    {"uint16", 2, 2},
    {"uint32", 4, 4},
    {"uint64", 8, 8},
    {"float_complex", 8, 4},
    {"double_complex", 16, 8},
    {"long_double_complex", 32, 16},
    {"short", 2, 2},
    {"long", 8, 8},
    {"long_long", 8, 8},
    {"long_double", 16, 16},
    {"signed_char", 1, 1},
    {"unsigned_char", 1, 1},
    {"unsigned_short", 2, 2},
    {"unsigned", 4, 4},
    {"unsigned_long", 8, 8},
    {"unsigned_long_long", 8, 8},
    {"bool", 1, 1},
    {"wchar", 4, 4},
});

constexpr auto kAliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"complex", "float_complex"},
    {"complex64", "float_complex"},
    {"complex128", "double_complex"},
    {"long_long_int", "long_long"},
    {"uint", "unsigned"},
    {"unsigned_int", "unsigned"},
    {"uchar", "unsigned_char"},
});

} // namespace

std::span<const BasicType> basicTypes() {
    return kTypes;
}

const BasicType* findBasicType(std::string_view name) {
    const std::string bare = bareName(name, {"c_"});
    std::string_view plain = bare;
    plain.remove_suffix(plain.ends_with("_t") ? 2 : 0);
    for (const auto& [alias, meaning] : kAliases) {
        plain = plain == alias ? meaning : plain;
    }
    const auto* found = std::ranges::find(kTypes, plain, &BasicType::name);
    return found == kTypes.end() ? nullptr : found;
}

} // namespace rankscope
