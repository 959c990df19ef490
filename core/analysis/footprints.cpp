#include "core/analysis/footprints.h"

#include "core/base/checked.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

void sortAndJoin(std::vector<Block>& blocks) {
    std::ranges::sort(blocks, {}, &Block::offset);
    std::size_t kept = 0;
    for (const Block& block : blocks) {
        if (Block* const last = kept > 0 ? &blocks[kept - 1] : nullptr;
            last != nullptr && block.offset <= last->offset + last->length) {
            last->length = std::max(last->length, block.offset + block.length - last->offset);
        } else {
            blocks[kept++] = block;
        }
    }
    blocks.resize(kept);
}

std::optional<Block> firstShared(std::span<const Block> few, std::span<const Block> many,
                                 std::int64_t shift) {
    for (const Block& block : few) {
        const auto other = std::ranges::upper_bound(
            many, block.offset - shift, {}, [](const Block& each) { return each.offset + each.length; });
        if (other != many.end() && other->offset + shift < block.offset + block.length) {
            const std::int64_t first = std::max(block.offset, other->offset + shift);
            return Block{first, std::min(block.offset + block.length, other->offset + other->length + shift) -
                                    first};
        }
    }
    return std::nullopt;
}

} // namespace

Result<std::shared_ptr<const Footprint>> Footprints::of(const event::AccessBegun& access) {
    const std::tuple key(access.targetType, access.bytes, access.stride);
    if (const auto* const known = known_.find(key)) {
        return *known;
    }
    if (access.bytes <= 0 || !(Checked(access.bytes) * access.stride).valid()) {
        return failure("its size is impossible");
    }
    Footprint made{++made_};
    if (access.byInstruction()) {
        for (std::int64_t index = 0; index < std::min(access.bytes, kMostBlocks + 1); ++index) {
            made.blocks.push_back({index * access.stride, 1});
        }
    } else {
        RS_ASSIGN(const std::shared_ptr<const RecordedType> type, types_->at(access.targetType));
        const std::int64_t count =
            type->program.size() > 0 ? (access.bytes - 1) / type->program.size() + 1 : 0;
        if (count == 0 || !spanOf(type->program.type(), count)) {
            return failure("its size is impossible");
        }
        made.element = type->program.type().elementAt(0).type;
        Segment({}, count, type->program).gather(access.bytes, kMostBlocks + 1, [&](Block block) {
            made.blocks.push_back(block);
        });
    }
    if (std::ssize(made.blocks) > kMostBlocks) {
        return failure(fmt::format("it has more than {} blocks", kMostBlocks));
    }
    sortAndJoin(made.blocks);
    constexpr std::int64_t kLeastWeight = 64;
    const std::int64_t weight = std::ssize(made.blocks) + kLeastWeight;
    return known_.add(key, std::make_shared<const Footprint>(std::move(made)), weight);
}

std::optional<Block> Footprints::shared(const Footprint& earlier, const Footprint& later,
                                        std::int64_t shift) {
    constexpr std::size_t kFewBlocks = 4;
    const auto compare = [&] {
        if (earlier.blocks.size() <= later.blocks.size()) {
            return firstShared(earlier.blocks, later.blocks, shift);
        }
        const std::optional<Block> found = firstShared(later.blocks, earlier.blocks, -shift);
        return found ? std::optional(Block{found->offset + shift, found->length}) : std::nullopt;
    };
    if (std::min(earlier.blocks.size(), later.blocks.size()) <= kFewBlocks) {
        return compare();
    }
    const std::tuple key(earlier.id, later.id, shift);
    const std::optional<Block>* const known = compared_.find(key);
    return known != nullptr ? *known : compared_.add(key, compare());
}

} // namespace rankscope
