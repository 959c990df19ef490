#include "ui/model/moment.h"

namespace rankscope::ui {
namespace {

/// Past so many events a stop is only known once the cursor rests on it, so that a long recording opens at
/// once.
constexpr std::int64_t kSearchedForStops = 200'000;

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
    RS_TRY(findStops(query.cursor));
    moment.stopCursors = stopCursors_;
    for (std::int64_t index = query.cursor - 1;
         index >= std::max<std::int64_t>(query.cursor - kSearchBack, 0) && !moment.event; --index) {
        RS_ASSIGN(const Record* const record, reader_.at(index));
        moment.time = std::max(moment.time, record->event.time);
        if (query.showInternal || !record->event.subject.internal) {
            moment.event = record->event;
        }
    }
    moment.selection = query.selection.value_or(selectionAt(moment.state, moment.event));
    RS_ASSIGN(moment.packet, packetFor(moment, query));
    return moment;
}

Result<> MomentMaker::findStops(std::int64_t cursor) {
    if (std::ranges::count(stopCursors_, 0) == 0) {
        return {};
    }
    const auto test = [this](std::int64_t index, const Event& event, ByteView) {
        for (std::size_t stop = 0; stop < stops_.size(); ++stop) {
            if (stopCursors_[stop] == 0 && !event.subject.internal && stops_[stop].at.matches(event)) {
                stopCursors_[stop] = index + 1;
            }
        }
    };
    const Recording& recording = reader_.recording();
    const std::int64_t last = std::min(recording.eventCount(), kSearchedForStops);
    RS_TRY(recording.scan(std::exchange(searchedForStops_, last), last, nullptr, test));
    return cursor > last ? recording.scan(cursor - 1, cursor, nullptr, test) : Result<>();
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
