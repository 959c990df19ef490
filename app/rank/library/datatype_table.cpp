#include "app/rank/library/datatype_table.h"

#include "app/rank/mpi/predefined_types.h"

namespace rankscope::mpi {
namespace {

using NamedHandle = std::pair<MPI_Datatype, std::string_view>;

#define RS_NAMED(handle) NamedHandle(handle, #handle)
constexpr std::array kBasicHandles{RS_NAMED(MPI_BYTE),
                                   RS_NAMED(MPI_PACKED),
                                   RS_NAMED(MPI_CHAR),
                                   RS_NAMED(MPI_SIGNED_CHAR),
                                   RS_NAMED(MPI_UNSIGNED_CHAR),
                                   RS_NAMED(MPI_WCHAR),
                                   RS_NAMED(MPI_SHORT),
                                   RS_NAMED(MPI_UNSIGNED_SHORT),
                                   RS_NAMED(MPI_INT),
                                   RS_NAMED(MPI_UNSIGNED),
                                   RS_NAMED(MPI_LONG),
                                   RS_NAMED(MPI_UNSIGNED_LONG),
                                   RS_NAMED(MPI_LONG_LONG_INT),
                                   RS_NAMED(MPI_UNSIGNED_LONG_LONG),
                                   RS_NAMED(MPI_FLOAT),
                                   RS_NAMED(MPI_DOUBLE),
                                   RS_NAMED(MPI_LONG_DOUBLE),
                                   RS_NAMED(MPI_INT8_T),
                                   RS_NAMED(MPI_INT16_T),
                                   RS_NAMED(MPI_INT32_T),
                                   RS_NAMED(MPI_INT64_T),
                                   RS_NAMED(MPI_UINT8_T),
                                   RS_NAMED(MPI_UINT16_T),
                                   RS_NAMED(MPI_UINT32_T),
                                   RS_NAMED(MPI_UINT64_T),
                                   RS_NAMED(MPI_AINT),
                                   RS_NAMED(MPI_OFFSET),
                                   RS_NAMED(MPI_COUNT),
                                   RS_NAMED(MPI_C_BOOL),
                                   RS_NAMED(MPI_CXX_BOOL),
                                   RS_NAMED(MPI_C_COMPLEX),
                                   RS_NAMED(MPI_C_DOUBLE_COMPLEX),
                                   RS_NAMED(MPI_C_LONG_DOUBLE_COMPLEX),
                                   RS_NAMED(MPI_CXX_FLOAT_COMPLEX),
                                   RS_NAMED(MPI_CXX_DOUBLE_COMPLEX),
                                   RS_NAMED(MPI_CXX_LONG_DOUBLE_COMPLEX),
                                   RS_NAMED(MPI_CHARACTER),
                                   RS_NAMED(MPI_LOGICAL),
                                   RS_NAMED(MPI_LOGICAL1),
                                   RS_NAMED(MPI_LOGICAL2),
                                   RS_NAMED(MPI_LOGICAL4),
                                   RS_NAMED(MPI_LOGICAL8),
                                   RS_NAMED(MPI_INTEGER),
                                   RS_NAMED(MPI_INTEGER1),
                                   RS_NAMED(MPI_INTEGER2),
                                   RS_NAMED(MPI_INTEGER4),
                                   RS_NAMED(MPI_INTEGER8),
                                   RS_NAMED(MPI_REAL),
                                   RS_NAMED(MPI_REAL4),
                                   RS_NAMED(MPI_REAL8),
                                   RS_NAMED(MPI_REAL16),
                                   RS_NAMED(MPI_DOUBLE_PRECISION),
                                   RS_NAMED(MPI_COMPLEX),
                                   RS_NAMED(MPI_COMPLEX8),
                                   RS_NAMED(MPI_COMPLEX16),
                                   RS_NAMED(MPI_COMPLEX32),
                                   RS_NAMED(MPI_DOUBLE_COMPLEX)};
constexpr std::array kOtherHandles{RS_NAMED(MPI_FLOAT_INT),
                                   RS_NAMED(MPI_DOUBLE_INT),
                                   RS_NAMED(MPI_LONG_INT),
                                   RS_NAMED(MPI_SHORT_INT),
                                   RS_NAMED(MPI_LONG_DOUBLE_INT),
                                   RS_NAMED(MPI_2INT),
                                   RS_NAMED(MPI_2INTEGER),
                                   RS_NAMED(MPI_2REAL),
                                   RS_NAMED(MPI_2DOUBLE_PRECISION),
                                   RS_NAMED(MPI_LB),
                                   RS_NAMED(MPI_UB)};
#undef RS_NAMED

} // namespace

DatatypeTable::DatatypeTable() {
    const auto add = [this](const NamedHandle& named) -> const TypePointer& {
        const TypePointer& type = predefined_[named.first] = predefinedType(named.second);
        type->handle = opaque(named.first);
        return type;
    };
    for (const NamedHandle& named : kBasicHandles) {
        basics_[static_cast<std::uint8_t>(named.first)] = {named.first, add(named)};
    }
    std::ranges::for_each(kOtherHandles, add);
}

Outcome<TypePointer> DatatypeTable::at(MPI_Datatype handle) {
    if (const TypePointer* type = predefined_.find(handle)) {
        return *type;
    }
    RS_ASSIGN(const TypePointer* const type, derived_.at(handle));
    return *type;
}

Outcome<Data> DatatypeTable::data(const void* address, std::int64_t count, MPI_Datatype type) {
    Data data;
    RS_TRY(describe(address, count, type, data));
    return data;
}

Outcome<> DatatypeTable::describeFully(const void* address, std::int64_t count, MPI_Datatype type,
                                       Data& data) {
    RS_TRY(checkCount(count));
    const TypePointer* known = predefined_.find(type);
    if (known == nullptr && count == 0) {
        // As in MPICH, a count of zero may go with a type that is null or not committed.
        known = derived_.find(type);
        known = known != nullptr && (*known)->program ? known : predefined_.find(MPI_BYTE);
    } else if (known == nullptr) {
        RS_ASSIGN(known, derived_.at(type));
    }
    if (Outcome<> described = describeData(address, count, *known, data); !described) [[unlikely]] {
        return described.error().errorClass == ErrorClass::Type ? blaming({type}, Refusal(described.error()))
                                                                : described;
    }
    return inPlace(address) && data.bytes() > 0
               ? blaming({-1},
                         refuse(ErrorClass::Buffer, "the buffer is MPI_IN_PLACE, which has no meaning here"))
               : Outcome<>();
}

MPI_Datatype DatatypeTable::handleFor(const TypePointer& type) {
    if (type->predefined && type->handle) {
        return numberOf(*type->handle);
    }
    const MPI_Datatype handle = derived_.add(type);
    type->handle = type->handle.value_or(opaque(handle));
    return handle;
}

Outcome<> DatatypeTable::free(MPI_Datatype handle) {
    RS_ASSIGN(const TypePointer type, at(handle));
    if (type->predefined) {
        return refuse(ErrorClass::Type, "a predefined datatype cannot be freed");
    }
    if (type->handle == opaque(handle)) {
        RS_TRY(type->attributes.clear(opaque(handle)));
        type->handle.reset();
    }
    derived_.remove(handle);
    return {};
}

int numberOf(Combiner combiner) {
    switch (combiner) {
    case Combiner::Named: return MPI_COMBINER_NAMED;
    case Combiner::Dup: return MPI_COMBINER_DUP;
    case Combiner::Contiguous: return MPI_COMBINER_CONTIGUOUS;
    case Combiner::Vector: return MPI_COMBINER_VECTOR;
    case Combiner::Hvector: return MPI_COMBINER_HVECTOR;
    case Combiner::Indexed: return MPI_COMBINER_INDEXED;
    case Combiner::Hindexed: return MPI_COMBINER_HINDEXED;
    case Combiner::IndexedBlock: return MPI_COMBINER_INDEXED_BLOCK;
    case Combiner::HindexedBlock: return MPI_COMBINER_HINDEXED_BLOCK;
    case Combiner::Struct: return MPI_COMBINER_STRUCT;
    case Combiner::Subarray: return MPI_COMBINER_SUBARRAY;
    case Combiner::Darray: return MPI_COMBINER_DARRAY;
    case Combiner::F90Real: return MPI_COMBINER_F90_REAL;
    case Combiner::F90Complex: return MPI_COMBINER_F90_COMPLEX;
    case Combiner::F90Integer: return MPI_COMBINER_F90_INTEGER;
    case Combiner::Resized: return MPI_COMBINER_RESIZED;
    }
    return MPI_COMBINER_NAMED;
}

} // namespace rankscope::mpi
