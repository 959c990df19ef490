#include "core/report/report_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace rankscope {
namespace {

constexpr std::size_t kLinesListed = 20;

template <class Item, class Describe>
std::string section(std::string_view title, const std::vector<Item>& items, std::int64_t total,
                    Describe line) {
    if (items.empty()) {
        return {};
    }
    std::string text = fmt::format("\n{}\n", title);
    const std::span listed = std::span(items).first(std::min(items.size(), kLinesListed));
    for (const Item& item : listed) {
        text += fmt::format("  {}\n", line(item));
    }
    if (total > std::ssize(listed)) {
        text += fmt::format("  ... and {} more; see --json\n", total - std::ssize(listed));
    }
    return text;
}

std::string operationLine(const ReportedOperation& operation) {
    const OperationResult& result = operation.result;
    const Status& status = result.status;
    std::string line = fmt::format("step {}, rank {}: {} {} {}", result.step, result.rank, nameOf(result.op),
                                   sends(result.op) ? "to" : "from", rankText(result.peer));
    if (status.cancelled) {
        return line + ", cancelled";
    }
    line += fmt::format(", tag {}, {}", tagText(status.tag), formatBytes(status.bytes));
    if (status.protocol != Protocol::None) {
        line += fmt::format(", {}{}", nameOf(status.protocol), status.unexpected ? ", unexpected" : "");
    }
    if (operation.trace && operation.trace->rdma) {
        line += fmt::format(" by RDMA {}", nameOf(*operation.trace->rdma));
    }
    if (operation.trace && operation.trace->loadCount > 0) {
        const auto& loads = operation.trace->loads;
        const bool staged = std::ranges::find(loads, LoadTarget::Srbuf, &Load::target) != loads.end();
        line += fmt::format(", {}{}", counted(operation.trace->loadCount, "load"),
                            staged ? " with the SRBuf" : "");
    }
    return status.error == TransferError::None ? line
                                               : fmt::format("{}, error {}", line, nameOf(status.error));
}

std::string pendingLine(const PendingOperation& pending) {
    return fmt::format("step {}, rank {}: {} ({}) waits for {}", pending.step, pending.rank,
                       nameOf(pending.op), pending.state, pending.waitsFor);
}

std::string findingLine(const Finding& finding) {
    return fmt::format("{} ({}): {}", nameOf(finding.kind), nameOf(severityOf(finding.kind)),
                       finding.message);
}

std::string timingLine(const Timing& timing) {
    const std::string moved = roundedBytes(timing.bytesPerIteration);
    if (timing.iterations <= 1) {
        return timing.iterations == 0
                   ? ""
                   : fmt::format("{} received in {}\n", moved, formatDuration(timing.minNanoseconds));
    }
    return fmt::format("{} iterations, {} received in each: min {}, median {}, p99 {}\n", timing.iterations,
                       moved, formatDuration(timing.minNanoseconds), formatDuration(timing.medianNanoseconds),
                       formatDuration(timing.p99Nanoseconds));
}

const char* remarkOn(const Report& report, const Lab& lab) {
    if (report.ok) {
        return report.verdict == Verdict::Passed ? "" : ", as the lab expects";
    }
    if (report.verdict != lab.expectedVerdict) {
        return lab.expectedVerdict == Verdict::Passed ? "" : ", which is not what the lab expects";
    }
    return report.failures.empty() ? ", but --fail-on applies" : ", but not as the lab expects";
}

} // namespace

std::string describe(const Failure& failure) {
    const std::string place =
        failure.step == 0 ? "The lab" : fmt::format("Step {}, rank {}", failure.step, failure.rank);
    return fmt::format("{}: {}: expected {}, found {}.", place, failure.field, failure.expected,
                       failure.found);
}

std::string describeLink(const RunInfo& info) {
    if (!info.device.empty()) {
        return info.link == "verbs" ? "the verbs device " + printable(info.device)
                                    : "the software verbs device";
    }
    return info.link == "shm" ? "shared memory" : "TCP";
}

std::string describeSetting(const RunInfo& info) {
    if (info.mode.empty()) {
        return "Packets from a capture";
    }
    return printable(fmt::format("Live on {} over {}, measured time", info.channel, describeLink(info)));
}

std::string reportText(const Report& report, const Lab& lab, const RunInfo& info, std::string_view name) {
    return fmt::format("{}: {}{}\n{}, {}\n{}", printable(lab.name.empty() ? name : lab.name),
                       nameOf(report.verdict), remarkOn(report, lab), describeSetting(info),
                       counted(info.ranks, "rank"), timingLine(report.timing)) +
           section("Operations", report.operations, report.operationCount, operationLine) +
           section("Pending", report.pending, std::ssize(report.pending), pendingLine) +
           section("Findings", report.findings, std::ssize(report.findings), findingLine) +
           section("Failures", report.failures, std::ssize(report.failures),
                   [](const Failure& f) { return describe(f); });
}

RunEnd runEndOf(const Report& report) {
    RunEnd end{.verdict = std::string(nameOf(report.verdict)), .findings = report.findings};
    for (const Failure& failure : report.failures) {
        end.failures.push_back(describe(failure));
    }
    return end;
}

} // namespace rankscope
