// What can be wrong, or worth a note, in a run. Labs name these, and the analysis finds them.
#pragma once

#include "core/wire/packet.h"

namespace rankscope {

enum class Severity : std::uint8_t { Error, Warning, Note };
RS_ENUM_NAMES(Severity, "error", "warning", "note")

enum class FindingKind : std::uint8_t {
    Deadlock,
    TypeMismatch,
    Truncate,
    OverlappingReceive,
    ReadySendUnmatched,
    RankLost,
    NeedsBuffering,
    UnreceivedMessage,
    RequestLeak,
    Race,
};
RS_ENUM_NAMES(FindingKind, "deadlock", "type_mismatch", "truncate", "overlapping_receive",
              "ready_send_unmatched", "rank_lost", "needs_buffering", "unreceived_message", "request_leak",
              "race")

constexpr Severity severityOf(FindingKind kind) {
    switch (kind) {
    case FindingKind::NeedsBuffering:
    case FindingKind::UnreceivedMessage:
    case FindingKind::RequestLeak: return Severity::Warning;
    case FindingKind::Race: return Severity::Note;
    default: return Severity::Error;
    }
}

struct Finding {
    FindingKind kind = FindingKind::Deadlock;
    std::vector<Rank> ranks;
    std::string message;

    RS_FIELDS(kind, ranks, message)
};

} // namespace rankscope
