// The words for what channels do. explain() is the way to them for a whole event.
#pragma once

#include "core/events/event.h"
#include "core/events/places.h"

namespace rankscope {

/// Completes "waits ...": "for room on the link".
std::string_view waitPhrase(WaitReason reason);

namespace sentence {

/// For the sentences that name a context.
struct Speaker {
    const Places& places;
    Rank rank = 0;
    StepNumber step = 0;

    [[nodiscard]] std::string tagPhrase(Tag tag, ContextId context) const {
        return places.tagPhrase(tag, context, rank);
    }
};

std::string say(const event::PacketQueued& queued);
std::string say(const event::PacketSent& sent, const Speaker& speaker);
std::string say(const event::PacketReceived& received, const Speaker& speaker);
std::string say(const event::Write& io);
std::string say(const event::ShortWrite& io);
std::string say(const event::Read& io);
std::string say(const event::ShortRead& io);
std::string say(const event::ConnectionChanged& changed);
std::string say(const event::SendStalled& stalled);
std::string say(const event::SendTokensReturned& returned);
std::string say(const event::CopiedOut& io);
std::string say(const event::CopiedIn& io);
std::string say(const event::WorkPosted& work);
std::string say(const event::WorkCompleted& work);
std::string say(const event::RdmaPosted& rdma);
std::string say(const event::MemoryRead& read);
std::string singleCopySentence(const event::ProtocolChosen& chosen);
std::string say(const event::RdmaLanded& io);
std::string say(const event::RegionChanged& region);
std::string say(const event::FaultInjected& injected);
std::string say(const event::LinkSteered& steered);

} // namespace sentence
} // namespace rankscope
