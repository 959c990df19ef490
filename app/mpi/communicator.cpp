#include "app/mpi/communicator.h"

#include <algorithm>

namespace rankscope::mpi {

int compareGroups(const Group& a, const Group& b) {
    if (a == b) {
        return MPI_IDENT;
    }
    return std::ranges::is_permutation(a, b) ? MPI_SIMILAR : MPI_UNEQUAL;
}

int placeIn(const Group& group, Rank rank) {
    const auto found = std::ranges::find(group, rank);
    return found != group.end() ? static_cast<int>(found - group.begin()) : MPI_UNDEFINED;
}

Comm::Comm(Group ranks, Rank self, ContextId own)
    : members(std::move(ranks)),
      places(std::ranges::max(members) + 1),
      rank(placeIn(members, self)),
      context(own) {
    for (int place = 0; place < size(); ++place) {
        places[members[place]] = place;
    }
}

Outcome<Rank> Comm::peer(int given, bool wildcard) const {
    if (given >= 0 && given < size()) {
        return members[given];
    }
    if (given == MPI_PROC_NULL || (wildcard && given == MPI_ANY_SOURCE)) {
        return given == MPI_PROC_NULL ? kNullRank : kAnySource;
    }
    return refuse(MPI_ERR_RANK, "the rank is {}, and the communicator has 0 to {}", given, size() - 1);
}

int Comm::placeOf(Rank peer) const {
    if (peer < 0) {
        return peer == kNullRank ? MPI_PROC_NULL : MPI_ANY_SOURCE;
    }
    return places[peer];
}

Outcome<> Comm::checkRoot(int root) const {
    return root >= 0 && root < size()
               ? Outcome<>()
               : refuse(MPI_ERR_ROOT, "the root is {}, and the communicator has 0 to {}", root, size() - 1);
}

} // namespace rankscope::mpi
