// A rank's send/receive buffers (SRBufs), and the buffer that unwanted bytes are read into.
#pragma once

#include "core/base/bytes.h"

namespace rankscope {

class Staging {
public:
    /// `discard` has the size of an SRBuf. It is reserved up front so that a receive can always be drained.
    Staging(Buffer discard, std::int64_t maxSrbufs) : discard_(std::move(discard)), unmade_(maxSrbufs) {}

    /// The result is false if there is none to be had.
    Buffer acquire() {
        Buffer buffer;
        if (!free_.empty()) {
            buffer = std::move(free_.back());
            free_.pop_back();
        } else if (unmade_ > 0) {
            buffer = Buffer::allocate(discard_.size());
            unmade_ -= buffer ? 1 : 0;
        }
        return buffer;
    }

    /// Leaves `buffer` empty, as it may be already.
    void release(Buffer& buffer) {
        if (buffer) {
            free_.push_back(std::move(buffer));
        }
    }

    /// Nothing reads it, so all connections share it.
    [[nodiscard]] const Buffer& discard() const { return discard_; }

private:
    Buffer discard_;
    std::vector<Buffer> free_;
    std::int64_t unmade_;
};

} // namespace rankscope
