// What the collective functions share: the frame around their three forms, and the reading of a root.
#pragma once

#include "app/rank/library/library.h"

/// The last parameters of a collective's function, and the same as a CollectiveStarter.
#define RS_STARTED MPI_Info info, MPI_Request *request, StartedAs start
#define RS_STARTER                                                                                           \
    CollectiveStarter {                                                                                      \
        caller, comm, info, request, start                                                                   \
    }

namespace rankscope::mpi {

struct CollectiveStarter {
    const Caller& caller;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Info info = MPI_INFO_NULL;
    MPI_Request* request = nullptr;
    StartedAs start = StartedAs::Blocking;

    /// `describe(library, communicator, call)` checks and sets the call's arguments.
    template <class Describe>
    [[gnu::flatten]] int operator()(Collective kind, CollectiveForm form, Describe describe) const {
        return callOn(caller, comm, [&](Library& mpi, const CommPointer& on) -> Outcome<> {
            if (start != StartedAs::Blocking) {
                return begin(mpi, on, kind, form, describe);
            }
            ProgramCollective call(*mpi.rank, on, kind, form);
            RS_TRY(describe(mpi, *on, call));
            return call.run();
        });
    }

private:
    template <class Describe>
    [[gnu::noinline]] Outcome<> begin(Library& mpi, const CommPointer& on, Collective kind,
                                      CollectiveForm form, Describe describe) const {
        std::unique_ptr<ProgramCollective> call = make(mpi, on, kind, form);
        RS_TRY(describe(mpi, *on, *call));
        return hand(mpi, std::move(call));
    }

    [[nodiscard, gnu::noinline]] std::unique_ptr<ProgramCollective>
    make(Library& mpi, const CommPointer& on, Collective kind, CollectiveForm form) const;
    /// Gives the program its request.
    [[gnu::noinline]] Outcome<> hand(Library& mpi, std::unique_ptr<ProgramCollective> call) const;
};

/// What a rank does in a collective that has a root.
enum class Role : std::uint8_t { Root, Other, None };

/// Checks the root, and sets it in the call.
Outcome<Role> takeRoot(const Comm& comm, int root, ProgramCollective& call);

/// Refuses MPI_IN_PLACE on an intercommunicator.
Outcome<> checkInPlace(const Comm& comm, const void* buffer);

} // namespace rankscope::mpi
