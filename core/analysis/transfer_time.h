// "Why slow?": where the time of a transfer went, and how often its bytes were copied.
//
// A transfer lasts from the first of its two requests beginning to the last completing. Until both have
// begun, one side is late. Each stretch between two of its events after that is given to one cause, so the
// parts add up to the whole.
#pragma once

#include "core/trace/event_reader.h"

#include <functional>

namespace rankscope {

enum class TimeCause : std::uint8_t { LateSender, LateReceiver, Handshake, Tokens, Packing, Wire };
RS_ENUM_NAMES(TimeCause, "late_sender", "late_receiver", "handshake", "tokens", "packing", "wire")

/// The engine's own. Those of the system's sockets, or of a device, are part of the wire.
enum class CopyKind : std::uint8_t {
    IntoSrbuf,
    IntoPacket,
    OutOfPacket,
    OutOfSrbuf,
    IntoTmp,
    OutOfTmp,
    ToSelf,
    FromSender
};
RS_ENUM_NAMES(CopyKind, "into_srbuf", "into_packet", "out_of_packet", "out_of_srbuf", "into_tmp",
              "out_of_tmp", "to_self", "from_sender")

struct TransferTime {
    MessageId message;
    MessageView view; ///< as of its last event
    ProtocolReason reason = ProtocolReason::WithinEagerLimit;
    bool finished = false;
    bool callsOnly = false; ///< its packets and copies were not recorded, so their time counts as the wire's
    std::optional<FaultKind> fault; ///< one that slowed its link while it lasted
    std::int64_t rivalBytes = 0;    ///< of other messages, that crossed its link meanwhile
    std::array<std::int64_t, kNames<TimeCause>.size()> nanoseconds{};
    std::array<std::int64_t, kNames<CopyKind>.size()> copiedBytes{};

    [[nodiscard]] std::int64_t of(TimeCause cause) const {
        return nanoseconds[static_cast<std::size_t>(cause)];
    }
    [[nodiscard]] std::int64_t total() const;
    [[nodiscard]] TimeCause mainCause() const;
    [[nodiscard]] std::vector<CopyKind> copies() const;
};

/// Gives `take` each transfer of the events before `cursor`: as it finishes, and then those that have not.
Result<> timeTransfers(EventReader& reader, std::int64_t cursor,
                       const std::function<void(const TransferTime&)>& take, Progress* progress = nullptr);

/// Times one transfer from the events before `cursor`. Reads only the events of the transfer's lifetime.
Result<TransferTime> timeTransfer(EventReader& reader, const MessageView& message, std::int64_t cursor);

/// "Rank 0 to rank 1, tag 7, 1 MiB, rendezvous (steps 1 and 2)".
std::string describeTransfer(const TransferTime& transfer, const Places& places = {});
/// "waiting for tokens or credits".
std::string_view causePhrase(TimeCause cause);
/// "2 copies: into the SRBuf, out of the SRBuf."
std::string describeCopies(const TransferTime& transfer);
/// What would shorten the largest part.
std::string adviceOn(const TransferTime& transfer);

} // namespace rankscope
