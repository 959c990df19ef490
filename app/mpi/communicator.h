// Groups and communicators. The engine knows only the ranks of the whole run, and a context for each.
#pragma once

#include "app/mpi/attributes.h"
#include "core/lab/topology.h"

namespace rankscope::mpi {

/// Its members' ranks in the run, in its own order.
using Group = std::vector<Rank>;

/// MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL.
int compareGroups(const Group& a, const Group& b);

/// MPI_UNDEFINED if `rank` is no member.
int placeIn(const Group& group, Rank rank);

struct Comm {
    /// `self` must be a member.
    Comm(Group ranks, Rank self, ContextId own);

    [[nodiscard]] int size() const { return static_cast<int>(members.size()); }

    /// The engine's name for a rank or MPI_PROC_NULL, and with `wildcard` for MPI_ANY_SOURCE.
    [[nodiscard]] Outcome<Rank> peer(int given, bool wildcard) const;
    /// The way back.
    [[nodiscard]] int placeOf(Rank peer) const;
    [[nodiscard]] Outcome<> checkRoot(int root) const;

    Group members;
    std::vector<int> places; ///< by rank in the run
    int rank;
    ContextId context;
    MPI_Comm handle = MPI_COMM_NULL;
    MPI_Errhandler handler = MPI_ERRORS_ARE_FATAL;
    std::string name;
    Attributes attributes;
    std::optional<std::vector<Axis>> grid;
};

/// It outlives its handle while a request uses it.
using CommPointer = Counted<Comm>;

} // namespace rankscope::mpi
