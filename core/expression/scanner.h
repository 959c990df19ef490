// Reads the words and marks of an expression, and makes errors that point at the spot.
#pragma once

#include "core/base/result.h"

#include <string>
#include <string_view>

namespace rankscope {

/// An expression, and where it begins in the document that errors should point into.
struct SourceText {
    std::string text;
    std::optional<std::size_t> offset;
};

/// Skips white space before everything that it looks at. The source must outlive it.
class Scanner {
public:
    explicit Scanner(const SourceText& source) : text_(source.text), base_(source.offset) {}

    /// The place of the next token, for an error made later.
    std::optional<std::size_t> spot();

    bool atEnd();
    bool peek(char mark);
    bool accept(char mark);
    Result<> expect(char mark, std::string hint = {});
    Result<> expectEnd();

    /// A letter or underscore and then digits too. Empty if something else is next.
    std::string_view peekWord();
    std::string_view word();

    /// Digits, with the underscores and the decimal point among them. Empty if something else is next.
    std::string_view numeral();

    /// "expected <what>, found <the next token>".
    ErrorValue expected(std::string_view what, std::string hint = {});

private:
    void skipSpace();

    std::string_view text_;
    std::optional<std::size_t> base_;
    std::size_t position_ = 0;
};

/// Whether `text` is one whole word to a Scanner, and so can be used as a name.
bool isWord(std::string_view text);

} // namespace rankscope
