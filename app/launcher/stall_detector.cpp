#include "app/launcher/stall_detector.h"

#include <algorithm>

namespace rankscope {
namespace {

constexpr std::int64_t kStallNanoseconds = 3'000'000'000;
/// A rank that takes more processor time than this for each poll has work to do between them.
constexpr std::int64_t kMostCpuForPoll = 100'000;
/// An empty loop in Python takes longer than the poll in it, so this much counts as a part of each poll.
constexpr std::int64_t kPythonCallCost = 250;

bool hasSlept(const control::Status& first, const control::Status& last) {
    return last.cpuTime - first.cpuTime < (last.time - first.time) / 4;
}

/// Whether the rank has spun or slept between its polls, and not worked.
bool hasOnlyPolled(const control::Status& first, const control::Status& last) {
    // A rank that others have kept from its core has not slept.
    const std::int64_t elapsed = last.time - first.time - (last.polls.yielded - first.polls.yielded);
    const std::int64_t polls = last.polls.count - first.polls.count;
    // The library's own thread takes a little.
    const std::int64_t cpu = last.cpuTime - first.cpuTime - elapsed / 50;
    const bool sleeps = cpu < elapsed / 4;
    const std::int64_t inside = last.polls.inside - first.polls.inside +
                                (last.polls.fromPython - first.polls.fromPython) * kPythonCallCost;
    const bool spins = inside > cpu / 2;
    return polls > 1 && cpu < polls * kMostCpuForPoll && (sleeps || spins);
}

} // namespace

void StallDetector::note(Rank rank, const control::Status& status) {
    Member& member = members_[rank];
    if (member.first &&
        (status.stepsDone != member.first->stepsDone || status.moves != member.first->moves)) {
        member.first.reset();
        told_ = false;
    }
    if (!member.first) {
        member.first = status;
    }
    member.latest = status;
}

void StallDetector::restart() {
    for (Member& member : members_) {
        member.first.reset();
    }
}

std::vector<Event> StallDetector::takeStall() {
    const auto isOverdue = [](const Member& member) {
        return member.first && member.latest.time - member.first->time >= kStallNanoseconds;
    };
    if (told_ || !std::ranges::all_of(members_, isOverdue)) {
        return {};
    }
    // No rank has an event between the start of the stall and its latest answer.
    const std::int64_t time =
        std::ranges::min(members_, {}, [](const Member& member) { return member.latest.time; }).latest.time;
    std::vector<Event> events;
    for (Rank rank = 0; rank < std::ssize(members_); ++rank) {
        const auto& [first, latest] = members_[rank];
        const bool waits = latest.state == control::RankState::Waiting;
        // Under a schedule, a rank that polls is blocked between its turns.
        if (latest.state != control::RankState::Busy && !waits && latest.polls.count == first->polls.count) {
            continue;
        }
        if (!hasOnlyPolled(*first, latest) && !(waits && hasSlept(*first, latest))) {
            restart();
            return {};
        }
        if (waits) {
            events.push_back(
                {time,
                 rank,
                 {},
                 event::ProgressStalled{.duration = kStallNanoseconds, .threads = latest.freeThreads}});
            continue;
        }
        const control::PollTarget& target = latest.polls.target;
        events.push_back({time,
                          rank,
                          {target.request, latest.polls.step},
                          event::ProgressStalled{kStallNanoseconds, target.pattern.has_value(),
                                                 target.pattern.value_or(Envelope())}});
    }
    for (auto following = static_cast<std::int32_t>(events.size()); Event & event : events) {
        std::get<event::ProgressStalled>(event.detail).following = --following;
    }
    told_ = !events.empty();
    return events;
}

} // namespace rankscope
