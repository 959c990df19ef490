// The collectives that combine data, and their operations.
#include "app/rank/library/collective_frame.h"
#include "app/rank/library/portability.h"
#include "app/rank/mpi/checks/buffer_checker.h"
#include "core/base/checked.h"

namespace rankscope::mpi {
namespace {

/// A reduction's arguments, as the program has given them.
struct ReductionArguments {
    const void* sendBuffer = nullptr;
    void* receiveBuffer = nullptr;
    std::int64_t count = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op op = MPI_OP_NULL;
};

Outcome<Arithmetic> arithmeticOf(Library& mpi, const Type& type, ReduceOp op) {
    if (type.arithmetic == nullptr || !type.arithmetic(op, nullptr, nullptr, 0)) {
        return refuse(ErrorClass::Op, "the built-in operation is not defined for this datatype");
    }
    notePortabilityOfOperation(mpi, op, type);
    return type.arithmetic;
}

/// The program may free its handle of the type while a non-blocking call still has to pass one.
auto functionOf(const UserOp& op, MPI_Datatype handle, TypePointer type) {
    return [op, handle, type = std::move(type)](void* in, void* inOut, int count) {
        DatatypeTable& types = library().types;
        const bool freed = types.at(handle).value_or(nullptr) != type;
        const MPI_Datatype valid = freed ? types.handleFor(type) : handle;
        op.function(in, inOut, count, valid, op.extra.get());
        if (freed) {
            std::ignore = types.free(valid); // it fails only if the operation has freed the handle itself
        }
    };
}

Outcome<> requireDistinct(const void* in, const void* out, const Data& result) {
    return in == out && in != nullptr && result.bytes() > 0 ? refuseSameBuffers() : Outcome<>();
}

/// `results` is how many items the rank gets, if any. Unless it `gives`, its send buffer means nothing.
[[gnu::flatten, gnu::noinline]] Outcome<> describe(Library& mpi, ProgramCollective& call,
                                                   const ReductionArguments& given,
                                                   std::optional<std::int64_t> results, bool gives = true) {
    CollectiveArguments& arguments = call.arguments();
    Data data;
    if (results) {
        RS_TRY(mpi.types.describe(given.receiveBuffer, *results, given.type, data));
        RS_TRY(gives ? requireDistinct(given.sendBuffer, given.receiveBuffer, data) : Outcome<>());
        arguments.output.assign(call.typed(data));
        if (!gives || !inPlace(given.sendBuffer)) {
            call.notePassed(arguments.output, given.receiveBuffer);
        }
    }
    if (gives) {
        arguments.inPlace = results && inPlace(given.sendBuffer);
        RS_TRY(mpi.types.describe(arguments.inPlace ? given.receiveBuffer : given.sendBuffer, given.count,
                                  given.type, data));
        arguments.input.assign(call.typed(data));
        call.notePassed(arguments.input, data.address());
    }
    if (const std::optional<ReduceOp> builtIn = builtInOf(given.op)) {
        RS_ASSIGN(const Arithmetic arithmetic, arithmeticOf(mpi, *data.type, *builtIn));
        call.combineWith(arithmetic, *builtIn);
        return {};
    }
    RS_ASSIGN(const UserOp* const own, mpi.userOps.at(given.op));
    call.combineWith(functionOf(*own, given.type, data.type), own->commutes);
    return {};
}

int scan(const CollectiveStarter& starter, Collective kind, const ReductionArguments& given) {
    return starter(kind, CollectiveForm::Plain,
                   [&](Library& mpi, const Comm& comm, ProgramCollective& call) -> Outcome<> {
                       RS_TRY(comm.requireInter(false));
                       const bool gets =
                           kind == Collective::Scan || comm.rank > 0 || inPlace(given.sendBuffer);
                       return describe(mpi, call, given, gets ? std::optional(given.count) : std::nullopt);
                   });
}

/// Without `counts`, each rank gets `given.count` items.
int reduceAndScatter(const CollectiveStarter& starter, ReductionArguments given,
                     std::optional<Counts> counts) {
    return starter(Collective::ReduceScatter, counts ? CollectiveForm::Counts : CollectiveForm::Plain,
                   [&](Library& mpi, const Comm& comm, ProgramCollective& call) -> Outcome<> {
                       RS_TRY(counts ? need(counts->items) : Outcome<>());
                       RS_TRY(checkInPlace(comm, given.sendBuffer));
                       const auto countOf = [&, each = given.count](int rank) {
                           return counts ? (*counts)[rank] : each;
                       };
                       Checked sum = 0;
                       for (int rank = 0; rank < comm.size(); ++rank) {
                           RS_TRY(ofItem(counts ? counts->items : nullptr, rank, checkCount(countOf(rank))));
                           sum = sum + countOf(rank);
                       }
                       if (!sum.valid()) {
                           return refuse(ErrorClass::Count, "the counts add up to more than 2^60");
                       }
                       given.count = sum.value();
                       RS_TRY(describe(mpi, call, given, countOf(comm.rank)));
                       BlockBuffer& input = call.arguments().input;
                       if (!counts) {
                           input.cut(comm.size());
                           return {};
                       }
                       std::vector<TypedBuffer> blocks{input.whole().part(0, countOf(0))};
                       for (int rank = 1; rank < comm.size(); ++rank) {
                           blocks.push_back(blocks.back().part(blocks.back().count, countOf(rank)));
                       }
                       input.assign(std::move(blocks));
                       return {};
                   });
}

} // namespace

RS_MPI(Reduce, const void* sendBuffer, void* receiveBuffer, MPI_Count count, MPI_Datatype type, MPI_Op op,
       int root, MPI_Comm comm, RS_STARTED) {
    return RS_STARTER(Collective::Reduce, CollectiveForm::Plain,
                      [&](Library& mpi, const Comm& on, ProgramCollective& call) -> Outcome<> {
                          RS_ASSIGN(const Role role, takeRoot(on, root, call));
                          return role == Role::None
                                     ? Outcome<>()
                                     : describe(mpi, call, {sendBuffer, receiveBuffer, count, type, op},
                                                role == Role::Root ? std::optional(count) : std::nullopt,
                                                role == Role::Other || !on.inter);
                      });
}

RS_MPI(Allreduce, const void* sendBuffer, void* receiveBuffer, MPI_Count count, MPI_Datatype type, MPI_Op op,
       MPI_Comm comm, RS_STARTED) {
    return RS_STARTER(Collective::Allreduce, CollectiveForm::Plain,
                      [&](Library& mpi, const Comm& on, ProgramCollective& call) -> Outcome<> {
                          RS_TRY(checkInPlace(on, sendBuffer));
                          return describe(mpi, call, {sendBuffer, receiveBuffer, count, type, op}, count);
                      });
}

RS_MPI(Scan, const void* sendBuffer, void* receiveBuffer, MPI_Count count, MPI_Datatype type, MPI_Op op,
       MPI_Comm comm, RS_STARTED) {
    return scan(RS_STARTER, Collective::Scan, {sendBuffer, receiveBuffer, count, type, op});
}

RS_MPI(Exscan, const void* sendBuffer, void* receiveBuffer, MPI_Count count, MPI_Datatype type, MPI_Op op,
       MPI_Comm comm, RS_STARTED) {
    return scan(RS_STARTER, Collective::Exscan, {sendBuffer, receiveBuffer, count, type, op});
}

RS_MPI(Reduce_scatter_block, const void* sendBuffer, void* receiveBuffer, MPI_Count count, MPI_Datatype type,
       MPI_Op op, MPI_Comm comm, RS_STARTED) {
    return reduceAndScatter(RS_STARTER, {sendBuffer, receiveBuffer, count, type, op}, std::nullopt);
}

RS_MPI(Reduce_scatter, const void* sendBuffer, void* receiveBuffer, Counts counts, MPI_Datatype type,
       MPI_Op op, MPI_Comm comm, RS_STARTED) {
    return reduceAndScatter(RS_STARTER, {sendBuffer, receiveBuffer, 0, type, op}, counts);
}

RS_MPI(Reduce_local, const void* in, void* inOut, MPI_Count count, MPI_Datatype type, MPI_Op op) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        RS_ASSIGN(const Data left, mpi.types.data(in, count, type));
        RS_ASSIGN(const Data right, mpi.types.data(inOut, count, type));
        RS_TRY(requireDistinct(in, inOut, right));
        if (mpi.checker != nullptr) {
            const std::array parts{BufferPart{left}, BufferPart{right, true}};
            mpi.checker->checkNow(
                std::array{BufferArgument{"input buffer", addressOf(in), std::span(parts).first(1)},
                           BufferArgument{"output buffer", addressOf(inOut), std::span(parts).last(1)}});
        }
        if (const std::optional<ReduceOp> builtIn = builtInOf(op)) {
            RS_ASSIGN(const Arithmetic arithmetic, arithmeticOf(mpi, *left.type, *builtIn));
            arithmetic(*builtIn, in, inOut, count);
            return {};
        }
        RS_ASSIGN(const UserOp* const own, mpi.userOps.at(op));
        const TypeProgram* const program = &*left.type->program;
        combineInPieces(functionOf(*own, type, left.type), {left.origin, count, program},
                        {right.origin, count, program});
        return {};
    });
}

RS_MPI(Op_create, UserFunction function, int commutes, MPI_Op* op) {
    return api::MPIX_Op_create_x(caller, function, nullptr, commutes, nullptr, op);
}

RS_MPI(MPIX_Op_create_x, UserFunction function, Destructor destructor, int commutes, void* extra,
       MPI_Op* op) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        RS_TRY(need(reinterpret_cast<const void*>(function.function)));
        const std::shared_ptr<void> state(extra, destructor != nullptr ? destructor : [](void*) {});
        return give(op, mpi.userOps.add({function, commutes != 0, state}));
    });
}

RS_MPI(Op_commutative, MPI_Op op, int* commutes) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        if (const std::optional<ReduceOp> builtIn = builtInOf(op)) {
            return give(commutes, rankscope::commutes(*builtIn));
        }
        RS_ASSIGN(const UserOp* const own, mpi.userOps.at(op));
        return give(commutes, own->commutes);
    });
}

RS_MPI(Op_free, MPI_Op* op) {
    return call(caller, [&](Library& mpi) -> Outcome<> { return mpi.userOps.free(op, MPI_OP_NULL); });
}

} // namespace rankscope::mpi
