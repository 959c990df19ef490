// mpirun. The standard streams are the program's, so the report is heard only if it has something to say.
#include "app/capture/pcap.h"
#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "app/front/start_run.h"
#include "core/report/json.h"
#include "core/report/lab_info.h"
#include "core/report/report_text.h"

#include <iostream>
#include <sstream>

namespace rankscope::cli {
namespace {

Result<> checkRequest(const RunRequest& request, const Output& output,
                      const std::optional<std::filesystem::path>& report) {
    if (!request.overrides.ranks || request.overrides.program.empty()) {
        return badInput("mpirun needs the number of ranks and a program",
                        "Write it like mpirun -n 4 -- ./program.");
    }
    const std::vector<std::string>& words = request.overrides.program;
    if (std::ranges::adjacent_find(words, [](const std::string& a, const std::string& b) {
            return a == ":" && (b == "-n" || b == "-np");
        }) != words.end()) {
        return badInput("all ranks run one program, so ': -n' cannot add another",
                        "Start a script that chooses by $PMI_RANK.");
    }
    if (output.json && !report) {
        return badInput("standard output is the program's, so the JSON needs a file", "Use --report FILE.");
    }
    return checkOutputs(request.overrides.program.front(), request, {output.junit, report});
}

} // namespace

Result<int> runProgram(RunRequest request, const Output& output,
                       const std::optional<std::filesystem::path>& report) {
    RS_TRY(checkRequest(request, output, report));
    RS_ASSIGN(Lab read, readLab(programSource(request.overrides)));
    const auto lab = std::make_shared<const Lab>(std::move(read));
    RunOptions& options = request.options;
    options.report.listedOperations = report && !output.summary ? kOperationsInJson : 0;
    options.sharesInput = true;
    std::optional<ErrorValue> unwritten;
    options.print = [&unwritten](const Printed& printed) {
        (printed.error ? std::cerr : std::cout) << printed.text << std::flush;
        if (!std::cout && !unwritten) {
            unwritten = fileError("write", "the standard output");
        }
    };
    catchInterrupts();
    const auto start = std::chrono::steady_clock::now();
    RS_ASSIGN(const std::unique_ptr<Run> run, startRun(lab, options));
    RS_ASSIGN(Report ended, await(*run, false));
    if (report) {
        std::ostringstream json;
        writeReportJson(json, ended, *lab, run->info(), !output.summary);
        RS_TRY(writeFile(*report, json.view()));
    }
    ended.operations.clear();
    TestCase summary = testCaseOf(request.overrides.program.front(), *lab, ended, options.report,
                                  reportText(ended, *lab, run->info(), {}));
    summary.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (!ended.ok || !ended.findings.empty()) {
        std::cerr << "\nRankscope: " << summary.text;
    }
    if (request.pcap) {
        RS_TRY(exportPcap(*run->recording(), *request.pcap));
    }
    if (output.junit) {
        RS_TRY(writeFile(*output.junit, junitXml({summary})));
    }
    if (unwritten) {
        std::cout.clear(); // or it would be told again, with a stale reason
        return *unwritten;
    }
    return ended.exitStatus != 0 ? ended.exitStatus : static_cast<int>(!ended.ok);
}

} // namespace rankscope::cli
