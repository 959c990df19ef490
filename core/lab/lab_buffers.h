// The buffers of a rank's operations: made, filled, checked and reused.
#pragma once

#include "core/engine/request.h"
#include "core/lab/payload.h"
#include "core/lab/rank_script.h"

namespace rankscope {

struct LabBuffer {
    Buffer memory;
    Segment segment;
};

class LabBuffers {
public:
    LabBuffers(const Lab& lab, Rank rank) : lab_(&lab), rank_(rank) {}

    Result<LabBuffer> forSend(const Step& step, std::int64_t sendIndex);
    Result<LabBuffer> forReceive(const Step& step);

    /// Compares the whole buffer of a complete receive with what it should hold. Gives the first difference.
    Result<std::optional<Failure>> verify(const Step& step, const LabBuffer& buffer, const Request& receive);

    void recycle(Buffer memory);

private:
    Result<LabBuffer> make(const Step& step);
    [[nodiscard]] Span spanFor(const Step& step) const;

    const Lab* lab_;
    Rank rank_;
    std::map<Rank, RankScript> senders_;

    // Fresh pages cost more than a transfer does, and would be timed with it.
    std::multimap<std::int64_t, Buffer> spare_;
    std::int64_t spareBytes_ = 0;
};

} // namespace rankscope
