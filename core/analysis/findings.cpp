#include "core/analysis/findings.h"

#include "core/analysis/explain.h"

#include <fmt/core.h>

#include <algorithm>

namespace rankscope {
namespace {

/// Of each kind. More of them tell nothing new.
constexpr std::int64_t kFindingsKept = 100;

class FindingList {
public:
    /// `place` tells repeats from new findings: a step, or a tag where there is no step.
    template <class Describe>
    void add(FindingKind kind, Rank first, Rank second, std::int64_t place, Describe describe) {
        const Key key{kind, first, second, place};
        if (const auto known = entries_.find(key); known != entries_.end()) {
            ++known->second.times;
        } else if (++counts_[kind] <= kFindingsKept) {
            const std::set ranks{first, second};
            entries_[key] = {{kind, {ranks.begin(), ranks.end()}, describe()}};
        }
    }

    [[nodiscard]] std::vector<Finding> all() const {
        std::vector<Finding> findings;
        for (const auto& [key, entry] : entries_) {
            findings.push_back(entry.finding);
            if (entry.times > 1) {
                findings.back().message += fmt::format(" This happened {} times.", entry.times);
            }
        }
        return findings;
    }

private:
    using Key = std::tuple<FindingKind, Rank, Rank, std::int64_t>;

    struct Entry {
        Finding finding;
        std::int64_t times = 1;
    };

    std::map<Key, Entry> entries_;
    std::map<FindingKind, std::int64_t> counts_;
};

void inspect(const Event& event, FindingList& list) {
    if (const auto* matched = event.as<event::Matched>();
        matched != nullptr && matched->bytes > matched->capacity) {
        list.add(FindingKind::Truncate, matched->message.source, event.rank, event.subject.step, [&] {
            return fmt::format(
                "Rank {} receives into {} at step {}, but rank {} sent {}. Make the receive larger.",
                event.rank, formatBytes(matched->capacity), event.subject.step, matched->message.source,
                formatBytes(matched->bytes));
        });
    }
    if (const auto* early = event.as<event::MessageUnexpected>();
        early != nullptr && early->mode == SendMode::Ready) {
        const Envelope& envelope = early->envelope;
        list.add(FindingKind::ReadySendUnmatched, envelope.source, event.rank, envelope.tag, [&] {
            return fmt::format(
                "A ready send from rank {} with {} found no receive posted on rank {}. Post the "
                "receive and synchronise first, or use a standard send.",
                envelope.source, tagPhrase(envelope.tag, envelope.context), event.rank);
        });
    }
}

void inspectLeftovers(const RunState& state, Rank rank, const RankView& view, FindingList& list) {
    for (const auto& [arrival, id] : view.unexpected) {
        if (const MessageView* message = state.message(id)) {
            const Envelope& envelope = message->envelope;
            list.add(FindingKind::UnreceivedMessage, envelope.source, rank, envelope.tag, [&] {
                return fmt::format(
                    "Rank {} never received the {} that rank {} sent with {}. Add a receive for it.", rank,
                    formatBytes(message->bytes), envelope.source, tagPhrase(envelope.tag, envelope.context));
            });
        }
    }
    for (const auto& entry : view.requests) {
        if (const RequestView& request = entry.second; !request.released) {
            list.add(FindingKind::RequestLeak, rank, rank, request.step, [&] {
                return fmt::format("Rank {} never waited for the request of step {} ({}). Add a wait.", rank,
                                   request.step, describeRequest(request.begun));
            });
        }
    }
}

} // namespace

bool isLookedFor(FindingKind kind) {
    return kind != FindingKind::TypeMismatch && kind != FindingKind::OverlappingReceive &&
           kind != FindingKind::NeedsBuffering && kind != FindingKind::Race;
}

Result<std::vector<Finding>> findIn(EventReader& reader) {
    const std::int64_t events = reader.recording().eventCount();
    FindingList list;
    RS_TRY(
        reader.forEach(0, events, [&](std::int64_t, const Record& record) { inspect(record.event, list); }));
    RS_ASSIGN(const RunState* const state, reader.stateAt(events));
    const auto finished =
        std::ranges::count_if(state->ranks, [](const auto& entry) { return entry.second.finished; });
    if (finished == reader.recording().info().ranks) {
        for (const auto& [rank, view] : state->ranks) {
            inspectLeftovers(*state, rank, view, list);
        }
    }
    return list.all();
}

} // namespace rankscope
