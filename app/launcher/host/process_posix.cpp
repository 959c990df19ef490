#include "app/launcher/host/process.h"
#include "app/launcher/host/spawning_posix.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <ranges>
#include <set>

#ifdef __APPLE__
#include <mach-o/dyld.h>

extern char** environ;
#endif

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

bool runs(const std::filesystem::path& path) {
    std::error_code unknown;
    return std::filesystem::is_regular_file(path, unknown) && ::access(path.c_str(), X_OK) == 0;
}

std::vector<std::string> environmentFor(const Command& command) {
    std::vector<std::string> variables;
    std::set<std::string_view> names;
    const auto add = [&](std::string_view variable) {
        if (names.insert(variable.substr(0, variable.find('='))).second) {
            variables.emplace_back(variable);
        }
    };
    std::ranges::for_each(std::views::reverse(command.variables), add);
    names.insert(command.unset.begin(), command.unset.end());
    for (char** entry = environ; *entry != nullptr; ++entry) {
        add(*entry);
    }
    return variables;
}

extern "C" void doNothing(int /*number*/) {}

} // namespace

std::filesystem::path programBeside(std::string_view name) {
    std::error_code unknown;
#ifdef __APPLE__
    std::array<char, PATH_MAX> own{};
    std::uint32_t size = own.size();
    ::_NSGetExecutablePath(own.data(), &size);
    return std::filesystem::canonical(own.data(), unknown).parent_path() / name;
#else
    return std::filesystem::read_symlink("/proc/self/exe", unknown).parent_path() / name;
#endif
}

void allowOpenFiles(std::size_t count) {
    if (rlimit limit{}; ::getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < count) {
        limit.rlim_cur = std::min<rlim_t>(count, limit.rlim_max);
        ::setrlimit(RLIMIT_NOFILE, &limit);
    }
}

Result<std::filesystem::path> findOnPath(const std::string& name, const std::filesystem::path& folder) {
    for (const std::string& place : split(environmentValue("PATH"), ":")) {
        if (std::error_code unknown; runs(folder / place / name)) {
            return std::filesystem::absolute(folder / place / name, unknown);
        }
    }
    return badInput("there is no program " + printable(name));
}

Result<std::filesystem::path> findProgram(const std::string& name, const std::filesystem::path& folder) {
    if (Result<std::filesystem::path> found = findOnPath(name, folder);
        found && name.find('/') == std::string::npos) {
        return found;
    }
    std::error_code unknown;
    if (runs(folder / name)) {
        return std::filesystem::absolute(folder / name, unknown);
    }
    if (!std::filesystem::exists(folder / name, unknown)) {
        return badInput("there is no program " + printable(name), "Check its name and its folder.");
    }
    return badInput(printable(name) + " is not a program that can be run",
                    "Build a source with rankscope-mpicc or your MPI's mpicc, and name the result.");
}

void killGroup(int id) {
    if (id > 1) {
        ::kill(-id, SIGKILL);
    }
}

void surviveWarningSignals() {
    // Children would inherit a signal that is ignored.
    for (const int number : {SIGTERM, SIGUSR1, SIGUSR2}) {
        std::ignore = std::signal(number, doNothing);
    }
}

std::size_t InputPipe::write(std::string_view text) const {
    return std::max<ssize_t>(::write(end.handle(), text.data(), text.size()), 0);
}

Result<std::unique_ptr<OutputPipe>> OutputPipe::ofOwnInput(Poller& poller) {
    Descriptor copy(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
    if (!copy) {
        return systemError("read the standard input");
    }
    return std::make_unique<OutputPipe>(poller, std::move(copy));
}

std::string OutputPipe::read() {
    constexpr std::size_t kPipeBytes = 65536;
    // A job in the background would be stopped for reading its terminal.
    if (const pid_t front = ::tcgetpgrp(end_.handle()); front > 0 && front != ::getpgrp()) {
        watch_.readable = false;
        return {};
    }
    std::string text(kPipeBytes, '\0');
    const ssize_t count = ::read(end_.handle(), text.data(), text.size());
    closed_ = count == 0 || (count < 0 && !shouldRetry());
    watch_.readable = closed_; // so that the poller leaves a closed one alone
    text.resize(std::max<ssize_t>(count, 0));
    return text;
}

Result<std::unique_ptr<ChildProcess>> ChildProcess::start(Command command, Poller& poller) {
    auto child = std::make_unique<ChildProcess>();
    SpawnSettings settings;
    // Linux shares the processors out by session, so only the rank that needs one of its own gets it.
    ::posix_spawnattr_setflags(&settings.attributes,
                               command.input != Input::None ? POSIX_SPAWN_SETSID : POSIX_SPAWN_SETPGROUP);
    if (command.input == Input::None) {
        ::posix_spawn_file_actions_addopen(&settings.actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    } else if (command.input == Input::Piped) {
        RS_ASSIGN(Pipe pipe, makePipe());
        ::fcntl(pipe.in.handle(), F_SETFL, O_NONBLOCK);
        ::posix_spawn_file_actions_adddup2(&settings.actions, pipe.out.handle(), STDIN_FILENO);
        child->input = {std::move(pipe.out), std::move(pipe.in)};
    }
    if (!command.folder.empty()) {
        ::posix_spawn_file_actions_addchdir_np(&settings.actions, command.folder.c_str());
    }
    std::vector<Descriptor> childEnds;
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
        RS_ASSIGN(Pipe pipe, makePipe());
        ::fcntl(pipe.out.handle(), F_SETFL, O_NONBLOCK);
        ::posix_spawn_file_actions_adddup2(&settings.actions, pipe.in.handle(), stream);
        child->outputs.push_back(std::make_unique<OutputPipe>(poller, std::move(pipe.out)));
        childEnds.push_back(std::move(pipe.in));
    }
    std::vector<std::string> variables = environmentFor(command);
    pid_t id = 0;
    if (const int code = ::posix_spawn(&id, command.program.c_str(), &settings.actions, &settings.attributes,
                                       pointersTo(command.words).data(), pointersTo(variables).data());
        code != 0) {
        const std::string message = fmt::format("cannot start {}: {}", printable(command.program.string()),
                                                std::generic_category().message(code));
        if (command.usersOwn && code != EAGAIN && code != ENOMEM && code != EMFILE) {
            return badInput(message,
                            "It must be a program for this machine, or a script that begins with #!.");
        }
        return unavailable(message, code == ENOENT ? "It belongs in the same folder as this program."
                                                   : "Use fewer ranks.");
    }
    child->id_ = id;
    child->sparesChildren_ = !command.usersOwn;
    return child;
}

ChildProcess::~ChildProcess() {
    if (id_ == 0) {
        return;
    }
    if (!ending_ || ending_->bySignal || !sparesChildren_) {
        killGroup(id_);
    }
    while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

void ChildProcess::askToEnd() const {
    ::kill(id_, SIGTERM);
}

void ChildProcess::signal(Signal signal) const {
    ::kill(-id_, numberOf(signal));
}

const std::optional<Ending>& ChildProcess::ending() {
    siginfo_t end{};
    if (!ending_ && ::waitid(P_PID, id_, &end, WEXITED | WNOHANG | WNOWAIT) != 0) {
        ending_ = {0, "has ended"};
    } else if (end.si_pid != 0 && end.si_code == CLD_EXITED) {
        ending_ = {end.si_status, fmt::format("exited with status {}", end.si_status)};
    } else if (end.si_pid != 0) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): the text of a signal that exists is constant
        const char* name = ::strsignal(end.si_status);
        ending_ = {end.si_status, fmt::format("was killed by signal {} ({})", end.si_status, name), true};
    }
    return ending_;
}

} // namespace rankscope
