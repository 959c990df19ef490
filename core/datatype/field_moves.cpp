#include "core/datatype/field_moves.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace rankscope {
namespace {

constexpr std::uint32_t kWidestMove = 16;
constexpr std::uint32_t kLongestMovedField = 8 * kWidestMove;

std::byte* itemAt(FieldMoves::Items items, std::int64_t index) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): see Items
    return reinterpret_cast<std::byte*>(items.first + index * items.stride);
}

template <std::uint32_t... widths>
void moveFields(FieldMoves::Items to, const FieldMoves::Offsets& toOffsets, FieldMoves::Items from,
                const FieldMoves::Offsets& fromOffsets, std::int64_t count) {
    // Copies, which the stores cannot change, stay in registers.
    const FieldMoves::Offsets targets = toOffsets;
    const FieldMoves::Offsets sources = fromOffsets;
    for (std::int64_t index = 0; index < count; ++index) {
        std::size_t move = 0;
        ((std::memcpy(itemAt(to, index) + targets[move], itemAt(from, index) + sources[move], widths),
          ++move),
         ...);
    }
}

/// The loop for the widths that are `known` and those of the `rest`. Widths never rise, so there are 125
/// loops.
template <std::uint32_t widest, std::uint32_t... known>
FieldMoves::Loop loopFor(std::span<const FieldPlace> rest) {
    if constexpr (sizeof...(known) < FieldMoves::kMovesInPass) {
        if (!rest.empty() && rest.front().length == widest) {
            return loopFor<widest, known..., widest>(rest.subspan(1));
        }
        if constexpr (widest > 1) {
            if (!rest.empty()) {
                return loopFor<widest / 2, known...>(rest);
            }
        }
    }
    if constexpr (sizeof...(known) > 0) {
        return moveFields<known...>;
    } else {
        return nullptr;
    }
}

/// The last move may overlap the one before it.
void addMoves(const FieldPlace& field, std::vector<FieldPlace>& moves) {
    const std::uint32_t widest = std::min(std::bit_floor(field.length), kWidestMove);
    for (std::uint32_t done = 0; done < field.length; done += widest) {
        const std::uint32_t width = std::min(std::bit_ceil(field.length - done), widest);
        const std::uint32_t at = std::min(done, field.length - width);
        moves.push_back({field.offset + at, field.start + at, width});
    }
}

} // namespace

FieldMoves::FieldMoves(std::vector<FieldPlace> fields) {
    std::ranges::sort(fields, {}, &FieldPlace::offset);
    const auto overlap = [](const FieldPlace& low, const FieldPlace& high) {
        return low.offset + low.length > high.offset;
    };
    if (std::ranges::adjacent_find(fields, overlap) != fields.end()) {
        return;
    }
    std::vector<FieldPlace> moves;
    for (const FieldPlace& field : fields) {
        if (field.length > kLongestMovedField) {
            longFields_.push_back(field);
        } else {
            addMoves(field, moves);
        }
    }
    for (std::span rest(moves); !rest.empty();) {
        const std::span own = rest.first(std::min(rest.size(), kMovesInPass));
        std::ranges::stable_sort(own, std::greater(), &FieldPlace::length);
        Pass& pass = passes_.emplace_back(Pass{loopFor<kWidestMove>(own)});
        std::ranges::transform(own, pass.inMemory.begin(), &FieldPlace::offset);
        std::ranges::transform(own, pass.inStream.begin(), &FieldPlace::start);
        rest = rest.subspan(own.size());
    }
}

void FieldMoves::copy(bool packs, Items memory, Items stream, std::int64_t count) const {
    const auto [to, from] = packs ? std::pair(stream, memory) : std::pair(memory, stream);
    for (const Pass& pass : passes_) {
        pass.loop(to, packs ? pass.inStream : pass.inMemory, from, packs ? pass.inMemory : pass.inStream,
                  count);
    }
    for (const FieldPlace& field : longFields_) {
        const std::uint32_t toOffset = packs ? field.start : field.offset;
        const std::uint32_t fromOffset = packs ? field.offset : field.start;
        for (std::int64_t index = 0; index < count; ++index) {
            std::memcpy(itemAt(to, index) + toOffset, itemAt(from, index) + fromOffset, field.length);
        }
    }
}

} // namespace rankscope
