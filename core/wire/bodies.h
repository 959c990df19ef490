// What follows the header of a control packet.
#pragma once

#include "core/wire/packet.h"

namespace rankscope {

inline constexpr std::uint32_t kWireVersion = 1;

/// Random for each run. It proves that a connection comes from one of the run's ranks.
using Secret = std::array<std::byte, 16>;

/// Takes the same time wherever the two differ.
bool sameSecret(const Secret& a, const Secret& b);

/// Zero for a type that has no body.
std::int64_t bodySize(PacketType type);

/// CONTEXT: the wire version as 4 bytes, then the secret. The rank is the header's source.
BodyBytes contextBody(const Secret& secret);
bool isContextOfRun(const BodyBytes& body, const Secret& secret);

/// ACK and CANCEL_REPLY: 4 bytes that are 1 for yes and 0 for no.
BodyBytes answerBody(bool yes);
bool isYes(ByteView body);

/// A body as it may be recorded and shown: the same, but with zeros for the secret.
BodyBytes publicBody(PacketType type, const BodyBytes& body);

} // namespace rankscope
