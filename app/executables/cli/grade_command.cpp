// grade: runs each submission under an exercise's settings and checks.
#include "app/executables/cli/commands.h"
#include "app/executables/cli/signal_handlers.h"
#include "app/executables/cli/terminal.h"
#include "app/executables/common/documents.h"
#include "app/executables/common/start_run.h"
#include "app/launcher/last_lines.h"
#include "app/launcher/source_build.h"
#include "core/base/output_file.h"
#include "core/report/json.h"
#include "core/report/report_text.h"

#include <fmt/format.h>

#include <iostream>

namespace rankscope::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds kUsualTimeout = 10s;
/// A simulated lab's buffers are the marker's own memory.
constexpr std::int64_t kMostLabBytes = 2 * kGiB;

struct Marked {
    Grade grade;
    std::string details;
};

Result<RunDescription> describeLab(const Lab& exercise, const std::string& name) {
    RS_ASSIGN(const std::string text, loadLabText(name));
    RS_ASSIGN(Lab lab, inLab(name, text, submittedLab(exercise, text)));
    if (mostBufferBytes(lab) > static_cast<double>(kMostLabBytes)) {
        return badInput("its buffers could take more than the limit of " + formatBytes(kMostLabBytes));
    }
    return RunDescription(std::move(lab));
}

/// `build` keeps the program.
Result<RunDescription> describeSource(const Lab& exercise, const std::string& name, Build& build) {
    RS_ASSIGN(std::string code, readFile(name, limits::kLabFileBytes));
    RS_ASSIGN(build, buildProgram(
                         withChecks({.programs = {{{name}}}, .code = std::move(code)}, exercise.source.text),
                         nullptr));
    if (!build.source) {
        return badInput(fmt::format("it does not build: {}\n{}", build.problem(), build.output));
    }
    return RunDescription::read(*build.source);
}

Result<Marked> mark(const Lab& exercise, const std::string& name, std::chrono::nanoseconds timeout) {
    Build build;
    const bool isSource = languageOf(name).has_value();
    RS_ASSIGN(const RunDescription description,
              isSource ? describeSource(exercise, name, build) : describeLab(exercise, name));
    RunOptions options{
        .mode = isSource ? Mode::Live : Mode::Sim, .needsRecording = false, .timeout = timeout};
    options.report.failOn.severity = Severity::Warning;
    options.placement.launcher = Launcher::Local;
    options.grace = 0s;
    std::string errors;
    options.print = [&errors](const Printed& printed) { keepEnd(errors, printed.error ? printed.text : ""); };
    // A step may expect loads or packets.
    options.detail = isSource ? DetailLevel::Calls : DetailLevel::Full;
    RS_ASSIGN(const std::unique_ptr<Run> run, startRun(description, options));
    RS_ASSIGN(Report report, Result<Report>(await(*run, false)));
    if (!isSource && report.timing.medianNanoseconds > timeout.count() / description.lab()->passes()) {
        report = {.verdict = Verdict::Timeout, .checks = report.checks};
    }
    report.unstruckFaults.clear();
    Marked marked{gradeOf(name, report), reportText(report, description, run->info(), name)};
    if (!report.ok && !errors.empty()) {
        marked.details += "\nThe end of its standard error:\n" + errors;
        marked.grade.problem +=
            report.exitStatus != 0 ? ' ' + std::string(kLastOutput) + printable(lastLines(errors)) : "";
    }
    return marked;
}

} // namespace

Result<int> gradeSubmissions(const GradeRequest& request, const Output& output) {
    if (output.json && (request.csv == "-" || output.junit == "-")) {
        return badInput("--json already writes to standard output", "Give --csv and --junit a file.");
    }
    NamedFiles inputs(request.submissions.begin(), request.submissions.end());
    inputs.emplace_back(request.exercise);
    RS_TRY(checkOutputs(std::move(inputs), {request.csv, output.junit}, {}));
    RS_ASSIGN(const std::string text, loadLabText(request.exercise));
    RS_ASSIGN(const Lab exercise, inLab(request.exercise, text, readLab({text})));
    if (exercise.checks.empty()) {
        return badInput(
            printable(request.exercise) + " has no [[checks]], so a submission that does nothing would pass",
            "Add checks that say what every rank must end up with. The exercise is the first argument.");
    }
    std::chrono::nanoseconds timeout = exercise.timeout.value_or(kUsualTimeout);
    if (request.timeout) {
        RS_ASSIGN(timeout, secondsIn("--timeout", *request.timeout, 1));
    }
    if (std::ranges::any_of(request.submissions,
                            [](const std::string& name) { return languageOf(name).has_value(); })) {
        std::cerr << kSourceRunsAsMarker << '\n';
    }

    catchInterrupts();
    std::vector<Grade> grades;
    std::vector<TestCase> cases;
    for (ProgressLine line; const std::string& name : request.submissions) {
        line.show(fmt::format("{} of {} marked", grades.size(), request.submissions.size()));
        const auto start = std::chrono::steady_clock::now();
        const Result<Marked> marked =
            interrupted() ? failure("the marking was interrupted") : mark(exercise, name, timeout);
        const Grade& grade =
            grades.emplace_back(marked ? marked->grade : gradeOf(name, exercise, marked.error()));
        cases.push_back(
            {request.exercise, name,
             std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
             grade.ok ? TestCase::Outcome::Passed : TestCase::Outcome::Failed, grade.ending(),
             marked ? (grade.ok ? "" : grade.problem + '\n') + marked->details : describe(marked.error())});
        if (output.json) {
            writeGradeJson(std::cout, grade);
            std::cout.flush();
        }
    }
    std::cout << (output.json || request.csv == "-" || output.junit == "-" ? ""
                                                                           : gradeTable(exercise, grades))
              << std::flush;
    RS_TRY(request.csv ? writeFile(*request.csv, gradeCsv(exercise, grades)) : Result<>());
    RS_TRY(output.junit ? writeFile(*output.junit, junitXml(cases)) : Result<>());
    return static_cast<int>(!std::ranges::all_of(grades, &Grade::ok));
}

} // namespace rankscope::cli
