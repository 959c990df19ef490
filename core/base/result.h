// Errors as values. A Result cannot be ignored without a warning.
#pragma once

#include <tl/expected.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace rankscope {

enum class ErrorKind : std::uint8_t {
    BadInput,    ///< the user can mend it in a file or a flag
    Unavailable, ///< the machine or this build lacks something
    Failure,     ///< something broke while running
};

struct Error {
    ErrorKind kind = ErrorKind::Failure;
    std::string message;
    std::string hint;                  ///< what to do about it; may be empty
    std::optional<std::size_t> offset; ///< the byte of the input text that is at fault
};

template <class T = void>
class [[nodiscard]] Result : public tl::expected<T, Error> {
public:
    using tl::expected<T, Error>::expected;

    Result() { // NOLINT(modernize-use-equals-default): then `return {}` would clear the room for an error
    }
};

/// Converts to a Result of any type.
using ErrorValue = tl::unexpected<Error>;

inline ErrorValue badInput(std::string message, std::string hint = {},
                           std::optional<std::size_t> offset = {}) {
    return ErrorValue(Error{ErrorKind::BadInput, std::move(message), std::move(hint), offset});
}

inline ErrorValue unavailable(std::string message, std::string hint = {}) {
    return ErrorValue(Error{ErrorKind::Unavailable, std::move(message), std::move(hint), {}});
}

inline ErrorValue failure(std::string message) {
    return ErrorValue(Error{ErrorKind::Failure, std::move(message), {}, {}});
}

/// Gives an error that names no place the place `offset`.
template <class T>
Result<T> locatedAt(std::optional<std::size_t> offset, Result<T> result) {
    if (!result && !result.error().offset) {
        result.error().offset = offset;
    }
    return result;
}

} // namespace rankscope

/// Returns from the calling function if `expression` failed.
#define RS_TRY(expression)                                                                                   \
    do {                                                                                                     \
        if (auto rsTried = (expression); !rsTried) {                                                         \
            return ::tl::make_unexpected(std::move(rsTried.error()));                                        \
        }                                                                                                    \
    } while (false)

/// Like RS_TRY, and then assigns the value to `target`, which may be a declaration.
#define RS_ASSIGN(target, expression) RS_ASSIGN_VIA(RS_JOIN(rsResult, __COUNTER__), target, expression)

#define RS_JOIN(a, b) RS_JOIN_EXPANDED(a, b)
#define RS_JOIN_EXPANDED(a, b) a##b
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations
#define RS_ASSIGN_VIA(holder, target, expression)                                                            \
    auto holder = (expression);                                                                              \
    if (!holder) {                                                                                           \
        return ::tl::make_unexpected(std::move(holder.error()));                                             \
    }                                                                                                        \
    target = std::move(*holder)
// NOLINTEND(bugprone-macro-parentheses)
