#include "core/report/deadlock.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace rankscope {
namespace {

constexpr std::size_t kWaitsTold = 6;

using Waits = std::map<Rank, const PendingOperation*>;

/// The next rank in the chain. A barrier waits for one that is not in it, and a wildcard for any other.
Rank awaitedBy(const PendingOperation& wait, const Waits& waits, Rank ranks) {
    if (wait.op == Op::Barrier) {
        for (Rank rank = 0; rank < ranks; ++rank) {
            if (!waits.contains(rank) || waits.at(rank)->op != Op::Barrier) {
                return rank;
            }
        }
    }
    if (wait.peer != kAnySource) {
        return wait.peer;
    }
    const auto other =
        std::ranges::find_if(waits, [&](const auto& entry) { return entry.first != wait.rank; });
    return other != waits.end() ? other->first : kAnySource;
}

std::string tellWait(const PendingOperation& wait, const Lab& lab,
                     std::span<const PendingOperation> pending) {
    const Op op = lab.step(wait.blocksStep).op;
    std::vector<std::string> wanted;
    for (const PendingOperation& other : pending) {
        const bool alternative = op == Op::Waitany && other.rank == wait.rank && other.blocksStep != 0;
        if ((&other == &wait || alternative) && wanted.size() < kWaitsTold) {
            wanted.push_back(
                other.step == other.blocksStep
                    ? other.waitsFor
                    : fmt::format("{} (the {} of step {})", other.waitsFor, nameOf(other.op), other.step));
        }
    }
    return fmt::format("Rank {} waits in the {} of step {} for {}. ", wait.rank, nameOf(op), wait.blocksStep,
                       fmt::join(wanted, " or "));
}

/// The commonest cause of all is a message that has come, but with another envelope.
std::string tellNearMiss(const PendingOperation& wait, const RunState& last) {
    const auto view = last.ranks.find(wait.rank);
    if (!receivesOrProbes(wait.op) || view == last.ranks.end() || view->second.unexpected.empty()) {
        return {};
    }
    const auto& queue = view->second.unexpected;
    const auto fromPeer =
        std::ranges::find(queue, wait.peer, [](const auto& entry) { return entry.second.source; });
    const MessageView* message = last.message((fromPeer != queue.end() ? fromPeer : queue.begin())->second);
    return message == nullptr ? std::string()
                              : fmt::format("Its unexpected queue holds one from rank {} with {}. ",
                                            message->envelope.source,
                                            tagPhrase(message->envelope.tag, message->envelope.context));
}

const char* adviceFor(std::span<const PendingOperation* const> chain) {
    if (std::ranges::all_of(chain, sends, &PendingOperation::op)) {
        return "Each of these sends waits for a receive that comes after a send. Receive first on one rank, "
               "or use "
               "irecv or sendrecv.";
    }
    if (std::ranges::all_of(chain, receivesOrProbes, &PendingOperation::op)) {
        return "Each of these ranks waits to receive before it sends. Send first on one rank, or use irecv "
               "or sendrecv.";
    }
    return "Check that the peers, tags and contexts agree, and the order of the steps.";
}

} // namespace

Finding explainDeadlock(const Lab& lab, std::span<const PendingOperation> pending, const RunState& last) {
    Finding finding{FindingKind::Deadlock};
    Waits waits;
    for (const PendingOperation& operation : pending) {
        if (operation.blocksStep != 0 && waits.emplace(operation.rank, &operation).second) {
            finding.ranks.push_back(operation.rank);
        }
    }
    std::vector<const PendingOperation*> chain;
    Rank next = waits.empty() ? kAnySource : waits.begin()->first;
    while (waits.contains(next) && std::ranges::find(chain, next, &PendingOperation::rank) == chain.end()) {
        chain.push_back(waits.at(next));
        next = awaitedBy(*chain.back(), waits, lab.ranks());
    }
    for (const PendingOperation* wait : std::span(chain).first(std::min(chain.size(), kWaitsTold))) {
        finding.message += tellWait(*wait, lab, pending) + tellNearMiss(*wait, last);
    }
    if (chain.size() > kWaitsTold) {
        finding.message += fmt::format("So it goes on through {}. ",
                                       counted(std::ssize(chain) - std::int64_t{kWaitsTold}, "more rank"));
    }
    if (waits.contains(next)) {
        finding.message += adviceFor({std::ranges::find(chain, next, &PendingOperation::rank), chain.end()});
    } else {
        finding.message +=
            fmt::format("{} has finished. Check that the peers, tags and contexts agree.",
                        next == kAnySource ? "Every other rank" : fmt::format("Rank {}", next));
    }
    return finding;
}

} // namespace rankscope
