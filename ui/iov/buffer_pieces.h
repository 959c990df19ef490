// Where a range of a message's stream lies in a user's buffer, at a cost that follows the pixels and not the
// number of blocks.
#pragma once

#include "core/datatype/segment.h"

namespace rankscope::ui {

/// [first, last).
struct Range {
    std::int64_t first = 0;
    std::int64_t last = 0;

    [[nodiscard]] std::int64_t size() const { return last - first; }
    friend bool operator==(const Range&, const Range&) = default;
};

/// One block, or the stretch of memory from the start of one block to the end of a later one.
struct Piece {
    Range stream;
    Range memory;

    /// The share of its memory that is data, up to 1.
    [[nodiscard]] double density() const {
        return std::min(static_cast<double>(stream.size()) / static_cast<double>(memory.size()), 1.0);
    }
};

/// The blocks of `stream` if there are at most `most`, and otherwise `merged` equal parts of it.
std::vector<Piece> piecesOf(Segment segment, Range stream, std::int64_t most, std::int64_t merged);

} // namespace rankscope::ui
