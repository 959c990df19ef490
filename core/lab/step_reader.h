// Reads a lab's `steps`.
#pragma once

#include "core/datatype/type_parser.h"
#include "core/lab/lab.h"
#include "core/lab/toml_document.h"

namespace rankscope {

/// Fills the lab's steps, groups, types and request names. Its other fields must have been read.
Result<> readSteps(const TomlValue& steps, Numbers& numbers, TypeParser& types, Lab& lab);

/// Reads the `expect` of a step that does `op`.
Result<Expectation> readExpectation(const TomlValue& table, Op op, const Lab& lab, Numbers& numbers);

/// Finds what is wrong with the steps as a whole: a barrier that some rank misses, and the like.
Result<> checkScript(const Lab& lab);

} // namespace rankscope
