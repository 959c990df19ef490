// What the window needs of the layers that it may not include. The program's main supplies it.
#pragma once

#include "app/run/run.h"
#include "core/report/export_request.h"

namespace rankscope::ui {

/// All of these may be called from any thread.
struct Services {
    Result<std::unique_ptr<Run>> (*startRun)(const std::shared_ptr<const Lab>&, const RunOptions&) = nullptr;
    Result<std::string> (*exportRecording)(const std::shared_ptr<const Recording>&, const ExportRequest&,
                                           Progress*) = nullptr;
    Result<std::string> (*exportLab)(const LabSource&, const std::filesystem::path&) = nullptr;
    bool (*holdsEvents)(const std::filesystem::path&) = nullptr;
    Result<std::shared_ptr<const Recording>> (*openEvents)(const std::filesystem::path&, Progress*) = nullptr;
    Result<std::string> (*loadLabText)(const std::string&) = nullptr;
    bool (*isWireCapture)(const std::filesystem::path&) = nullptr;
    Result<std::filesystem::path> (*installDissector)() = nullptr;
    Result<std::vector<std::string>> (*wiresharkArguments)(const std::filesystem::path&,
                                                           const std::filesystem::path&) = nullptr;
};

} // namespace rankscope::ui
