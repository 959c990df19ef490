#include "core/datatype/segment.h"

#include "core/base/checked.h"

#include <limits>

namespace rankscope {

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

std::int64_t Segment::elementStart(std::int64_t offset) const {
    return program_->type().elementAt(offset).first;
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

void copyStream(Segment from, Segment to, std::int64_t bytes) {
    from.seek(0);
    to.seek(0);
    from.gather(bytes, std::numeric_limits<std::int64_t>::max(), [&](Block block) {
        to.unpack({from.address(block.offset), static_cast<std::size_t>(block.length)});
    });
}

} // namespace rankscope
