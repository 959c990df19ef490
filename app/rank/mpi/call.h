#pragma once

#include "app/rank/caller.h"
#include "core/events/op.h"

namespace rankscope::mpi {

/// One MPI call, for as long as it lasts.
struct Call {
    const Caller&
        caller; // NOLINT(cppcoreguidelines-avoid-const-or-ref-data-members): a copy would cost each call
    StepNumber step = 0; ///< once it has been announced
    Op op = Op::Send;
    bool polled = false;
    ThreadNumber thread = 0;
    StepNumber site = 0;  ///< the step of its stack, once that has been looked up
    bool anyTime = false; ///< any thread may make it, whatever the level
};

} // namespace rankscope::mpi
