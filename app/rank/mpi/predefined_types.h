// The datatypes that every program begins with.
#pragma once

#include "app/rank/mpi/types.h"
#include "core/run/rma/accumulate.h"

namespace rankscope::mpi {

/// Looks a type up by its standard name, such as "MPI_INT", which must be that of a predefined type. The type
/// is never freed.
[[gnu::noinline]] const TypePointer& predefinedType(std::string_view name);

/// All that an accumulate can work on, in an order that every rank shares.
std::vector<RmaElement> rmaElements();
/// The index among those of the one predefined type that `type` is made of. Nothing if it has several.
std::optional<std::uint8_t> rmaElementOf(Type& type);

} // namespace rankscope::mpi
