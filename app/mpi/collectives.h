// The blocking collectives, as the engine's own messages in a context beside the communicator's. None of them
// depends on a send being buffered. Ranks here are those of the communicator.
#pragma once

#include "app/mpi/communicator.h"
#include "app/mpi/transport.h"

namespace rankscope::mpi {

/// Sets `inOut` to `in` op `inOut`.
struct Reduction {
    MPI_Op builtIn = MPI_OP_NULL;
    MPI_User_function* function = nullptr;
    bool commutes = true;
    MPI_Datatype type = MPI_DATATYPE_NULL; ///< as the program has named it

    void operator()(const Data& in, const Data& inOut) const;
};

/// A part of a buffer for each rank.
using Parts = std::vector<Data>;

class Team {
public:
    /// `kind` is its messages' tag, so that ranks in different collectives wait for each other, and say so.
    Team(Transport& transport, const Comm& comm, Collective kind);

    [[nodiscard]] int rank() const { return comm_->rank; }
    [[nodiscard]] int size() const { return comm_->size(); }

    /// Dissemination. `nothing` is data of no bytes.
    Outcome<> barrier(const Data& nothing);
    /// Down a binomial tree.
    Outcome<> broadcast(const Data& data, int root);
    /// Straight to and from the root, which alone has `parts`.
    Outcome<> gather(const Data& own, const Parts& parts, int root);
    Outcome<> scatter(const Parts& parts, const Data& own, int root);
    /// Around a ring. The rank's own part is in place.
    Outcome<> allgather(const Parts& parts);
    /// All at once.
    Outcome<> alltoall(const Parts& sent, const Parts& received);
    /// Up a binomial tree, in the order of the ranks unless the operation commutes. Only the root has a
    /// `result`.
    Outcome<> reduce(const Data& own, const Data& result, const Reduction& reduction, int root);
    /// Along a chain.
    Outcome<> scan(const Data& own, const Data& result, const Reduction& reduction, bool inclusive);

private:
    Team& send(const Data& data, int to);
    Team& receive(const Data& data, int from);
    /// For all that those two have begun.
    Outcome<> wait();
    [[nodiscard]] int around(int rank) const { return (rank % size() + size()) % size(); }

    Transport* transport_;
    const Comm* comm_;
    Tag tag_;
    bool
        exact_; ///< a short message is an error. In the others MPICH lets it pass, and programs rely on that.
    std::vector<Request*> requests_;
};

} // namespace rankscope::mpi
