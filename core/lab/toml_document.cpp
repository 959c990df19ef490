#include "core/lab/toml_document.h"

#include "core/lab/toml_scan.h"

#include <fmt/core.h>

#include <algorithm>

namespace rankscope {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// The parser names what it expected. This names what the writer probably meant.
ErrorValue syntaxError(std::string_view text, std::size_t offset, std::string_view description) {
    const std::size_t lineStart = text.substr(0, offset).rfind('\n') + 1;
    const std::string_view before = text.substr(lineStart, offset - lineStart);
    const auto says = [&](std::string_view part) { return description.find(part) != std::string_view::npos; };
    const std::size_t mark = before.find_last_of("=[,");
    if (mark != std::string_view::npos && before.find('=') != std::string_view::npos && !says("redefine") &&
        (before[mark] == '=' || !says("inline table"))) {
        const std::size_t start = std::min(text.find_first_not_of(" \t", lineStart + mark + 1), text.size());
        const std::string_view value = text.substr(start, text.find_first_of(",}]#\r\n", start) - start);
        const std::string word(value.substr(0, value.find_last_not_of(" \t") + 1));
        if (!word.empty() && word.find_first_of("\"'{[=") == std::string::npos && word.size() < 60) {
            return badInput(
                inQuotes(word) + " is not a TOML value",
                fmt::format("Words, expressions and numbers with a unit go in quotes, like \"{}\".",
                            printable(word)),
                start);
        }
    }
    std::string hint = "Check the quotes, commas and brackets here and on the line before.";
    if (text.substr(offset).starts_with("\xC2\xA0")) {
        hint = "This is a no-break space, as text from a web page has. Type a plain one in its place.";
    } else if (text.substr(lineStart).starts_with("```")) {
        hint = "This is a Markdown fence. Take out this line and the one that closes it.";
    } else if (text.find('\r') != std::string_view::npos && text.find('\n') == std::string_view::npos) {
        hint = "The lines end with a bare carriage return. Save the file with Unix or Windows line ends.";
    } else if (says("inline table") && offset < text.size() &&
               (text[offset] == '\n' || text[offset] == '\r')) {
        hint = "An inline table { ... } must end on the line where it begins. Close it, or join the lines.";
    } else if (says("expected comma")) {
        hint = "A comma is probably missing before this.";
    } else if (says("redefine")) {
        hint = "Give each key once.";
    } else if (says("utf-8") || text.find('\0') != std::string_view::npos) {
        hint = "A lab is a text file. Save it as UTF-8.";
    }
    return badInput(printable(description), std::move(hint), offset);
}

} // namespace

TomlDocument::TomlDocument(std::string_view text) : text_(text) {
    lineStarts_.push_back(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', end + 1)) {
        lineStarts_.push_back(end + 1);
    }
}

Result<std::unique_ptr<TomlDocument>> TomlDocument::parse(std::string_view text) {
    RS_TRY(checkBeforeParsing(text));
    auto document = std::make_unique<TomlDocument>(text);
    try {
        document->root_ = toml::parse(text);
    } catch (const toml::parse_error& error) {
        return syntaxError(text, document->offsetOf(error.source().begin), error.description());
    }
    return document;
}

std::size_t TomlDocument::offsetOf(toml::source_position position) const {
    if (!position || position.line > lineStarts_.size()) {
        return position ? text_.size() : 0;
    }
    if (position.line != lastPosition_.line) {
        lastPosition_ = {position.line, 1};
        lastOffset_ = lineStarts_[position.line - 1];
    }
    for (; lastPosition_.column < position.column && lastOffset_ < text_.size(); ++lastPosition_.column) {
        do {
            ++lastOffset_;
        } while (lastOffset_ < text_.size() && !beginsCodePoint(text_[lastOffset_]));
    }
    for (; lastPosition_.column > position.column && lastOffset_ > 0; --lastPosition_.column) {
        do {
            --lastOffset_;
        } while (lastOffset_ > 0 && !beginsCodePoint(text_[lastOffset_]));
    }
    return lastOffset_;
}

std::size_t TomlValue::offset() const {
    return document_->offsetOf(node_->source().begin);
}

std::size_t TomlValue::endOffset() const {
    return document_->offsetOf(node_->source().end);
}

Result<std::string> TomlValue::string() const {
    if (const auto* text = node_->as_string()) {
        return text->get();
    }
    return error(fmt::format("{} must be a string", key_), "Put it in quotes.");
}

Result<SourceText> TomlValue::expression() const {
    if (const auto* text = node_->as_string()) {
        // Past the quotes, and the line break that may follow three of them.
        const std::size_t start = offset();
        const std::size_t found =
            document_->text().substr(start, text->get().size() + 5).find(text->get(), 1);
        return SourceText{text->get(), start + (found == std::string_view::npos ? 1 : found)};
    }
    if (const auto* integer = node_->as_integer()) {
        return SourceText{std::to_string(integer->get()), offset()};
    }
    if (const auto* real = node_->as_floating_point()) {
        const std::string shortest = fmt::format("{}", real->get());
        return SourceText{shortest.find('e') == std::string::npos ? shortest
                                                                  : fmt::format("{:.9f}", real->get()),
                          offset()};
    }
    if (const auto* flag = node_->as_boolean()) {
        return SourceText{flag->get() ? "true" : "false", offset()};
    }
    return error(fmt::format("{} must be a single value", printable(key_)),
                 "Write a number, or a string in quotes.");
}

std::vector<TomlValue> TomlValue::items() const {
    const toml::array* list = node_->as_array();
    if (list == nullptr) {
        return {*this};
    }
    std::vector<TomlValue> all;
    for (const toml::node& item : *list) {
        all.emplace_back(*document_, item, key_, keyOffset_);
    }
    return all;
}

Result<std::vector<TomlValue>> TomlValue::entries() const {
    const toml::table* table = node_->as_table();
    if (table == nullptr) {
        return error(fmt::format("expected a table in {}", key_), "Write it like { key = value }.");
    }
    std::vector<TomlValue> all;
    for (const auto& [key, value] : *table) {
        all.emplace_back(*document_, value, key.str(), document_->offsetOf(key.source().begin));
    }
    std::ranges::sort(all, {}, &TomlValue::keyOffset);
    return all;
}

Result<> TomlValue::requireKeys(std::span<const std::string_view> known) const {
    RS_ASSIGN(const std::vector<TomlValue> all, entries());
    for (const TomlValue& entry : all) {
        if (std::ranges::find(known, entry.key()) == known.end()) {
            return locatedAt<void>(entry.keyOffset(), unknownName("key", entry.key(), known));
        }
    }
    return {};
}

std::optional<TomlValue> TomlValue::find(std::string_view key) const {
    const toml::table* table = node_->as_table();
    if (table == nullptr || !table->contains(key)) {
        return std::nullopt;
    }
    const auto entry = table->find(key);
    return TomlValue(*document_, entry->second, entry->first.str(),
                     document_->offsetOf(entry->first.source().begin));
}

} // namespace rankscope
