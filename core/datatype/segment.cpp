#include "core/datatype/segment.h"

#include "core/base/checked.h"

#include <cstring>
#include <limits>

namespace rankscope {
namespace {

/// With a constant length the copy compiles to a few moves instead of a call.
template <class Length>
void copyPieces(std::byte* to, std::int64_t toStride, const std::byte* from, std::int64_t fromStride,
                Length length, std::int64_t count) {
    for (std::int64_t index = 0; index < count; ++index) {
        std::memcpy(to + index * toStride, from + index * fromStride, length);
    }
}

template <std::size_t bytes>
constexpr std::integral_constant<std::size_t, bytes> kFixed;

void copyRun(std::byte* to, std::int64_t toStride, const std::byte* from, std::int64_t fromStride,
             const StridedRun& run) {
    const auto copy = [&](auto length) { copyPieces(to, toStride, from, fromStride, length, run.count); };
    switch (run.length) {
    case 1: copy(kFixed<1>); break;
    case 2: copy(kFixed<2>); break;
    case 4: copy(kFixed<4>); break;
    case 8: copy(kFixed<8>); break;
    case 16: copy(kFixed<16>); break;
    default: copy(static_cast<std::size_t>(run.length));
    }
}

} // namespace

std::optional<Span> spanOf(const Datatype& type, std::int64_t count) {
    if (count == 0 || type.size() == 0) {
        return Span{};
    }
    const Checked travel = Checked(count - 1) * type.extent();
    const Checked first = lesser(travel, 0) + type.metrics().trueLb;
    const Checked size = greater(travel, 0) + type.metrics().trueUb - first;
    if (!size.valid() || !(Checked(count) * type.size()).valid()) {
        return std::nullopt;
    }
    return Span{first.value(), size.value()};
}

std::span<std::byte> Segment::hull() const {
    const Span span = size() > 0 ? spanOf(program_->type(), count_).value_or(Span{}) : Span{};
    return {address(span.first), static_cast<std::size_t>(span.size)};
}

std::byte* Segment::contiguous(std::int64_t bytes) const {
    Segment probe = *this;
    std::byte* start = nullptr;
    probe.seek(0);
    probe.gather(bytes, 1,
                 [&](Block block) { start = block.length == bytes ? address(block.offset) : nullptr; });
    return start;
}

void Segment::pack(std::span<std::byte> out) {
    std::byte* next = out.data();
    auto visit = [&](const StridedRun& run) {
        copyRun(next, run.length, address(run.offset), run.stride, run);
        next += run.count * run.length;
        return true;
    };
    walk(position_ + std::ssize(out), visit);
    position_ += std::ssize(out);
}

void Segment::unpack(ByteView in) {
    const std::byte* next = in.data();
    auto visit = [&](const StridedRun& run) {
        copyRun(address(run.offset), run.stride, next, run.length, run);
        next += run.count * run.length;
        return true;
    };
    walk(position_ + std::ssize(in), visit);
    position_ += std::ssize(in);
}

void copyStream(Segment from, Segment to, std::int64_t bytes) {
    from.seek(0);
    to.seek(0);
    from.gather(bytes, std::numeric_limits<std::int64_t>::max(), [&](Block block) {
        to.unpack({from.address(block.offset), static_cast<std::size_t>(block.length)});
    });
}

} // namespace rankscope
