#include "core/datatype/type_program.h"

#include <unordered_map>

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

class Compiler {
public:
    explicit Compiler(std::vector<TypeOp>& ops) : ops_(&ops) {}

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
        return {.length = type.size(), .body = first, .bodySize = static_cast<std::uint32_t>(body.size())};
    }

    std::vector<TypeOp>* ops_;
    std::unordered_map<const void*, std::uint32_t> compiled_;
};

} // namespace

TypeProgram::TypeProgram(Datatype type) : type_(std::move(type)) {
    Compiler(ops_).compile(type_);
}

TypeOp TypeProgram::root(std::int64_t count) const {
    return repeated(ops_, static_cast<std::uint32_t>(ops_.size() - 1), count, type_.extent());
}

} // namespace rankscope
