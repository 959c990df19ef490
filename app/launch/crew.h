// The processes of a run's ranks, and a control connection to each.
#pragma once

#include "app/control/connection.h"
#include "app/control/messages.h"
#include "app/launch/process.h"

#include <functional>
#include <list>

namespace rankscope {

/// Destroying it hangs up, gives the ranks a moment to exit, and kills those that have not.
class Crew : Pinned {
public:
    explicit Crew(Rank ranks) : members_(ranks), endpoints_(ranks) {}
    ~Crew();

    /// Starts the ranks, gives them `setup`, and waits until all are ready. It
    /// gives up, and returns false, once `cancelled` says so.
    Result<bool> assemble(const control::Setup& setup, const std::function<bool()>& cancelled);

    /// Where the ranks listen for each other, once they are assembled.
    [[nodiscard]] const Endpoints& endpoints() const { return endpoints_; }

    control::Connection& connection(Rank rank) { return *members_[rank].connection; }
    void broadcast(const control::FromLauncher& message);

    /// Waits for a message from any rank whose connection has been read to its end.
    Result<> wait(std::chrono::nanoseconds timeout);

    /// How a rank ended whose connection has closed.
    std::string ending(Rank rank);

private:
    struct Member {
        std::unique_ptr<ChildProcess> process;
        std::unique_ptr<control::Connection> connection;
        bool ready = false;
    };

    Result<> admit(TcpListener& listener);
    Result<> hearReady(Rank rank);

    Poller poller_;
    Secret secret_{};
    std::vector<Member> members_;
    Endpoints endpoints_;
    std::list<control::Connection> callers_; ///< that have not said who they are
};

/// The error that a rank has sent.
ErrorValue errorOf(Rank rank, const control::Fault& fault);

} // namespace rankscope
