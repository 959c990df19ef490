// Merges the ranks' events into one stream, in order of time, straight out of their rings. The ranks share a
// clock, and a packet is recorded as sent before its first byte is written, so that order is also causal.
#pragma once

#include "channels/link/packet_link.h"
#include "core/events/record.h"

#include <queue>

#include <limits>

namespace rankscope {

class EventMerger {
public:
    /// A ring for each rank, or none if the run is not traced.
    explicit EventMerger(std::vector<std::unique_ptr<PacketPipe>> rings);

    /// The rank has written all its events before `time`.
    void reached(Rank rank, std::int64_t time);

    /// Of the rank's events only those up to `time` count, and after them `last`.
    void close(Rank rank, std::int64_t time, std::optional<Record> last = {});

    /// Whether the last drain() left events that wait for a rank that is behind, or for the next drain().
    [[nodiscard]] bool waiting() const { return !heads_.empty(); }

    /// Gives `take` up to `most` events that no rank can get ahead of any more, each with its kept bytes. It
    /// returns a Result. The result is how many it got.
    template <class Take>
    Result<std::int64_t> drain(std::int64_t most, Take take) {
        horizon_ = kEnd;
        for (Rank rank = 0; rank < std::ssize(sources_); ++rank) {
            RS_TRY(sources_[rank].loaded ? Result<>() : load(rank));
        }
        std::int64_t taken = 0;
        for (; taken < most && !heads_.empty() && heads_.top().first <= horizon_; ++taken) {
            const Source& source = sources_[heads_.top().second];
            RS_TRY(take(source.event, source.kept));
            RS_TRY(advance());
        }
        return taken;
    }

private:
    static constexpr std::int64_t kEnd = std::numeric_limits<std::int64_t>::max();

    struct Source {
        std::unique_ptr<PacketPipe> ring; ///< null once it is closed and empty
        bool loaded = false;              ///< the next two are its oldest event
        Event event;
        ByteView kept;
        std::int64_t reached = 0;
        std::int64_t closedAt = kEnd;
        std::optional<Record> last;
    };

    using Head = std::pair<std::int64_t, Rank>;

    /// Puts the rank's next event among the heads, or else holds the horizon back for it.
    Result<> load(Rank rank);
    Result<> advance();

    std::vector<Source> sources_;
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads_; ///< of each source that is loaded
    std::int64_t horizon_ = 0;
};

} // namespace rankscope
