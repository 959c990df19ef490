// MPICH's layout of MPI_Status.
#pragma once

#include "app/rank/library/arguments.h"
#include "app/rank/mpi/point_to_point.h"

namespace rankscope::mpi {

inline std::int64_t bytesIn(const MPI_Status& status) {
    return std::int64_t{static_cast<std::uint32_t>(status.count_hi_and_cancelled) >> 1U} << 32U |
           static_cast<std::uint32_t>(status.count_lo);
}

inline void setBytes(MPI_Status& status, std::int64_t bytes) {
    status.count_lo = static_cast<int>(bytes);
    status.count_hi_and_cancelled =
        static_cast<int>(bytes >> 32U << 1U) | (status.count_hi_and_cancelled & 1);
}

inline bool wasCancelled(const MPI_Status& status) {
    return (status.count_hi_and_cancelled & 1) != 0;
}

inline void setCancelled(MPI_Status& status, bool cancelled) {
    status.count_hi_and_cancelled = (status.count_hi_and_cancelled & ~1) | (cancelled ? 1 : 0);
}

inline bool isIgnored(const MPI_Status* status) {
    return reinterpret_cast<std::uintptr_t>(status) == 1;
}

/// Null for MPI_STATUS_IGNORE.
inline Outcome<MPI_Status*> wantedStatus(MPI_Status* given) {
    RS_TRY(need(given));
    return isIgnored(given) ? nullptr : given;
}

/// The status of a null or inactive request. `target` may be null.
inline void giveEmptyStatus(MPI_Status* target) {
    if (target != nullptr) {
        *target = {0, 0, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS};
    }
}

/// It leaves MPI_ERROR alone, which is only for the calls that complete several requests.
inline void writeStatus(const Completion& found, MPI_Status& target) {
    const int special = found.source == kNullRank ? MPI_PROC_NULL : MPI_ANY_SOURCE;
    target.MPI_SOURCE = found.source >= 0 || found.programsOwn ? found.source : special;
    target.MPI_TAG = found.tag;
    target.count_hi_and_cancelled = 0;
    setBytes(target, found.bytes);
    setCancelled(target, found.cancelled);
}

/// Runs `body(a Completion to set)`, and writes that to `target`. Both are null if the status is ignored.
template <class Body>
Outcome<> withStatus(MPI_Status* target, Body body) {
    Completion found;
    Outcome<> outcome = body(target != nullptr ? &found : nullptr);
    if (target != nullptr) {
        writeStatus(found, *target);
    }
    return outcome;
}

/// Fails with the transfer's own error. `target` may be null.
inline Outcome<> giveStatus(const Comm& comm, const Status& status, MPI_Status* target) {
    return withStatus(target, [&](Completion* found) { return complete(comm, status, found); });
}

} // namespace rankscope::mpi
