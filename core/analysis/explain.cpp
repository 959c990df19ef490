#include "core/analysis/explain.h"

#include "core/analysis/collective_text.h"
#include "core/analysis/explain_channel.h"
#include "core/analysis/window_text.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

using sentence::say;
using sentence::Speaker;

std::string envelopeText(const Envelope& envelope, const Speaker& speaker) {
    return fmt::format("from {} with {}", peerPhrase(envelope.source),
                       speaker.tagPhrase(envelope.tag, envelope.context));
}

std::string say(const event::Unknown&) {
    return "An event that only a newer Rankscope knows.";
}

std::string say(const event::RankFinished& finished) {
    return finished.openRequests == 0 ? "Has run its last step."
                                      : fmt::format("Has run its last step, and never waited for {}.",
                                                    counted(finished.openRequests, "request"));
}

std::string say(const event::RequestBegun& begun, const Speaker& speaker) {
    return fmt::format("Begins a {}{}.", describeRequest(begun, speaker.places, speaker.rank),
                       begun.kind == RequestKind::Probe ? "" : ", " + formatBytes(begun.bytes));
}

std::string say(const event::StateChanged& changed) {
    return fmt::format("The request goes from {} to {}.", nameOf(changed.from), nameOf(changed.to));
}

std::string say(const event::RequestCompleted& completed) {
    const Status& status = completed.status;
    if (status.cancelled) {
        return "The request is complete: it was cancelled.";
    }
    return fmt::format(
        "The request is complete: {}{}.", formatBytes(status.bytes),
        status.error == TransferError::None ? "" : fmt::format(", with the error {}", nameOf(status.error)));
}

std::string say(const event::CallReturned&) {
    return "The call returns to the program.";
}

std::string say(const event::RequestReleased& released) {
    if (released.kind == RequestKind::Collective) {
        return "The rank has the collective's result.";
    }
    return released.detached ? "The request, which nobody waits for, is freed."
                             : "The wait returns, and the request is freed.";
}

std::string say(const event::ProtocolChosen& chosen) {
    if (isOfSingleCopy(chosen.reason)) {
        return sentence::singleCopySentence(chosen);
    }
    if (chosen.reason >= ProtocolReason::WindowControl) {
        return routeSentence(chosen);
    }
    const std::string size = formatBytes(chosen.bytes);
    const std::string limit = formatBytes(chosen.eagerLimit);
    const bool self = chosen.protocol == Protocol::Self;
    const char* eager = self ? "a send to itself that need not wait" : "sending eagerly";
    const char* waiting =
        self ? "a send to itself that waits for its receive" : "asking first, by rendezvous";
    switch (chosen.reason) {
    case ProtocolReason::NullProcess: return "The peer is the null process, so nothing is sent.";
    case ProtocolReason::Internal: return "A barrier's message is always eager.";
    case ProtocolReason::WithinEagerLimit:
        return fmt::format("{} is within the eager limit of {}: {}.", size, limit, eager);
    case ProtocolReason::OverEagerLimit:
        return fmt::format("{} is over the eager limit of {}: {}.", size, limit, waiting);
    case ProtocolReason::EagerOff: return fmt::format("Eager sends are turned off: {}.", waiting);
    case ProtocolReason::Schedule:
        return fmt::format("The schedule does not let this send be buffered: {}.", waiting);
    case ProtocolReason::ShareSpent:
        return fmt::format("{} and a header do not fit in the {} left of its share of unexpected_limit: {}.",
                           size, formatBytes(chosen.shareLeft), waiting);
    default: return fmt::format("The send is synchronous: {}.", waiting);
    }
}

std::string say(const event::ReceivePosted& posted, const Speaker& speaker) {
    return fmt::format("No message {} has come: the receive joins the posted queue, now {} deep.",
                       envelopeText(posted.envelope, speaker), posted.depth);
}

std::string say(const event::MessageUnexpected& message, const Speaker& speaker) {
    return fmt::format(
        "No receive is posted for the message {}: it joins the unexpected queue, now {} deep, {}.",
        envelopeText(message.envelope, speaker), message.depth,
        message.buffered ? "with its " + formatBytes(message.bytes) : "while its data stays with the sender");
}

std::string say(const event::Matched& matched, const Speaker& speaker) {
    std::string text =
        fmt::format("{} message of {} {}.",
                    matched.unexpected ? "The receive takes the unexpected" : "A posted receive matches the",
                    formatBytes(matched.bytes), envelopeText(matched.envelope, speaker));
    if (matched.bytes > matched.capacity) {
        text += fmt::format(" The buffer holds only {}.", formatBytes(matched.capacity));
    } else if (matched.room < matched.bytes) {
        text +=
            fmt::format(" It ends inside an element, so only {} will be kept.", formatBytes(matched.room));
    }
    return text;
}

std::string say(const event::Probed& probed, const Speaker& speaker) {
    return fmt::format("The probe finds a message of {} {}.", formatBytes(probed.bytes),
                       envelopeText(probed.envelope, speaker));
}

std::string say(const event::IovLoaded& loaded) {
    return explainLoad(loaded);
}

std::string say(const event::Unpacked& unpacked) {
    const char* staged = unpacked.from == CopySource::Srbuf ? "the SRBuf" : "the temporary buffer";
    return fmt::format(
        "Unpacked {} from {} into the receive buffer{}.", formatBytes(unpacked.last - unpacked.first),
        unpacked.from == CopySource::SendBuffer ? "its own send buffer" : staged,
        unpacked.carried == 0 ? "" : fmt::format(", and carried {}", formatBytes(unpacked.carried)));
}

std::string say(const event::CancelDecided& decided) {
    switch (decided.outcome) {
    case CancelOutcome::Unposted: return "Cancelled: the receive leaves the posted queue.";
    case CancelOutcome::Withdrawn: return "Cancelled: no byte of the message had left the send queue.";
    case CancelOutcome::Asked: return "The message has started, so a cancel request follows it.";
    case CancelOutcome::Removed: return "Cancelled: the message leaves the unexpected queue.";
    default: return "Too late to cancel: the message has matched.";
    }
}

std::string say(const event::CreditsReturned& returned) {
    return fmt::format("Rank {} gives back {} of the eager share, which leaves {}.", returned.peer,
                       formatBytes(returned.credits), roundedBytes(returned.shareLeft));
}

std::string say(const event::RankBlocked& blocked) {
    return blocked.among == 1 ? "The request is not complete, so the rank waits."
                              : fmt::format("Waits for any of {} requests, and this is one.", blocked.among);
}

std::string say(const event::RankLost& lost) {
    return lost.crash == CrashKind::BadAccess
               ? fmt::format("Has crashed on the bad address {:#x}.", lost.address)
               : "Has ended before the run did.";
}

std::string say(const event::MisuseFound& misuse) {
    switch (misuse.finding) {
    case FindingKind::BufferInUse: return "A buffer is used while an operation has it.";
    case FindingKind::BufferOverrun: return "The buffer reaches outside its variable or heap block.";
    case FindingKind::BufferType: return "The datatype is not the type of the buffer's variable.";
    case FindingKind::OverlappingReceive: return "Two blocks of the receive buffer overlap.";
    case FindingKind::NotPortable: return "The call works here, but another MPI may refuse it.";
    case FindingKind::ThreadLevel:
        return "The call needs a higher level of thread support than the program has asked for.";
    default: return "What the call has made was never freed.";
    }
}

std::string say(const event::ProgressStalled& stalled) {
    if (stalled.threads > 0) {
        return fmt::format("Has waited for {}, in which no rank has got on.",
                           formatDuration(stalled.duration));
    }
    return fmt::format("Has polled in vain for {}, in which no rank has got on.",
                       formatDuration(stalled.duration));
}

std::string say(const event::DetailChanged& changed) {
    return changed.detail == DetailLevel::Calls ? "Records only its calls and matches from here on."
                                                : "Records its packets and loads again.";
}

std::string say(const event::PollsFailed& polls) {
    return fmt::format("{} found nothing, over {}.", counted(polls.count, "test or probe", "tests or probes"),
                       formatDuration(polls.duration));
}

std::string say(const event::IndexCompleted& completed) {
    return fmt::format("The call picks the request at index {} of its array.", completed.index);
}

std::string say(const event::ChoiceMade& made, const Speaker& speaker) {
    return fmt::format("By the schedule, its {}.",
                       choicePhrase(made.choice, made.chosen, speaker.step, speaker.places));
}

std::string say(const event::DeadlockDetected&) {
    return "Deadlock: every rank is blocked or has finished, and nothing more can arrive.";
}

std::string say(const event::BarrierLeft& left) {
    return fmt::format("Leaves the barrier, having taken in the {} sent to it before.",
                       counted(left.envelopes, "envelope"));
}

} // namespace

std::string explain(const Event& event, const Places& places) {
    if (const auto* begun = event.as<event::StepBegun>();
        begun != nullptr && places.site(event.subject.step) != nullptr) {
        return fmt::format("Calls {}{}.", places.call(event.subject.step, {}),
                           event.subject.thread != 0 ? fmt::format(" on thread {}", event.subject.thread)
                                                     : "");
    }
    if (const auto* finished = event.as<event::RankFinished>(); finished != nullptr && places.ofProgram()) {
        return fmt::format("Calls MPI_Finalize{}.",
                           finished->openRequests == 0
                               ? ""
                               : ", and never waited for " + counted(finished->openRequests, "request"));
    }
    return std::visit(
        [&]<class Kind>(const Kind& detail) {
            if constexpr (std::is_same_v<Kind, event::StepBegun>) {
                return fmt::format("Begins step {}{}: {}.", event.subject.step,
                                   detail.pass == 0 ? "" : fmt::format(" of pass {}", detail.pass + 1),
                                   nameOf(detail.op));
            } else if constexpr (requires { say(detail); }) {
                return say(detail);
            } else {
                return say(detail, Speaker{places, event.rank, event.subject.step});
            }
        },
        event.detail);
}

std::string describeRequest(const event::RequestBegun& request, const Places& places, Rank rank) {
    if (isWindowContext(request.context)) {
        return fmt::format("{} {}, {} of {}", request.kind == RequestKind::Send ? "send to" : "receive from",
                           rankText(request.peer), nameOf(rmaTypeOf(request.tag)),
                           places.contextPhrase(request.context, rank));
    }
    const std::string tag = request.round != 0
                                ? fmt::format("in round {} of {}", request.round,
                                              places.collectivePhrase(CollectiveTag::kindOf(request.tag)))
                                : places.tagPhrase(request.tag, request.context, rank);
    if (request.kind != RequestKind::Send) {
        return fmt::format("{} {}, {}", request.kind == RequestKind::Probe ? "probe for" : "receive from",
                           rankText(request.peer), tag);
    }
    return fmt::format("{}send to {}, {}",
                       request.mode == SendMode::Standard ? "" : fmt::format("{} ", nameOf(request.mode)),
                       rankText(request.peer), tag);
}

} // namespace rankscope
