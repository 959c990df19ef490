// Sends and receives.
#include "app/mpi/library.h"

namespace rankscope::mpi {
namespace {

/// One side's arguments, as the program has given them.
struct Arguments {
    Way way = Way::Receive;
    const void* buffer = nullptr;
    MPI_Count count = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int peer = MPI_PROC_NULL;
    int tag = 0;

    [[nodiscard]] Outcome<UserRequest> checked(Library& mpi, const CommPointer& comm) const {
        // The null process needs no buffer, so any address will do.
        RS_ASSIGN(Data data,
                  mpi.types.data(peer == MPI_PROC_NULL && buffer == nullptr ? this : buffer, count, type));
        RS_ASSIGN(Operation operation, Operation::checked(way, std::move(data), peer, tag, comm));
        return UserRequest{std::move(operation)};
    }
};

int transfer(const Caller& caller, const Arguments& side, MPI_Comm handle, MPI_Status* status) {
    return callOn(caller, handle, [&](Library& mpi, const CommPointer& comm) -> Outcome<> {
        RS_ASSIGN(UserRequest request, side.checked(mpi, comm));
        RS_ASSIGN(MPI_Status* const target, wantedStatus(status));
        return mpi.requests->carryOut(request, target);
    });
}

int begin(const Caller& caller, const Arguments& side, MPI_Comm handle, bool persistent, MPI_Request* made) {
    return callOn(caller, handle, [&](Library& mpi, const CommPointer& comm) -> Outcome<> {
        RS_ASSIGN(UserRequest request, side.checked(mpi, comm));
        request.persistent = persistent;
        return mpi.requests->add(std::move(request), made);
    });
}

/// `replacing`: both sides have the same buffer.
int exchange(const Caller& caller, const Arguments& sent, const Arguments& received, bool replacing,
             MPI_Comm handle, MPI_Status* status) {
    return callOn(caller, handle, [&](Library& mpi, const CommPointer& comm) -> Outcome<> {
        RS_ASSIGN(UserRequest send, sent.checked(mpi, comm));
        RS_ASSIGN(UserRequest receive, received.checked(mpi, comm));
        RS_ASSIGN(MPI_Status* const target, wantedStatus(status));
        Scratch copy;
        if (replacing && sent.peer != MPI_PROC_NULL) {
            RS_ASSIGN(copy, Scratch::packedCopyOf(send.operation.data));
            send.operation.data = static_cast<const Data&>(copy);
        }
        mpi.transport->announce(Op::Sendrecv);
        RS_TRY(mpi.requests->start(receive));
        RS_TRY(mpi.requests->start(send));
        Outcome<> outcome = mpi.requests->finish(receive, target);
        RS_TRY(mpi.requests->finish(send, nullptr));
        return outcome;
    });
}

int attach(const Caller& caller, void* buffer, MPI_Count size) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        RS_TRY(checkCount(size, MPI_ERR_ARG));
        if (mpi.requests->attached) {
            return refuse(MPI_ERR_BUFFER, "a buffer is attached already");
        }
        mpi.requests->attached = std::span(static_cast<std::byte*>(buffer), size);
        return {};
    });
}

template <class Count>
int detach(const Caller& caller, void* address, Count* size) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        const std::span<std::byte> buffer = mpi.requests->attached.value_or(std::span<std::byte>());
        RS_TRY(give(static_cast<void**>(address), buffer.data()));
        RS_TRY(giveSize(size, std::ssize(buffer)));
        mpi.transport->announce(Op::Wait);
        mpi.transport->awaitBuffered();
        mpi.requests->attached.reset();
        return {};
    });
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and a type
/// The blocking, the non-blocking and the persistent send of one mode.
#define RS_SENDS(blocking, immediate, persistent, Count, way)                                                \
    RS_MPI(blocking)(const void* buffer, Count count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) { \
        return transfer(RS_CALLER, {way, buffer, count, type, dest, tag}, comm, MPI_STATUS_IGNORE);          \
    }                                                                                                        \
    RS_MPI(immediate)(const void* buffer, Count count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,  \
                      MPI_Request* request) {                                                                \
        return begin(RS_CALLER, {way, buffer, count, type, dest, tag}, comm, false, request);                \
    }                                                                                                        \
    RS_MPI(persistent)(const void* buffer, Count count, MPI_Datatype type, int dest, int tag, MPI_Comm comm, \
                       MPI_Request* request) {                                                               \
        return begin(RS_CALLER, {way, buffer, count, type, dest, tag}, comm, true, request);                 \
    }
// NOLINTEND(bugprone-macro-parentheses)

RS_SENDS(Send, Isend, Send_init, int, Way::Standard)
RS_SENDS(Send_c, Isend_c, Send_init_c, MPI_Count, Way::Standard)
RS_SENDS(Bsend, Ibsend, Bsend_init, int, Way::Buffered)
RS_SENDS(Bsend_c, Ibsend_c, Bsend_init_c, MPI_Count, Way::Buffered)
RS_SENDS(Ssend, Issend, Ssend_init, int, Way::Synchronous)
RS_SENDS(Ssend_c, Issend_c, Ssend_init_c, MPI_Count, Way::Synchronous)
RS_SENDS(Rsend, Irsend, Rsend_init, int, Way::Ready)
RS_SENDS(Rsend_c, Irsend_c, Rsend_init_c, MPI_Count, Way::Ready)

RS_MPI(Recv)(void* buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
             MPI_Status* status) {
    return transfer(RS_CALLER, {Way::Receive, buffer, count, type, source, tag}, comm, status);
}

RS_MPI(Recv_c)(void* buffer, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
               MPI_Status* status) {
    return transfer(RS_CALLER, {Way::Receive, buffer, count, type, source, tag}, comm, status);
}

RS_MPI(Irecv)(void* buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request* request) {
    return begin(RS_CALLER, {Way::Receive, buffer, count, type, source, tag}, comm, false, request);
}

RS_MPI(Irecv_c)(void* buffer, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                MPI_Request* request) {
    return begin(RS_CALLER, {Way::Receive, buffer, count, type, source, tag}, comm, false, request);
}

RS_MPI(Recv_init)(void* buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                  MPI_Request* request) {
    return begin(RS_CALLER, {Way::Receive, buffer, count, type, source, tag}, comm, true, request);
}

RS_MPI(Recv_init_c)(void* buffer, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                    MPI_Request* request) {
    return begin(RS_CALLER, {Way::Receive, buffer, count, type, source, tag}, comm, true, request);
}

RS_MPI(Sendrecv)(const void* sendBuffer, int sendCount, MPI_Datatype sendType, int dest, int sendTag,
                 void* receiveBuffer, int receiveCount, MPI_Datatype receiveType, int source, int receiveTag,
                 MPI_Comm comm, MPI_Status* status) {
    return exchange(RS_CALLER, {Way::Standard, sendBuffer, sendCount, sendType, dest, sendTag},
                    {Way::Receive, receiveBuffer, receiveCount, receiveType, source, receiveTag}, false, comm,
                    status);
}

RS_MPI(Sendrecv_c)(const void* sendBuffer, MPI_Count sendCount, MPI_Datatype sendType, int dest, int sendTag,
                   void* receiveBuffer, MPI_Count receiveCount, MPI_Datatype receiveType, int source,
                   int receiveTag, MPI_Comm comm, MPI_Status* status) {
    return exchange(RS_CALLER, {Way::Standard, sendBuffer, sendCount, sendType, dest, sendTag},
                    {Way::Receive, receiveBuffer, receiveCount, receiveType, source, receiveTag}, false, comm,
                    status);
}

RS_MPI(Sendrecv_replace)(void* buffer, int count, MPI_Datatype type, int dest, int sendTag, int source,
                         int receiveTag, MPI_Comm comm, MPI_Status* status) {
    return exchange(RS_CALLER, {Way::Standard, buffer, count, type, dest, sendTag},
                    {Way::Receive, buffer, count, type, source, receiveTag}, true, comm, status);
}

RS_MPI(Sendrecv_replace_c)(void* buffer, MPI_Count count, MPI_Datatype type, int dest, int sendTag,
                           int source, int receiveTag, MPI_Comm comm, MPI_Status* status) {
    return exchange(RS_CALLER, {Way::Standard, buffer, count, type, dest, sendTag},
                    {Way::Receive, buffer, count, type, source, receiveTag}, true, comm, status);
}

RS_MPI(Buffer_attach)(void* buffer, int size) {
    return attach(RS_CALLER, buffer, size);
}

RS_MPI(Buffer_attach_c)(void* buffer, MPI_Count size) {
    return attach(RS_CALLER, buffer, size);
}

RS_MPI(Buffer_detach)(void* address, int* size) {
    return detach(RS_CALLER, address, size);
}

RS_MPI(Buffer_detach_c)(void* address, MPI_Count* size) {
    return detach(RS_CALLER, address, size);
}

} // namespace rankscope::mpi
