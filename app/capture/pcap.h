// Captures, through libpcap. A record is one packet as its sender wrote it: Wireshark's "upper PDU" prefix
// with the protocol name `rankscope`, the header, and as much of the rest as the recording kept.
#pragma once

#include "core/trace/recording.h"

namespace rankscope {

/// Writes the packets recorded so far, and gives their number. An earlier file at `path` stays as it is
/// unless this succeeds.
Result<std::int64_t> exportPcap(const std::shared_ptr<const Recording>& recording,
                                const std::filesystem::path& path);

/// Looks only at the signature, which may be that of pcap or pcapng.
bool isCapture(const std::filesystem::path& path);

/// Whether this user may capture live traffic, as Wireshark and tcpdump need to. Exporting needs no rights.
Result<> checkCaptureRights();

/// A nameless recording with an event for each record.
Result<std::shared_ptr<Recording>> importPcap(const std::filesystem::path& path);

} // namespace rankscope
