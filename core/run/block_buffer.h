// A collective's buffers, as the blocks that its plan speaks of.
#pragma once

#include "core/datatype/segment.h"
#include "core/events/vocabulary.h"

namespace rankscope {

/// `count` items of a type. It borrows the memory and the program.
struct TypedBuffer {
    Origin origin{};
    std::int64_t count = 0;
    const TypeProgram* program = nullptr;
    TypeId type = kNoType; ///< for events

    [[nodiscard]] Segment segment() const { return {origin, count, *program}; }
    [[nodiscard]] std::int64_t bytes() const { return count * program->size(); }
    [[nodiscard]] void* address() const { return segment().address(0); }

    /// `items` of the same type, from the item `first` on.
    [[nodiscard]] TypedBuffer part(std::int64_t first, std::int64_t items) const {
        return {originOf(address(), -first * program->type().extent()), items, program, type};
    }
};

/// A rank without such a buffer has one that is false.
class BlockBuffer {
public:
    /// `blocks` that are like `first`, one behind the other.
    void assign(const TypedBuffer& first, std::int64_t blocks = 1) {
        first_ = first;
        blocks_ = blocks;
        longer_ = 0;
        listed_.clear();
    }
    void assign(std::vector<TypedBuffer> blocks);
    /// Most buffers have no list, and copying an empty one costs more than all the rest.
    void assign(const BlockBuffer& other) {
        assign(other.first_, other.blocks_);
        longer_ = other.longer_;
        if (other.varies()) {
            listed_ = other.listed_;
        }
    }
    void clear() {
        blocks_ = 0;
        first_.count = 0;
        listed_.clear();
    }

    /// Makes `blocks` of one, as equal as can be.
    void cut(std::int64_t blocks);
    /// Has the same blocks lie in `memory`, which must have footprint() bytes.
    void moveTo(std::byte* memory);

    explicit operator bool() const { return blocks_ > 0; }
    [[nodiscard]] std::int64_t blocks() const { return blocks_; }
    [[nodiscard]] bool varies() const { return !listed_.empty(); }

    [[nodiscard]] TypedBuffer block(std::int64_t index) const {
        return varies() ? listed_[index] : regular(index, 1);
    }
    /// Nothing unless the blocks have one type and follow each other.
    [[nodiscard]] std::optional<TypedBuffer> joined(std::int64_t first, std::int64_t count) const {
        return varies() ? joinedOfListed(first, count) : regular(first, count);
    }
    /// The blocks must be joined.
    [[nodiscard]] TypedBuffer whole() const { return joined(0, blocks_).value_or(first_); }
    [[nodiscard]] std::int64_t bytes() const;
    /// The memory that a copy of whole() takes, with its gaps and alignment. Negative if that is beyond 2^60.
    [[nodiscard]] std::int64_t footprint() const;

private:
    [[nodiscard]] TypedBuffer regular(std::int64_t first, std::int64_t count) const {
        const auto startOf = [this](std::int64_t index) {
            return index * first_.count + std::min(index, longer_);
        };
        return first_.part(startOf(first), startOf(first + count) - startOf(first));
    }
    [[nodiscard]] std::optional<TypedBuffer> joinedOfListed(std::int64_t first, std::int64_t count) const;

    TypedBuffer first_;
    std::int64_t blocks_ = 0;
    std::int64_t longer_ = 0; ///< so many blocks have one item more than `first_`
    std::vector<TypedBuffer> listed_;
};

} // namespace rankscope
