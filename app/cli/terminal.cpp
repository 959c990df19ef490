#include "app/cli/terminal.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <iostream>
#include <tuple>

namespace rankscope::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kEraseLine = "\r\x1B[K";

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a handler has no other way
std::atomic<std::int64_t> signalledAt = 0;

/// timeout(1) signals both the process and its group, and that is one wish.
extern "C" void noteSignal(int number) {
    std::int64_t first = 0;
    const std::int64_t now = std::chrono::steady_clock::now().time_since_epoch() / 1ms;
    if (!signalledAt.compare_exchange_strong(first, now) && now - first > 100) {
        std::ignore = std::signal(number, SIG_DFL);
        std::ignore = std::raise(number);
    }
}

} // namespace

void catchInterrupts() {
    std::ignore = std::signal(SIGINT, noteSignal);
    std::ignore = std::signal(SIGTERM, noteSignal);
}

bool interrupted() {
    return signalledAt != 0;
}

bool agrees(std::string_view question) {
    if (!isTerminal(stdin) || !isTerminal(stderr)) {
        return false;
    }
    // Nothing runs yet, so Ctrl-C need not wait for an answer.
    const auto before = std::signal(SIGINT, SIG_DFL);
    std::cerr << question << " [y/N] ";
    std::string answer;
    std::getline(std::cin, answer);
    std::ignore = std::signal(SIGINT, before);
    return equalIgnoringCase(answer, "y") || equalIgnoringCase(answer, "yes");
}

ProgressLine::ProgressLine() : terminal_(isTerminal(stderr)), next_(start_ + (terminal_ ? 1s : 2s)) {}

ProgressLine::~ProgressLine() {
    if (shown_ && terminal_) {
        std::cerr << kEraseLine;
    }
}

void ProgressLine::show(std::string_view text) {
    const Clock::time_point now = Clock::now();
    if (now < next_) {
        return;
    }
    next_ = now + (terminal_ ? 200ms : 10s);
    shown_ = true;
    std::cerr << fmt::format("{}Running for {} s: {}{}", terminal_ ? kEraseLine : "", (now - start_) / 1s,
                             text, terminal_ ? "" : "\n");
}

} // namespace rankscope::cli
