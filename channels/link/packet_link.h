// A link that carries whole packets between ranks, which are written and read in place: shared memory within
// a host, or any byte stream. No call blocks. Whoever owns the link waits on it.
#pragma once

#include "channels/link/stream_link.h"

namespace rankscope {

struct Peeked {
    ByteView packet;     ///< empty if none has come
    bool closed = false; ///< the other end is gone, and all that it sent has been taken
};

/// Reliable and in order. As a Stream, which is all that a handshake needs, each call moves one whole packet.
class PacketPipe : public Stream {
public:
    /// Memory for the next packet, or none if the link is full. Until publish(), nothing has happened.
    virtual std::span<std::byte> claim(std::int64_t size) = 0;
    virtual void publish() = 0;

    /// The oldest packet that has not been consumed. It also moves on what was published but has not left.
    virtual Peeked peek() = 0;
    virtual void consume() = 0;

    /// True only if peek() would find nothing, and do nothing.
    [[nodiscard]] virtual bool idle() const { return false; }

    [[nodiscard]] bool readable() const final { return true; }
    [[nodiscard]] bool writable() const final { return true; }

    /// read() and write() take one slice. A packet of another size counts as the end of the stream.
    Moved read(std::span<const IoSlice> slices) final;
    Moved write(std::span<const IoSlice> slices) final;
};

/// See StreamLink. Its pipes take packets up to the size that it was made for.
class PacketLink : Pinned {
public:
    virtual ~PacketLink() = default;

    virtual Result<std::unique_ptr<PacketPipe>> connect(std::int32_t rank) = 0;
    virtual Result<std::unique_ptr<PacketPipe>> accept() = 0;
    [[nodiscard]] virtual bool sharesMemoryWith(std::int32_t rank) const = 0;
};

/// Packets over a byte stream, each behind its length as four bytes. `streams` must outlive the result.
std::unique_ptr<PacketLink> packetsOver(StreamLink& streams, std::int64_t packetSize);

} // namespace rankscope
