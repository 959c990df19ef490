#include "core/analysis/findings.h"

#include "core/analysis/buffering.h"
#include "core/analysis/deadlock.h"
#include "core/analysis/explain.h"
#include "core/analysis/near_misses.h"
#include "core/analysis/races.h"
#include "core/datatype/type_checks.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

class Inspection {
public:
    Inspection(const Recording& recording, std::vector<TypeProgram> types)
        : info_(&recording.info()),
          types_(std::move(types)),
          typeTexts_(recording.types()),
          races_(list_),
          buffering_(info_->ranks, recording.places(), list_) {
        state_.places = recording.places();
    }

    void take(const Record& record) {
        state_.apply(record.event);
        if (record.event.subject.internal) {
            return;
        }
        record_ = &record;
        std::visit(
            [this](const auto& detail) {
                if constexpr (requires { inspect(detail); }) {
                    inspect(detail);
                }
            },
            record.event.detail);
        races_.take(record.event, state_);
        buffering_.take(record.event, state_);
    }

    std::vector<Finding> finish() {
        races_.finish(state_);
        if (std::ranges::count_if(state_.ranks, [](const auto& entry) { return entry.second.finished; }) ==
            info_->ranks) {
            buffering_.finish();
            for (const auto& [rank, view] : state_.ranks) {
                inspectUnreceived(view);
                inspectRequests(rank, view);
            }
        }
        return list_.all();
    }

private:
    [[nodiscard]] const Event& event() const { return record_->event; }
    [[nodiscard]] std::int64_t index() const { return state_.cursor - 1; }
    [[nodiscard]] std::string at(StepNumber step) const { return state_.places.name(step); }
    [[nodiscard]] bool isKnown(TypeId type) const { return type >= 0 && type < std::ssize(types_); }

    void inspect(const event::RequestBegun& begun) {
        if (begun.kind != RequestKind::Receive || !isKnown(begun.type) || begun.peer == kNullRank ||
            isCollective(begun.context)) {
            return;
        }
        const auto [overlap, isNew] = overlaps_.try_emplace({begun.type, begun.count});
        if (isNew) {
            overlap->second = byteNamedTwice(types_[begun.type], begun.count);
        }
        if (const std::optional<std::int64_t> offset = overlap->second) {
            list_.add(FindingKind::OverlappingReceive, {event().subject.step, 0}, event().rank, [&] {
                return Finding{.ranks = {event().rank},
                               .message = fmt::format("Rank {} receives at {} into {} × {}, whose "
                                                      "blocks overlap at offset {}. What is left there "
                                                      "depends on the order of the copies. Make the stride "
                                                      "or extent at least as long as the blocks.",
                                                      event().rank, at(event().subject.step), begun.count,
                                                      inQuotes(typeTexts_[begun.type]), *offset),
                               .events = {index()}};
            });
        }
    }

    void inspect(const event::Matched& matched) {
        const MessageView* message = state_.message(matched.message);
        if (message == nullptr || isCollective(matched.envelope.context)) {
            return;
        }
        const auto add = [&](FindingKind kind, const auto& describe) {
            list_.add(kind, {message->send.step, message->receive.step}, event().rank, [&] {
                return Finding{.ranks = {matched.message.source, event().rank},
                               .message = describe(),
                               .events = {index(), message->send.event, message->receive.event}};
            });
        };
        if (matched.bytes > matched.capacity) {
            add(FindingKind::Truncate, [&] {
                return fmt::format("Rank {} receives into {} at {}, but rank {} sent {} at {}. "
                                   "Make the receive larger.",
                                   event().rank, formatBytes(matched.capacity), at(event().subject.step),
                                   matched.message.source, formatBytes(matched.bytes),
                                   at(message->send.step));
            });
        }
        if (const std::optional<SignatureClash> clash =
                clashIn(*message, std::min(matched.bytes, matched.capacity))) {
            add(FindingKind::TypeMismatch, [&] {
                return fmt::format("At offset {} of a message, rank {} sends {} ({}) where rank {} "
                                   "receives {} ({}). The bytes "
                                   "arrive, but mean something else. Use the same basic types in the same "
                                   "order, or byte on one side.",
                                   clash->offset, matched.message.source, clash->sent->name,
                                   at(message->send.step), event().rank, clash->received->name,
                                   at(message->receive.step));
            });
        }
    }

    std::optional<SignatureClash> clashIn(const MessageView& message, std::int64_t bytes) {
        const TypeId sent = message.send.type;
        const TypeId received = message.receive.type;
        if (!isKnown(sent) || !isKnown(received)) {
            return std::nullopt;
        }
        const auto [clash, isNew] = clashes_.try_emplace({sent, received, bytes});
        if (isNew) {
            clash->second = firstClash(types_[sent].type(), types_[received].type(), bytes);
        }
        return clash->second;
    }

    void inspect(const event::MessageUnexpected& early) {
        const MessageView* message = state_.message(early.message);
        if (early.mode != SendMode::Ready || message == nullptr) {
            return;
        }
        list_.add(FindingKind::ReadySendUnmatched, {message->send.step, 0}, event().rank, [&] {
            return Finding{.ranks = {early.envelope.source, event().rank},
                           .message = fmt::format(
                               "The {} from rank {} with {} found no "
                               "receive posted on rank {}. Post the "
                               "receive and synchronise first, or use a standard send.",
                               state_.places.call(message->send.step, "ready send"), early.envelope.source,
                               tagPhrase(early.envelope.tag, early.envelope.context), event().rank),
                           .events = {index(), message->send.event}};
        });
    }

    void inspect(const event::RankLost&) {
        list_.add(FindingKind::RankLost, {event().rank, 0}, event().rank, [&] {
            const std::string_view text(reinterpret_cast<const char*>(record_->kept.data()),
                                        record_->kept.size());
            const RankView& view = state_.ranks.at(event().rank);
            const bool placed = state_.places.site(view.step) != nullptr &&
                                text.substr(0, text.find('\n')).ends_with(kBeforeFinalize);
            Finding finding = lossOf(event().rank, text, state_.places,
                                     placed ? fmt::format(" It {} {}.", view.returned ? "had left" : "was in",
                                                          state_.places.call(view.step, {}))
                                            : "");
            finding.events = {index()};
            if (placed) {
                finding.events.push_back(view.stepEvent);
            }
            return finding;
        });
    }

    void inspect(const event::DeadlockDetected&) {
        list_.add(FindingKind::Deadlock, {}, event().rank,
                  [&] { return explainDeadlock(info_->ranks, waitsIn(state_), state_); });
    }

    void inspectUnreceived(const RankView& view) {
        for (const auto& entry : view.unexpected) {
            if (const MessageView* message = state_.message(entry.second)) {
                list_.add(FindingKind::UnreceivedMessage, {message->send.step, 0}, message->envelope.source,
                          [&] { return unreceived(*message); });
            }
        }
    }

    [[nodiscard]] Finding unreceived(const MessageView& message) const {
        const Envelope& envelope = message.envelope;
        if (isCollective(envelope.context)) {
            return {.ranks = {envelope.source, message.dest},
                    .message = fmt::format(
                        "Rank {} never took part in rank {}'s {}. {}", message.dest, envelope.source,
                        state_.places.call(message.send.step, "collective"), kCheckCollectives),
                    .events = {message.send.event}};
        }
        const std::vector<NearMiss> misses = nearMisses(state_, envelope.source, message.send.request);
        return {.ranks = {envelope.source, message.dest},
                .message = fmt::format(
                    "Rank {} never received the {} that rank {} sent with {} at {}. {}Add a receive for it.",
                    message.dest, formatBytes(message.bytes), envelope.source,
                    tagPhrase(envelope.tag, envelope.context), at(message.send.step),
                    misses.empty() ? "" : fmt::format("A near miss: {}. ", misses.front().text)),
                .events = {message.send.event, message.arrival - 1}};
    }

    void inspectRequests(Rank rank, const RankView& view) {
        for (const auto& entry : view.requests) {
            if (const RequestView& request = entry.second; !request.released) {
                list_.add(FindingKind::RequestLeak, {request.step, 0}, rank, [&] {
                    return Finding{
                        .ranks = {rank},
                        .message = fmt::format("Rank {} never waited for the request of {} ({}). Add a wait.",
                                               rank, at(request.step), describeRequest(request.begun)),
                        .events = {request.event}};
                });
            }
        }
    }

    const RunInfo* info_;
    std::vector<TypeProgram> types_;
    std::vector<std::string> typeTexts_;
    RunState state_;
    const Record* record_ = nullptr;
    FindingList list_;
    RaceFinder races_;
    BufferingFinder buffering_;
    std::map<std::pair<TypeId, std::int64_t>, std::optional<std::int64_t>> overlaps_;
    std::map<std::tuple<TypeId, TypeId, std::int64_t>, std::optional<SignatureClash>> clashes_;
};

} // namespace

Result<std::vector<Finding>> findIn(EventReader& reader) {
    RS_ASSIGN(std::vector<TypeProgram> types,
              compileTypes(reader.recording().info(), reader.recording().types()));
    Inspection inspection(reader.recording(), std::move(types));
    RS_TRY(reader.forEach(0, reader.recording().eventCount(),
                          [&](std::int64_t, const Record& record) { inspection.take(record); }));
    return inspection.finish();
}

Finding lossOf(Rank rank, std::string_view text, const Places& places, std::string_view whereItWas) {
    constexpr const char* kInLab =
        " Whatever waited for it ended with peer_lost, or is pending. Look at its last events for the cause.";
    const std::string_view how = text.substr(0, text.find('\n'));
    const std::string_view output = text.substr(std::min(how.size() + 1, text.size()));
    return {FindingKind::RankLost,
            {rank},
            printable(fmt::format("Rank {} {}{}{}{}{}{}", rank, how, how.ends_with('.') ? "" : ".",
                                  whereItWas, places.ofProgram() ? "" : kInLab,
                                  output.empty() ? "" : " Its last output: ", output))};
}

} // namespace rankscope
