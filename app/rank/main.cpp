// rankscope-rank: one rank of a live run.
#include "app/agent/placement.h"
#include "app/agent/rank_links.h"
#include "app/rank/rank_loop.h"
#include "core/base/version.h"

#include <fmt/core.h>

namespace rankscope {
namespace {

/// Leaves the run while the engine still lives, because its connections must outlast the launcher's. After an
/// error they close first, so that the peers learn of it.
Result<> takePart(Agent& agent, Poller& poller, const control::Invitation& invitation) {
    RS_ASSIGN(control::Setup setup,
              agent.greet({invitation.secret, invitation.rank, std::string(productVersion())}));
    if (setup.bindToCore) {
        RS_TRY(bindToCore(invitation.rank));
    }
    RS_ASSIGN(const Lab lab, readLab(std::move(setup.lab)));
    EventSink* const sink = setup.traced ? &agent : nullptr;
    FaultInjector faults(lab, invitation.rank, sink, std::bind_front(&Agent::scriptTime, &agent), [&agent] {
        agent.flushEvents();
        killSelf();
    });
    RS_ASSIGN(const std::unique_ptr<RankLinks> links,
              RankLinks::open(poller, lab, setup.links, invitation.secret, faults));
    RS_ASSIGN(const std::unique_ptr<Engine> engine,
              Engine::create(
                  {invitation.rank, lab.ranks(), lab.tuning, sink, lab.faults.empty() ? nullptr : &faults},
                  [&](ChannelHost& host) { return links->makeChannel(host); }));
    Interpreter interpreter(lab, *engine, setup.keptOperations);
    RS_ASSIGN(Endpoints peers, agent.awaitStart(links->endpoint()));
    links->setPeers(std::move(peers));
    RS_TRY(RankLoop(agent, poller, *engine, interpreter, faults, links->pollsMemory()).run());
    agent.leave(interpreter.conclude());
    return {};
}

/// An error comes back only if there is no launcher to tell.
Result<> runRank() {
    RS_ASSIGN(const control::Invitation invitation, control::Invitation::fromEnvironment());
    endWithLauncher();
    Poller poller;
    RS_ASSIGN(const std::unique_ptr<Agent> agent, Agent::connect(poller, invitation));
    if (const Result<> tookPart = takePart(*agent, poller, invitation); !tookPart) {
        agent->leave(ErrorValue(tookPart.error()));
    }
    return {};
}

} // namespace
} // namespace rankscope

int main() {
    if (const rankscope::Result<> ran = rankscope::runRank(); !ran) {
        fmt::print(stderr, "rankscope-rank: {}\n", rankscope::describe(ran.error()));
        return 2;
    }
    return 0;
}
