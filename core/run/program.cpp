#include "core/run/program.h"

#include "core/run/hosts.h"
#include "core/run/tuning_keys.h"

#include <fmt/format.h>

namespace rankscope {

std::optional<Language> languageOf(const std::filesystem::path& file) {
    constexpr std::array kEndings{".c", ".C .cc .cpp .cxx .c++", ".f .for .ftn .f90 .f95 .f03 .f08", ".py"};
    for (const std::string& ending : {file.extension().string(), lowerCase(file.extension().string())}) {
        for (std::size_t language = 0; language < kEndings.size(); ++language) {
            if (std::ranges::count(split(kEndings.at(language), " "), ending) > 0) {
                return static_cast<Language>(language);
            }
        }
    }
    return std::nullopt;
}

Result<RunSettings> readSettings(const ProgramSource& source) {
    const Overrides& given = source.overrides;
    if (!given.params.empty()) {
        return badInput("--param is for a lab's parameters, and a program has none",
                        "Give the program arguments instead.");
    }
    Numbers numbers;
    const SourceText count{given.ranks.value_or("1")};
    numbers.define("ranks", count);
    RS_ASSIGN(const std::int64_t ranks,
              fromFlag("--ranks", integerWithin("ranks", count, numbers, 1, limits::kRanks)));
    if (const Program& last = source.programs.back(); last.firstRank >= ranks) {
        return badInput(
            fmt::format("{} leave none for {}", counted(ranks, "rank"), inQuotes(last.words.front())),
            fmt::format("Use at least {}.", last.firstRank + 1));
    }
    RS_TRY(readHosts(source.hosts));
    RunSettings settings{.topology = {static_cast<Rank>(ranks)}, .hosts = source.hosts};
    // Shared memory, as a program's own MPI would use, on a channel that still loads IOVs.
    settings.channel = ChannelKind::Am;
    if (given.channel) {
        RS_ASSIGN(settings.channel, fromFlag("--channel", parseChannel(*given.channel)));
    }
    RS_ASSIGN(settings.tuning, readTuning(settings.channel, {}, given.tuning, numbers, Preset::Fast));
    return settings;
}

} // namespace rankscope
