#include "core/datatype/type_program.h"

#include <limits>
#include <map>
#include <numeric>
#include <utility>

namespace rankscope {
namespace {

/// `count` of the op at `index`, as one op. It becomes a loop only if it cannot be fused.
TypeOp repeated(std::span<const TypeOp> ops, std::uint32_t index, std::int64_t count, std::int64_t stride) {
    TypeOp op = ops[index];
    if (count == 1) {
        return op;
    }
    if (op.count == 1 && op.isRun() && op.length == stride) {
        op.length *= count;
    } else if (op.count == 1) {
        op.count = count;
        op.stride = stride;
    } else if (op.count * op.stride == stride) {
        op.count *= count;
    } else {
        return {.count = count, .stride = stride, .length = op.bytes(), .body = index, .bodySize = 1};
    }
    return op;
}

/// Makes `next` part of `run` if it lengthens it or continues its stride.
bool absorb(TypeOp& run, const TypeOp& next) {
    if (!run.isRun() || !next.isRun() || next.count != 1) {
        return false;
    }
    if (run.count == 1 && run.offset + run.length == next.offset) {
        run.length += next.length;
        return true;
    }
    if (run.length != next.length || (run.count > 1 && run.offset + run.count * run.stride != next.offset)) {
        return false;
    }
    run.stride = run.count == 1 ? next.offset - run.offset : run.stride;
    ++run.count;
    return true;
}

std::vector<FieldPlace> fieldsOf(std::span<const TypeOp> runs, std::int64_t lowest) {
    std::vector<FieldPlace> fields;
    for (const TypeOp& run : runs) {
        for (std::int64_t index = 0; index < run.count && run.length > 0; ++index) {
            fields.push_back({static_cast<std::uint32_t>(run.offset + index * run.stride - lowest),
                              static_cast<std::uint32_t>(run.start + index * run.length),
                              static_cast<std::uint32_t>(run.length)});
        }
    }
    return fields;
}

/// Nothing if the body has loops, or if the table would be much larger than the body.
std::optional<PieceTable> tableFor(std::span<const TypeOp> body) {
    constexpr std::int64_t kMostPiecesInRun = 8;
    constexpr std::int64_t kLargest = std::numeric_limits<std::uint32_t>::max();
    std::int64_t pieces = 0;
    std::int64_t unit = 0;
    std::int64_t lowest = body.front().offset;
    std::int64_t highest = lowest;
    for (const TypeOp& op : body) {
        pieces += op.count;
        if (!op.isRun() || pieces > kMostPiecesInRun * std::ssize(body)) {
            return std::nullopt;
        }
        const std::int64_t travel = (op.count - 1) * op.stride;
        lowest = std::min(lowest, op.offset + std::min<std::int64_t>(travel, 0));
        highest = std::max(highest, op.offset + std::max<std::int64_t>(travel, 0) + op.length);
        unit = std::gcd(unit, op.length);
    }
    const std::int64_t bytes = body.back().start + body.back().bytes();
    if (bytes > kLargest || highest - lowest > kLargest) {
        return std::nullopt;
    }

    // Blocks of one size that happened to touch have been fused. They copy faster if they are parted again.
    PieceTable table{
        .lowest = lowest, .span = highest - lowest, .length = bytes / unit <= pieces * 3 / 2 ? unit : 0};
    for (const TypeOp& op : body) {
        for (std::int64_t done = 0; done < op.bytes(); done += table.length > 0 ? unit : op.length) {
            const std::int64_t offset = op.offset + done / op.length * op.stride + done % op.length;
            table.pieces.push_back(
                {static_cast<std::uint32_t>(offset - lowest), static_cast<std::uint32_t>(op.start + done)});
        }
    }
    table.pieces.push_back({0, static_cast<std::uint32_t>(bytes)});
    if (std::cmp_less_equal(pieces, FieldMoves::kMostFields)) {
        table.moves = FieldMoves(fieldsOf(body, lowest));
    }
    return table;
}

std::int64_t mostInOneBlock(const TypeMetrics& type) {
    if (type.blocks > 1) {
        return 0;
    }
    return type.size == 0 || type.extent() == type.size ? std::numeric_limits<std::int64_t>::max() : 1;
}

class Compiler {
public:
    Compiler(std::vector<TypeOp>& ops, std::vector<PieceTable>& tables) : ops_(&ops), tables_(&tables) {}

    /// The index of an op for one item of `type`.
    std::uint32_t compile(const Datatype& type) {
        if (const auto known = compiled_.find(type.identity()); known != compiled_.end()) {
            return known->second;
        }
        const TypeOp op = type.metrics().blocks <= 1
                              ? TypeOp{.offset = type.metrics().firstByte, .length = type.size()}
                              : sequence(type);
        ops_->push_back(op);
        return compiled_[type.identity()] = static_cast<std::uint32_t>(ops_->size() - 1);
    }

private:
    TypeOp sequence(const Datatype& type) {
        std::vector<TypeOp> body;
        std::int64_t start = 0;
        for (const TypeMember& member : type.members()) {
            const std::uint32_t item = compile(member.type);
            TypeOp op = repeated(*ops_, item, member.count, member.stride);
            op.offset += member.offset;
            op.start = start;
            start += op.bytes();
            if (body.empty() || !absorb(body.back(), op)) {
                body.push_back(op);
            }
        }
        if (body.size() == 1) {
            return body.front();
        }
        const auto first = static_cast<std::uint32_t>(ops_->size());
        ops_->insert(ops_->end(), body.begin(), body.end());
        TypeOp loop{
            .length = type.size(), .body = first, .bodySize = static_cast<std::uint32_t>(body.size())};
        if (std::optional<PieceTable> table = tableFor(body)) {
            tables_->push_back(std::move(*table));
            loop.table = static_cast<std::uint32_t>(tables_->size());
        }
        return loop;
    }

    std::vector<TypeOp>* ops_;
    std::vector<PieceTable>* tables_;
    std::map<const void*, std::uint32_t> compiled_;
};

} // namespace

TypeProgram::TypeProgram(Datatype type)
    : type_(std::move(type)),
      size_(type_.size()),
      firstByte_(type_.metrics().firstByte),
      mostInOneBlock_(mostInOneBlock(type_.metrics())) {
    constexpr std::size_t kUsualOps = 4;
    ops_.reserve(kUsualOps);
    Compiler(ops_, tables_).compile(type_);
}

TypeOp TypeProgram::root(std::int64_t count) const {
    return repeated(ops_, static_cast<std::uint32_t>(ops_.size() - 1), count, type_.extent());
}

} // namespace rankscope
