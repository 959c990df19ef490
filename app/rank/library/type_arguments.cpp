#include "app/rank/library/type_arguments.h"

#include "core/base/checked.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace rankscope::mpi {
namespace {

template <class Items>
std::string listText(const Items& items) {
    return fmt::format("[{}]", fmt::join(items, ", "));
}

/// An expression cannot hold a number beyond 2^60. In a type that can be made, such a one is without effect,
/// like the displacement of an empty block.
std::int64_t writable(std::int64_t number) {
    return Checked(number).valid() ? number : 0;
}

} // namespace

bool TypeArguments::heed(Outcome<> outcome) {
    if (outcome_) {
        outcome_ = std::move(outcome);
    }
    return outcome_.has_value();
}

void TypeArguments::keep(std::int64_t value, As as) {
    if (large_ && as != As::Integer) {
        contents_.counts.push_back(value);
    } else if (as == As::Displacement) {
        contents_.addresses.push_back(value);
    } else {
        contents_.integers.push_back(static_cast<int>(value));
    }
}

void TypeArguments::keepList(const Numbers& values, As as) {
    for (const std::int64_t value : values) {
        keep(value, as);
    }
    Numbers written(values.size());
    std::ranges::transform(values, written.begin(), writable);
    arguments_.push_back(unnamed_ ? "" : listText(written));
}

void TypeArguments::keepAsGiven(Kind kind, std::size_t count) {
    for (int& value : std::span(contents_.integers).last(count)) {
        value = interface_->outward(kind, value);
    }
}

TypeArguments::Numbers TypeArguments::counts(const Counts& values) {
    Numbers read = list(values);
    if (const auto least = std::ranges::min_element(read); least != read.end()) {
        heed(ofItem(values.items, least - read.begin(), checkCount(*least)));
    }
    return read;
}

void TypeArguments::lists(std::int64_t length, As as) {
    length_ = heed(checkCount(length, as == As::Integer ? ErrorClass::Dims : ErrorClass::Count)) ? length : 0;
    keep(length, as);
}

std::int64_t TypeArguments::number(std::int64_t value, As as) {
    keep(value, as);
    if (!unnamed_) {
        arguments_.push_back(std::to_string(writable(value)));
    }
    return value;
}

std::int64_t TypeArguments::count(std::int64_t value) {
    heed(checkCount(value));
    return number(value);
}

std::int64_t TypeArguments::rank(std::int64_t value, std::int64_t size) {
    if (size > 0 && (value < 0 || value >= size)) {
        heed(blaming({value}, refuse(ErrorClass::Rank, "there is no rank {} among {}", value, size)));
    }
    return number(value, As::Integer);
}

types::Order TypeArguments::order(int value) {
    if (value != MPI_ORDER_C && value != MPI_ORDER_FORTRAN) {
        heed(blaming({value}, refuse(ErrorClass::Arg, "{} is no order", value)));
    }
    const types::Order order = value == MPI_ORDER_C ? types::Order::C : types::Order::Fortran;
    keep(value, As::Integer);
    keepAsGiven(Kind::Order, 1);
    arguments_.emplace_back(nameOf(order));
    return order;
}

std::vector<types::Distribution> TypeArguments::distributions(const List<int>& values) {
    std::vector<types::Distribution> read;
    std::vector<std::string_view> names;
    for (const std::int64_t value : list(values, As::Integer)) {
        if (value < MPI_DISTRIBUTE_BLOCK || value > MPI_DISTRIBUTE_NONE) {
            heed(refuse(ErrorClass::Arg, "{} is no distribution", value));
        }
        names.push_back(
            nameOf(read.emplace_back(static_cast<types::Distribution>(value - MPI_DISTRIBUTE_BLOCK))));
    }
    keepAsGiven(Kind::Distribution, read.size());
    arguments_.back() = listText(names);
    return read;
}

TypeArguments::Numbers TypeArguments::distributionArguments(const List<int>& values) {
    Numbers read = list(values, As::Integer);
    keepAsGiven(Kind::Darg, read.size());
    std::ranges::replace(read, MPI_DISTRIBUTE_DFLT_DARG, types::kDefaultArgument);
    arguments_.back() = listText(read);
    return read;
}

Datatype TypeArguments::keepType(MPI_Datatype handle, std::string& text) {
    const Outcome<TypePointer> type = types_->at(handle);
    if (!type) {
        heed(Refusal(type.error()));
        return types::byte();
    }
    unnamed_ = unnamed_ || (*type)->expression.empty() || text.size() > kLongestExpression;
    if (!unnamed_) {
        text.append(text.empty() ? "" : ", ").append((*type)->expression);
    }
    return contents_.types.emplace_back(*type)->layout;
}

Datatype TypeArguments::type(MPI_Datatype handle) {
    std::string unused;
    return keepType(handle, unnamed_ ? unused : arguments_.emplace_back());
}

std::vector<Datatype> TypeArguments::types(const List<int>& handles) {
    std::vector<Datatype> read;
    std::string text;
    const std::int64_t count = heed(need(handles.items, length_)) ? length_ : 0;
    read.reserve(count);
    for (std::int64_t index = 0; index < count; ++index) {
        const bool wasRight = outcome_.has_value();
        read.push_back(keepType(handles[index], text));
        if (wasRight && !outcome_) {
            outcome_ = ofItem(handles.items, index, std::move(outcome_));
        }
    }
    arguments_.push_back("[" + text + "]");
    return read;
}

Outcome<TypePointer> TypeArguments::finish(const Result<Datatype>& layout) {
    if (!layout) {
        return refuse(ErrorClass::Arg, "{}", layout.error().message);
    }
    std::string expression = unnamed_ ? "" : fmt::format("{}({})", constructor_, fmt::join(arguments_, ", "));
    if (expression.size() > kLongestExpression) {
        expression = {};
    }
    return TypePointer::make(Type{*layout, std::move(expression), std::move(contents_)});
}

} // namespace rankscope::mpi
