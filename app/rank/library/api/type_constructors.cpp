// The datatype constructors. `large` is whether the program has called the large-count form.
#include "app/rank/library/library.h"
#include "app/rank/library/portability.h"
#include "app/rank/library/type_arguments.h"

#include <cfloat>

namespace rankscope::mpi {
namespace {

using As = TypeArguments::As;

/// What all constructors get.
struct Construction {
    const Caller& caller;
    MPI_Datatype* made;
    bool large;

    /// Runs `follow(arguments)`, which gives the type.
    template <class Follow>
    [[nodiscard]] int operator()(Combiner combiner, std::string_view name, Follow follow) const {
        return call(caller, [&](Library& mpi) -> Outcome<> {
            notePortabilityOfName(mpi, caller);
            TypeArguments given(mpi.types, *mpi.interface, combiner, name, large, mpi.rank->watched());
            RS_ASSIGN(const TypePointer type, follow(given));
            return give(made, mpi.types.handleFor(type));
        });
    }
};

/// `strides` is As::Displacement for the form that counts them in bytes.
int vector(const Construction& construct, As strides, MPI_Count count, MPI_Count length, MPI_Count stride,
           MPI_Datatype type) {
    const bool bytes = strides == As::Displacement;
    return construct(bytes ? Combiner::Hvector : Combiner::Vector, bytes ? "hvector" : "vector",
                     [&](TypeArguments& given) {
                         return given.apply(bytes ? types::hvector : types::vector,
                                            std::tuple{given.count(count), given.count(length),
                                                       given.number(stride, strides), given.type(type)});
                     });
}

int indexed(const Construction& construct, As strides, MPI_Count count, Counts lengths, Counts offsets,
            MPI_Datatype type) {
    const bool bytes = strides == As::Displacement;
    return construct(bytes ? Combiner::Hindexed : Combiner::Indexed, bytes ? "hindexed" : "indexed",
                     [&](TypeArguments& given) {
                         given.lists(count);
                         return given.apply(bytes ? types::hindexed : types::indexed,
                                            std::tuple{given.counts(lengths), given.list(offsets, strides),
                                                       given.type(type)});
                     });
}

int blocks(const Construction& construct, As strides, MPI_Count count, MPI_Count length, Counts offsets,
           MPI_Datatype type) {
    const bool bytes = strides == As::Displacement;
    return construct(bytes ? Combiner::HindexedBlock : Combiner::IndexedBlock,
                     bytes ? "hindexed_block" : "indexed_block", [&](TypeArguments& given) {
                         given.lists(count);
                         return given.apply(
                             bytes ? types::hindexedBlock : types::indexedBlock,
                             std::tuple{given.count(length), given.list(offsets, strides), given.type(type)});
                     });
}

/// MPI_LB and MPI_UB, which old programs have among a struct's members, resize it.
Outcome<TypePointer> heedMarkers(TypePointer type, MPI_Count count, const List<int>& members,
                                 const Counts& lengths, const Counts& offsets) {
    std::optional<std::int64_t> lb;
    std::optional<std::int64_t> ub;
    for (MPI_Count index = 0; index < count; ++index) {
        if (lengths[index] > 0 && members[index] == MPI_LB) {
            lb = std::min(lb.value_or(offsets[index]), offsets[index]);
        } else if (lengths[index] > 0 && members[index] == MPI_UB) {
            ub = std::max(ub.value_or(offsets[index]), offsets[index]);
        }
    }
    if (lb || ub) {
        const std::int64_t low = lb.value_or(type->layout.metrics().lb);
        const std::int64_t extent = ub.value_or(type->layout.metrics().ub) - low;
        type->layout = type->layout.resized(low, extent).value_or(type->layout);
        type->expression =
            type->expression.empty() ? "" : fmt::format("resized({}, {}, {})", type->expression, low, extent);
    }
    return type;
}

/// One of Fortran's kinds of number, with the decimal digits and exponent range that it holds.
struct NumberKind {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int precision = 0;
    int range = 0;
};

/// The first of `kinds` that holds what is asked for: a range, and before it a precision unless they are
/// integers.
int fortranKind(const Caller& caller, Combiner combiner, const std::vector<int>& wanted,
                std::initializer_list<NumberKind> kinds, MPI_Datatype* made) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        const auto* kind = std::ranges::find_if(kinds, [&](const NumberKind& other) {
            return other.range >= wanted.back() && (wanted.size() == 1 || other.precision >= wanted.front());
        });
        if (kind == kinds.end()) {
            return refuse(ErrorClass::Other, "no kind of number has that precision and range");
        }
        TypePointer& type = mpi.fortranKinds[{combiner, wanted}];
        if (!type) {
            RS_ASSIGN(const TypePointer basic, mpi.types.at(kind->type));
            type = TypePointer::make(Type{basic->layout,
                                          basic->expression,
                                          {combiner, wanted},
                                          basic->program,
                                          std::nullopt,
                                          true,
                                          basic->arithmetic});
        }
        return give(made, mpi.types.handleFor(type));
    });
}

} // namespace

RS_MPI(Type_contiguous, MPI_Count count, MPI_Datatype type, MPI_Datatype* made, bool large) {
    return Construction{caller, made, large}(Combiner::Contiguous, "contiguous", [&](TypeArguments& given) {
        return given.apply(types::contiguous, std::tuple{given.count(count), given.type(type)});
    });
}

RS_MPI(Type_vector, MPI_Count count, MPI_Count length, MPI_Count stride, MPI_Datatype type,
       MPI_Datatype* made, bool large) {
    return vector({caller, made, large}, As::Count, count, length, stride, type);
}

RS_MPI(Type_create_hvector, MPI_Count count, MPI_Count length, MPI_Count stride, MPI_Datatype type,
       MPI_Datatype* made, bool large) {
    return vector({caller, made, large}, As::Displacement, count, length, stride, type);
}

RS_MPI(Type_indexed, MPI_Count count, Counts lengths, Counts offsets, MPI_Datatype type, MPI_Datatype* made,
       bool large) {
    return indexed({caller, made, large}, As::Count, count, lengths, offsets, type);
}

RS_MPI(Type_create_hindexed, MPI_Count count, Counts lengths, Counts offsets, MPI_Datatype type,
       MPI_Datatype* made, bool large) {
    return indexed({caller, made, large}, As::Displacement, count, lengths, offsets, type);
}

RS_MPI(Type_create_indexed_block, MPI_Count count, MPI_Count length, Counts offsets, MPI_Datatype type,
       MPI_Datatype* made, bool large) {
    return blocks({caller, made, large}, As::Count, count, length, offsets, type);
}

RS_MPI(Type_create_hindexed_block, MPI_Count count, MPI_Count length, Counts offsets, MPI_Datatype type,
       MPI_Datatype* made, bool large) {
    return blocks({caller, made, large}, As::Displacement, count, length, offsets, type);
}

RS_MPI(Type_create_struct, MPI_Count count, Counts lengths, Counts offsets, List<int> members,
       MPI_Datatype* made, bool large) {
    return Construction{caller, made,
                        large}(Combiner::Struct, "struct", [&](TypeArguments& given) -> Outcome<TypePointer> {
        given.lists(count);
        RS_ASSIGN(TypePointer type,
                  given.apply(types::structure,
                              std::tuple{given.counts(lengths), given.list(offsets, As::Displacement),
                                         given.types(members)}));
        return heedMarkers(std::move(type), count, members, lengths, offsets);
    });
}

RS_MPI(Type_create_subarray, int axes, Counts sizes, Counts subsizes, Counts starts, int order,
       MPI_Datatype type, MPI_Datatype* made, bool large) {
    return Construction{caller, made, large}(Combiner::Subarray, "subarray", [&](TypeArguments& given) {
        given.lists(axes, As::Integer);
        return given.apply(types::subarray,
                           std::tuple{given.list(sizes), given.list(subsizes), given.list(starts),
                                      given.order(order), given.type(type)});
    });
}

RS_MPI(Type_create_darray, int size, int rank, int axes, Counts sizes, List<int> distributions,
       List<int> arguments, const int* grid, int order, MPI_Datatype type, MPI_Datatype* made, bool large) {
    return Construction{caller, made, large}(Combiner::Darray, "darray", [&](TypeArguments& given) {
        given.number(size, As::Integer);
        given.rank(rank, size);
        given.lists(axes, As::Integer);
        return given.apply(types::darray,
                           std::tuple{size, rank, given.list(sizes), given.distributions(distributions),
                                      given.distributionArguments(arguments),
                                      given.list(Counts(grid), As::Integer), given.order(order),
                                      given.type(type)});
    });
}

RS_MPI(Type_create_resized, MPI_Datatype type, MPI_Count lb, MPI_Count extent, MPI_Datatype* made,
       bool large) {
    return Construction{caller, made, large}(Combiner::Resized, "resized", [&](TypeArguments& given) {
        return given.apply(&Datatype::resized,
                           std::tuple{given.type(type), given.number(lb, As::Displacement),
                                      given.number(extent, As::Displacement)});
    });
}

RS_MPI(Type_dup, MPI_Datatype handle, MPI_Datatype* made) {
    return call(caller, [&](Library& mpi) -> Outcome<> {
        RS_ASSIGN(const TypePointer type, mpi.types.at(handle));
        const auto copy = TypePointer::make(Type{
            type->layout, type->expression, {.combiner = Combiner::Dup, .types = {type}}, type->program});
        RS_TRY(type->attributes.copyInto(copy->attributes, opaque(handle)));
        return give(made, mpi.types.handleFor(copy));
    });
}

RS_MPI(Type_create_f90_integer, int range, MPI_Datatype* made) {
    return fortranKind(
        caller, Combiner::F90Integer, {range},
        {{MPI_INTEGER1, 0, 2}, {MPI_INTEGER2, 0, 4}, {MPI_INTEGER4, 0, 9}, {MPI_INTEGER8, 0, 18}}, made);
}

RS_MPI(Type_create_f90_real, int precision, int range, MPI_Datatype* made) {
    return fortranKind(
        caller, Combiner::F90Real, {precision, range},
        {{MPI_REAL4, 6, 37}, {MPI_REAL8, 15, 307}, {MPI_LONG_DOUBLE, LDBL_DIG, 4931}, {MPI_REAL16, 33, 4931}},
        made);
}

RS_MPI(Type_create_f90_complex, int precision, int range, MPI_Datatype* made) {
    return fortranKind(caller, Combiner::F90Complex, {precision, range},
                       {{MPI_COMPLEX8, 6, 37},
                        {MPI_COMPLEX16, 15, 307},
                        {MPI_C_LONG_DOUBLE_COMPLEX, LDBL_DIG, 4931},
                        {MPI_COMPLEX32, 33, 4931}},
                       made);
}

} // namespace rankscope::mpi
