#include "core/lab/operands.h"

#include "core/base/flat_map.h"
#include "core/run/rma/accumulate.h"

#include <fmt/format.h>

#include <complex>

namespace rankscope {

struct Operands::Number {
    std::string_view name;
    Arithmetic arithmetic;
    void (*store)(std::byte* to, std::int64_t value);
    /// By value, since a long double has padding and zero has two signs. Gives the index of the first that
    /// differs.
    std::int64_t (*mismatch)(const std::byte* a, const std::byte* b, std::int64_t count);
    std::string (*text)(const std::byte* element);
};

namespace {

template <class T>
T load(const std::byte* from) {
    T value{};
    std::memcpy(&value, from, sizeof value);
    return value;
}

/// `Plain` is what a whole number is converted to first.
template <class T, class Plain = T>
constexpr Operands::Number numberOf(std::string_view name) {
    return {name, combine<T>,
            [](std::byte* to, std::int64_t value) {
                const auto element = static_cast<T>(static_cast<Plain>(value));
                std::memcpy(to, &element, sizeof element);
            },
            [](const std::byte* a, const std::byte* b, std::int64_t count) {
                std::int64_t index = 0;
                while (index < count && load<T>(a + index * sizeof(T)) == load<T>(b + index * sizeof(T))) {
                    ++index;
                }
                return index;
            },
            [](const std::byte* element) {
                if constexpr (std::floating_point<Plain>) {
                    return fmt::format("{}", load<Plain>(element));
                } else {
                    return std::to_string(static_cast<std::int64_t>(load<Plain>(element)));
                }
            }};
}

/// A lab's types have the sizes of 64-bit Linux, so the C types that differ elsewhere are not used.
constexpr std::array kNumbers{
    numberOf<std::byte, std::uint8_t>("byte"),
    numberOf<std::int8_t>("char"),
    numberOf<std::int8_t>("signed_char"),
    numberOf<std::int8_t>("int8"),
    numberOf<std::int16_t>("short"),
    numberOf<std::int16_t>("int16"),
    numberOf<std::int32_t>("int"),
    numberOf<std::int32_t>("int32"),
    numberOf<std::int64_t>("long"),
    numberOf<std::int64_t>("long_long"),
    numberOf<std::int64_t>("int64"),
    numberOf<std::uint8_t>("unsigned_char"),
    numberOf<std::uint8_t>("uint8"),
    numberOf<std::uint16_t>("unsigned_short"),
    numberOf<std::uint16_t>("uint16"),
    numberOf<std::uint32_t>("unsigned"),
    numberOf<std::uint32_t>("uint32"),
    numberOf<std::uint64_t>("unsigned_long"),
    numberOf<std::uint64_t>("unsigned_long_long"),
    numberOf<std::uint64_t>("uint64"),
    numberOf<bool>("bool"),
    numberOf<float>("float"),
    numberOf<double>("double"),
    numberOf<long double>("long_double"),
    numberOf<std::complex<float>, float>("float_complex"),
    numberOf<std::complex<double>, double>("double_complex"),
    numberOf<std::complex<long double>, long double>("long_double_complex"),
};

const Operands::Number* findNumber(const BasicType& element) {
    const auto* const found = std::ranges::find(kNumbers, element.name, &Operands::Number::name);
    const bool fits = !element.name.starts_with("long_double") || sizeof(long double) == 16;
    return found != kNumbers.end() && fits ? found : nullptr;
}

std::int64_t operandOf(ReduceOp op, std::uint64_t bits) {
    switch (op) {
    case ReduceOp::Prod: return bits % 2 == 0 ? 1 : -1;
    case ReduceOp::Land: return bits % 8 != 0 ? 1 : 0;
    case ReduceOp::Lor: return bits % 8 == 0 ? 1 : 0;
    case ReduceOp::Lxor: return static_cast<std::int64_t>(bits % 2);
    case ReduceOp::Compose:
        return static_cast<std::int64_t>(bits >> 32U | 0x10000U); // an odd factor loses nothing
    default: return static_cast<std::int64_t>(bits % 100); // a float holds the sum of 65,536 of them exactly
    }
}

} // namespace

const BasicType* onlyElementOf(const Datatype& type) {
    return type.size() > 0 && type.elementAt(0).sameUntil >= type.size() ? type.elementAt(0).type : nullptr;
}

bool Operands::exist(const BasicType& element, ReduceOp op) {
    const Number* const number = findNumber(element);
    return number != nullptr && number->arithmetic(op, nullptr, nullptr, 0);
}

Arithmetic Operands::arithmeticOf(const BasicType& element) {
    const Number* const number = findNumber(element);
    return number != nullptr ? number->arithmetic : nullptr;
}

Operands::Operands(const BasicType& element, ReduceOp op, std::uint32_t key)
    : number_(findNumber(element)),
      element_(Datatype(element)),
      op_(op),
      size_(element.size),
      table_(2 * kPeriod * size_) {
    for (std::int64_t index = 0; index < 2 * kPeriod; ++index) {
        number_->store(&table_[index * size_], operandOf(op, mixBits(key, index % kPeriod)));
    }
}

ByteView Operands::periodOf(Rank place, std::int64_t first) const {
    // The square keeps the sum over a whole period of ranks from being the same in each element.
    const std::int64_t start = (first + std::int64_t{place} * place + place / kPeriod) % kPeriod;
    return ByteView(table_).subspan(start * size_, kPeriod * size_);
}

void Operands::fill(Segment target, Rank place) const {
    const ByteView period = periodOf(place, 0);
    while (target.position() < target.size()) {
        target.unpack(
            period.first(std::min<std::int64_t>(std::ssize(period), target.size() - target.position())));
    }
}

std::optional<Operands::Difference> Operands::check(Segment result, Rank places, std::int64_t first) const {
    const std::int64_t count = std::min(kPeriod, result.size() / size_);
    const ByteView last = periodOf(places - 1, first);
    Bytes expected(last.begin(), last.end());
    for (Rank place = places - 1; place-- > 0;) {
        number_->arithmetic(op_, periodOf(place, first).data(), expected.data(), count);
    }
    Bytes found(expected.size());
    while (result.position() < result.size()) {
        const std::int64_t done = result.position() / size_;
        const std::int64_t next = std::min(kPeriod, result.size() / size_ - done);
        result.pack(std::span(found).first(next * size_));
        if (const std::int64_t index = number_->mismatch(expected.data(), found.data(), next); index < next) {
            return Difference{done + index, number_->text(&expected[index * size_]),
                              number_->text(&found[index * size_])};
        }
    }
    return std::nullopt;
}

void Operands::combine(Segment in, Segment inOut) const {
    Bytes packed(in.isOneBlock() ? 0 : in.size());
    in.pack(packed);
    accumulate({&element_, number_->arithmetic}, op_, in.isOneBlock() ? in.block() : ByteView(packed), inOut);
}

} // namespace rankscope
