// Notes what works with this library, and what a conforming MPI may refuse. Each does nothing unless the
// program is checked.
#pragma once

#include "app/rank/library/library.h"

namespace rankscope::mpi {

/// The least that the standard lets MPI_TAG_UB be.
inline constexpr int kPortableTag = 32767;

[[gnu::cold, gnu::noinline]] void noteLargeTag(Library& mpi, int tag);
inline void notePortabilityOfTag(Library& mpi, int tag) {
    if (tag > kPortableTag && mpi.checker != nullptr) [[unlikely]] {
        noteLargeTag(mpi, tag);
    }
}

/// The library has the operation for the type.
[[gnu::noinline]] void notePortabilityOfOperation(Library& mpi, ReduceOp op, const Type& type);
void notePortabilityOfColour(Library& mpi, int colour);
/// For a function that may have been called by a name that MPI 3.0 has removed.
void notePortabilityOfName(Library& mpi, const Caller& caller);

} // namespace rankscope::mpi
