// The flags that every command that runs a lab takes.
#pragma once

#include "app/run/run.h"

namespace CLI { // NOLINT(readability-identifier-naming): the library's name
class App;
}

namespace rankscope {

/// What the flags come to.
struct RunRequest {
    Overrides overrides;
    RunOptions options;
    std::optional<std::filesystem::path> pcap;
};

class RunFlags : Pinned {
public:
    /// Adds the flags to `command`, whose parse then fills this object.
    explicit RunFlags(CLI::App& command);

    [[nodiscard]] Result<RunRequest> request(Mode usualMode = Mode::Live) const;

private:
    [[nodiscard]] Result<HostOptions> placement() const;

    std::optional<std::string> channel_;
    std::optional<std::string> mode_;
    std::string schedule_;
    std::string seed_ = "0";
    std::optional<std::string> ranks_;
    std::vector<std::string> params_;
    std::vector<std::string> tuning_;
    std::optional<std::string> record_;
    std::optional<std::string> pcap_;
    std::optional<std::string> wire_;
    bool noTrace_ = false;
    std::string link_ = "auto";
    std::string bind_ = "none";
    std::optional<std::string> timeout_;
    std::vector<std::string> failOn_;
    std::vector<std::string> hosts_;
    std::optional<std::string> hostfile_;
    std::optional<std::string> launcher_;
    std::string interface_;
    std::string rankProgram_;
    bool trustHosts_ = false;
    std::vector<std::string> variables_;
    std::string folder_;
};

/// Splits each NAME=VALUE that `flag` was given.
Result<Assignments> assignmentsIn(std::string_view flag, const std::vector<std::string>& texts);

/// A command line that ends with an MPI program's own, which no flag of ours may be looked for in.
struct ProgramLine {
    std::vector<const char*> own;
    std::vector<std::string> program;
};

/// The program begins after `--`, or at the first word from `first` on that is no flag of `command` nor the
/// value of one. It also takes mpiexec's -np for -n.
ProgramLine splitProgram(const CLI::App& command, std::vector<const char*> words, std::size_t first);

/// Parses the command line. If the program should end instead of going on, gives its exit status, and has
/// printed the help, the version or what was wrong.
std::optional<int> parseCommandLine(CLI::App& program, int count, const char* const* arguments);

/// Finds out before a run whether its files can be written, and that none of them is the file `input`.
Result<> checkOutputs(const std::filesystem::path& input, const RunRequest& request,
                      std::vector<std::optional<std::filesystem::path>> reports = {});

/// The command line that simulates `lab` as the request says, without its outputs.
std::string replayCommand(const std::string& program, const std::string& lab, const RunRequest& request);

/// Prints the error on standard error, and gives the exit status for it.
int complain(const Error& error);

} // namespace rankscope
