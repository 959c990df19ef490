#include "app/launch/program_command.h"

#include "app/launch/binary.h"

#include <fmt/core.h>

namespace rankscope {
namespace {

constexpr const char* kPreloaded = "librankscope-mpi.so";

Result<> checkLinking(const std::filesystem::path& program) {
    const Binary binary(program);
    const std::string name = printable(program.filename().string());
    if (binary.isStatic()) {
        return badInput(name + " is linked statically, so its MPI cannot be replaced", kHowToRebuild);
    }
    for (const std::string& library : binary.libraries()) {
        if (library.starts_with("libmpi.so.") && library != "libmpi.so.12") {
            return badInput(
                fmt::format("{} was built with Open MPI ({}), whose binary interface is not MPICH's", name,
                            printable(library)),
                kHowToRebuild);
        }
    }
    return {};
}

std::string joined(const std::string& first, const std::string& second) {
    return first + (first.empty() || second.empty() ? "" : ":") + second;
}

} // namespace

Result<Command> programCommand(const Overrides& wanted) {
    RS_ASSIGN(const std::filesystem::path program, findProgram(wanted.program.front(), wanted.folder));
    RS_TRY(checkLinking(program));
    const std::filesystem::path folder = programBeside("../lib/rankscope").lexically_normal();
    if (std::error_code unknown; !std::filesystem::exists(folder / kPreloaded, unknown)) {
        return unavailable("the MPI library is not in " + printable(folder.string()),
                           "Install it with this program.");
    }
    // It is preloaded too, because a path that is built into the program would win over the search path. That
    // goes by a bare name, since the list of preloads cannot hold a space.
    return Command{
        .program = program,
        .words = wanted.program,
        .variables = {"LD_LIBRARY_PATH=" + joined(folder.string(), environmentValue("LD_LIBRARY_PATH")),
                      "LD_PRELOAD=" + joined(environmentValue("LD_PRELOAD"), kPreloaded),
                      "ASAN_OPTIONS=" + joined("verify_asan_link_order=0", environmentValue("ASAN_OPTIONS"))},
        .folder = wanted.folder,
        .pipesOutput = true};
}

} // namespace rankscope
