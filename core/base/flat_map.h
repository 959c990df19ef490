// A hash map for the data path. Unlike std::unordered_map it allocates only to pass its previous peak.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace rankscope {

/// Spreads two words over all the bits of one.
constexpr std::uint64_t mixBits(std::uint64_t a, std::uint64_t b = 0) {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    std::uint64_t bits = (a + b * kGoldenRatio) * kGoldenRatio;
    bits = (bits ^ (bits >> 32U)) * kGoldenRatio;
    return bits ^ (bits >> 32U);
}

constexpr std::uint64_t hashOf(std::uint64_t key) {
    return mixBits(key);
}

/// Open addressing with linear probing. A key needs == and hashOf(key). Adding or erasing a key
/// invalidates pointers to values.
template <class Key, class Value>
class FlatMap {
public:
    [[nodiscard]] Value* find(const Key& key) {
        Slot& slot = slots_[slotFor(key)];
        return slot.used ? &slot.value : nullptr;
    }

    [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(size_); }

    Value& operator[](const Key& key) {
        if (size_ * 2 > mask_) {
            resize(slots_.size() * 2);
        }
        Slot& slot = slots_[slotFor(key)];
        if (!slot.used) {
            slot = {Value{}, key, true};
            ++size_;
        }
        return slot.value;
    }

    /// Spares the steps of growing to so many keys.
    void reserve(std::int64_t keys) {
        if (const auto wanted = std::bit_ceil(static_cast<std::size_t>(keys) * 2); wanted > slots_.size()) {
            resize(wanted);
        }
    }

    void erase(const Key& key) {
        eraseIf(key, [](const Value&) { return true; });
    }

    /// `spent` gets the key's value, if there is one, and may change it.
    template <class Spent>
    void eraseIf(const Key& key, Spent spent) {
        std::size_t hole = slotFor(key);
        if (!slots_[hole].used || !spent(slots_[hole].value)) {
            return;
        }
        // Later entries of the cluster close the hole, so lookups never meet a tombstone.
        for (std::size_t index = wrap(hole + 1); slots_[index].used; index = wrap(index + 1)) {
            if (wrap(index - hashOf(slots_[index].key)) >= wrap(index - hole)) {
                slots_[hole] = std::move(slots_[index]);
                hole = index;
            }
        }
        slots_[hole].used = false;
        --size_;
    }

private:
    struct Slot {
        Value value{};
        Key key{};
        bool used = false;
    };

    [[nodiscard]] std::size_t wrap(std::size_t index) const { return index & mask_; }

    [[nodiscard]] std::size_t slotFor(const Key& key) const {
        std::size_t index = wrap(hashOf(key));
        while (slots_[index].used && slots_[index].key != key) {
            index = wrap(index + 1);
        }
        return index;
    }

    [[gnu::noinline]] void resize(std::size_t count) {
        std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(count));
        mask_ = slots_.size() - 1;
        for (Slot& slot : old) {
            if (slot.used) {
                slots_[slotFor(slot.key)] = std::move(slot);
            }
        }
    }

    std::vector<Slot> slots_ = std::vector<Slot>(8);
    std::size_t mask_ = slots_.size() - 1;
    std::size_t size_ = 0;
};

} // namespace rankscope
