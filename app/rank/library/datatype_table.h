// The datatypes that a program holds handles to.
#pragma once

#include "app/rank/library/arguments.h"
#include "app/rank/library/handle_table.h"
#include "app/rank/mpi/types.h"
#include "core/base/flat_map.h"

#include <climits>

namespace rankscope::mpi {

class DatatypeTable {
public:
    DatatypeTable();

    Outcome<TypePointer> at(MPI_Datatype handle);

    /// Returns null unless `handle` is a predefined type of one element.
    [[nodiscard]] const TypePointer* basic(MPI_Datatype handle) const {
        const BasicEntry& entry = basics_[static_cast<std::uint8_t>(handle)];
        return entry.handle == handle && entry.type ? &entry.type : nullptr;
    }

    /// Checks a buffer's three arguments.
    Outcome<Data> data(const void* address, std::int64_t count, MPI_Datatype type);
    /// Does what data() does, and sets `data` in place.
    Outcome<> describe(const void* address, std::int64_t count, MPI_Datatype type, Data& data) {
        const TypePointer* const known = basic(type);
        if (known == nullptr || !isPlainBuffer(address, count)) [[unlikely]] {
            return describeFully(address, count, type, data);
        }
        data = {originOf(address), count, *known};
        return {};
    }

    /// Whether so many of a basic type may lie there, without a closer look.
    static bool isPlainBuffer(const void* address, std::int64_t count) {
        return static_cast<std::uint64_t>(count) <= INT_MAX &&
               (address != nullptr ? !inPlace(address) : count == 0);
    }

    /// A handle for the program to free, unless the type is predefined.
    MPI_Datatype handleFor(const TypePointer& type);
    Outcome<> free(MPI_Datatype handle);
    HandleTable<TypePointer>& derived() { return derived_; }

private:
    [[gnu::noinline]] Outcome<> describeFully(const void* address, std::int64_t count, MPI_Datatype type,
                                              Data& data);

    struct BasicEntry {
        MPI_Datatype handle = MPI_DATATYPE_NULL;
        TypePointer type;
    };

    std::array<BasicEntry, 256> basics_; ///< by the last byte of the handle
    FlatMap<std::uint64_t, TypePointer> predefined_;
    HandleTable<TypePointer> derived_{0xcc000000, ErrorClass::Type, "datatype"};
};

int numberOf(Combiner combiner);

} // namespace rankscope::mpi
