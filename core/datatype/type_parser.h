// Type expressions, such as `vector($rows, 1, 64, double)`. docs/labs.md has the grammar.
#pragma once

#include "core/datatype/datatype.h"
#include "core/expression/numbers.h"

namespace rankscope {

class TypeParser {
public:
    /// `numbers` evaluates the numeric arguments and must outlive the parser.
    explicit TypeParser(Numbers& numbers) : numbers_(&numbers) {}

    /// Fails if the name could not be used in an expression, or would hide a built-in one.
    Result<> define(const std::string& name, SourceText source);

    /// Takes all of `source`. An error points at the spot, which may be in a definition that it uses.
    Result<Datatype> parse(const SourceText& source);

    /// Reads one type and leaves the scanner behind it.
    Result<Datatype> parse(Scanner& scanner);

private:
    Result<Datatype> named(std::string_view name);

    Numbers* numbers_;
    Definitions<Datatype> definitions_;
    Nesting nesting_;
};

} // namespace rankscope
