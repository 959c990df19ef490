// The one table of tuning keys, for labs, flags, reports and forms.
#pragma once

#include "core/engine/tuning.h"
#include "core/expression/numbers.h"

#include <variant>

namespace rankscope {

using TuningValue = std::variant<std::int64_t, bool, std::string>;

struct TuningKey {
    using Member =
        std::variant<std::int64_t Tuning::*, bool Tuning::*, std::string Tuning::*, Preset Tuning::*>;

    std::string_view name;
    Member member;
    std::string_view meaning;
    std::int64_t least = 0;
    std::int64_t most = 0;
    bool isSize = false;
    std::string_view channels; ///< the names of those that use it; empty for all

    [[nodiscard]] bool usedBy(ChannelKind channel) const {
        return channels.empty() || channels.find(nameOf(channel)) != std::string_view::npos;
    }

    [[nodiscard]] TuningValue value(const Tuning& tuning) const;

    /// As a person would type it: "16 KiB", "false".
    [[nodiscard]] std::string text(const Tuning& tuning) const;

    Result<> set(Tuning& tuning, const SourceText& source, Numbers& numbers) const;
};

std::span<const TuningKey> tuningKeys();
Result<const TuningKey*> findTuningKey(std::string_view name);

/// Takes true and false, on and off, yes and no.
Result<bool> parseSwitch(const SourceText& source);

/// Evaluates `source` and checks its range. `name` is the key that the error speaks of.
Result<std::int64_t> integerWithin(std::string_view name, const SourceText& source, Numbers& numbers,
                                   std::int64_t least, std::int64_t most);

} // namespace rankscope
