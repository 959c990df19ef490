// A value for each rank, of which a rank uses only those of its neighbours. A simulation holds every rank's
// tables at once, so plain vectors would grow with the square of the ranks.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace rankscope {

/// A value is made on first use, with its page, and then keeps its address.
template <class T>
class PeerTable {
public:
    explicit PeerTable(std::int32_t ranks) : pages_((ranks + kPageSize - 1) / kPageSize) {}

    T& operator[](std::int32_t rank) {
        std::unique_ptr<Page>& page = pages_[static_cast<std::uint32_t>(rank) / kPageSize];
        if (!page) [[unlikely]] {
            makePage(page);
        }
        return (*page)[static_cast<std::uint32_t>(rank) % kPageSize];
    }

    T operator[](std::int32_t rank) const {
        const std::unique_ptr<Page>& page = pages_[static_cast<std::uint32_t>(rank) / kPageSize];
        return page ? (*page)[static_cast<std::uint32_t>(rank) % kPageSize] : T{};
    }

private:
    static constexpr std::uint32_t kPageSize = 64;
    using Page = std::array<T, kPageSize>;

    [[gnu::noinline]] static void makePage(std::unique_ptr<Page>& page) { page = std::make_unique<Page>(); }

    std::vector<std::unique_ptr<Page>> pages_;
};

} // namespace rankscope
