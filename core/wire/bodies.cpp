#include "core/wire/bodies.h"

#include <algorithm>

namespace rankscope {
namespace {

constexpr std::size_t kWordSize = 4;

constexpr std::size_t kOffsetSize = 8;
constexpr std::size_t kRangeSize = 2 * kOffsetSize + kWordSize;
constexpr std::size_t kMostRanges = 1024;

void append(Bytes& body, std::size_t size, std::uint64_t value) {
    body.resize(body.size() + size);
    storeLittleEndian(std::span(body).last(size), value);
}

void append(Bytes& body, const RemoteRange& range) {
    append(body, kOffsetSize, range.address);
    append(body, kWordSize, range.key);
    append(body, kOffsetSize, range.length);
}

std::int64_t offsetAt(ByteView body, std::size_t at) {
    return static_cast<std::int64_t>(loadLittleEndian(body.subspan(at, kOffsetSize)));
}

BodyBytes bodyWithWord(std::uint32_t word) {
    BodyBytes body{};
    storeLittleEndian(std::span(body).first(kWordSize), word);
    return body;
}

} // namespace

bool sameSecret(const Secret& a, const Secret& b) {
    std::byte difference{};
    for (std::size_t index = 0; index < a.size(); ++index) {
        difference |= a[index] ^ b[index];
    }
    return difference == std::byte{};
}

std::int64_t bodySize(PacketType type) {
    switch (type) {
    case PacketType::Context: return kWordSize + sizeof(Secret);
    case PacketType::Ack:
    case PacketType::CancelReply: return kWordSize;
    default: return 0;
    }
}

bool bodyFits(PacketType type, std::int64_t length) {
    const auto size = static_cast<std::size_t>(length);
    switch (type) {
    case PacketType::RndvRequestToSend: return size == 0 || size == kRangeSize;
    case PacketType::RdmaDataAck: return size == 2 * kOffsetSize;
    case PacketType::RndvClearToSend:
    case PacketType::RdmaRequestDataAck: return size <= 2 * kOffsetSize + kMostRanges * kRangeSize;
    default: return length == bodySize(type);
    }
}

Bytes rdmaBody(const RemoteRange& range) {
    Bytes body;
    append(body, range);
    return body;
}

Bytes rdmaBody(const Window& window) {
    Bytes body = rdmaBody(LandedRange{window.room, window.first});
    for (const RemoteRange& range : window.ranges) {
        append(body, range);
    }
    return body;
}

Bytes rdmaBody(const LandedRange& range) {
    Bytes body;
    append(body, kOffsetSize, range.first);
    append(body, kOffsetSize, range.last);
    return body;
}

std::optional<RemoteRange> remoteRangeIn(ByteView body) {
    if (body.size() != kRangeSize) {
        return std::nullopt;
    }
    return RemoteRange{loadLittleEndian(body.first(kOffsetSize)),
                       static_cast<std::uint32_t>(loadLittleEndian(body.subspan(kOffsetSize, kWordSize))),
                       offsetAt(body, kOffsetSize + kWordSize)};
}

std::optional<Window> windowIn(ByteView body) {
    if (body.size() <= 2 * kOffsetSize) {
        return std::nullopt;
    }
    Window window{offsetAt(body, 0), offsetAt(body, kOffsetSize)};
    std::int64_t end = window.first;
    for (body = body.subspan(2 * kOffsetSize); !body.empty(); body = body.subspan(kRangeSize)) {
        const std::optional<RemoteRange> range = remoteRangeIn(body.first(std::min(body.size(), kRangeSize)));
        if (!range || end < 0 || window.room < end || range->length <= 0 ||
            range->length > window.room - end) {
            return std::nullopt;
        }
        end += range->length;
        window.ranges.push_back(*range);
    }
    return window;
}

std::optional<LandedRange> landedRangeIn(ByteView body) {
    return body.size() == 2 * kOffsetSize
               ? std::optional(LandedRange{offsetAt(body, 0), offsetAt(body, kOffsetSize)})
               : std::nullopt;
}

BodyBytes contextBody(const Secret& secret) {
    BodyBytes body = bodyWithWord(kWireVersion);
    std::ranges::copy(secret, body.begin() + kWordSize);
    return body;
}

bool isContextOfRun(const BodyBytes& body, const Secret& secret) {
    Secret offered{};
    std::copy_n(body.begin() + kWordSize, offered.size(), offered.begin());
    return loadLittleEndian(std::span(body).first(kWordSize)) == kWireVersion && sameSecret(offered, secret);
}

BodyBytes answerBody(bool yes) {
    return bodyWithWord(yes ? 1 : 0);
}

bool isYes(ByteView body) {
    return body.size() >= kWordSize && loadLittleEndian(body.first(kWordSize)) == 1;
}

BodyBytes publicBody(PacketType type, const BodyBytes& body) {
    return type == PacketType::Context ? contextBody(Secret{}) : body;
}

} // namespace rankscope
