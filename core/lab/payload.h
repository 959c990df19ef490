// The bytes that labs send, and how a receive is checked against them.
#pragma once

#include "core/datatype/segment.h"
#include "core/wire/packet.h"

namespace rankscope {

/// What a receive buffer holds before the message comes.
inline constexpr std::byte kUntouched{0xEE};

std::uint32_t payloadKey(Rank rank, std::int64_t sendIndex);

/// Writes the pattern for the offsets from `first` on. The byte at x is the top 8 bits of
/// (x + x / 2^32 + key * 1000003) * 2654435761 modulo 2^32.
void fillPattern(std::span<std::byte> out, std::int64_t first, std::uint32_t key);

/// Puts the first `bytes` of the message that `sent` makes of the pattern into `image`. Only the layout of
/// `sent` is used, not its memory.
void writeMessage(Segment image, Segment sent, std::int64_t bytes, std::uint32_t key);

} // namespace rankscope
