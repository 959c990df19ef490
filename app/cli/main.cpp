// rankscope-cli: Rankscope without a window.
#include "app/cli/commands.h"

#include <CLI/CLI.hpp>

#include <iostream>

namespace rankscope::cli {
namespace {

Result<int> dispatch(int count, const char* const* arguments) {
    CLI::App program("Runs labs on an MPI-style point-to-point engine, and shows what it decided.",
                     "rankscope-cli");
    program.require_subcommand(0, 1);
    Output output;
    std::string input;

    CLI::App* run = program.add_subcommand("run", "Run labs, and report how they went");
    std::vector<std::string> labs;
    run->add_option("LAB", labs, "A lab file, or lesson:NAME")->required();
    const RunFlags flags(*run);
    run->add_flag("--json", output.json, "Print the report as JSON, a line for each lab");
    run->add_flag("--summary", output.summary, "Leave the operations out of the report");

    CLI::App* type = program.add_subcommand("type", "Give the size, bounds and blocks of a datatype");
    std::vector<std::string> params;
    type->add_option("EXPR", input, "A type expression, such as 'vector(8, 1, 4, double)'")->required();
    type->add_option("--param", params, "Give $NAME a value; may be repeated")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    type->add_flag("--json", output.json, "Print JSON");

    CLI::App* show = program.add_subcommand("show", "List the events of a recording or capture");
    show->add_option("FILE", input, "A recording or capture")->required();
    show->add_flag("--json", output.json, "Print an object a line");

    CLI::App* convert = program.add_subcommand("export", "Write a recording in another format");
    std::string format;
    std::string target;
    convert->add_option("FILE", input, "A recording")->required();
    convert->add_option("--to", format, "pcap")->type_name("FORMAT")->required();
    convert->add_option("-o,--output", target, "The file to write")->type_name("OUT")->required();

    CLI::App* doctor =
        program.add_subcommand("doctor", "Say what this machine offers, and how to get what it lacks");
    doctor->add_flag("--json", output.json, "Print JSON");

    const CLI::App* lessons = program.add_subcommand("lessons", "List the built-in lessons");

    if (const std::optional<int> status = parseCommandLine(program, count, arguments)) {
        return *status;
    }
    if (run->parsed()) {
        RS_ASSIGN(RunRequest request, flags.request());
        return runLabs(labs, std::move(request), output);
    }
    if (type->parsed()) {
        RS_ASSIGN(const Assignments values, assignmentsIn("--param", params));
        return describeType(input, values, output);
    }
    if (show->parsed()) {
        return showEvents(input, output);
    }
    if (convert->parsed()) {
        return exportEvents(input, format, target);
    }
    if (doctor->parsed()) {
        return examineMachine(output);
    }
    return lessons->parsed() ? listLessons() : badInput(program.help());
}

} // namespace
} // namespace rankscope::cli

int main(int count, char** arguments) {
    using namespace rankscope;
    const Result<int> status = cli::dispatch(count, arguments);
    if (!std::cout.flush()) {
        return complain(fileError("write", "the standard output").value());
    }
    return status ? *status : complain(status.error());
}
