// A program's datatypes, and the buffers that they describe.
#pragma once

#include "app/mpi/arithmetic.h"
#include "app/mpi/attributes.h"
#include "core/base/flat_map.h"
#include "core/datatype/segment.h"
#include "core/events/vocabulary.h"

namespace rankscope::mpi {

struct Type;

/// A type outlives its handle while a request or another type uses it.
using TypePointer = Counted<Type>;

/// A constructor's arguments, as MPI_Type_get_contents gives them.
struct Contents {
    int combiner = MPI_COMBINER_NAMED;
    std::vector<int> integers;
    std::vector<MPI_Aint> addresses;
    std::vector<MPI_Count> counts;
    std::vector<TypePointer> types;
};

struct Type {
    Datatype layout;
    std::string expression; ///< as a lab would write it; empty if that is too long
    Contents contents;
    std::optional<TypeProgram> program; ///< once it is committed
    MPI_Datatype handle = MPI_DATATYPE_NULL;
    bool predefined = false;
    Arithmetic arithmetic = nullptr;
    std::string name;
    Attributes attributes;
    std::optional<TypeId> id; ///< in the recording, once it has been used
    TypePointer packed;       ///< see packedForm()
};

/// A longer expression is left out of a recording, and so are the layout and the checks of its type.
inline constexpr std::size_t kLongestExpression = std::size_t{16} << 20;

/// The same basic types in the same order, without gaps: what a buffered copy holds.
Outcome<TypePointer> packedForm(const TypePointer& type);

inline bool inPlace(const void* address) {
    return reinterpret_cast<std::intptr_t>(address) == -1;
}

/// `count` of a committed type at an address.
struct Data {
    Origin origin{};
    std::int64_t count = 0;
    TypePointer type;

    [[nodiscard]] Segment segment() const { return {origin, count, *type->program}; }
    [[nodiscard]] std::int64_t bytes() const { return count * type->layout.size(); }
    [[nodiscard]] void* address() const { return segment().address(0); }

    /// `items` of the same type, from the item `first` on.
    [[nodiscard]] Data part(std::int64_t first, std::int64_t items) const {
        return {originOf(address(), -first * type->layout.extent()), items, type};
    }
};

/// Data in memory of the library's own.
struct Scratch : Data {
    Buffer memory;

    static Outcome<Scratch> make(std::int64_t count, const TypePointer& type);
    static Outcome<Scratch> copyOf(const Data& data);
    /// In the packedForm() of its type.
    static Outcome<Scratch> packedCopyOf(const Data& data);
};

/// Fails as a receive would if `to` is too small.
Outcome<> copyData(const Data& from, const Data& to);

class Types {
public:
    Types();

    Outcome<TypePointer> at(MPI_Datatype handle);

    /// Null unless it is a predefined type of one element.
    [[nodiscard]] const TypePointer* basic(MPI_Datatype handle) const {
        const BasicEntry& entry = basics_[static_cast<std::uint8_t>(handle)];
        return entry.handle == handle && entry.type ? &entry.type : nullptr;
    }

    Outcome<Data> data(const void* address, std::int64_t count, MPI_Datatype type);
    /// The like, into `data` where it lies.
    Outcome<> describe(const void* address, std::int64_t count, MPI_Datatype type, Data& data);

    /// A handle for the program to free, unless the type is predefined.
    MPI_Datatype handleFor(const TypePointer& type);
    Outcome<> free(MPI_Datatype handle);

private:
    template <class T>
    void addBasic(MPI_Datatype handle, const char* name, const char* basic);
    template <class Value, class Index>
    void addPair(MPI_Datatype handle, const char* name, const char* value, const char* index);
    void addPredefined(MPI_Datatype handle, const char* name, const std::string& expression,
                       Arithmetic arithmetic);

    struct BasicEntry {
        MPI_Datatype handle = MPI_DATATYPE_NULL;
        TypePointer type;
    };

    std::array<BasicEntry, 256> basics_; ///< by the last byte of the handle
    FlatMap<std::uint64_t, TypePointer> predefined_;
    Handles<TypePointer> derived_{0xcc000000, MPI_ERR_TYPE, "datatype"};
};

} // namespace rankscope::mpi
