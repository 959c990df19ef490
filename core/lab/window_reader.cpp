// Reads [windows], and the steps that use them.
#include "core/datatype/segment.h"
#include "core/datatype/type_checks.h"
#include "core/expression/letter_case.h"
#include "core/lab/operands.h"
#include "core/lab/step_reader.h"
#include "core/lab/value_reader.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

Result<> readWindowName(const TomlValue& table, const Numbers& numbers, const Lab& lab, Step& step) {
    if (lab.windows.empty()) {
        return table.error(fmt::format("{} needs a window, and the lab has none", nameOf(step.op)),
                           "Add one at the end of the file, like [windows] and below it data = \"1 KiB\".");
    }
    const std::optional<TomlValue> value = table.find("window");
    if (!value) {
        return lab.windows.size() == 1
                   ? Result<>()
                   : table.error("this step needs 'window', since the lab has several",
                                 fmt::format("Add it, like window = \"{}\".", lab.windows.front().name));
    }
    RS_ASSIGN(const std::string name, asWord(numbers)(*value));
    const auto found = std::ranges::find_if(
        lab.windows, [&](const LabWindow& each) { return equalIgnoringCase(each.name, name); });
    if (found == lab.windows.end()) {
        const std::vector<std::string> names = lab.windowNames();
        return locatedAt<void>(
            value->offset(),
            unknownName("window", name, std::vector<std::string_view>(names.begin(), names.end())));
    }
    step.window = static_cast<WindowId>(found - lab.windows.begin());
    return {};
}

Result<> readTarget(const TomlValue& table, Numbers& numbers, const Lab& lab, Step& step) {
    const std::string_view key = step.op == Op::Get ? "from" : "to";
    const std::optional<TomlValue> value = table.find(key);
    Peer& target = step.op == Op::Get ? step.from : step.to;
    if (!value && accessesWindow(step.op)) {
        return table.error(fmt::format("this step needs '{}'", key),
                           fmt::format("Add it, like {} = 1.", key));
    }
    if (!value ||
        (!accessesWindow(step.op) && equalIgnoringCase(asWord(numbers)(*value).value_or(""), "all"))) {
        RS_ASSIGN(target, Peer::parse({"any"}, lab.settings.topology, numbers));
    } else {
        RS_ASSIGN(target, asPeer(lab.settings.topology, numbers)(*value));
        if (target.isAny()) {
            return value->error(fmt::format("{} cannot use \"any\"", nameOf(step.op)),
                                "Name the target rank.");
        }
    }
    step.shared = target.isAny();
    RS_TRY(readKey(table, "shared", step.shared, asSwitch));
    if (step.op == Op::Lock && target.isAny() && !step.shared) {
        return table.error("a lock of all ranks is always shared",
                           "Name one rank with 'to', or take 'shared' out.");
    }
    return {};
}

Result<> checkAccumulate(const TomlValue& table, const Numbers& numbers, const Lab& lab, Step& step) {
    RS_TRY(readReduction(table, numbers, lab, step));
    const BasicType* const element = onlyElementOf(lab.types[step.type].program.type());
    // A window's first contents are a pattern of bytes, which is no value of the other types.
    if (!element->isInteger && element->name != "byte" && element->name != "float" &&
        element->name != "double") {
        return table.find("type").value_or(table).error(
            fmt::format("a lab cannot accumulate {}", element->name),
            "Use an integer type, float or double.");
    }
    if (onlyElementOf(lab.types[step.targetType].program.type()) != element) {
        return table.find("target_type")
            .value_or(table)
            .error("an accumulate needs the same basic type on both sides",
                   fmt::format("Make target_type of {}.", element->name));
    }
    return {};
}

Result<> readTargetData(const TomlValue& table, Numbers& numbers, const Lab& lab, Step& step) {
    const TypeProgram& own = lab.types[step.type].program;
    const TypeProgram& target = lab.types[step.targetType].program;
    const std::int64_t bytes = step.count * own.size();
    step.targetCount = target.size() > 0 ? bytes / target.size() : 0;
    RS_TRY(readKey(table, "at", step.at, asInteger<std::int64_t>(numbers, 0, limits::kBufferBytes)));
    RS_TRY(readKey(table, "target_count", step.targetCount,
                   asInteger<std::int64_t>(numbers, 0, limits::kBufferBytes)));
    const TomlValue blamed = table.find("target_count").value_or(table.find("target_type").value_or(table));
    if (!spanOf(target.type(), step.targetCount) || step.targetCount * target.size() != bytes) {
        return blamed.error(
            fmt::format("the target's type and count do not hold the {} of the origin's", formatBytes(bytes)),
            "Make both sides the same size.");
    }
    if (step.op == Op::Get ? byteNamedTwice(own, step.count) : byteNamedTwice(target, step.targetCount)) {
        return blamed.error(
            fmt::format("the blocks of this type overlap, so no {} can write into it", nameOf(step.op)),
            "Make the stride or extent at least as long as the blocks.");
    }
    return step.op == Op::Accumulate ? checkAccumulate(table, numbers, lab, step) : Result<>();
}

} // namespace

Result<> readWindows(const std::optional<TomlValue>& table, Numbers& numbers, Lab& lab) {
    RS_ASSIGN(const std::vector<TomlValue> entries, table ? table->entries() : std::vector<TomlValue>());
    for (const TomlValue& entry : entries) {
        const auto isNamesake = [&](const LabWindow& each) {
            return equalIgnoringCase(each.name, entry.key());
        };
        if (!isWord(entry.key()) || std::ranges::any_of(lab.windows, isNamesake)) {
            return badInput(inQuotes(entry.key()) + " cannot name a window",
                            "Use letters, digits and underscores, and each name once.", entry.keyOffset());
        }
        if (std::ssize(lab.windows) == limits::kWindows) {
            return entry.error(fmt::format("there are more than the limit of {} windows", limits::kWindows),
                               "Use parts of one window.");
        }
        RS_ASSIGN(const std::int64_t bytes, asInteger<std::int64_t>(numbers, 0, limits::kWindowBytes)(entry));
        lab.windows.push_back({std::string(entry.key()), bytes});
    }
    return {};
}

Result<> readWindowStep(const TomlValue& table, Numbers& numbers, const Lab& lab, Step& step) {
    RS_TRY(readWindowName(table, numbers, lab, step));
    RS_TRY(readTarget(table, numbers, lab, step));
    return accessesWindow(step.op) ? readTargetData(table, numbers, lab, step) : Result<>();
}

} // namespace rankscope
