// A program's datatypes, and the buffers that they describe.
#pragma once

#include "app/rank/mpi/attributes.h"
#include "core/collective/arithmetic.h"
#include "core/datatype/segment.h"

namespace rankscope::mpi {

struct Type;

/// A type outlives its handle while a request or another type uses it.
using TypePointer = Counted<Type>;

/// The constructor that has made a type.
enum class Combiner : std::uint8_t {
    Named,
    Dup,
    Contiguous,
    Vector,
    Hvector,
    Indexed,
    Hindexed,
    IndexedBlock,
    HindexedBlock,
    Struct,
    Subarray,
    Darray,
    F90Real,
    F90Complex,
    F90Integer,
    Resized,
};

/// A constructor's arguments, as MPI_Type_get_contents gives them.
struct Contents {
    Combiner combiner = Combiner::Named;
    std::vector<int> integers;
    std::vector<std::int64_t> addresses;
    std::vector<std::int64_t> counts;
    std::vector<TypePointer> types;
};

struct Type {
    Datatype layout;
    std::string
        expression; ///< as a lab would write it; empty if that is too long, or nothing watches the rank
    Contents contents;
    std::optional<TypeProgram> program; ///< once it is committed
    std::optional<Handle> handle;       ///< the first that the program got, until it frees that
    bool predefined = false;
    Arithmetic arithmetic = nullptr;
    std::string name;
    Attributes attributes;
    std::optional<TypeId> id;               ///< in the recording, once it has been used
    std::string_view standardName;          ///< of a named type, whatever the program calls it
    TypePointer packed;                     ///< see packedForm()
    std::optional<std::uint8_t> rmaElement; ///< see rmaElementOf()
};

/// Calls `visit(member type, how many of it)` for the parts of one item of a derived type, in order.
template <class Visit>
void forEachMember(const Type& type, Visit visit) {
    const Contents& contents = type.contents;
    if (contents.combiner != Combiner::Struct) {
        const Type& member = *contents.types.front();
        visit(member, type.layout.size() / member.layout.size());
        return;
    }
    for (std::size_t index = 0; index < contents.types.size(); ++index) {
        visit(*contents.types[index],
              contents.counts.empty() ? contents.integers[index + 1] : contents.counts[index + 1]);
    }
}

/// A longer expression is left out of a recording, and so are the layout and the checks of its type.
inline constexpr std::size_t kLongestExpression = std::size_t{16} << 20;

/// The same basic types in the same order, without gaps: what a buffered copy holds.
Outcome<TypePointer> packedForm(const TypePointer& type);

/// `count` of a committed type at an address.
struct Data {
    Origin origin{};
    std::int64_t count = 0;
    TypePointer type;

    [[nodiscard]] Segment segment() const { return {origin, count, *type->program}; }
    [[nodiscard]] std::int64_t bytes() const { return count * type->layout.size(); }
    [[nodiscard]] void* address() const { return segment().address(0); }
};

/// Data in memory of the library's own.
struct Scratch : Data {
    Buffer memory;

    /// Copies the data into the packedForm() of its type.
    static Outcome<Scratch> packedCopyOf(const Data& data);
};

/// Checks that `count` of the type may lie at the address, and sets `data`. Filling it in place spares the
/// hot path a copy.
Outcome<> describeData(const void* address, std::int64_t count, const TypePointer& type, Data& data);

/// How many basic elements the first `bytes` of a stream of `type` hold whole.
std::int64_t elementsIn(const Datatype& type, std::int64_t bytes);

} // namespace rankscope::mpi
