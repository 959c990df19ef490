// Reads more of a stream than was asked for, so that one system call brings many small packets.
#pragma once

#include "channels/link/stream_link.h"

namespace rankscope {

class ReadAhead {
public:
    /// With a capacity of zero, every read goes straight to the stream.
    explicit ReadAhead(std::size_t capacity) : capacity_(capacity) {}

    [[nodiscard]] bool holdsBytes() const { return !held_.empty(); }

    /// The stream had no more when it was last read, and all of that has been taken.
    [[nodiscard]] bool ranDry() const { return dry_ && held_.empty(); }

    /// Like Stream::read. `asked` is the size of `slices`; a large read is not worth a copy.
    Moved read(Stream& stream, std::span<const IoSlice> slices, std::int64_t asked) {
        if (held_.empty()) {
            dry_ = false;
            if (static_cast<std::size_t>(asked) * 4 >= capacity_) {
                return stream.read(slices);
            }
            memory_.resize(capacity_);
            const IoSlice room{memory_.data(), memory_.size()};
            const Moved moved = stream.read({&room, 1});
            if (moved.bytes == 0) {
                return moved;
            }
            held_ = std::span(memory_).first(moved.bytes);
            dry_ = held_.size() < capacity_;
        }
        Moved moved;
        for (auto slice = slices.begin(); slice != slices.end() && !held_.empty(); ++slice) {
            const std::size_t size = std::min(slice->size, held_.size());
            copyBytes(slice->data, held_.data(), size);
            held_ = held_.subspan(size);
            moved.bytes += static_cast<std::int64_t>(size);
        }
        return moved;
    }

private:
    std::size_t capacity_;
    Bytes memory_;
    ByteView held_;
    bool dry_ = false;
};

} // namespace rankscope
