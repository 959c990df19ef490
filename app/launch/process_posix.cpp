#include "app/launch/process.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <vector>

namespace rankscope {
namespace {

class SpawnSettings : Pinned {
public:
    SpawnSettings() {
        ::posix_spawnattr_init(&attributes);
        ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        ::posix_spawn_file_actions_init(&actions);
        ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    ~SpawnSettings() {
        ::posix_spawn_file_actions_destroy(&actions);
        ::posix_spawnattr_destroy(&attributes);
    }

    posix_spawnattr_t attributes{};
    posix_spawn_file_actions_t actions{};
};

} // namespace

std::filesystem::path programBeside(std::string_view name) {
    std::error_code unknown;
    return std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path() / name;
}

Result<std::unique_ptr<ChildProcess>> ChildProcess::start(const std::filesystem::path& program,
                                                          std::string variable) {
    // The first of two variables with one name is the one that counts.
    std::vector<char*> environment{variable.data()};
    for (char** entry = environ; *entry != nullptr; ++entry) {
        environment.push_back(*entry);
    }
    environment.push_back(nullptr);
    std::string path = program.string();
    const std::array<char*, 2> arguments{path.data(), nullptr};
    const SpawnSettings settings;
    pid_t id = 0;
    if (const int code = ::posix_spawn(&id, path.c_str(), &settings.actions, &settings.attributes,
                                       arguments.data(), environment.data());
        code != 0) {
        return unavailable(
            fmt::format("cannot start {}: {}", printable(path), std::generic_category().message(code)),
            code == ENOENT ? "It belongs in the same folder as this program." : "Use fewer ranks.");
    }
    return std::make_unique<ChildProcess>(id);
}

ChildProcess::~ChildProcess() {
    if (!ending_) {
        ::kill(id_, SIGKILL);
        while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
        }
    }
}

std::optional<std::string> ChildProcess::ending() {
    int status = 0;
    if (const pid_t ended = ending_ ? 0 : ::waitpid(id_, &status, WNOHANG); ended < 0) {
        ending_ = "has ended";
    } else if (ended > 0 && WIFSIGNALED(status)) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): the text of a signal that exists is constant
        const char* name = ::strsignal(WTERMSIG(status));
        ending_ = fmt::format("was killed by signal {} ({})", WTERMSIG(status), name);
    } else if (ended > 0) {
        ending_ = fmt::format("exited with status {}", WEXITSTATUS(status));
    }
    return ending_;
}

} // namespace rankscope
