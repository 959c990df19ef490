// The one table of tuning keys, for labs, flags, reports and forms.
#pragma once

#include "channels/registry/registry.h"
#include "core/expression/numbers.h"

#include <variant>

namespace rankscope {

using TuningValue = std::variant<std::int64_t, bool, std::string>;

struct TuningKey {
    using Member = std::variant<std::int64_t Tuning::*, bool Tuning::*, std::string Tuning::*,
                                Preset Tuning::*, SingleCopy Tuning::*, Collective>;

    std::string_view name;
    Member member;
    std::string_view meaning;
    std::int64_t least = 0;
    std::int64_t most = 0;
    bool isSize = false;
    bool ofSomeChannels = false; ///< only of those whose ChannelType lists it

    [[nodiscard]] bool usedBy(ChannelKind channel) const {
        return !ofSomeChannels || std::ranges::count(typeOf(channel).tuningKeys, name) > 0;
    }

    [[nodiscard]] TuningValue value(const Tuning& tuning) const;

    /// The words that it takes. None if it takes a number or any text.
    [[nodiscard]] std::vector<std::string_view> choices() const;

    /// The key's value as a person would type it: "16 KiB", "false".
    [[nodiscard]] std::string text(const Tuning& tuning) const;

    Result<> set(Tuning& tuning, const SourceText& written, Numbers& numbers) const;
};

std::span<const TuningKey> tuningKeys();
Result<const TuningKey*> findTuningKey(std::string_view name);

/// Takes true and false, on and off, yes and no.
Result<bool> parseSwitch(const SourceText& source);

/// Evaluates `source` and checks its range. `name` is the key that the error speaks of.
Result<std::int64_t> integerWithin(std::string_view name, const SourceText& source, Numbers& numbers,
                                   std::int64_t least, std::int64_t most);

} // namespace rankscope
