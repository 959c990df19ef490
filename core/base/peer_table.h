// A value for each rank, of which a rank uses only those of its neighbours. A simulation holds every rank's
// tables at once, so plain vectors would grow with the square of the ranks.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace rankscope {

/// A value is made on first use, with its page, and keeps its address while the table does. The first page
/// lies in the table, so most runs find a value in one step.
template <class T>
class PeerTable {
public:
    explicit PeerTable(std::int32_t ranks) : pages_((ranks + kPageSize - 1) / kPageSize) {}

    T& operator[](std::int32_t rank) {
        const auto index = static_cast<std::uint32_t>(rank);
        return index < kPageSize ? first_[index] : inLaterPage(index);
    }

    T operator[](std::int32_t rank) const {
        const auto index = static_cast<std::uint32_t>(rank);
        if (index < kPageSize) [[likely]] {
            return first_[index];
        }
        const std::unique_ptr<Page>& page = pages_[index / kPageSize];
        return page ? (*page)[index % kPageSize] : T{};
    }

private:
    static constexpr std::uint32_t kPageSize = 64;
    using Page = std::array<T, kPageSize>;

    [[gnu::noinline, gnu::cold]] T& inLaterPage(std::uint32_t index) {
        std::unique_ptr<Page>& page = pages_[index / kPageSize];
        if (!page) {
            page = std::make_unique<Page>();
        }
        return (*page)[index % kPageSize];
    }

    Page first_{};
    std::vector<std::unique_ptr<Page>> pages_; ///< the first is never made
};

} // namespace rankscope
