#include "app/launcher/host/debug_server.h"
#include "app/launcher/host/rank_command.h"
#include "app/launcher/host/spawning_posix.h"
#include "core/base/machine.h"
#include "core/base/text.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>

namespace rankscope {
namespace {

/// Where the rank's input and output wait while gdbserver has the standard ones. A shell knows only one
/// digit.
constexpr int kKeptInput = 7;
constexpr int kKeptOutput = 8;

Result<Descriptor> listenAt(const std::string& path) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    if (path.size() >= sizeof address.sun_path) {
        return unavailable("the path " + printable(path) + " is too long for a socket",
                           "Name a shorter one in TMPDIR.");
    }
    std::ranges::copy(path, std::begin(address.sun_path));
    Descriptor listener(::socket(AF_UNIX, SOCK_STREAM, 0));
    if (!listener ||
        ::bind(listener.handle(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::listen(listener.handle(), 1) != 0) {
        return systemError("listen for the debugger");
    }
    return listener;
}

Result<> attachStreams(const std::string& path, const std::string& rank, const std::string& program) {
    if (::dup2(STDIN_FILENO, kKeptInput) < 0 || ::dup2(STDOUT_FILENO, kKeptOutput) < 0) {
        return systemError("keep the rank's streams");
    }
    RS_ASSIGN(const Descriptor listener, listenAt(path));
    std::array<char, 256> host{};
    ::gethostname(host.data(), host.size() - 1);
    fmt::print(stderr, "Rankscope: rank {} waits for a debugger. On {}, run:\n  gdb -ex {} {}\n", rank,
               host.data(), shellWord("target remote " + path), shellWord(program));
    const Descriptor debugger(::accept(listener.handle(), nullptr, nullptr));
    return debugger && ::dup2(debugger.handle(), STDIN_FILENO) >= 0 &&
                   ::dup2(debugger.handle(), STDOUT_FILENO) >= 0
               ? Result<>()
               : systemError("hear the debugger");
}

/// Gives the reading end of its standard output.
Result<Descriptor> startWithPipe(std::vector<std::string>& line) {
    const std::vector<char*> pointers = pointersTo(line);
    RS_ASSIGN(Pipe output, makePipe());
    const pid_t child = ::fork();
    if (child < 0) {
        return systemError("start gdbserver");
    }
    if (child == 0) {
        ::dup2(output.in.handle(), STDOUT_FILENO);
        ::execvp(pointers.front(), pointers.data());
        std::_Exit(1);
    }
    return std::move(output.out);
}

/// Copies gdbserver's answers to the debugger. Its own status says nothing of the rank's, so that is taken
/// from the packet which tells of an exit ($W) or a fatal signal ($X).
std::optional<int> relay(const Descriptor& answers) {
    constexpr std::size_t kPacketStart = 8;
    constexpr int kBySignal = 128;
    std::optional<int> status;
    std::string packet;
    std::array<char, 65536> buffer{};
    for (ssize_t size = 0; (size = ::read(answers.handle(), buffer.data(), buffer.size())) > 0;) {
        const std::string_view text(buffer.data(), size);
        for (const char byte : text) {
            packet.resize(byte == '$' ? 0 : packet.size());
            packet.append(packet.size() < kPacketStart ? 1 : 0, byte);
            if (int number = 0;
                (packet.starts_with("$W") || packet.starts_with("$X")) &&
                std::from_chars(packet.data() + 2, std::to_address(packet.end()), number, 16).ec ==
                    std::errc()) {
                status = number + (packet[1] == 'X' ? kBySignal : 0);
            }
        }
        if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
            break;
        }
    }
    return status;
}

} // namespace

Result<Command> underDebugServer(const Command& command, std::int32_t rank,
                                 const std::filesystem::path& folder) {
    const Result<std::filesystem::path> server = findOnPath("gdbserver");
    if (!server) {
        return unavailable("--debug needs gdbserver", "Install it. On Debian the package has that name.");
    }
    Command wrapped = command;
    wrapped.words.front() = command.program.string();
    wrapped.words.insert(wrapped.words.begin(), {kRankProgram, kDebugRole, (folder / "gdb").string(),
                                                 std::to_string(rank), server->string()});
    wrapped.program = programBeside(kRankProgram);
    return wrapped;
}

Result<> runDebugServer(std::span<const std::string> words) {
    constexpr std::size_t kOwnWords = 3;
    if (words.size() <= kOwnWords) {
        return badInput("only a launcher can start a debug server");
    }
    RS_TRY(attachStreams(words[0], words[1], words[kOwnWords]));
    // gdbserver hands the wrapper's words to the user's shell, which has to know these redirections.
    std::vector<std::string> line{"env",
                                  "SHELL=/bin/sh",
                                  words[2],
                                  "--once",
                                  "--wrapper",
                                  "env",
                                  fmt::format("0<&{0} {0}<&- 1>&{1} {1}>&-", kKeptInput, kKeptOutput),
                                  shellWord("SHELL=" + environmentValue("SHELL")),
                                  "--",
                                  "stdio"};
    line.insert(line.end(), words.begin() + kOwnWords, words.end());
    RS_ASSIGN(const Descriptor answers, startWithPipe(line));
    const std::optional<int> status = relay(answers);
    ::wait(nullptr);
    if (!status) {
        return failure("the debugger has left before the rank ended, so its exit status is unknown");
    }
    std::_Exit(*status);
}

} // namespace rankscope
