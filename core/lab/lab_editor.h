// Changes a lab's text in place, so that its comments and layout survive. The text has to be TOML, but need
// not be a right lab. Each function returns the new text.
#pragma once

#include "core/lab/lab.h"

namespace rankscope {

/// A value as a person types it. Whole numbers, true and false are written bare, and the rest in quotes.
using TypedValue = std::string;

Result<std::string> setTopLevelKey(const std::string& text, std::string_view key, const TypedValue& value);
Result<std::string> setStepKey(const std::string& text, StepNumber step, std::string_view key,
                               const TypedValue& value);

/// `name` is that of a table such as [tuning]. Without a value, removes the key.
Result<std::string> setTableKey(const std::string& text, std::string_view name, std::string_view key,
                                const std::optional<TypedValue>& value);

Result<std::string> appendStep(const std::string& text,
                               std::span<const std::pair<std::string, TypedValue>> keys);
Result<std::string> removeStep(const std::string& text, StepNumber step);

/// The text that, with no overrides, reads as `source` does.
Result<std::string> withOverrides(const LabSource& source);

} // namespace rankscope
