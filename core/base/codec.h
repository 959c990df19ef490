// The compact encoding of recordings and control messages. Integers are LEB128 varints, signed ones
// zigzagged; a container is its size and its items; a struct is the members that RS_FIELDS lists, in order.
#pragma once

#include "core/base/bytes.h"
#include "core/base/enum_names.h"

#include <array>
#include <concepts>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>

#define RS_FIELDS(...)                                                                                       \
    static constexpr std::string_view kFieldNames = #__VA_ARGS__;                                            \
    [[nodiscard]] auto fields() {                                                                            \
        return std::tie(__VA_ARGS__);                                                                        \
    }                                                                                                        \
    [[nodiscard]] auto fields() const {                                                                      \
        return std::tie(__VA_ARGS__);                                                                        \
    }

namespace rankscope {

template <class T>
concept HasFields = requires(const T& value) { value.fields(); };

template <class T>
concept Container = requires(T& items) { items.insert(items.end(), *items.begin()); };

/// Turns the bits of a signed number into a number that is small if its magnitude is.
constexpr std::uint64_t zigzag(std::uint64_t number) {
    return number << 1U ^ (0 - (number >> 63U));
}

constexpr std::uint64_t unzigzag(std::uint64_t bits) {
    return bits >> 1U ^ (0 - (bits & 1U));
}

/// Writes up to 10 bytes, and gives their end.
template <std::output_iterator<std::byte> Out>
Out writeVarint(Out out, std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) {
        *out++ = static_cast<std::byte>(value | 0x80U);
    }
    *out++ = static_cast<std::byte>(value);
    return out;
}

/// Appends to a byte vector.
class Encoder {
public:
    explicit Encoder(Bytes& out) : out_(&out) {}

    template <class... Values>
    void operator()(const Values&... values) {
        (put(values), ...);
    }

private:
    void putVarint(std::uint64_t value) { writeVarint(std::back_inserter(*out_), value); }

    void put(ByteView bytes) {
        putVarint(bytes.size());
        out_->insert(out_->end(), bytes.begin(), bytes.end());
    }
    void put(const Bytes& bytes) { put(ByteView(bytes)); }
    void put(const std::string& text) { put(std::as_bytes(std::span(text))); }

    template <class T>
    void put(const std::optional<T>& value) {
        put(value.has_value());
        if (value) {
            put(*value);
        }
    }

    template <class Enum>
    void put(const StoredByName<Enum>& value) {
        put(std::string(nameOf(value)));
    }

    template <class First, class Second>
    void put(const std::pair<First, Second>& pair) {
        (*this)(pair.first, pair.second);
    }

    template <class T, std::size_t size>
    void put(const std::array<T, size>& items) {
        std::apply(*this, items);
    }

    template <class... Kinds>
    void put(const std::variant<Kinds...>& value) {
        putVarint(value.index());
        std::visit(*this, value);
    }

    template <class T>
    void put(const T& value) {
        if constexpr (HasFields<T>) {
            std::apply(*this, value.fields());
        } else if constexpr (Container<T>) {
            putVarint(value.size());
            for (const auto& item : value) {
                put(item);
            }
        } else if constexpr (std::signed_integral<T>) {
            putVarint(zigzag(static_cast<std::uint64_t>(value)));
        } else if constexpr (!std::is_empty_v<T>) {
            putVarint(static_cast<std::uint64_t>(value));
        }
    }

    Bytes* out_;
};

/// Reads what an Encoder wrote. Any bytes are safe to read: after a fault ok() is false for good, and
/// further values come out as zero. A ByteView that is read points into the input.
class Decoder {
public:
    explicit Decoder(ByteView in) : in_(in) {}

    template <class... Values>
    void operator()(Values&... values) {
        (get(values), ...);
    }

    [[nodiscard]] bool ok() const { return ok_; }
    [[nodiscard]] bool atEnd() const { return in_.empty(); }
    [[nodiscard]] ByteView rest() const { return in_; }

    /// Reads a value that ends the input. Fields that its writer did not have yet keep their defaults.
    template <class T>
    void getLast(T& value) {
        if constexpr (HasFields<T>) {
            std::apply([this](auto&... field) { ((atEnd() ? void() : get(field)), ...); }, value.fields());
        } else {
            get(value);
        }
    }

    /// Reads the alternative `index` of a variant, which must have one of that number and end the input.
    template <class... Kinds>
    void getAlternative(std::variant<Kinds...>& value, std::size_t index) {
        std::size_t candidate = 0;
        if (!((candidate++ == index && (getLast(value.template emplace<Kinds>()), true)) || ...)) {
            fail();
        }
    }

private:
    void fail() {
        ok_ = false;
        in_ = {};
    }

    std::uint64_t getVarint() {
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 64 && !in_.empty(); shift += 7) {
            const auto byte = static_cast<std::uint64_t>(in_.front());
            in_ = in_.subspan(1);
            value |= (byte & 0x7FU) << shift;
            if (byte < 0x80) {
                return value;
            }
        }
        fail();
        return 0;
    }

    /// Every item takes a byte at least, so a larger count is a fault.
    std::size_t getCount() {
        const std::uint64_t count = getVarint();
        if (count > in_.size()) {
            fail();
            return 0;
        }
        return count;
    }

    ByteView getBytes() {
        const std::size_t size = getCount();
        return std::exchange(in_, in_.subspan(size)).first(size);
    }

    void get(ByteView& bytes) { bytes = getBytes(); }
    void get(Bytes& bytes) {
        const ByteView view = getBytes();
        bytes.assign(view.begin(), view.end());
    }
    void get(std::string& text) {
        const ByteView view = getBytes();
        text.assign(reinterpret_cast<const char*>(view.data()), view.size());
    }

    template <class T>
    void get(std::optional<T>& value) {
        value.reset();
        if (getVarint() != 0) {
            get(value.emplace(T())); // clang takes a nested struct for one without a default constructor
        }
    }

    template <class Enum>
    void get(StoredByName<Enum>& value) {
        std::string name;
        get(name);
        static_cast<std::optional<Enum>&>(value) = enumNamed<Enum>(name);
    }

    template <class First, class Second>
    void get(std::pair<First, Second>& pair) {
        (*this)(pair.first, pair.second);
    }

    template <class T, std::size_t size>
    void get(std::array<T, size>& items) {
        std::apply(*this, items);
    }

    template <class... Kinds>
    void get(std::variant<Kinds...>& value) {
        getAlternative(value, getVarint());
    }

    template <Container T>
    void getItem(T& items) {
        if constexpr (requires { typename T::mapped_type; }) {
            typename T::key_type key{};
            get(key);
            get(items[key]);
        } else {
            typename T::value_type item{};
            get(item);
            items.insert(items.end(), std::move(item));
        }
    }

    template <class T>
    void get(T& value) {
        if constexpr (HasFields<T>) {
            std::apply(*this, value.fields());
        } else if constexpr (Container<T>) {
            value.clear();
            for (std::size_t left = getCount(); left > 0 && ok_; --left) {
                getItem(value);
            }
        } else if constexpr (std::signed_integral<T>) {
            value = static_cast<T>(unzigzag(getVarint()));
        } else if constexpr (!std::is_empty_v<T>) {
            value = static_cast<T>(getVarint());
        }
    }

    ByteView in_;
    bool ok_ = true;
};

template <class T>
Bytes encoded(const T& value) {
    Bytes bytes;
    Encoder{bytes}(value);
    return bytes;
}

template <class T>
std::optional<T> decoded(ByteView bytes) {
    Decoder decoder(bytes);
    T value{};
    decoder.getLast(value);
    return decoder.ok() && !bytes.empty() ? std::optional<T>(std::move(value)) : std::nullopt;
}

} // namespace rankscope
