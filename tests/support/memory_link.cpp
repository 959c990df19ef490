#include "tests/support/memory_link.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace rankscope {
namespace {

/// A ring, so that moving bytes allocates nothing.
struct Pipe {
    Bytes ring;
    std::int64_t written = 0;
    std::int64_t read = 0;
    bool closed = false;

    [[nodiscard]] std::int64_t filled() const { return written - read; }
    [[nodiscard]] std::int64_t room() const { return std::ssize(ring) - filled(); }

    /// Calls `copy(the caller's bytes, the ring's, how many)` for up to `limit` bytes, and advances
    /// `position`.
    template <class Copy>
    std::int64_t move(std::span<const IoSlice> slices, std::int64_t& position, std::int64_t limit,
                      Copy copy) {
        const std::int64_t start = position;
        for (IoSlice slice : slices) {
            if (slice.size == 0) {
                throw std::logic_error("a read or write has an empty slice");
            }
            while (slice.size > 0 && position - start < limit) {
                const std::int64_t at = position % std::ssize(ring);
                const auto size = std::min<std::size_t>(
                    {slice.size, ring.size() - at, static_cast<std::size_t>(limit - (position - start))});
                copy(slice.data, &ring[at], size);
                slice = {slice.data + size, slice.size - size};
                position += static_cast<std::int64_t>(size);
            }
        }
        return position - start;
    }
};

class MemoryStream final : public Stream {
public:
    MemoryStream(MemoryNetwork& network, std::shared_ptr<Pipe> in, std::shared_ptr<Pipe> out)
        : network_(&network), in_(std::move(in)), out_(std::move(out)) {}
    ~MemoryStream() override { in_->closed = out_->closed = true; }

    [[nodiscard]] bool readable() const override { return in_->filled() > 0 || in_->closed; }
    [[nodiscard]] bool writable() const override { return out_->room() > 0 || out_->closed; }

    Moved read(std::span<const IoSlice> slices) override {
        if (in_->filled() == 0) {
            return {0, in_->closed};
        }
        return counted(
            in_->move(slices, in_->read, std::min(in_->filled(), network_->readPortion()), std::memcpy));
    }

    Moved write(std::span<const IoSlice> slices) override {
        if (out_->closed) {
            return {0, true};
        }
        return counted(out_->move(
            slices, out_->written, std::min(out_->room(), network_->writePortion()),
            [](const std::byte* from, std::byte* to, std::size_t size) { std::memcpy(to, from, size); }));
    }

private:
    Moved counted(std::int64_t bytes) {
        network_->bytesMoved += bytes;
        return {bytes};
    }

    MemoryNetwork* network_;
    std::shared_ptr<Pipe> in_;
    std::shared_ptr<Pipe> out_;
};

class MemoryLink final : public StreamLink {
public:
    MemoryLink(MemoryNetwork& network, std::int32_t rank) : network_(&network), rank_(rank) {}

    [[nodiscard]] std::size_t maxSlices() const override { return 1024; }
    Result<std::unique_ptr<Stream>> connect(std::int32_t rank) override { return network_->connect(rank); }
    Result<std::unique_ptr<Stream>> accept() override { return network_->accept(rank_); }

private:
    MemoryNetwork* network_;
    std::int32_t rank_;
};

} // namespace

std::unique_ptr<StreamLink> MemoryNetwork::linkFor(std::int32_t rank) {
    return std::make_unique<MemoryLink>(*this, rank);
}

std::unique_ptr<Stream> MemoryNetwork::connect(std::int32_t rank) {
    const auto there = std::make_shared<Pipe>(Pipe{Bytes(capacity)});
    const auto back = std::make_shared<Pipe>(Pipe{Bytes(capacity)});
    calls_[rank].push_back(std::make_unique<MemoryStream>(*this, there, back));
    return std::make_unique<MemoryStream>(*this, back, there);
}

std::unique_ptr<Stream> MemoryNetwork::accept(std::int32_t rank) {
    std::unique_ptr<Stream> stream;
    if (auto& calls = calls_[rank]; !calls.empty()) {
        stream = std::move(calls.front());
        calls.pop_front();
    }
    return stream;
}

} // namespace rankscope
