// A type compiled for moving data: one flat array of strided runs and of loops over them. Adjacent pieces
// are fused, regular lists become strides, and a subtree that is used twice is compiled once.
#pragma once

#include "core/datatype/datatype.h"
#include "core/datatype/field_moves.h"

#include <algorithm>

namespace rankscope {

/// `count` repetitions, `stride` bytes apart in memory, each of `length` stream bytes. Without a body a
/// repetition is one contiguous run; with one, it is the ops [body, body + bodySize) in order.
struct TypeOp {
    std::int64_t offset = 0;
    std::int64_t count = 1;
    std::int64_t stride = 0;
    std::int64_t length = 0;
    std::int64_t start = 0; ///< stream offset within the body that holds this op
    std::uint32_t body = 0;
    std::uint32_t bodySize = 0;
    std::uint32_t table = 0; ///< the number of the body's PieceTable, from 1, if it has one

    [[nodiscard]] bool isRun() const { return bodySize == 0; }
    [[nodiscard]] std::int64_t bytes() const { return count * length; }
};

/// `count` pieces of `length` bytes, consecutive in the stream and `stride` apart in memory.
struct StridedRun {
    std::int64_t offset = 0;
    std::int64_t length = 0;
    std::int64_t count = 1;
    std::int64_t stride = 0;
};

/// A loop's body once more, as a plain list that is quick to go through.
struct PieceTable {
    struct Piece {
        std::uint32_t offset = 0; ///< from `lowest`
        std::uint32_t start = 0;  ///< in the body's stream
    };

    std::vector<Piece> pieces; ///< and one more, whose start is the end of the last
    std::int64_t lowest = 0;
    std::int64_t span = 0;   ///< from there to the end of the highest piece
    std::int64_t length = 0; ///< of every piece, or 0 if they differ
    FieldMoves moves;        ///< for many repetitions; false if the pieces do not suit
};

class TypeProgram {
public:
    explicit TypeProgram(Datatype type);

    [[nodiscard]] const Datatype& type() const { return type_; }
    [[nodiscard]] std::size_t opCount() const { return ops_.size(); }

    [[nodiscard]] std::int64_t size() const { return size_; }
    [[nodiscard]] std::int64_t firstByte() const { return firstByte_; }

    /// Whether `count` of the type lie in memory just as in their stream.
    [[nodiscard]] bool isOneBlock(std::int64_t count) const { return count <= mostInOneBlock_; }

    [[nodiscard]] std::span<const TypeOp> bodyOf(const TypeOp& loop) const {
        return std::span(ops_).subspan(loop.body, loop.bodySize);
    }

    [[nodiscard]] const PieceTable& tableOf(const TypeOp& loop) const { return tables_[loop.table - 1]; }

    /// The op for `count` of the type. The caller has made sure that so many fit in 2^60 bytes.
    [[nodiscard]] TypeOp root(std::int64_t count) const;

    /// Gives `visit` the runs of the stream range [first, last) of `op`, in order, until it returns false.
    /// Finding `first` costs a division and a binary search for each level, and nothing is allocated.
    template <class Visit>
    bool walk(const TypeOp& op, std::int64_t base, std::int64_t first, std::int64_t last,
              Visit& visit) const {
        const std::int64_t repetition = first < op.length ? 0 : first / op.length;
        std::int64_t at = base + op.offset + repetition * op.stride;
        std::int64_t skip = first - repetition * op.length;
        for (std::int64_t left = last - first; left > 0; skip = 0) {
            const std::int64_t length = std::min(op.length - skip, left);
            const std::int64_t count = op.isRun() && skip == 0 && left > length ? left / length : 1;
            const bool more = op.isRun() ? visit(StridedRun{at + skip, length, count, op.stride})
                                         : walkBody(op, at, skip, skip + length, visit);
            if (!more) {
                return false;
            }
            at += count * op.stride;
            left -= count * length;
        }
        return true;
    }

private:
    template <class Visit>
    bool walkBody(const TypeOp& loop, std::int64_t base, std::int64_t first, std::int64_t last,
                  Visit& visit) const {
        const std::span body = bodyOf(loop);
        auto op = first == 0 ? body.begin() : std::ranges::upper_bound(body, first, {}, &TypeOp::start) - 1;
        for (; op != body.end() && op->start < last; ++op) {
            const std::int64_t from = std::max<std::int64_t>(first - op->start, 0);
            const std::int64_t to = std::min(last - op->start, op->bytes());
            const bool more = op->isRun() && to - from == op->bytes()
                                  ? visit(StridedRun{base + op->offset, op->length, op->count, op->stride})
                                  : walk(*op, base, from, to, visit);
            if (!more) {
                return false;
            }
        }
        return true;
    }

    Datatype type_;
    std::int64_t size_;
    std::int64_t firstByte_;
    std::int64_t mostInOneBlock_;
    std::vector<TypeOp> ops_; ///< the last one is a single item of the type
    std::vector<PieceTable> tables_;
};

} // namespace rankscope
