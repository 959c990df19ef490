#include "core/analysis/explain_channel.h"

#include "core/wire/header_fields.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

std::string_view phraseOf(WorkKind kind) {
    switch (kind) {
    case WorkKind::InlineSend: return "inline send";
    case WorkKind::Read: return "RDMA read";
    case WorkKind::Write: return "RDMA write";
    default: return "send";
    }
}

std::string_view phraseOf(RegionUse use) {
    switch (use) {
    case RegionUse::EagerBuffers: return "pre-posted eager buffers";
    case RegionUse::SendBuffer: return "a buffer to send packets from";
    case RegionUse::Srbuf: return "an SRBuf";
    case RegionUse::Window: return "a window's memory";
    default: return "the user's buffer";
    }
}

/// "EAGER (tag 7, 256 B)", or a fragment of that.
std::string packetText(const PacketHeader& header, const sentence::Speaker& speaker) {
    std::string text(nameOf(header.type));
    if (isRma(header.type)) {
        const bool placed = updatesWindow(header.type) || header.type == PacketType::RmaGet ||
                            header.type == PacketType::RmaData;
        text += fmt::format(
            " ({}{})", speaker.places.contextPhrase(header.context, speaker.rank),
            placed ? fmt::format(", displacement {}, {}", header.sendIndex, formatBytes(header.bytes)) : "");
    } else if (messageOf(header).request != 0) {
        text += fmt::format(" ({}, {})", speaker.tagPhrase(header.tag, header.context),
                            formatBytes(header.bytes));
    }
    if (header.has(PacketFlag::Continued) || header.has(PacketFlag::More)) {
        text = fmt::format("bytes {} to {} of {}{}", header.offset, header.offset + header.length,
                           carriesPayload(header.type) ? "" : "the window in ", text);
    }
    return header.tokens == 0 ? text
                              : fmt::format("{}, with {} back,", text, counted(header.tokens, "token"));
}

std::string shortIoText(const event::Io& io) {
    const std::string text = fmt::format("{} of {}", formatBytes(io.moved), formatBytes(io.asked));
    if (io.moved == io.headerBytes) {
        return text + ", all of it header.";
    }
    return fmt::format("{}: {} retired, {}.", text, counted(io.retired, "IOV entry", "IOV entries"),
                       io.trimmed == 0 ? "none trimmed" : "the next trimmed by " + formatBytes(io.trimmed));
}

std::string copyEnding(const event::Io& io) {
    if (io.moved == io.asked) {
        return ", which uses up the load.";
    }
    return io.trimmed == 0 ? ". The fragment ends between two entries."
                           : ". The fragment ends inside an entry.";
}

} // namespace

std::string_view waitPhrase(WaitReason reason) {
    switch (reason) {
    case WaitReason::Connection: return "for the connection";
    case WaitReason::LinkFull: return "for room on the link";
    case WaitReason::SendTokens: return "for one of this rank's send tokens";
    case WaitReason::PeerTokens: return "for a token or credit from the peer";
    case WaitReason::InHandler: return "for the handler to return";
    case WaitReason::Batching:
        return "for others to share its write, until the next wait, test or blocking call";
    default: return "for the packets before it";
    }
}

namespace sentence {

std::string say(const event::PacketQueued& queued) {
    return fmt::format("{} to rank {} waits in the send queue {}.", nameOf(queued.packet), queued.dest,
                       queued.ahead == 0 ? std::string(waitPhrase(queued.reason))
                                         : "behind " + counted(queued.ahead, "packet"));
}

std::string say(const event::PacketSent& sent, const Speaker& speaker) {
    return fmt::format("Sends {} to rank {}.", packetText(sent.header, speaker), sent.header.dest);
}

std::string say(const event::PacketReceived& received, const Speaker& speaker) {
    return fmt::format("Receives {} from rank {}.", packetText(received.header, speaker),
                       received.header.source);
}

std::string say(const event::Write& io) {
    return fmt::format("Wrote {}{} to rank {} in one call.", io.headerBytes > 0 ? "the header and " : "",
                       formatBytes(io.moved - io.headerBytes), io.peer);
}

std::string say(const event::ShortWrite& io) {
    return fmt::format("The connection to rank {} took only {}", io.peer, shortIoText(io));
}

std::string say(const event::Read& io) {
    return fmt::format("Read {} from rank {} into a {} buffer, which uses up the load.",
                       formatBytes(io.moved), io.peer, nameOf(io.buffer));
}

std::string say(const event::ShortRead& io) {
    return fmt::format("The connection from rank {} had only {}", io.peer, shortIoText(io));
}

std::string say(const event::ConnectionChanged& changed) {
    switch (changed.change) {
    case ConnectionChange::Connecting: return fmt::format("Connects to rank {}, on first use.", changed.peer);
    case ConnectionChange::Open:
        return fmt::format(
            "The connection with rank {} is open{}.", changed.peer,
            changed.tokens == 0 ? "" : fmt::format(", with {} each way", counted(changed.tokens, "token")));
    case ConnectionChange::Duplicate:
        return fmt::format("Rank {} called at the same time: only the lower rank's connection stays.",
                           changed.peer);
    default: return fmt::format("The connection with rank {} is lost.", changed.peer);
    }
}

std::string say(const event::SendStalled& stalled) {
    return fmt::format("After {} of {}, the active send to rank {} waits {}.", formatBytes(stalled.offset),
                       formatBytes(stalled.bytes), stalled.dest, waitPhrase(stalled.reason));
}

std::string say(const event::SendTokensReturned& returned) {
    return fmt::format("The link has taken its packets, which frees {}.",
                       counted(returned.tokens, "send token"));
}

std::string say(const event::CopiedOut& io) {
    return fmt::format("Copied {} from the IOV into a fragment for rank {}{}", formatBytes(io.moved), io.peer,
                       copyEnding(io));
}

std::string say(const event::CopiedIn& io) {
    return fmt::format("Copied {} of a fragment from rank {} into the {}{}", formatBytes(io.moved), io.peer,
                       io.buffer == BufferKind::Tmp ? "temporary buffer" : "IOV", copyEnding(io));
}

std::string say(const event::WorkPosted& work) {
    return fmt::format("Posts a work request for rank {}: {} of {}. The send queue holds {} of {}.",
                       work.peer, phraseOf(work.kind), formatBytes(work.bytes), work.outstanding, work.depth);
}

std::string say(const event::WorkCompleted& work) {
    return fmt::format("The device has completed the {} for rank {}, which leaves {} outstanding.",
                       phraseOf(work.kind), work.peer, work.outstanding);
}

std::string say(const event::RdmaPosted& rdma) {
    const PacketHeader& header = rdma.header;
    // A capture does not keep the number of entries, and has a single copy as an RDMA read.
    if (header.type == PacketType::RdmaRead && rdma.entries == 0) {
        return fmt::format("Reads {} at offset {} straight from rank {}'s buffer.",
                           formatBytes(header.length), header.offset, header.dest);
    }
    if (header.type == PacketType::RdmaRead) {
        return fmt::format(
            "Both sides are contiguous: reads {} at offset {} straight from rank {}'s buffer, by RDMA.",
            formatBytes(header.length), header.offset, header.dest);
    }
    return fmt::format("Writes {} at offset {}{} straight into rank {}'s window, by RDMA.",
                       formatBytes(header.length), header.offset,
                       rdma.entries == 0 ? "" : " from " + counted(rdma.entries, "entry", "entries"),
                       header.dest);
}

std::string say(const event::MemoryRead& read) {
    return fmt::format("Has read {} at offset {} straight from rank {}'s memory, into {}.",
                       formatBytes(read.header.length), read.header.offset, read.header.dest,
                       counted(read.entries, "entry", "entries"));
}

std::string singleCopySentence(const event::ProtocolChosen& chosen) {
    constexpr std::string_view kInPackets = "asking the sender for packets";
    switch (chosen.reason) {
    case ProtocolReason::LoneMessage:
        return fmt::format("The {} lie in one block, and are no part of a stream: reading them from the "
                           "sender's memory, in a single copy.",
                           formatBytes(chosen.bytes));
    case ProtocolReason::RingQuicker:
        return fmt::format(
            "A single copy is possible, but the ring has been quicker lately, or is due to be timed: {}.",
            kInPackets);
    case ProtocolReason::SparseReceive:
        return fmt::format("The receive's blocks are under iov_density_min, too small for a single copy: {}.",
                           kInPackets);
    default:
        return fmt::format("The system has refused a single copy between these buffers: {}.", kInPackets);
    }
}

std::string say(const event::RdmaLanded& io) {
    return fmt::format("RDMA has moved {} more, up to offset {}.", formatBytes(io.moved), io.position);
}

std::string say(const event::FaultInjected& injected) {
    const auto [fault, peer, amount, number] = injected;
    const std::string other = peer == kAnySource ? "every peer" : peerPhrase(peer);
    switch (fault) {
    case FaultKind::Cap:
        return fmt::format("A fault caps each call on the link with {} at {}.", other, formatBytes(amount));
    case FaultKind::Delay:
        return fmt::format("A fault delays all that it sends to {} by {}.", other, formatDuration(amount));
    case FaultKind::Stall:
        return fmt::format("A fault stalls the link to {} for {}.", other,
                           amount == 0 ? "good" : formatDuration(amount));
    case FaultKind::Cut: return fmt::format("A fault cuts the connection with {}.", other);
    case FaultKind::Kill: return "A fault kills the rank.";
    case FaultKind::RefuseSrbuf:
        return fmt::format("A fault refuses it {}.",
                           amount == 0 ? "every SRBuf from now on" : "the next " + counted(amount, "SRBuf"));
    default: break;
    }
    const auto field =
        std::ranges::find(headerFields(), static_cast<std::size_t>(amount), &HeaderField::offset);
    return fmt::format("A fault corrupts the field {} of its next packet to {}.",
                       field != headerFields().end() ? field->name : "unknown", other);
}

std::string say(const event::LinkSteered& steered) {
    const std::string link =
        fmt::format("link from rank {} to rank {}", steered.route.source, steered.route.dest);
    switch (steered.action) {
    case LinkAction::Hold: return fmt::format("The {} is held: nothing more arrives over it.", link);
    case LinkAction::Release: return fmt::format("The {} is released.", link);
    default: return fmt::format("The oldest packet on the {} is chosen to arrive next.", link);
    }
}

std::string say(const event::RegionChanged& region) {
    const std::string what =
        fmt::format("{} ({}, key {:#x})", phraseOf(region.use), formatBytes(region.bytes), region.key);
    switch (region.change) {
    case RegionChange::Reused: return fmt::format("Finds {} in the registration cache.", what);
    case RegionChange::Deregistered: return fmt::format("Ends the registration of {}.", what);
    default:
        return fmt::format("Registers {} with the device{}.", what, region.cached ? ", and caches that" : "");
    }
}

} // namespace sentence
} // namespace rankscope
