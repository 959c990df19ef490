// Child processes. Porting the launcher means porting this file's implementation.
#pragma once

#include "channels/links/poll/poller.h"
#include "core/base/machine.h"

#include <filesystem>
#include <memory>
#include <span>

namespace rankscope {

/// Where a program that is installed beside this one would be.
std::filesystem::path programBeside(std::string_view name);

/// Raises this process's limit on open files to so many, as far as the system lets it.
void allowOpenFiles(std::size_t count);

/// The file that a shell in `folder` would run for `name`, or else the one of that name in the folder.
Result<std::filesystem::path> findProgram(const std::string& name, const std::filesystem::path& folder);

struct Command {
    std::filesystem::path program;
    std::vector<std::string> words;     ///< its name and arguments
    std::vector<std::string> variables; ///< NAME=VALUE, to set in a copy of this process's environment
    std::filesystem::path folder;       ///< empty for this process's
    bool sharesInput = false;           ///< otherwise it has none
    bool pipesOutput = false;           ///< otherwise it shares this process's
};

/// One of a child's two outputs.
class OutputPipe {
public:
    OutputPipe(Poller& poller, Descriptor end) : end_(std::move(end)), watch_(poller, end_.handle()) {}

    /// What is there now, up to what a pipe holds.
    std::string read();
    /// Like read(), if the poller has noticed something.
    std::string readNoticed() { return watch_.readable && !closed_ ? read() : std::string(); }

private:
    Descriptor end_;
    Watch watch_;
    bool closed_ = false;
};

struct Ending {
    int status = 0;  ///< its own, or the number of the signal that killed it, as mpiexec has it
    std::string how; ///< "exited with status 1" or "was killed by signal 9 (Killed)"
    bool bySignal = false;
};

/// It has a process group of its own, so that Ctrl-C reaches only its launcher; with input a session, to read
/// a terminal. Destroying it kills it and what it has started, if it still runs.
class ChildProcess : Pinned {
public:
    /// The poller must outlive it.
    static Result<std::unique_ptr<ChildProcess>> start(Command command, Poller& poller);

    ~ChildProcess();

    /// Nothing while it runs.
    const std::optional<Ending>& ending();

    /// Its standard output and error, if they are piped.
    std::vector<std::unique_ptr<OutputPipe>> outputs;

private:
    int id_ = 0;
    std::optional<Ending> ending_;
};

} // namespace rankscope
