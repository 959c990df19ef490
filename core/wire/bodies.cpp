#include "core/wire/bodies.h"

#include <algorithm>

namespace rankscope {
namespace {

constexpr std::size_t kWordSize = 4;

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
