// Streams between ranks in one process, which move as few bytes at a time as a test wants.
#pragma once

#include "channels/link/stream_link.h"

#include <deque>
#include <functional>
#include <limits>
#include <map>

namespace rankscope {

class MemoryNetwork : Pinned {
public:
    static constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max();

    /// Asked for each read and write: the most bytes that it moves.
    std::function<std::int64_t()> readPortion = [] { return kUnlimited; };
    std::function<std::int64_t()> writePortion = [] { return kUnlimited; };

    /// The most that is written and not yet read, in each direction of a stream.
    std::int64_t capacity = 65536;

    /// Written or read. A part of a packet is no progress to a channel, but the next call may bring some.
    std::int64_t bytesMoved = 0;

    std::unique_ptr<StreamLink> linkFor(std::int32_t rank);

    /// Calls `rank`, as anybody might.
    std::unique_ptr<Stream> connect(std::int32_t rank);
    std::unique_ptr<Stream> accept(std::int32_t rank);

private:
    std::map<std::int32_t, std::deque<std::unique_ptr<Stream>>> calls_;
};

} // namespace rankscope
