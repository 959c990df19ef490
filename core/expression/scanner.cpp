#include "core/expression/scanner.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace rankscope {
namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

/// Every byte of a non-ASCII character counts as a letter, so names may be in any script.
bool isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           static_cast<unsigned char>(c) > 0x7F;
}

/// The bytes of the space that `text` begins with. Slides and papers put a no-break or thin one before a
/// unit.
std::size_t leadingSpace(std::string_view text) {
    static constexpr std::array<std::string_view, 7> kSpaces{" ",      "\t",     "\r",    "\n",
                                                             "\u00A0", "\u2009", "\u202F"};
    for (const std::string_view space : kSpaces) {
        if (text.starts_with(space)) {
            return space.size();
        }
    }
    return 0;
}

std::string_view leadingWord(std::string_view text) {
    std::size_t size = 0;
    while (size < text.size() && (isLetter(text[size]) || (size > 0 && isDigit(text[size]))) &&
           leadingSpace(text.substr(size)) == 0) {
        ++size;
    }
    return text.substr(0, size);
}

} // namespace

bool isWord(std::string_view text) {
    return !text.empty() && leadingWord(text) == text;
}

void Scanner::skipSpace() {
    while (const std::size_t size = leadingSpace(text_.substr(position_))) {
        position_ += size;
    }
}

std::optional<std::size_t> Scanner::spot() {
    skipSpace();
    return base_ ? std::optional(*base_ + position_) : std::nullopt;
}

bool Scanner::atEnd() {
    skipSpace();
    return position_ == text_.size();
}

bool Scanner::peek(char mark) {
    return !atEnd() && text_[position_] == mark;
}

bool Scanner::accept(char mark) {
    if (!peek(mark)) {
        return false;
    }
    ++position_;
    return true;
}

Result<> Scanner::expect(char mark, std::string hint) {
    if (!accept(mark)) {
        return expected(fmt::format("'{}'", mark), std::move(hint));
    }
    return {};
}

Result<> Scanner::expectEnd() {
    if (!atEnd()) {
        return expected("nothing more", "Remove what follows, or add the missing operator.");
    }
    return {};
}

std::string_view Scanner::peekWord() {
    skipSpace();
    return leadingWord(text_.substr(position_));
}

std::string_view Scanner::word() {
    const std::string_view found = peekWord();
    position_ += found.size();
    return found;
}

std::string_view Scanner::numeral() {
    skipSpace();
    const std::size_t first = position_;
    const auto digitAt = [&](std::size_t index) { return index < text_.size() && isDigit(text_[index]); };
    while (digitAt(position_) ||
           (digitAt(position_ + 1) &&
            (text_[position_] == '.' || (position_ > first && text_[position_] == '_')))) {
        ++position_;
    }
    return text_.substr(first, position_ - first);
}

ErrorValue Scanner::expected(std::string_view what, std::string hint) {
    std::string found = "the end";
    if (!atEnd()) {
        found = inQuotes(text_.substr(position_, std::max<std::size_t>(peekWord().size(), 1)));
    }
    return badInput(fmt::format("expected {}, found {}", what, found), std::move(hint), spot());
}

} // namespace rankscope
