#include "core/trace/run_info.h"

namespace rankscope {

Result<std::vector<TypeProgram>> compileTypes(const RunInfo& info, std::span<const std::string> types,
                                              const TypeObserver& observer) {
    Numbers numbers;
    numbers.define("ranks", {std::to_string(info.ranks)});
    for (const auto& [name, text] : info.params) {
        numbers.define(name, {text});
    }
    TypeParser parser(numbers, observer);
    for (const auto& [name, text] : info.namedTypes) {
        RS_TRY(parser.define(name, {text}));
    }
    std::vector<TypeProgram> programs;
    for (const std::string& text : types) {
        RS_ASSIGN(Datatype type, parser.parse(SourceText{text}));
        programs.emplace_back(std::move(type));
    }
    return programs;
}

} // namespace rankscope
