#include "tests/fuzz/bare_chunks.h"

#include "core/events/record.h"
#include "core/trace/run_state.h"

namespace rankscope {
namespace {

constexpr std::size_t kChunkHead = 4;
constexpr std::size_t kRecordHead = 2;

Bytes joined(const std::vector<BareChunk>& chunks) {
    Bytes input;
    for (const BareChunk& chunk : chunks) {
        std::array<std::byte, kChunkHead> head{static_cast<std::byte>(chunk.kind),
                                               static_cast<std::byte>(chunk.events)};
        storeLittleEndian(std::span(head).last(2), chunk.content.size());
        input.insert(input.end(), head.begin(), head.end());
        input.insert(input.end(), chunk.content.begin(), chunk.content.end());
    }
    return input;
}

/// A varint that is near a power of two, read as signed or as unsigned.
Bytes extremeNumber(std::mt19937_64& random) {
    constexpr std::array kBits{0U, 1U, 2U, 3U, 5U, 8U, 21U, 32U, 33U, 48U, 63U, 64U};
    const unsigned bits = kBits.at(random() % kBits.size());
    const std::uint64_t power = bits < 64 ? std::uint64_t{1} << bits : 0;
    return encoded(power - (random() % 3));
}

/// Replaces one of the varints in [first, last). Gives the new `last`.
std::size_t replaceNumber(Bytes& bytes, std::size_t first, std::size_t last, std::mt19937_64& random) {
    std::vector<std::size_t> bounds{first};
    for (std::size_t at = first; at < last; ++at) {
        if (bytes[at] < std::byte{0x80}) {
            bounds.push_back(at + 1);
        }
    }
    if (bounds.size() < 2) {
        return last;
    }
    const std::size_t chosen = random() % (bounds.size() - 1);
    const auto place = [&](std::size_t offset) {
        return bytes.begin() + static_cast<std::ptrdiff_t>(offset);
    };
    const Bytes number = extremeNumber(random);
    bytes.insert(bytes.erase(place(bounds[chosen]), place(bounds[chosen + 1])), number.begin(), number.end());
    return last + number.size() - (bounds[chosen + 1] - bounds[chosen]);
}

void replaceInRecord(Bytes& records, std::mt19937_64& random) {
    std::vector<std::size_t> bounds{0};
    Event event;
    ByteView kept;
    for (ByteView rest(records); !rest.empty() && takeRecord(rest, event, kept);) {
        bounds.push_back(records.size() - rest.size());
    }
    if (bounds.size() > 1) {
        const std::size_t chosen = random() % (bounds.size() - 1);
        const std::size_t first = bounds[chosen] + kRecordHead;
        const std::size_t last = replaceNumber(records, first, bounds[chosen + 1], random);
        storeLittleEndian(std::span(records).subspan(bounds[chosen], kRecordHead), last - first);
    }
}

} // namespace

std::vector<BareChunk> splitChunks(ByteView input) {
    std::vector<BareChunk> chunks;
    while (input.size() >= kChunkHead) {
        const ByteView rest = input.subspan(kChunkHead);
        const ByteView content =
            rest.first(std::min<std::size_t>(loadLittleEndian(input.subspan(2, 2)), rest.size()));
        chunks.push_back({static_cast<ChunkKind>(input[0]), static_cast<std::int64_t>(input[1]),
                          Bytes(content.begin(), content.end())});
        input = rest.subspan(content.size());
    }
    return chunks;
}

Bytes chunksOf(const std::filesystem::path& recording) {
    constexpr std::int64_t kEventsPerChunk = 100;
    const std::unique_ptr<ChunkFile> file = ChunkFile::open(recording).value();
    std::vector<BareChunk> chunks;
    RunState state;
    for (const ChunkPlace& place : file->scan()) {
        const Bytes content = file->read(place).value();
        if (place.kind != ChunkKind::Events) {
            chunks.push_back({place.kind, 0, content});
            continue;
        }
        for (ByteView rest(content); !rest.empty();) {
            const ByteView start = rest;
            std::int64_t events = 0;
            Event event;
            for (ByteView kept; events < std::min(kEventsPerChunk, (place.events / 2) + 1) && !rest.empty() &&
                                takeRecord(rest, event, kept);
                 ++events) {
                state.apply(event);
            }
            chunks.push_back({ChunkKind::Events, events, Bytes(start.begin(), rest.begin())});
            if (!rest.empty()) {
                // A short run has no snapshot of its own.
                Encoder{chunks.emplace_back(BareChunk{ChunkKind::Snapshot}).content}(RunState::kVersion,
                                                                                     state);
            }
        }
    }
    return joined(chunks);
}

Bytes withExtremeNumber(ByteView input, std::mt19937_64& random) {
    std::vector<BareChunk> chunks = splitChunks(input);
    if (chunks.empty()) {
        return {};
    }
    // The other chunks are mostly text, and a change there only has the file refused.
    std::vector<double> weights(chunks.size());
    std::ranges::transform(chunks, weights.begin(), [](const BareChunk& chunk) {
        return chunk.kind == ChunkKind::Snapshot ? 20.0 : static_cast<double>(1 + chunk.events);
    });
    BareChunk& chunk =
        chunks[std::discrete_distribution<std::size_t>(weights.begin(), weights.end())(random)];
    if (chunk.kind == ChunkKind::Events) {
        replaceInRecord(chunk.content, random);
    } else {
        replaceNumber(chunk.content, 0, chunk.content.size(), random);
    }
    return joined(chunks);
}

} // namespace rankscope
