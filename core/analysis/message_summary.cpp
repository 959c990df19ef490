#include "core/analysis/message_summary.h"

#include "core/analysis/transfer_time.h"

#include <bit>

namespace rankscope {
namespace {

template <class... Parts>
std::uint64_t signatureOf(const Event& event, Parts... parts) {
    constexpr std::uint64_t kFactor = 0x9E3779B97F4A7C15;
    std::uint64_t sum = event.detail.index();
    ((sum = std::rotl(sum * kFactor, 29) + static_cast<std::uint64_t>(parts)), ...);
    return sum;
}

class Summariser {
public:
    explicit Summariser(SummaryLimits limits) : limits_(limits) {}

    void take(std::int64_t index, const Event& event) {
        if (event.subject.internal) {
            return;
        }
        const MessageId own{event.rank, event.subject.request};
        if (const auto* begun = event.as<event::RequestBegun>()) {
            begin(index, event, *begun);
        } else if (event.as<event::RequestCompleted>() != nullptr) {
            receives_.erase(own);
        }
        const MessageId id = messageOf(event).request != 0 ? messageOf(event) : own;
        if (MessageSummary* message = find(id)) {
            std::vector<Decision>& decisions = message->decisions[event.rank == id.source ? 0 : 1];
            if (const std::optional<std::uint64_t> signature = note(*message, event);
                signature && decisions.size() < limits_.decisions) {
                decisions.push_back({*signature, index});
            }
        }
    }

    void take(const TransferTime& transfer) {
        if (MessageSummary* message = find(transfer.message)) {
            message->copies = std::ssize(transfer.copies());
            message->nanoseconds = transfer.total();
            message->finished = transfer.finished;
            message->callsOnly = transfer.callsOnly;
        }
    }

    MessageSummaries finish() { return std::move(summaries_); }

private:
    MessageSummary* find(MessageId id) {
        const auto place = places_.find(id);
        return place != places_.end() ? &summaries_.first[place->second] : nullptr;
    }

    void begin(std::int64_t index, const Event& event, const event::RequestBegun& begun) {
        const MessageId id{event.rank, event.subject.request};
        if (begun.kind == RequestKind::Receive) {
            receives_[id] = receivesBegun_[event.rank]++;
        } else if (begun.kind == RequestKind::Send && begun.peer != kNullRank &&
                   !steersWindow(begun.context, begun.tag)) {
            ++summaries_.count;
            if (summaries_.first.size() < limits_.messages) {
                places_[id] = summaries_.first.size();
                summaries_.first.push_back({{begun.context, event.rank, begun.tag},
                                            begun.peer,
                                            begun.bytes,
                                            sendsBegun_[event.rank]++,
                                            event.subject.step,
                                            index});
            }
        }
    }

    /// Gives the signature, if the event is a decision.
    std::optional<std::uint64_t> note(MessageSummary& message, const Event& event) {
        if (const auto* begun = event.as<event::RequestBegun>()) {
            return signatureOf(event, begun->peer, begun->tag, begun->context, begun->bytes, begun->mode);
        }
        if (const auto* chosen = event.as<event::ProtocolChosen>()) {
            message.protocol = chosen->protocol;
            return signatureOf(event, chosen->protocol);
        }
        // The receiver chooses a single copy, and the sender learns of it at its end.
        if (const auto* completed = event.as<event::RequestCompleted>();
            completed != nullptr && completed->status.protocol == Protocol::SingleCopy) {
            message.protocol = Protocol::SingleCopy;
        }
        if (const PacketHeader* header = listedPacket(event)) {
            ++message.packets;
            return signatureOf(event, header->type, header->offset, header->length);
        }
        if (const auto* loaded = event.as<event::IovLoaded>()) {
            const Load& load = loaded->load;
            ++message.loads[loaded->side == Side::Send ? 0 : 1];
            return signatureOf(event, load.first, load.last, load.entries, load.target);
        }
        if (const auto* matched = event.as<event::Matched>()) {
            return signatureOf(event, receives_[{event.rank, event.subject.request}], matched->room,
                               matched->unexpected);
        }
        return std::nullopt;
    }

    SummaryLimits limits_;
    MessageSummaries summaries_;
    std::map<MessageId, std::size_t> places_;
    std::map<Rank, std::int64_t> sendsBegun_;
    std::map<Rank, std::int64_t> receivesBegun_;
    std::map<MessageId, std::int64_t> receives_; ///< the ordinals of those that are open, by rank and request
};

} // namespace

Result<MessageSummaries> summariseMessages(const std::shared_ptr<const Recording>& recording,
                                           SummaryLimits limits, Progress* progress, int stage, int stages) {
    Summariser summariser(limits);
    const std::int64_t events = recording->eventCount();
    enter(progress, stage, stages);
    RS_TRY(recording->scan(0, events, progress, [&](std::int64_t index, const Event& event, ByteView) {
        summariser.take(index, event);
    }));
    enter(progress, stage + 1, stages);
    EventReader reader(recording);
    RS_TRY(timeTransfers(
        reader, events, [&](const TransferTime& transfer) { summariser.take(transfer); }, progress));
    MessageSummaries summaries = summariser.finish();
    const Places places = recording->places();
    for (MessageSummary& message : summaries.first) {
        message.place = places.name(message.step);
        message.tag = places.tagPhrase(message.envelope.tag, message.envelope.context, message.dest);
    }
    return summaries;
}

} // namespace rankscope
