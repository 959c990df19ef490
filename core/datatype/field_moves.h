// Copies the fields of many structs in few passes, as a hand-written loop would. A field becomes moves of
// fixed widths, and each pass over the structs has a loop that was compiled for up to four such widths.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace rankscope {

/// Where a field lies in a struct's memory and in its stream.
struct FieldPlace {
    std::uint32_t offset = 0;
    std::uint32_t start = 0;
    std::uint32_t length = 0;
};

class FieldMoves {
public:
    /// The first struct, and the distance to each next one. An address is a number, as an Origin is.
    struct Items {
        std::uintptr_t first = 0;
        std::int64_t stride = 0;
    };

    FieldMoves() = default;

    /// A type with more fields is quicker to copy item by item.
    static constexpr std::size_t kMostFields = 16;

    explicit FieldMoves(std::vector<FieldPlace> fields);

    /// False if the fields overlap, since the moves keep no order.
    explicit operator bool() const { return !passes_.empty() || !longFields_.empty(); }

    [[nodiscard]] bool isOnePass() const { return passes_.size() + longFields_.size() == 1; }

    /// Packs or unpacks, and touches only the fields' own bytes.
    void copy(bool packs, Items memory, Items stream, std::int64_t count) const;

    static constexpr std::size_t kMovesInPass = 4;
    using Offsets = std::array<std::uint32_t, kMovesInPass>;
    using Loop = void (*)(Items to, const Offsets& toOffsets, Items from, const Offsets& fromOffsets,
                          std::int64_t count);

private:
    struct Pass {
        Loop loop = nullptr;
        Offsets inMemory{};
        Offsets inStream{};
    };

    std::vector<Pass> passes_;
    std::vector<FieldPlace> longFields_; ///< each is a pass with memcpy
};

} // namespace rankscope
