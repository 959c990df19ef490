// The commands that run nothing.
#include "app/capture/pcap.h"
#include "app/cli/commands.h"
#include "app/front/documents.h"
#include "core/analysis/explain.h"
#include "core/datatype/segment.h"
#include "core/datatype/type_parser.h"
#include "core/report/json.h"
#include "resources/lessons.h"

#include <fmt/format.h>

#include <iostream>

namespace rankscope::cli {
namespace {

enum class Format : std::uint8_t { Pcap };
RS_ENUM_NAMES(Format, "pcap")

std::string firstBlocks(const Datatype& type) {
    constexpr std::int64_t kListed = 8;
    const TypeProgram program(type);
    std::vector<std::string> blocks;
    Segment({}, 1, program).gather(type.size(), kListed, [&](Block block) {
        blocks.push_back(fmt::format("{} B at {:+}", block.length, block.offset));
    });
    return fmt::format("{}{}{}", blocks.empty() ? "" : ": ", fmt::join(blocks, ", "),
                       type.metrics().blocks > kListed ? ", ..." : "");
}

void warnIfCutShort(const Recording& recording, const std::filesystem::path& file) {
    if (!recording.end() && !recording.info().labText.empty()) {
        std::cerr << fmt::format("{} ends before its run did: it holds the first {}.\n",
                                 printable(file.string()), counted(recording.eventCount(), "event"));
    }
}

} // namespace

Result<int> describeType(const std::string& expression, const Assignments& params, Output output) {
    Numbers numbers;
    for (const auto& [name, value] : params) {
        numbers.define(name, {value});
    }
    const Result<Datatype> type = TypeParser(numbers).parse(SourceText{expression, 0});
    if (!type) {
        return badInput(describe(type.error(), "type", expression));
    }
    const TypeMetrics& metrics = type->metrics();
    if (output.json) {
        writeTypeJson(std::cout, *type);
    } else {
        std::cout << fmt::format(
            "size         {}\nlb           {}\nextent       {}\ntrue_lb      {}\ntrue_extent  {}\n"
            "blocks       {}{}\n",
            metrics.size, metrics.lb, metrics.extent(), metrics.trueLb, metrics.trueExtent(), metrics.blocks,
            firstBlocks(*type));
    }
    return 0;
}

Result<int> showEvents(const std::filesystem::path& file, Output output) {
    RS_ASSIGN(const std::shared_ptr<const Recording> recording, openEvents(file));
    if (!output.json) {
        std::cout << fmt::format("{:>7} {:>12} {:>4} {:>4}  {:<18} {}\n", "No.", "Time, µs", "Rank", "Step",
                                 "Event", "What happened");
    }
    RS_TRY(EventReader(recording).forEach(
        0, recording->eventCount(), [&](std::int64_t index, const Record& record) {
            const Event& event = record.event;
            if (output.json) {
                writeEventJson(std::cout, index, event);
                return;
            }
            std::cout << fmt::format("{:>7} {:>12.1f} {:>4} {:>4}  {:<18} {}{}\n", index + 1,
                                     static_cast<double>(event.time) / 1000, event.rank,
                                     event.subject.step == 0 ? "" : std::to_string(event.subject.step),
                                     event.name(), event.subject.internal ? "(barrier) " : "",
                                     explain(event));
        }));
    warnIfCutShort(*recording, file);
    return 0;
}

Result<int> exportEvents(const std::filesystem::path& file, const std::string& format,
                         const std::filesystem::path& target) {
    RS_TRY(parseEnum<Format>(format, "format"));
    RS_TRY(refuseOverwrite(file, target));
    RS_ASSIGN(const std::shared_ptr<const Recording> recording, openEvents(file));
    RS_TRY(exportPcap(recording, target));
    warnIfCutShort(*recording, file);
    return 0;
}

Result<int> listLessons() {
    for (const Lesson& lesson : lessons()) {
        RS_ASSIGN(const Lab lab, readLab({std::string(lesson.text)}));
        std::cout << fmt::format("{}{:<20} {}\n", kLessonPrefix, lesson.name, lab.name);
    }
    return 0;
}

} // namespace rankscope::cli
