// The processes of a run's ranks, and a control connection to each.
#pragma once

#include "app/control/connection.h"
#include "app/control/messages.h"
#include "app/launch/process.h"
#include "app/launch/program_log.h"
#include "app/launch/ring_intake.h"

#include <functional>
#include <list>

namespace rankscope {

inline constexpr const char* kRankProgram = "rankscope-rank";

/// Destroying it hangs up, gives the ranks a moment to exit, and kills those that have not.
class Crew : Pinned {
public:
    /// `log` is null for a lab, and must outlive the crew.
    Crew(Rank ranks, ProgramLog* log) : log_(log), members_(ranks), endpoints_(ranks) {}
    ~Crew();

    /// Starts the ranks, gives them `setup`, and waits until all are ready. Only rank 0 shares the input. It
    /// gives up, and returns false, once `cancelled` says so, or a rank of a program has ended.
    Result<bool> assemble(const Command& command, control::Setup setup, bool traced,
                          const std::function<bool()>& cancelled);

    /// Hangs up, and waits until all have ended. False if `cancelled` says so first.
    Result<bool> dismiss(const std::function<bool()>& cancelled);

    /// The assembled ranks' rings of events, or none if they are not traced. The crew must outlive them.
    Result<std::vector<std::unique_ptr<PacketPipe>>> releaseRings();

    [[nodiscard]] ProgramLog* log() const { return log_; }

    /// Where the ranks listen for each other, once they are assembled.
    [[nodiscard]] const Endpoints& endpoints() const { return endpoints_; }

    control::Connection& connection(Rank rank) { return *members_[rank].connection; }
    void broadcast(const control::FromLauncher& message);

    /// Waits for a message from any rank whose connection has been read to its end.
    Result<> wait(std::chrono::nanoseconds timeout);

    /// How a rank ended whose connection has closed.
    Ending awaitEnding(Rank rank);
    /// Nothing while it runs.
    const std::optional<Ending>& ending(Rank rank) { return members_[rank].process->ending(); }

private:
    struct Member {
        std::unique_ptr<ChildProcess> process;
        std::unique_ptr<control::Connection> connection;
        bool ready = false;
    };

    static bool hasEnded(const Member& member) { return member.process->ending().has_value(); }
    Result<> start(const Command& command, Endpoint launcher);
    Result<> admit(TcpListener& listener);
    Result<> hearReady(Rank rank);

    /// `all`: also what the poller has not noticed yet.
    void readOutput(bool all);

    ProgramLog* log_;
    Poller poller_;
    Secret secret_{};
    std::vector<Member> members_;
    Endpoints endpoints_;
    std::unique_ptr<RingIntake> intake_;
    std::list<control::Connection> callers_; ///< that have not said who they are
};

/// The error that a rank has sent.
ErrorValue errorOf(Rank rank, const control::Fault& fault);

} // namespace rankscope
