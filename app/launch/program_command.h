// How an MPI program is started so that it finds Rankscope's library in place of the one that it was built
// with.
#pragma once

#include "app/launch/process.h"
#include "core/lab/lab.h"

namespace rankscope {

/// Refuses a program that is missing, or that could never reach the library.
Result<Command> programCommand(const Overrides& wanted);

/// The sentence for one that turns out not to.
inline constexpr const char* kHowToRebuild =
    "Build it with rankscope-mpicc or MPICH's mpicc, and not statically.";

} // namespace rankscope
