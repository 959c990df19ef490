#include "app/host/rank_command.h"

#include <algorithm>

namespace rankscope {
namespace {

constexpr const char* kPreloaded = "librankscope-mpi.so";

/// Puts two texts around the list that the ranks would have had under `name`.
void extend(std::vector<std::string>& variables, const std::string& name, const std::string& before,
            const std::string& after) {
    std::string list = environmentValue(name.c_str());
    if (const auto given = std::ranges::find_if(
            variables, [&](const std::string& variable) { return variable.starts_with(name + '='); });
        given != variables.end()) {
        list = given->substr(name.size() + 1);
        variables.erase(given);
    }
    const auto joined = [](const std::string& first, const std::string& second) {
        return first + (first.empty() || second.empty() ? "" : ":") + second;
    };
    variables.push_back(name + '=' + joined(joined(before, list), after));
}

} // namespace

Result<Command> rankCommand(const Overrides& wanted, std::vector<std::string> variables) {
    if (wanted.program.empty()) {
        return Command{programBeside(kRankProgram), {kRankProgram}, std::move(variables)};
    }
    std::error_code unknown;
    if (!wanted.folder.empty() && !std::filesystem::is_directory(wanted.folder, unknown)) {
        return badInput("there is no folder " + printable(wanted.folder), "Name another with --wdir.");
    }
    RS_ASSIGN(const std::filesystem::path program, findProgram(wanted.program.front(), wanted.folder));
    const std::filesystem::path folder = programBeside("../lib/rankscope").lexically_normal();
    if (!std::filesystem::exists(folder / kPreloaded, unknown)) {
        return unavailable("the MPI library is not in " + printable(folder.string()),
                           "Install it with the programs. There is one for Linux only.");
    }
    // It is preloaded too, because a path that is built into the program would win over the search path. That
    // goes by a bare name, since the list of preloads cannot hold a space.
    extend(variables, "LD_LIBRARY_PATH", folder.string(), "");
    extend(variables, "LD_PRELOAD", "", kPreloaded);
    extend(variables, "ASAN_OPTIONS", "verify_asan_link_order=0", "");
    return Command{.program = program,
                   .words = wanted.program,
                   .variables = std::move(variables),
                   .folder = wanted.folder,
                   .usersOwn = true};
}

} // namespace rankscope
