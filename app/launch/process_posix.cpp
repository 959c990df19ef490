#include "app/launch/process.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <sstream>

namespace rankscope {
namespace {

class SpawnSettings : Pinned {
public:
    SpawnSettings() {
        ::posix_spawnattr_init(&attributes);
        ::posix_spawn_file_actions_init(&actions);
    }
    ~SpawnSettings() {
        ::posix_spawn_file_actions_destroy(&actions);
        ::posix_spawnattr_destroy(&attributes);
    }

    posix_spawnattr_t attributes{};
    posix_spawn_file_actions_t actions{};
};

/// Null-terminated, and valid while the texts are.
std::vector<char*> pointersTo(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

void inheritOthers(std::vector<std::string>& variables) {
    const std::vector<std::string> own = variables;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view variable(*entry);
        const std::string_view name = variable.substr(0, variable.find('=') + 1);
        if (std::ranges::none_of(own, [&](const std::string& set) { return set.starts_with(name); })) {
            variables.emplace_back(variable);
        }
    }
}

} // namespace

std::filesystem::path programBeside(std::string_view name) {
    std::error_code unknown;
    return std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path() / name;
}

void allowOpenFiles(std::size_t count) {
    if (rlimit limit{}; ::getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < count) {
        limit.rlim_cur = std::min<rlim_t>(count, limit.rlim_max);
        ::setrlimit(RLIMIT_NOFILE, &limit);
    }
}

Result<std::filesystem::path> findProgram(const std::string& name, const std::filesystem::path& folder) {
    std::error_code unknown;
    const auto runs = [&](const std::filesystem::path& path) {
        return std::filesystem::is_regular_file(path, unknown) && ::access(path.c_str(), X_OK) == 0;
    };
    std::istringstream searched(name.find('/') == std::string::npos ? environmentValue("PATH") : "");
    for (std::string place; std::getline(searched, place, ':');) {
        if (runs(folder / place / name)) {
            return std::filesystem::absolute(folder / place / name, unknown);
        }
    }
    if (runs(folder / name)) {
        return std::filesystem::absolute(folder / name, unknown);
    }
    if (!std::filesystem::exists(folder / name, unknown)) {
        return badInput("there is no program " + printable(name), "Check its name and its folder.");
    }
    return badInput(printable(name) + " is not a program that can be run",
                    "Build a source with rankscope-mpicc or mpicc.mpich, and name the result.");
}

std::string OutputPipe::read() {
    constexpr std::size_t kPipeBytes = 65536;
    std::string text(kPipeBytes, '\0');
    const ssize_t count = ::read(end_.handle(), text.data(), text.size());
    closed_ = count == 0;
    watch_.readable = closed_; // so that the poller leaves a closed one alone
    text.resize(std::max<ssize_t>(count, 0));
    return text;
}

Result<std::unique_ptr<ChildProcess>> ChildProcess::start(Command command, Poller& poller) {
    auto child = std::make_unique<ChildProcess>();
    SpawnSettings settings;
    // Linux shares the processors out by session, so only the rank that needs one of its own gets it.
    ::posix_spawnattr_setflags(&settings.attributes,
                               command.sharesInput ? POSIX_SPAWN_SETSID : POSIX_SPAWN_SETPGROUP);
    if (!command.sharesInput) {
        ::posix_spawn_file_actions_addopen(&settings.actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    if (!command.folder.empty()) {
        ::posix_spawn_file_actions_addchdir_np(&settings.actions, command.folder.c_str());
    }
    std::vector<Descriptor> childEnds;
    for (int stream = STDOUT_FILENO; command.pipesOutput && stream <= STDERR_FILENO; ++stream) {
        std::array<int, 2> ends{};
        if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
            return systemError("make a pipe for a rank's output");
        }
        ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
        child->outputs.push_back(std::make_unique<OutputPipe>(poller, Descriptor(ends[0])));
        ::posix_spawn_file_actions_adddup2(&settings.actions, childEnds.emplace_back(ends[1]).handle(),
                                           stream);
    }
    inheritOthers(command.variables);
    pid_t id = 0;
    if (const int code =
            ::posix_spawn(&id, command.program.c_str(), &settings.actions, &settings.attributes,
                          pointersTo(command.words).data(), pointersTo(command.variables).data());
        code != 0) {
        const std::string message = fmt::format("cannot start {}: {}", printable(command.program.string()),
                                                std::generic_category().message(code));
        if (command.pipesOutput && code != EAGAIN && code != ENOMEM) {
            return badInput(message,
                            "It must be a program for this machine, or a script that begins with #!.");
        }
        return unavailable(message, code == ENOENT ? "It belongs in the same folder as this program."
                                                   : "Use fewer ranks.");
    }
    child->id_ = id;
    return child;
}

ChildProcess::~ChildProcess() {
    if (id_ != 0 && !ending_) {
        ::kill(-id_, SIGKILL);
        while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
        }
    }
}

const std::optional<Ending>& ChildProcess::ending() {
    int status = 0;
    if (const pid_t ended = ending_ ? 0 : ::waitpid(id_, &status, WNOHANG); ended < 0) {
        ending_ = {0, "has ended"};
    } else if (ended > 0 && WIFSIGNALED(status)) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): the text of a signal that exists is constant
        const char* name = ::strsignal(WTERMSIG(status));
        ending_ = {WTERMSIG(status), fmt::format("was killed by signal {} ({})", WTERMSIG(status), name),
                   true};
    } else if (ended > 0) {
        ending_ = {WEXITSTATUS(status), fmt::format("exited with status {}", WEXITSTATUS(status))};
    }
    return ending_;
}

} // namespace rankscope
