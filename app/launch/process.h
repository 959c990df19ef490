// Child processes. Porting the launcher means porting this file's implementation.
#pragma once

#include "core/base/pinned.h"
#include "core/base/result.h"

#include <filesystem>
#include <memory>

namespace rankscope {

/// Where a program that is installed beside this one would be.
std::filesystem::path programBeside(std::string_view name);

/// It has no input, and a process group of its own, so that Ctrl-C reaches only its launcher. Destroying it
/// kills it, if it still runs.
class ChildProcess : Pinned {
public:
    /// `variable` is NAME=VALUE, to add to this process's environment.
    static Result<std::unique_ptr<ChildProcess>> start(const std::filesystem::path& program,
                                                       std::string variable);

    explicit ChildProcess(int id) : id_(id) {}
    ~ChildProcess();

    /// Nothing while it runs. Then "exited with status 1" or "was killed by signal 9 (Killed)".
    std::optional<std::string> ending();

private:
    int id_;
    std::optional<std::string> ending_;
};

} // namespace rankscope
