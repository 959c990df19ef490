// Asks which MPI program to run, and on how many ranks.
#pragma once

#include "core/lab/lab.h"

class QWidget;

namespace rankscope::ui {

/// `usual` fills the fields, and gives the channel and tuning. Nothing if the user cancels.
std::optional<Overrides> askForProgram(QWidget* parent, Overrides usual);

} // namespace rankscope::ui
