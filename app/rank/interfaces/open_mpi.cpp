// libmpi.so.40 and libmpi_mpifh.so.40 in one: the binary interface of Open MPI 3 to 5, for C and Fortran.
// Open MPI's own libraries for mpi_f08 and C++ run on top of it.
#include "app/rank/interfaces/fortran.h"
#include "core/base/flat_map.h"

namespace rankscope::mpi {
namespace {

/// A predefined handle is the address of an exported object. A program may hold a copy of the object, whose
/// address then counts, so the addresses are known only once it is loaded. Nothing is read from them, and so
/// a bad handle is no crash.
class PredefinedHandles {
public:
    using Entry = std::pair<std::intptr_t, int>;

    PredefinedHandles(std::initializer_list<Entry> entries) {
        for (const Entry& entry : entries) {
            slots_[slotOf(entry.first)] = entry;
        }
    }

    /// The library's handle, or null.
    [[nodiscard]] const int* find(std::intptr_t address) const {
        const Entry* entry = address > 0 ? &slots_[slotOf(address)] : nullptr;
        return entry != nullptr && entry->first == address ? &entry->second : nullptr;
    }

private:
    [[nodiscard]] std::size_t slotOf(std::intptr_t address) const {
        // The objects lie side by side, and most take 512 bytes.
        std::size_t slot = static_cast<std::size_t>(address) / 512 % slots_.size();
        while (slots_[slot].first != address && slots_[slot].first != 0) {
            slot = (slot + 1) % slots_.size();
        }
        return slot;
    }

    std::array<Entry, 1024> slots_{};
};

template <class Object>
std::intptr_t addressOf(Object& object) {
    return reinterpret_cast<std::intptr_t>(&object);
}

} // namespace

// NOLINTBEGIN: the names and types are Open MPI's
#define RS_OBJECT(name, bytes)                                                                               \
    extern "C" {                                                                                             \
    alignas(64) RS_EXPORT char name[bytes];                                                                  \
    }

#include <open_mpi.inc>

// Datatypes that only its extensions name.
RS_OBJECT(ompi_mpi_c_complex, 512)
RS_OBJECT(ompi_mpi_ldblcplex, 512)
RS_OBJECT(ompi_mpi_short_float, 512)
RS_OBJECT(ompi_mpi_c_short_float_complex, 512)
RS_OBJECT(ompi_mpi_cxx_sfltcplex, 512)

// Its C++ library binds these, and needs them only for callbacks and exceptions.
RS_OBJECT(ompi_mpi_errors_throw_exceptions, 1024)
RS_OBJECT(ompi_errcodes_intern, 120)
RS_OBJECT(ompi_errcode_intern_lastused, 4)
RS_OBJECT(ompi_registered_datareps, 64)

// The RPATH of its mpi_f08 library may bring its real Fortran library in beside this one. That binds these
// before the process can start again without it, and never uses them.
extern "C" {
RS_EXPORT char ompi_attr_create_keyval_aint, ompi_attr_create_keyval_fint, ompi_attr_get_aint,
    ompi_attr_get_fint, ompi_attr_set_aint, ompi_attr_set_fint, ompi_datatype_match_size,
    ompi_fortran_argv_blank_f2c, ompi_fortran_argv_count_f2c, ompi_fortran_multiple_argvs_f2c,
    ompi_fortran_neighbor_count, ompi_fortran_string_c2f, ompi_fortran_string_f2c, ompi_info_get,
    ompi_info_get_nthkey, ompi_info_get_valuelen, ompi_instance_count, ompi_mpi_errors_are_fatal_comm_handler,
    ompi_mpi_param_check, ompi_status_empty;
RS_EXPORT int ompi_mpi_state;
}

#pragma GCC visibility push(default)
extern "C" {

void ompi_attr_create_keyval() {
    refuseCall(RS_CALLER("Create_keyval of the C++ classes"));
}

void ompi_errhandler_create() {
    refuseCall(RS_CALLER("Create_errhandler of the C++ classes"));
}

void ompi_errhandler_invoke() {
    refuseCall(RS_CALLER("an error handler of the C++ classes"));
}

void ompi_op_set_cxx_callback() {
    refuseCall(RS_CALLER("MPI::Op::Init"));
}

void OMPI_Affinity_str() {
    refuseCall(RS_CALLER("OMPI_Affinity_str"));
}

int* MPI_F_STATUS_IGNORE = &mpi_fortran_status_ignore_;
int* MPI_F_STATUSES_IGNORE = &mpi_fortran_statuses_ignore_;
int* MPI_F08_STATUS_IGNORE = &mpi_fortran_status_ignore_;
int* MPI_F08_STATUSES_IGNORE = &mpi_fortran_statuses_ignore_;

int OMPI_C_MPI_DUP_FN(void*, int, void*, void* value, void* copy, int* copied) {
    *static_cast<void**>(copy) = value;
    *copied = 1;
    return MPI_SUCCESS;
}

int OMPI_C_MPI_NULL_COPY_FN(void*, int, void*, void*, void*, int* copied) {
    *copied = 0;
    return MPI_SUCCESS;
}

int OMPI_C_MPI_NULL_DELETE_FN(void*, int, void*, void*) {
    return MPI_SUCCESS;
}

#define RS_FOR_EACH_OWNER(function)                                                                          \
    RS_ALIAS(OMPI_C_MPI_##function)                                                                          \
    decltype(OMPI_C_MPI_##function) OMPI_C_MPI_COMM_##function, OMPI_C_MPI_TYPE_##function,                  \
        OMPI_C_MPI_WIN_##function;
RS_FOR_EACH_OWNER(DUP_FN)
RS_FOR_EACH_OWNER(NULL_COPY_FN)
RS_FOR_EACH_OWNER(NULL_DELETE_FN)
}
#pragma GCC visibility pop
// NOLINTEND

} // namespace rankscope::mpi
