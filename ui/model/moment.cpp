#include "ui/model/moment.h"

namespace rankscope::ui {
namespace {

constexpr std::int64_t kPageEvents = 240;

/// How far back the packet of a message, or an event that is not hidden, is looked for.
constexpr std::int64_t kSearchBack = 20'000;

Selection selectionAt(const RunState& state, const std::optional<Event>& event) {
    if (const RequestView* request = event ? state.request(event->rank, event->subject.request) : nullptr) {
        return {event->rank, event->subject.request,
                request->message.request != 0 ? request->message : state.focus};
    }
    const MessageView* message = state.message(state.focus);
    if (message == nullptr) {
        return {};
    }
    const bool receiving = message->receive.request != 0 && event && event->rank == message->dest;
    return receiving ? Selection{message->dest, message->receive.request, state.focus}
                     : Selection{state.focus.source, state.focus.request, state.focus};
}

} // namespace

Result<Moment> MomentMaker::at(const MomentQuery& query) {
    if (!types_) {
        RS_ASSIGN(std::vector<TypeProgram> types, compileTypes(reader_.recording().info()));
        types_ = std::make_shared<const std::vector<TypeProgram>>(std::move(types));
    }
    RS_ASSIGN(const RunState* const state, reader_.stateAt(query.cursor));
    Moment moment{.state = *state, .types = types_};

    // The page turns in thirds, so that it stands still for most steps.
    const std::int64_t events = reader_.recording().eventCount();
    constexpr std::int64_t kThird = kPageEvents / 3;
    moment.pageFirst =
        std::max<std::int64_t>(std::min((query.cursor / kThird - 1) * kThird, events - kPageEvents), 0);
    RS_TRY(reader_.forEach(moment.pageFirst, std::min(events, moment.pageFirst + kPageEvents),
                           [&](std::int64_t, const Record& record) { moment.page.push_back(record.event); }));
    for (std::int64_t index = query.cursor - 1;
         index >= std::max<std::int64_t>(query.cursor - kSearchBack, 0) && !moment.event; --index) {
        RS_ASSIGN(const Record* const record, reader_.at(index));
        if (query.showInternal || !record->event.subject.internal) {
            moment.event = record->event;
        }
    }
    moment.selection = query.selection.value_or(selectionAt(moment.state, moment.event));
    RS_ASSIGN(moment.packet, packetFor(moment, query));
    return moment;
}

Result<std::optional<NumberedRecord>> MomentMaker::packetFor(const Moment& moment, const MomentQuery& query) {
    const Event event = query.selection ? Event{} : moment.event.value_or(Event{});
    const auto* received = event.as<event::PacketReceived>();
    const auto belongs = [&](const PacketHeader& header) {
        if (listedPacket(event) != nullptr) {
            return true;
        }
        return received != nullptr
                   ? header == received->header
                   : moment.selection.message.request != 0 && messageOf(header) == moment.selection.message;
    };
    for (std::int64_t index = query.cursor - 1;
         index >= std::max<std::int64_t>(query.cursor - kSearchBack, 0); --index) {
        RS_ASSIGN(const Record* const record, reader_.at(index));
        const PacketHeader* sent = listedPacket(record->event);
        if (sent != nullptr && belongs(*sent)) {
            return query.showInternal || !record->event.subject.internal
                       ? std::optional(NumberedRecord{index, *record})
                       : std::nullopt;
        }
    }
    return std::nullopt;
}

} // namespace rankscope::ui
