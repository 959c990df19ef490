// Changes a lab's text in place, so that its comments and layout survive. The text has to be TOML, but need
// not be a right lab. Each function returns the new text.
#pragma once

#include "core/events/vocabulary.h"

namespace rankscope {

/// A value as a person types it. Whole numbers, true and false are written bare, and the rest in quotes.
using TypedValue = std::string;

Result<std::string> setTopLevelKey(const std::string& text, std::string_view key, const TypedValue& value);
Result<std::string> setStepKey(const std::string& text, StepNumber step, std::string_view key,
                               const TypedValue& value);

/// Without a value, removes the key.
Result<std::string> setTuningKey(const std::string& text, std::string_view key,
                                 const std::optional<TypedValue>& value);

Result<std::string> appendStep(const std::string& text,
                               std::span<const std::pair<std::string, TypedValue>> keys);
Result<std::string> removeStep(const std::string& text, StepNumber step);

} // namespace rankscope
