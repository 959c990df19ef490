// How a rank is started: the rank program for a lab, and an MPI program so that it finds Rankscope's library
// in place of the one that it was built with.
#pragma once

#include "app/host/process.h"
#include "core/lab/lab.h"

namespace rankscope {

inline constexpr const char* kRankProgram = "rankscope-rank";

/// Refuses a program, a folder or a library that this machine lacks. `variables` are NAME=VALUE.
Result<Command> rankCommand(const Overrides& wanted, std::vector<std::string> variables);

} // namespace rankscope
