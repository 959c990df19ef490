#include "core/analysis/transfer_time.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace rankscope {
namespace {

const char* handshakeAdvice(const TransferTime& transfer) {
    switch (transfer.reason) {
    case ProtocolReason::OverEagerLimit:
        return "The message exceeds eager_limit, so it used rendezvous. Raise eager_limit to send it "
               "eagerly. On ib, a type with fewer blocks needs fewer RDMA windows.";
    case ProtocolReason::ShareSpent:
        return "The sender's share of unexpected_limit was spent, so it had to ask first. Raise that limit, "
               "or receive sooner.";
    case ProtocolReason::EagerOff:
        return "The send used rendezvous because eager = false. Set eager = true to send messages within "
               "eager_limit without a handshake.";
    case ProtocolReason::Schedule:
        return "The schedule forced this send to use rendezvous. Run without the schedule to send it "
               "eagerly.";
    default:
        return "The first message on a link waits for the connection, and a synchronous send for its answer. "
               "A warmup leaves out the first.";
    }
}

const char* remedyFor(const TransferTime& transfer) {
    if (isWindowContext(transfer.view.envelope.context) && transfer.mainCause() <= TimeCause::LateReceiver) {
        return "The access waited for a rank that computed. One that goes by RDMA needs nothing of its "
               "target.";
    }
    switch (transfer.mainCause()) {
    case TimeCause::LateSender:
        if (transfer.view.protocol == Protocol::SingleCopy) {
            return "The receiver waited for the sender. Send sooner.";
        }
        return "The receiver waited for the sender. Send sooner, and do not compute while a send is under "
               "way: nothing moves then.";
    case TimeCause::LateReceiver:
        return "The message waited for the receiver. Post the receive sooner, and do not compute while it is "
               "under way: nothing moves then.";
    case TimeCause::Handshake: return handshakeAdvice(transfer);
    case TimeCause::Tokens:
        return "The sender ran out of tokens or credits. Raise recv_tokens, send_tokens or packet_size, "
               "which helps until the link is the limit.";
    case TimeCause::Packing:
        return "Copying took the longest. Use longer blocks, and post the receive before the message comes.";
    default: return "The link took the longest. Only fewer bytes or a faster link would help.";
    }
}

} // namespace

std::string describeTransfer(const TransferTime& transfer, const Places& places) {
    const MessageView& view = transfer.view;
    const std::string both =
        places.ofProgram()
            ? fmt::format("{} and {}", places.name(view.send.step), places.name(view.receive.step))
            : fmt::format("steps {} and {}", view.send.step, view.receive.step);
    return fmt::format("Rank {} to rank {}, {}, {}, {} ({})", view.envelope.source, view.dest,
                       places.tagPhrase(view.envelope.tag, view.envelope.context, view.dest),
                       formatBytes(view.bytes), nameOf(view.protocol),
                       view.receive.request == 0 || view.receive.step == view.send.step ||
                               isWindowContext(view.envelope.context)
                           ? places.name(view.leavesWindow() ? view.receive.step : view.send.step)
                           : both);
}

std::string_view causePhrase(TimeCause cause) {
    constexpr auto kPhrases = std::to_array<std::string_view>(
        {"late sender", "late receiver", "handshake", "waiting for tokens or credits", "packing", "wire"});
    return kPhrases[static_cast<std::size_t>(cause)];
}

std::string describeCopies(const TransferTime& transfer) {
    constexpr auto kPhrases = std::to_array<std::string_view>(
        {"into the SRBuf", "into packets", "out of packets", "out of the SRBuf", "into the temporary buffer",
         "out of the temporary buffer", "from buffer to buffer", "from the sender's memory"});
    if (transfer.callsOnly) {
        return "A rank recorded only its calls, so its copies and handshakes count as the wire.";
    }
    std::vector<std::string_view> phrases;
    for (const CopyKind kind : transfer.copies()) {
        phrases.push_back(kPhrases[static_cast<std::size_t>(kind)]);
    }
    return phrases.empty() ? "The engine makes no copy."
                           : fmt::format("{}: {}.", counted(std::ssize(phrases), "copy", "copies"),
                                         fmt::join(phrases, ", "));
}

std::string adviceOn(const TransferTime& transfer) {
    if (transfer.total() == 0) {
        return {};
    }
    if (transfer.view.receive.request == 0 && isCollective(transfer.view.envelope.context)) {
        return "Its destination has not come to this round of the same collective.";
    }
    if (transfer.view.receive.request == 0 && !isWindowContext(transfer.view.envelope.context)) {
        return transfer.finished ? "It was cancelled."
                                 : "No receive has matched this message. Check that its destination posts a "
                                   "receive with the same source, tag and context.";
    }
    const TimeCause cause = transfer.mainCause();
    if (transfer.callsOnly && cause == TimeCause::Wire) {
        return {};
    }
    const bool beforeTheLink = cause == TimeCause::LateSender || cause == TimeCause::Packing;
    if (transfer.fault && !beforeTheLink && cause != TimeCause::LateReceiver) {
        return fmt::format(
            "A {} fault acted on this link, and its time counts here. Time it without the fault.",
            nameOf(*transfer.fault));
    }
    if (transfer.rivalBytes > transfer.view.bytes && !beforeTheLink) {
        return fmt::format(
            "Meanwhile {} of other messages crossed this link. If they kept it busy, only fewer "
            "bytes or a faster link would help. If not: {}",
            roundedBytes(transfer.rivalBytes), remedyFor(transfer));
    }
    return remedyFor(transfer);
}

} // namespace rankscope
