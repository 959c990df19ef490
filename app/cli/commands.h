// The commands of rankscope-cli. Each gives its exit status, or an error that main prints.
#pragma once

#include "app/front/run_flags.h"

namespace rankscope::cli {

struct Output {
    bool json = false;
    bool summary = false;
};

/// Runs all the labs, also after one that is wrong, and gives the highest status.
Result<int> runLabs(const std::vector<std::string>& names, RunRequest request, Output output);

Result<int> describeType(const std::string& expression, const Assignments& params, Output output);
Result<int> showEvents(const std::filesystem::path& file, Output output);
Result<int> exportEvents(const std::filesystem::path& file, const std::string& format,
                         const std::filesystem::path& target);
Result<int> listLessons();
Result<int> examineMachine(Output output);

} // namespace rankscope::cli
