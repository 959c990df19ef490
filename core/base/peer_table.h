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
        std::unique_ptr<Page>& page = pages_[rank / kPageSize];
        if (!page) {
            page = std::make_unique<Page>();
        }
        return (*page)[rank % kPageSize];
    }

    T operator[](std::int32_t rank) const {
        const std::unique_ptr<Page>& page = pages_[rank / kPageSize];
        return page ? (*page)[rank % kPageSize] : T{};
    }

private:
    static constexpr std::int32_t kPageSize = 64;
    using Page = std::array<T, kPageSize>;

    std::vector<std::unique_ptr<Page>> pages_;
};

} // namespace rankscope
