#include "app/launch/crew.h"

#include "core/base/version.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <thread>

namespace rankscope {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kStartWithin = 120s;
constexpr auto kExitWithin = 1s;

/// Beyond the run's own ranks. Callers that stay silent cannot use up the descriptors.
constexpr std::size_t kSpareCallers = 32;

/// Its control connection, its ring, and its two outputs.
constexpr std::size_t kFilesForRank = 4;

std::optional<Ending> endingBy(ChildProcess& process, Clock::time_point deadline) {
    while (!process.ending() && Clock::now() < deadline) {
        std::this_thread::sleep_for(200us);
    }
    return process.ending();
}

} // namespace

ErrorValue errorOf(Rank rank, const control::Fault& fault) {
    return ErrorValue(Error{fault.kind, fmt::format("rank {}: {}", rank, fault.message), fault.hint});
}

Crew::~Crew() {
    const Clock::time_point deadline = Clock::now() + kExitWithin;
    for (Member& member : members_) {
        member.connection.reset();
    }
    for (Member& member : members_) {
        if (member.ready) {
            endingBy(*member.process, deadline);
        }
    }
    readOutput(true);
}

Result<> Crew::start(const Command& command, Endpoint launcher) {
    for (Rank rank = 0; rank < std::ssize(members_); ++rank) {
        const control::Invitation invitation{launcher, rank, secret_};
        Command own = command;
        own.variables.push_back(fmt::format("{}={}", control::Invitation::kVariable, invitation.text()));
        if (log_ != nullptr) {
            // As under MPICH's launcher, for scripts that treat one rank apart.
            own.variables.insert(own.variables.end(), {fmt::format("PMI_RANK={}", rank),
                                                       fmt::format("PMI_SIZE={}", members_.size())});
        }
        own.sharesInput = command.sharesInput && rank == 0;
        RS_ASSIGN(members_[rank].process, ChildProcess::start(std::move(own), poller_));
    }
    return {};
}

Result<bool> Crew::assemble(const Command& command, control::Setup setup, bool traced,
                            const std::function<bool()>& cancelled) {
    allowOpenFiles(kFilesForRank * members_.size() + 4 * kSpareCallers);
    std::random_device random;
    std::ranges::generate(secret_, [&] { return static_cast<std::byte>(random()); });
    if (traced) {
        RS_ASSIGN(intake_, RingIntake::open(static_cast<Rank>(members_.size()), secret_));
        setup.events = intake_->endpoint();
    }
    RS_ASSIGN(const std::unique_ptr<TcpListener> listener, TcpListener::onLoopback(poller_));
    RS_TRY(start(command, listener->endpoint()));

    bool setUp = false;
    for (const auto deadline = Clock::now() + kStartWithin; !std::ranges::all_of(members_, &Member::ready);) {
        if (cancelled() || (log_ != nullptr && std::ranges::any_of(members_, hasEnded))) {
            return false;
        }
        // A program may do any amount of work before MPI_Init.
        if (log_ == nullptr && Clock::now() > deadline) {
            return unavailable(fmt::format("the ranks did not start within {} s", kStartWithin.count()),
                               "Use fewer ranks.");
        }
        RS_TRY(wait(20ms));
        RS_TRY(admit(*listener));
        if (!setUp && std::ranges::all_of(
                          members_, [](const Member& member) { return member.connection != nullptr; })) {
            broadcast(setup);
            setUp = true;
        }
        for (Rank rank = 0; rank < std::ssize(members_); ++rank) {
            RS_TRY(hearReady(rank));
        }
    }
    callers_.clear();
    return true;
}

Result<std::vector<std::unique_ptr<PacketPipe>>> Crew::releaseRings() {
    return intake_ ? intake_->release() : std::vector<std::unique_ptr<PacketPipe>>();
}

Result<bool> Crew::dismiss(const std::function<bool()>& cancelled) {
    for (Member& member : members_) {
        member.connection.reset();
    }
    callers_.clear();
    while (!std::ranges::all_of(members_, hasEnded)) {
        if (cancelled()) {
            return false;
        }
        RS_TRY(wait(2ms));
    }
    return true;
}

Result<> Crew::admit(TcpListener& listener) {
    while (true) {
        RS_ASSIGN(std::unique_ptr<TcpStream> stream, listener.accept());
        if (!stream) {
            break;
        }
        if (callers_.size() >= members_.size() + kSpareCallers) {
            callers_.pop_front();
        }
        callers_.emplace_back(std::move(stream), control::Connection::kGreetingBytes);
    }
    for (auto caller = callers_.begin(); caller != callers_.end();) {
        const std::optional<control::FromRank> message = caller->receive<control::FromRank>();
        const auto* hello = message ? std::get_if<control::Hello>(&*message) : nullptr;
        if (hello != nullptr && sameSecret(hello->secret, secret_) && hello->rank >= 0 &&
            hello->rank < std::ssize(members_)) {
            if (hello->version != productVersion()) {
                return unavailable(fmt::format("{} is version {}, and this program is {}",
                                               log_ != nullptr ? "the MPI library" : kRankProgram,
                                               printable(hello->version), productVersion()),
                                   "Install them together.");
            }
            caller->setLimit(control::Connection::kMessageBytes);
            members_[hello->rank].connection = std::make_unique<control::Connection>(std::move(*caller));
        }
        caller = message || caller->closed() ? callers_.erase(caller) : std::next(caller);
    }
    return intake_ ? intake_->admit() : Result<>();
}

Result<> Crew::hearReady(Rank rank) {
    Member& member = members_[rank];
    if (member.connection) {
        while (const std::optional<control::FromRank> message =
                   member.connection->receive<control::FromRank>()) {
            if (const auto* fault = std::get_if<control::Fault>(&*message)) {
                return errorOf(rank, *fault);
            }
            if (const auto* ready = std::get_if<control::Ready>(&*message)) {
                endpoints_[rank] = ready->endpoint;
                member.ready = true;
            }
        }
    }
    if (const std::optional<Ending>& ended = member.process->ending(); ended && log_ == nullptr) {
        return unavailable(fmt::format("rank {} {} before the run began", rank, ended->how));
    }
    return {};
}

void Crew::broadcast(const control::FromLauncher& message) {
    for (Member& member : members_) {
        member.connection->send(message);
    }
}

Result<> Crew::wait(std::chrono::nanoseconds timeout) {
    RS_TRY(poller_.wait(timeout));
    for (Member& member : members_) {
        if (member.connection) {
            member.connection->flush();
        }
    }
    readOutput(false);
    return log_ != nullptr ? log_->flush() : Result<>();
}

void Crew::readOutput(bool all) {
    for (Rank rank = 0; log_ != nullptr && rank < std::ssize(members_) && members_[rank].process; ++rank) {
        const auto& outputs = members_[rank].process->outputs;
        for (const std::unique_ptr<OutputPipe>& pipe : outputs) {
            log_->take(rank, pipe == outputs.back(), all ? pipe->read() : pipe->readNoticed());
        }
    }
}

Ending Crew::awaitEnding(Rank rank) {
    return endingBy(*members_[rank].process, Clock::now() + kExitWithin)
        .value_or(Ending{0, "broke off its control connection"});
}

} // namespace rankscope
