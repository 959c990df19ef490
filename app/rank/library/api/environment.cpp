// Start and end, and what the library says of itself.
#include "app/rank/library/leaks.h"
#include "app/rank/library/library.h"
#include "app/rank/mpi/checks/buffer_checker.h"
#include "core/base/machine.h"
#include "core/base/version.h"

namespace rankscope::mpi {
namespace {

Outcome<> begin(Library& mpi, const Caller& caller, int threadLevel, const Interface& interface) {
    if (mpi.rank != nullptr) {
        return Refusal({.what = "MPI has been initialized before", .cause = LossCause::InvalidArgument});
    }
    mpi.interface = &interface;
    mpi.threadLevel = std::clamp(threadLevel, MPI_THREAD_SINGLE, MPI_THREAD_MULTIPLE);
    const Result<ProgramRank*> joined =
        ProgramRank::join(mpi.lock, caller, static_cast<ThreadLevel>(mpi.threadLevel));
    if (!joined) {
        const bool alone = joined.error().kind == ErrorKind::BadInput;
        endRun(caller, 2, "cannot join a run",
               ": " + (alone ? "start it with rankscope-cli mpirun -n N -- PROGRAM."
                             : describe(joined.error())));
    }
    // As in MPICH. What was printed before a deadlock is then seen.
    std::ignore = std::setvbuf(stdout, nullptr, _IONBF, 0);
    mpi.rank = *joined;
    mpi.requests.emplace(mpi.transfers.emplace(*mpi.rank));

    mpi.mainThread = std::this_thread::get_id();
    const CommunicatorFactory& factory = mpi.commFactory.emplace(*mpi.rank);
    mpi.world = factory.makeWorld(opaque(MPI_ERRORS_ARE_FATAL));
    mpi.self = factory.makeSelf(opaque(MPI_ERRORS_ARE_FATAL));
    mpi.checker = mpi.rank->checker();
    if (mpi.checker != nullptr) {
        mpi.forEachTable([&](std::string_view, auto& table) { table.keepHistory(*mpi.rank); });
    }
    PlainEntry::unwatched = mpi.python || mpi.rank->watched() ? nullptr : &mpi;
    PlainEntry::running = mpi.python ? nullptr : &mpi;
    mpi.initialized = true;
    return {};
}

int giveInfo(const Caller& caller, MPI_Info* target, const Info& info) {
    return callAnyTime(caller, [&](Library& mpi) { return give(target, mpi.infos.add(info)); });
}

/// The standard has this answer for a library that knows its Fortran compiler.
int refuseOtherFortran(const Caller& caller) {
    return callAnyTime(caller, [](Library&) -> Outcome<> {
        return refuse(ErrorClass::Abi, "Fortran's types are those of gfortran, and cannot be set");
    });
}

} // namespace

RS_MPI(Init, const Interface& interface) {
    return callAnyTime(caller,
                       [&](Library& mpi) { return begin(mpi, caller, MPI_THREAD_SINGLE, interface); });
}

RS_MPI(Init_thread, int wanted, int* provided, const Interface& interface) {
    return callAnyTime(caller, [&](Library& mpi) -> Outcome<> {
        RS_TRY(begin(mpi, caller, wanted, interface));
        return give(provided, mpi.threadLevel);
    });
}

RS_MPI(Finalize) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        RS_TRY(mpi.self->attributes.clear(opaque(MPI_COMM_SELF)));
        RS_TRY(mpi.world->attributes.clear(opaque(MPI_COMM_WORLD)));
        if (mpi.checker != nullptr) {
            reportLeaks(mpi);
        }
        mpi.rank->finalize();
        PlainEntry::running = PlainEntry::unwatched = nullptr;
        mpi.finalized = true;
        return {};
    });
}

RS_MPI(Abort, MPI_Comm, int code) {
    return callAnyTime(caller, [&](Library&) -> Outcome<> {
        endRun(caller, code, "called MPI_Abort", fmt::format(" with the code {}.", code));
    });
}

RS_MPI(Initialized, int* flag) {
    return callFromAnyThread(caller, [&](Library& mpi) { return give(flag, mpi.initialized.load()); }, true);
}

RS_MPI(Finalized, int* flag) {
    return callFromAnyThread(caller, [&](Library& mpi) { return give(flag, mpi.finalized.load()); }, true);
}

RS_MPI(Query_thread, int* provided) {
    return callFromAnyThread(caller, [&](Library& mpi) { return give(provided, mpi.threadLevel); }, false);
}

RS_MPI(Is_thread_main, int* flag) {
    const auto body = [&](Library& mpi) { return give(flag, std::this_thread::get_id() == mpi.mainThread); };
    return callFromAnyThread(caller, body, false);
}

RS_MPI(Get_processor_name, TextTarget text, int* length) {
    return callAnyTime(caller, [&](Library&) -> Outcome<> { return giveText(text, hostName(), length); });
}

RS_MPI(Get_library_version, TextTarget text, int* length, const Interface& interface) {
    const auto body = [&](Library&) {
        return giveText(
            text, fmt::format("Rankscope {}, with {} binary interface", productVersion(), interface.name),
            length);
    };
    return callFromAnyThread(caller, body, true);
}

RS_MPI(Get_version, int* version, int* subversion, const Interface& interface) {
    const auto body = [&](Library&) -> Outcome<> {
        RS_TRY(give(version, interface.version));
        return give(subversion, interface.subversion);
    };
    return callFromAnyThread(caller, body, true);
}

// Only the standard interface has a version.
RS_MPI(Abi_get_version, int* version, int* subversion, const Interface& interface) {
    const auto body = [&](Library&) -> Outcome<> {
        RS_TRY(give(version, interface.standard ? 1 : -1));
        return give(subversion, interface.standard ? 0 : -1);
    };
    return callFromAnyThread(caller, body, true);
}

RS_MPI(Abi_get_info, MPI_Info* info) {
    return giveInfo(caller, info,
                    {{"mpi_aint_size", std::to_string(sizeof(MPI_Aint))},
                     {"mpi_count_size", std::to_string(sizeof(MPI_Count))},
                     {"mpi_offset_size", std::to_string(sizeof(MPI_Offset))}});
}

RS_MPI(Abi_get_fortran_info, MPI_Info* info) {
    Info all{{"mpi_logical_size", "4"},
             {"mpi_integer_size", "4"},
             {"mpi_real_size", "4"},
             {"mpi_double_precision_size", "8"}};
    for (const char* type :
         {"logical1", "logical2", "logical4", "logical8", "integer1", "integer2", "integer4", "integer8",
          "real4", "real8", "real16", "complex8", "complex16", "complex32", "double_complex"}) {
        all.emplace_back(fmt::format("mpi_{}_supported", type), "true");
    }
    for (const char* type : {"logical16", "integer16", "real2", "complex4"}) {
        all.emplace_back(fmt::format("mpi_{}_supported", type), "false");
    }
    return giveInfo(caller, info, all);
}

RS_MPI(Abi_get_fortran_booleans, int size, void* truth, void* falsehood, int* isSet) {
    return callAnyTime(caller, [&](Library&) -> Outcome<> {
        RS_TRY(need(truth));
        RS_TRY(need(falsehood));
        const bool known = size == 1 || size == 2 || size == 4 || size == 8;
        if (known) {
            std::memset(falsehood, 0, size);
            std::memset(truth, 0, size);
            static_cast<char*>(truth)[std::endian::native == std::endian::little ? 0 : size - 1] = 1;
        }
        return give(isSet, known);
    });
}

RS_MPI(Abi_set_fortran_info, MPI_Info) {
    return refuseOtherFortran(caller);
}

RS_MPI(Abi_set_fortran_booleans, int, void*, void*) {
    return refuseOtherFortran(caller);
}

// A rank's host is the only part of the hardware that is told apart.
RS_MPI(Get_hw_resource_info, MPI_Info* info) {
    return giveInfo(caller, info, {{"mpi_shared_memory", "true"}});
}

// The library takes no buffer on a graphics card.
RS_MPI(MPIX_Query_cuda_support) {
    return 0;
}

RS_MPI(MPIX_GPU_query_support, int, int* supported) {
    return callAnyTime(caller, [&](Library&) { return give(supported, false); });
}

RS_MPI_GIVING(double, Wtime) {
    return static_cast<double>(control::now()) / 1e9;
}

RS_MPI_GIVING(double, Wtick) {
    return std::chrono::duration<double>(std::chrono::steady_clock::duration(1)).count();
}

RS_MPI(Alloc_mem, MPI_Count size, MPI_Info info, void* address) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        RS_TRY(mpi.hints(info));
        RS_TRY(checkCount(size, ErrorClass::Arg));
        RS_TRY(need(address));
        void* const memory = *static_cast<void**>(address) = ::operator new(size, std::nothrow);
        if (mpi.checker != nullptr) {
            mpi.checker->noteAllocation(memory);
        }
        return memory != nullptr ? Outcome<>() : refuse(ErrorClass::NoMem, "{} B were refused", size);
    });
}

RS_MPI(Free_mem, void* address) {
    ::operator delete(address);
    return MPI_SUCCESS;
}

// As the standard suggests for a profiler, level 0 pauses the full detail and level 1 resumes it.
RS_MPI(Pcontrol, int level) {
    return callAnyTime(caller, [&](Library& mpi) -> Outcome<> {
        if (mpi.rank != nullptr && !mpi.finalized && (level == 0 || level == 1)) {
            mpi.rank->pauseDetail(level == 0);
        }
        return {};
    });
}

} // namespace rankscope::mpi
