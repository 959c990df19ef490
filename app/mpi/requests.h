// A program's sends, receives and probes, and the requests that it holds for them.
#pragma once

#include "app/mpi/communicator.h"
#include "app/mpi/transport.h"

namespace rankscope::mpi {

enum class Way : std::uint8_t { Receive, Standard, Buffered, Synchronous, Ready };

/// A send or receive whose arguments have been checked.
struct Operation {
    Way way = Way::Receive;
    Data data;
    Rank peer = kNullRank;
    Tag tag = 0;
    CommPointer comm;
    MessageId claimed; ///< by a matched probe

    /// `way` is that of a receive for a probe, which has no data.
    static Outcome<Operation> checked(Way way, Data data, int peer, int tag, CommPointer comm);

    [[nodiscard]] Envelope pattern() const { return {comm->context, peer, tag}; }
    /// The step of a lab that is nearest to it.
    [[nodiscard]] Op op(bool blocking) const;
};

struct UserRequest {
    Operation operation;
    bool persistent = false;
    bool active = false;
    Request* engine = nullptr; ///< null for a buffered send, which is complete from the start

    [[nodiscard]] bool complete() const { return engine == nullptr || engine->complete(); }
};

std::int64_t bytesIn(const MPI_Status& status);
void setBytes(MPI_Status& status, std::int64_t bytes);
bool wasCancelled(const MPI_Status& status);
void setCancelled(MPI_Status& status, bool cancelled);

/// Null for MPI_STATUS_IGNORE.
Outcome<MPI_Status*> wantedStatus(MPI_Status* given);
/// That of a null or inactive request. `target` may be null, as below.
void giveEmptyStatus(MPI_Status* target);
/// For a status with an error.
Refusal refusalOf(const Status& status);
/// Fails with the transfer's own error.
Outcome<> giveStatus(const Operation& operation, const Status& status, MPI_Status* target);

class UserRequests {
public:
    explicit UserRequests(Transport& transport) : transport_(&transport) {}

    Outcome<> start(UserRequest& request);
    /// Waits for it if it has to.
    Outcome<> finish(UserRequest& request, MPI_Status* status);

    /// A blocking call's own: announces it, starts it and finishes it.
    Outcome<> carryOut(UserRequest& request, MPI_Status* status);
    /// Gives it a handle, and announces and starts it unless it is persistent.
    Outcome<> add(UserRequest request, MPI_Request* handle);

    Outcome<UserRequest*> at(MPI_Request handle) { return handles_.at(handle); }
    /// Null for MPI_REQUEST_NULL, and for a persistent request that has not been started.
    Outcome<UserRequest*> active(MPI_Request handle);
    /// Like finish(), and frees the handle unless the request is persistent.
    Outcome<> finish(MPI_Request& handle, MPI_Status* status);
    Outcome<> free(MPI_Request& handle);

    /// Only its size is used: the copies have memory of their own, and so never lie in each other's way.
    std::optional<std::span<std::byte>> attached;

private:
    Outcome<> sendBuffered(const Operation& send);

    Transport* transport_;
    Handles<UserRequest> handles_{0xac000000, MPI_ERR_REQUEST, "request"};
};

} // namespace rankscope::mpi
