#include "app/capture/pcap.h"
#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "app/front/documents.h"
#include "app/launch/live_run.h"
#include "core/report/json.h"
#include "core/report/report_text.h"

#include <fmt/core.h>

#include <iostream>

namespace rankscope::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kOperationsInJson = 1'000'000;
constexpr std::int64_t kOperationsInText = 20;

/// An error in a lab is shown with its file and line.
template <class T>
Result<T> inLab(const std::string& name, const std::string& text, Result<T> result) {
    if (!result) {
        return ErrorValue(Error{result.error().kind, describe(result.error(), name, text)});
    }
    return result;
}

const Result<Report>& await(Run& run) {
    ProgressLine line;
    while (true) {
        if (const Result<Report>* report = run.report(100ms)) {
            return *report;
        }
        if (interrupted()) {
            run.stop();
        }
        const std::shared_ptr<const Recording> recording = run.recording();
        line.show(fmt::format("{:.0f}% of the steps{}", run.progress().done * 100,
                              recording ? ", " + counted(recording->eventCount(), "event") : ""));
    }
}

Result<int> runLab(const std::string& name, const RunRequest& request, Output output) {
    RS_TRY(checkOutputs(name, request));
    RS_ASSIGN(const std::string text, loadLabText(name));
    RS_ASSIGN(Lab read, inLab(name, text, readLab({text, request.overrides})));
    const auto lab = std::make_shared<const Lab>(std::move(read));
    RS_ASSIGN(const std::unique_ptr<Run> run, inLab(name, text, startRun(lab, request.options)));
    const Result<Report>& report = await(*run);
    if (!report) {
        return inLab<int>(name, text, ErrorValue(report.error()));
    }
    if (output.json) {
        writeReportJson(std::cout, *report, *lab, run->info(), !output.summary);
    } else {
        std::cout << reportText(*report, *lab, run->info(), name);
    }
    std::cout.flush();
    if (request.pcap) {
        RS_TRY(exportPcap(run->recording(), *request.pcap));
    }
    return report->ok ? 0 : 1;
}

} // namespace

Result<int> runLabs(const std::vector<std::string>& names, RunRequest request, Output output) {
    if (names.size() > 1 && (request.pcap || request.options.recordTo)) {
        return badInput("--record and --pcap take the run of one lab", "Run the labs one at a time.");
    }
    if (!output.summary) {
        request.options.report.listedOperations = output.json ? kOperationsInJson : kOperationsInText;
    }
    catchInterrupts();
    int worst = 0;
    for (const std::string& name : names) {
        if (interrupted()) {
            return std::max(worst, 1);
        }
        std::cout << (output.json || &name == names.data() ? "" : "\n");
        const Result<int> status = runLab(name, request, output);
        worst = std::max(worst, status ? *status : complain(status.error()));
    }
    return worst;
}

} // namespace rankscope::cli
