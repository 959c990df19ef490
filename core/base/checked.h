// Arithmetic on numbers that users chose.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace rankscope {

/// An integer that remembers whether any step towards it left the range of +-2^60. The slack up to 2^63
/// lets code add a few checked values without checking again.
class Checked {
public:
    static constexpr std::int64_t kLimit = std::int64_t{1} << 60;

    constexpr Checked(std::int64_t value = 0) // NOLINT(google-explicit-constructor): mixes with plain numbers
        : valid_(value >= -kLimit && value <= kLimit), value_(valid_ ? value : 0) {}

    [[nodiscard]] constexpr bool valid() const { return valid_; }
    [[nodiscard]] constexpr std::int64_t value() const { return value_; }

    friend Checked operator+(Checked a, Checked b) { return derived(a, b, a.value_ + b.value_); }
    friend Checked operator-(Checked a, Checked b) { return derived(a, b, a.value_ - b.value_); }
    friend Checked operator*(Checked a, Checked b) {
        const bool fits = a.value_ == 0 || std::abs(b.value_) <= kLimit / std::abs(a.value_);
        return derived(a, b, fits ? a.value_ * b.value_ : kLimit + 1);
    }
    friend Checked lesser(Checked a, Checked b) { return derived(a, b, std::min(a.value_, b.value_)); }
    friend Checked greater(Checked a, Checked b) { return derived(a, b, std::max(a.value_, b.value_)); }

private:
    static Checked derived(Checked a, Checked b, std::int64_t value) {
        return {a.valid_ && b.valid_ ? value : kLimit + 1};
    }

    bool valid_;
    std::int64_t value_;
};

} // namespace rankscope
