// The requests that a program holds handles to.
#pragma once

#include "app/rank/library/handle_table.h"
#include "app/rank/library/status.h"

namespace rankscope::mpi {

/// Checks and sets the peer, the tag and the communicator of an operation whose kind is set.
Outcome<> addressOperation(Operation& operation, int peer, int tag, const CommPointer& comm);

/// Wherever a function takes a status, that is null if it is ignored.
class RequestTable {
public:
    explicit RequestTable(PointToPoint& transfers) : transfers_(&transfers) {}

    /// Has `fill` describe a new request, which then begins unless it is persistent.
    template <class Fill>
    Outcome<> add(MPI_Request* handle, Fill fill) {
        const auto [made, request] = handles_.make();
        Outcome<> outcome = fill(*request);
        if (outcome) {
            outcome = launch(*request, handle);
        }
        if (outcome) {
            *handle = made;
        } else {
            handles_.remove(made);
        }
        return outcome;
    }

    /// It has begun.
    MPI_Request add(std::unique_ptr<CompoundRequest> compound);
    MPI_Request addPersistent(std::unique_ptr<CompoundRequest> compound);
    MPI_Request addSent(const PlainOperation& send, const SentAtOnce& sent);
    MPI_Request beginReceive(const PlainOperation& receive, StepNumber step);

    /// Returns null if no request has this handle.
    UserRequest* find(MPI_Request handle) { return handles_.find(handle); }
    Outcome<UserRequest*> at(MPI_Request handle) { return handles_.at(handle); }
    /// Null for MPI_REQUEST_NULL, and for a persistent request that has not been started.
    Outcome<UserRequest*> active(MPI_Request handle);

    /// Waits for the request, and frees the handle unless the request is persistent.
    [[gnu::noinline]] Outcome<> finish(MPI_Request& handle, MPI_Status* status);

    /// The same for the leading requests that are plain and succeed. It gives their number, and leaves the
    /// rest to finish(). With `several`, it also sets each MPI_ERROR.
    [[gnu::noinline]] int finishPlain(std::span<MPI_Request> handles, MPI_Status* statuses, bool several);

    /// What finish() will give for a request that is complete, null or inactive.
    [[gnu::noinline]] Outcome<> inspect(MPI_Request handle, MPI_Status* status);
    Outcome<> free(MPI_Request& handle);
    HandleTable<UserRequest>& handles() { return handles_; }
    /// For a handle that was freed before its request was done with it.
    void remove(MPI_Request handle) { handles_.remove(handle); }

private:
    Outcome<> launch(UserRequest& request, const MPI_Request* handle);

    PointToPoint* transfers_;
    HandleTable<UserRequest> handles_{0xac000000, ErrorClass::Request, "request"};
};

} // namespace rankscope::mpi
