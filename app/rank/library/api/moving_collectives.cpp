// The collectives that only move data.
#include "app/rank/library/collective_frame.h"
#include "app/rank/mpi/checks/buffer_checker.h"

namespace rankscope::mpi {
namespace {

/// A buffer as the program has described it: one block, or a block for each peer.
struct Layout {
    const void* buffer = nullptr;
    MPI_Count count = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    CollectiveForm form = CollectiveForm::Plain;
    Counts counts;
    Counts offsets;
    List<int> types; ///< one for each peer; the offsets are then in bytes

    static Layout varying(const void* buffer, Counts counts, Counts offsets, MPI_Datatype type,
                          std::optional<List<int>> types = {}) {
        return {buffer,
                0,
                type,
                types ? CollectiveForm::Types : CollectiveForm::Counts,
                counts,
                offsets,
                types.value_or(List<int>())};
    }

    Outcome<> describe(Library& mpi, ProgramCollective& call, std::int64_t blocks,
                       BlockBuffer& target) const {
        if (blocks == 0) {
            return {};
        }
        call.notePassed(target, buffer);
        if (form != CollectiveForm::Plain) {
            return describeEach(mpi, call, blocks, target);
        }
        Data first;
        RS_TRY(mpi.types.describe(buffer, count, type, first));
        target.assign(call.typed(first), blocks);
        return {};
    }

private:
    [[gnu::noinline]] Outcome<> describeEach(Library& mpi, ProgramCollective& call, std::int64_t blocks,
                                             BlockBuffer& target) const {
        const bool typed = form == CollectiveForm::Types;
        RS_TRY(need(counts.items));
        RS_TRY(need(offsets.items));
        RS_TRY(typed ? need(types.items) : Outcome<>());
        if (mpi.checker != nullptr) {
            mpi.checker->checkBytes("array of counts", counts.items, blocks * std::int64_t{sizeof(int)},
                                    false);
            mpi.checker->checkBytes("array of displacements", offsets.items,
                                    blocks * std::int64_t{sizeof(int)}, false);
        }
        std::vector<TypedBuffer> all;
        all.reserve(blocks);
        for (std::int64_t index = 0; index < blocks; ++index) {
            RS_TRY(ofItem(counts.items, index, checkCount(counts[index])));
            RS_ASSIGN(const Data data,
                      ofItem(types.items, index,
                             mpi.types.data(buffer, counts[index],
                                            typed && counts[index] != 0 ? types[index] : type)));
            TypedBuffer& block = all.emplace_back(call.typed(data));
            block.origin = typed ? originOf(buffer, -offsets[index]) : block.part(offsets[index], 0).origin;
        }
        target.assign(std::move(all));
        return {};
    }
};

/// Types whose offsets are addresses all begin at MPI_BOTTOM, so only one type shows that the memory is the
/// same.
Outcome<> refuseAliasing(const TypedBuffer& own, const TypedBuffer& other) {
    return own.origin == other.origin && own.program == other.program && own.bytes() > 0 && other.bytes() > 0
               ? refuseSameBuffers()
               : Outcome<>();
}

/// For a rank that has both its `own` block and `all`, among which that has a place.
Outcome<> describeOwn(Library& mpi, ProgramCollective& call, const Layout& own, const TypedBuffer& place,
                      BlockBuffer& target) {
    if (inPlace(own.buffer)) {
        target.assign(place);
        return {};
    }
    RS_TRY(own.describe(mpi, call, 1, target));
    return refuseAliasing(target.block(0), place);
}

/// A gather or a scatter between each rank's `own` and the root's `all`.
int rooted(const CollectiveStarter& starter, Collective kind, const Layout& own, const Layout& all,
           int root) {
    return starter(kind, all.form, [&](Library& mpi, const Comm& comm, ProgramCollective& call) -> Outcome<> {
        CollectiveArguments& arguments = call.arguments();
        BlockBuffer& ownBlock = kind == Collective::Gather ? arguments.input : arguments.output;
        BlockBuffer& allBlocks = kind == Collective::Gather ? arguments.output : arguments.input;
        RS_ASSIGN(const Role role, takeRoot(comm, root, call));
        if (role != Role::Root) {
            return own.describe(mpi, call, role == Role::Other ? 1 : 0, ownBlock);
        }
        RS_TRY(all.describe(mpi, call, comm.peerCount(), allBlocks));
        return comm.inter ? Outcome<>() : describeOwn(mpi, call, own, allBlocks.block(root), ownBlock);
    });
}

int allgather(const CollectiveStarter& starter, const Layout& own, const Layout& all) {
    return starter(Collective::Allgather, all.form,
                   [&](Library& mpi, const Comm& comm, ProgramCollective& call) -> Outcome<> {
                       CollectiveArguments& arguments = call.arguments();
                       RS_TRY(checkInPlace(comm, own.buffer));
                       RS_TRY(all.describe(mpi, call, comm.peerCount(), arguments.output));
                       return comm.inter ? own.describe(mpi, call, 1, arguments.input)
                                         : describeOwn(mpi, call, own, arguments.output.block(comm.rank),
                                                       arguments.input);
                   });
}

int alltoall(const CollectiveStarter& starter, const Layout& sent, const Layout& received) {
    return starter(Collective::Alltoall, received.form,
                   [&](Library& mpi, const Comm& comm, ProgramCollective& call) -> Outcome<> {
                       CollectiveArguments& arguments = call.arguments();
                       RS_TRY(checkInPlace(comm, sent.buffer));
                       RS_TRY(received.describe(mpi, call, comm.peerCount(), arguments.output));
                       arguments.inPlace = inPlace(sent.buffer);
                       if (arguments.inPlace) {
                           arguments.input = arguments.output;
                           return {};
                       }
                       RS_TRY(sent.describe(mpi, call, comm.peerCount(), arguments.input));
                       for (int rank = 0; rank < (arguments.input.varies() ? comm.peerCount() : 1); ++rank) {
                           RS_TRY(refuseAliasing(arguments.input.block(rank), arguments.output.block(rank)));
                       }
                       return {};
                   });
}

int withNeighbors(const CollectiveStarter& starter, Collective kind, const Layout& sent,
                  const Layout& received) {
    return starter(
        kind, received.form, [&](Library& mpi, const Comm& comm, ProgramCollective& call) -> Outcome<> {
            if (!comm.topology) {
                return refuse(ErrorClass::Topology, "the communicator has no topology");
            }
            CollectiveArguments& arguments = call.arguments();
            const Neighbors& neighbors = comm.topology->neighbors;
            arguments.neighbors = &neighbors;
            const std::int64_t destinations = std::ssize(neighbors.destinations);
            RS_TRY(sent.describe(
                mpi, call,
                kind == Collective::NeighborAlltoall ? destinations : std::min<std::int64_t>(destinations, 1),
                arguments.input));
            return received.describe(mpi, call, std::ssize(neighbors.sources), arguments.output);
        });
}

} // namespace

RS_MPI(Barrier, MPI_Comm comm, RS_STARTED) {
    return RS_STARTER(Collective::Barrier, CollectiveForm::Plain,
                      [](Library&, const Comm&, ProgramCollective&) { return Outcome<>(); });
}

RS_MPI(Bcast, void* buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm, RS_STARTED) {
    return RS_STARTER(Collective::Bcast, CollectiveForm::Plain,
                      [&](Library& mpi, const Comm& on, ProgramCollective& call) -> Outcome<> {
                          RS_ASSIGN(const Role role, takeRoot(on, root, call));
                          return Layout{buffer, count, type}.describe(mpi, call, role == Role::None ? 0 : 1,
                                                                      call.arguments().output);
                      });
}

RS_MPI(Gather, const void* sendBuffer, MPI_Count sendCount, MPI_Datatype sendType, void* receiveBuffer,
       MPI_Count receiveCount, MPI_Datatype receiveType, int root, MPI_Comm comm, RS_STARTED) {
    return rooted(RS_STARTER, Collective::Gather, {sendBuffer, sendCount, sendType},
                  {receiveBuffer, receiveCount, receiveType}, root);
}

RS_MPI(Gatherv, const void* sendBuffer, MPI_Count sendCount, MPI_Datatype sendType, void* receiveBuffer,
       Counts receiveCounts, Counts receiveOffsets, MPI_Datatype receiveType, int root, MPI_Comm comm,
       RS_STARTED) {
    return rooted(RS_STARTER, Collective::Gather, {sendBuffer, sendCount, sendType},
                  Layout::varying(receiveBuffer, receiveCounts, receiveOffsets, receiveType), root);
}

RS_MPI(Scatter, const void* sendBuffer, MPI_Count sendCount, MPI_Datatype sendType, void* receiveBuffer,
       MPI_Count receiveCount, MPI_Datatype receiveType, int root, MPI_Comm comm, RS_STARTED) {
    return rooted(RS_STARTER, Collective::Scatter, {receiveBuffer, receiveCount, receiveType},
                  {sendBuffer, sendCount, sendType}, root);
}

RS_MPI(Scatterv, const void* sendBuffer, Counts sendCounts, Counts sendOffsets, MPI_Datatype sendType,
       void* receiveBuffer, MPI_Count receiveCount, MPI_Datatype receiveType, int root, MPI_Comm comm,
       RS_STARTED) {
    return rooted(RS_STARTER, Collective::Scatter, {receiveBuffer, receiveCount, receiveType},
                  Layout::varying(sendBuffer, sendCounts, sendOffsets, sendType), root);
}

RS_MPI(Allgather, const void* sendBuffer, MPI_Count sendCount, MPI_Datatype sendType, void* receiveBuffer,
       MPI_Count receiveCount, MPI_Datatype receiveType, MPI_Comm comm, RS_STARTED) {
    return allgather(RS_STARTER, {sendBuffer, sendCount, sendType},
                     {receiveBuffer, receiveCount, receiveType});
}

RS_MPI(Allgatherv, const void* sendBuffer, MPI_Count sendCount, MPI_Datatype sendType, void* receiveBuffer,
       Counts receiveCounts, Counts receiveOffsets, MPI_Datatype receiveType, MPI_Comm comm, RS_STARTED) {
    return allgather(RS_STARTER, {sendBuffer, sendCount, sendType},
                     Layout::varying(receiveBuffer, receiveCounts, receiveOffsets, receiveType));
}

RS_MPI(Alltoall, const void* sendBuffer, MPI_Count sendCount, MPI_Datatype sendType, void* receiveBuffer,
       MPI_Count receiveCount, MPI_Datatype receiveType, MPI_Comm comm, RS_STARTED) {
    return alltoall(RS_STARTER, {sendBuffer, sendCount, sendType},
                    {receiveBuffer, receiveCount, receiveType});
}

RS_MPI(Alltoallv, const void* sendBuffer, Counts sendCounts, Counts sendOffsets, MPI_Datatype sendType,
       void* receiveBuffer, Counts receiveCounts, Counts receiveOffsets, MPI_Datatype receiveType,
       MPI_Comm comm, RS_STARTED) {
    return alltoall(RS_STARTER, Layout::varying(sendBuffer, sendCounts, sendOffsets, sendType),
                    Layout::varying(receiveBuffer, receiveCounts, receiveOffsets, receiveType));
}

RS_MPI(Alltoallw, const void* sendBuffer, Counts sendCounts, Counts sendOffsets, List<int> sendTypes,
       void* receiveBuffer, Counts receiveCounts, Counts receiveOffsets, List<int> receiveTypes,
       MPI_Comm comm, RS_STARTED) {
    return alltoall(RS_STARTER, Layout::varying(sendBuffer, sendCounts, sendOffsets, MPI_BYTE, sendTypes),
                    Layout::varying(receiveBuffer, receiveCounts, receiveOffsets, MPI_BYTE, receiveTypes));
}

RS_MPI(Neighbor_allgather, const void* sendBuffer, MPI_Count sendCount, MPI_Datatype sendType,
       void* receiveBuffer, MPI_Count receiveCount, MPI_Datatype receiveType, MPI_Comm comm, RS_STARTED) {
    return withNeighbors(RS_STARTER, Collective::NeighborAllgather, {sendBuffer, sendCount, sendType},
                         {receiveBuffer, receiveCount, receiveType});
}

RS_MPI(Neighbor_allgatherv, const void* sendBuffer, MPI_Count sendCount, MPI_Datatype sendType,
       void* receiveBuffer, Counts receiveCounts, Counts receiveOffsets, MPI_Datatype receiveType,
       MPI_Comm comm, RS_STARTED) {
    return withNeighbors(RS_STARTER, Collective::NeighborAllgather, {sendBuffer, sendCount, sendType},
                         Layout::varying(receiveBuffer, receiveCounts, receiveOffsets, receiveType));
}

RS_MPI(Neighbor_alltoall, const void* sendBuffer, MPI_Count sendCount, MPI_Datatype sendType,
       void* receiveBuffer, MPI_Count receiveCount, MPI_Datatype receiveType, MPI_Comm comm, RS_STARTED) {
    return withNeighbors(RS_STARTER, Collective::NeighborAlltoall, {sendBuffer, sendCount, sendType},
                         {receiveBuffer, receiveCount, receiveType});
}

RS_MPI(Neighbor_alltoallv, const void* sendBuffer, Counts sendCounts, Counts sendOffsets,
       MPI_Datatype sendType, void* receiveBuffer, Counts receiveCounts, Counts receiveOffsets,
       MPI_Datatype receiveType, MPI_Comm comm, RS_STARTED) {
    return withNeighbors(RS_STARTER, Collective::NeighborAlltoall,
                         Layout::varying(sendBuffer, sendCounts, sendOffsets, sendType),
                         Layout::varying(receiveBuffer, receiveCounts, receiveOffsets, receiveType));
}

RS_MPI(Neighbor_alltoallw, const void* sendBuffer, Counts sendCounts, Counts sendOffsets, List<int> sendTypes,
       void* receiveBuffer, Counts receiveCounts, Counts receiveOffsets, List<int> receiveTypes,
       MPI_Comm comm, RS_STARTED) {
    return withNeighbors(
        RS_STARTER, Collective::NeighborAlltoall,
        Layout::varying(sendBuffer, sendCounts, sendOffsets, MPI_BYTE, sendTypes),
        Layout::varying(receiveBuffer, receiveCounts, receiveOffsets, MPI_BYTE, receiveTypes));
}

} // namespace rankscope::mpi
