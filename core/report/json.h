// What scripts read. docs/commands.md lists the fields, whose names are a promise.
#pragma once

#include "core/report/report.h"

#include <ostream>

namespace rankscope {

/// Each writes one object on one line.
void writeReportJson(std::ostream& out, const Report& report, const Lab& lab, const RunInfo& info,
                     bool withOperations);
void writeEventJson(std::ostream& out, std::int64_t index, const Event& event);
void writeTypeJson(std::ostream& out, const Datatype& type);

} // namespace rankscope
