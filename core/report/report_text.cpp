#include "core/report/report_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace rankscope {
namespace {

constexpr std::size_t kLinesListed = 20;

template <class Item, class Describe>
std::string section(std::string_view title, const std::vector<Item>& items, std::int64_t total, Describe line,
                    std::size_t most = kLinesListed, std::string_view seeAlso = "see --json") {
    if (items.empty()) {
        return {};
    }
    std::string text = fmt::format("\n{}\n", title);
    const std::span listed = std::span(items).first(std::min(items.size(), most));
    for (const Item& item : listed) {
        text += fmt::format("  {}\n", line(item));
    }
    if (total > std::ssize(listed)) {
        text += fmt::format("  ... and {} more; {}\n", total - std::ssize(listed), seeAlso);
    }
    return text;
}

std::string operationLine(const Places& places, const ReportedOperation& operation) {
    const OperationResult& result = operation.result;
    const Status& status = result.status;
    std::string line =
        fmt::format("{}, rank {}: {} {} {}", places.name(result.step), result.rank, nameOf(result.op),
                    sends(result.op) ? "to" : "from", rankText(result.peer));
    if (status.cancelled) {
        return line + ", cancelled";
    }
    line += fmt::format(", tag {}, {}", tagText(status.tag), formatBytes(status.bytes));
    if (status.protocol != Protocol::None) {
        line += fmt::format(", {}{}", nameOf(status.protocol), status.unexpected ? ", unexpected" : "");
    }
    if (operation.trace && operation.trace->rdma && status.protocol != Protocol::SingleCopy) {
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

std::string collectiveLine(const Places& places, const CollectiveResult& call) {
    return fmt::format("{}: {} of {}{} by {}, {}, {}, {}", places.name(call.step),
                       collectiveName(call.kind, call.form, call.start), counted(call.ranks, "rank"),
                       call.key.leader != 0 ? fmt::format(" from rank {} on", call.key.leader) : "",
                       nameOf(call.algorithm), counted(call.rounds, "round"),
                       counted(call.messages, "message"), formatBytes(call.bytes));
}

std::string nearMissLines(std::span<const NearMiss> misses) {
    std::string lines;
    for (const NearMiss& miss : misses) {
        lines += fmt::format("\n    near miss: {}", miss.text);
    }
    return lines;
}

/// Leaves out the near misses that a finding or an earlier line tells.
std::string pendingSection(const Report& report) {
    std::string told;
    for (const Finding& finding : report.findings) {
        told += finding.message;
    }
    return section("Pending", report.pending, std::ssize(report.pending),
                   [&](const ReportedPending& pending) {
                       std::vector<NearMiss> misses = pending.nearMisses;
                       std::erase_if(misses, [&](const NearMiss& miss) {
                           return told.find(": " + miss.text + ".") != std::string::npos;
                       });
                       for (const NearMiss& miss : misses) {
                           told += ": " + miss.text + ".";
                       }
                       return fmt::format("{}, rank {}: {} ({}) waits for {}{}",
                                          report.places.name(pending.step), pending.rank, nameOf(pending.op),
                                          pending.state, pending.waitsFor, nearMissLines(misses));
                   });
}

std::string findingLines(const Places& places, const Finding& finding) {
    std::vector<std::int64_t> numbers = finding.events;
    std::ranges::for_each(numbers, [](std::int64_t& index) { ++index; });
    std::string lines =
        fmt::format("{} ({}): {}{}", nameOf(finding.kind), nameOf(finding.severity()), finding.cause(),
                    numbers.empty() ? ""
                                    : fmt::format(" [event{} {}]", numbers.size() == 1 ? "" : "s",
                                                  fmt::join(numbers, ", ")));
    for (const std::string& line : split(findingDetails(finding, places), "\n")) {
        lines += "\n    " + line;
    }
    return lines;
}

/// What was expected and what was found, side by side.
std::string failureTable(const std::vector<Failure>& failures) {
    using Row = std::array<std::string, 5>;
    std::vector<Row> rows{{"Step", "Rank", "Field", "Expected", "Found"}};
    for (const Failure& failure : std::span(failures).first(std::min(failures.size(), kLinesListed - 1))) {
        const auto place = [](std::int32_t number, bool known) {
            return known ? std::to_string(number) : "-";
        };
        rows.push_back({place(failure.step, failure.step != 0), place(failure.rank, failure.isOfRank()),
                        failure.field, failure.expected, failure.found});
    }
    std::array<std::size_t, 5> widths{};
    for (const Row& row : rows) {
        std::ranges::transform(row, widths, widths.begin(), std::ranges::max, &std::string::size);
    }
    return section("Failures", failures.empty() ? std::vector<Row>{} : rows, std::ssize(failures) + 1,
                   [&](const Row& row) {
                       return fmt::format("{:>{}}  {:>{}}  {:<{}}  {:<{}}  {}", row[0], widths[0], row[1],
                                          widths[1], row[2], widths[2], row[3], widths[3], row[4]);
                   });
}

std::string checkLines(const CheckResult& check) {
    return fmt::format("{}  {}{}", check.held ? "holds " : "MISSES", describe(check),
                       check.held || check.hint.empty() ? "" : "\n          Hint: " + printable(check.hint));
}

std::string unstruckLine(const RunDescription& run, const Fault& fault) {
    return fmt::format("the {} on line {}: its {} or packet did not come", nameOf(fault.kind),
                       lineAt(run.faultsText(), fault.offset), run.lab() ? "step" : "call");
}

std::string sightingLines(const Coverage::Sighting& sighting) {
    return fmt::format("{} ({}), which fails a run only under --fail-on:\n    {}", nameOf(sighting.kind),
                       nameOf(sighting.severity), sighting.replay);
}

std::string coverageText(const Coverage& coverage) {
    std::string tried = counted(coverage.systematic, "schedule") + " systematically";
    tried += coverage.random == 0 ? "" : fmt::format(" and {} at random", coverage.random);
    const std::string needs = coverage.choices.empty() ? ""
                                                       : fmt::format("The choices that matter:\n  {}\n",
                                                                     fmt::join(coverage.choices, "\n  "));
    const char* outcome = coverage.complete ? "None fails, and they cover all that can differ."
                                            : "None fails, but they do not cover all.";
    return fmt::format("\nExplored {} (the bound is {}). {}{}{}\n{}", tried, coverage.bound,
                       coverage.failed ? "The last one fails." : outcome, coverage.remark.empty() ? "" : " ",
                       coverage.remark,
                       coverage.failed ? fmt::format("{}To replay it:\n  {}\n", needs, coverage.replay)
                                       : "") +
           section("Found under other schedules", coverage.sightings, std::ssize(coverage.sightings),
                   sightingLines);
}

std::string transferLines(const Places& places, const TransferTime& transfer) {
    std::string lines = fmt::format("{}: {}{} [event {}]", describeTransfer(transfer, places),
                                    formatDuration(transfer.total()), transfer.finished ? "" : " so far",
                                    transfer.view.send.event + 1);
    for (std::size_t cause = 0; cause < transfer.nanoseconds.size(); ++cause) {
        if (const std::int64_t time = transfer.nanoseconds[cause]; time > 0) {
            lines += fmt::format("\n    {:<30}{:>9}{:>5.0f}%", causePhrase(static_cast<TimeCause>(cause)),
                                 formatDuration(time),
                                 100.0 * static_cast<double>(time) / static_cast<double>(transfer.total()));
        }
    }
    return fmt::format("{}\n    {} {}", lines, describeCopies(transfer), adviceOn(transfer));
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

/// "3 notes (2 race, 1 check_skipped)".
std::string countedByKind(const std::map<FindingKind, std::int64_t>& counts, std::string_view noun) {
    std::int64_t total = 0;
    std::vector<std::string> kinds;
    for (const auto& [kind, count] : counts) {
        total += count;
        kinds.push_back(fmt::format("{} {}", count, nameOf(kind)));
    }
    return fmt::format("{} ({})", counted(total, noun), fmt::join(kinds, ", "));
}

const char* remarkOn(const Report& report, const ExpectedEnd& expected) {
    if (report.ok) {
        return report.verdict == Verdict::Passed ? "" : ", as the lab expects";
    }
    if (report.verdict != expected.verdict) {
        return expected.verdict == Verdict::Passed ? "" : ", which is not what the lab expects";
    }
    if (!report.failures.empty() || !std::ranges::all_of(report.checks, &CheckResult::held)) {
        return ", but not as the lab expects";
    }
    return report.verdict == Verdict::Passed ? ", but --fail-on applies" : ", but a finding fails it";
}

} // namespace

std::string describe(const Failure& failure) {
    const std::string whole = failure.isOfRank() ? fmt::format("Rank {}", failure.rank) : "The lab";
    const std::string place =
        failure.step == 0 ? whole : fmt::format("Step {}, rank {}", failure.step, failure.rank);
    return fmt::format("{}: {}: expected {}, found {}.", place, failure.field, failure.expected,
                       failure.found);
}

std::string describe(const CheckResult& check) {
    return printable(check.held ? fmt::format("{}: {}.", check.text, check.foundText)
                                : fmt::format("{}: found {}{}, and wanted {}.", check.text, check.foundText,
                                              check.rank ? fmt::format(" on rank {}", *check.rank) : "",
                                              check.wantedText));
}

std::string problemOf(const Report& report) {
    if (report.ok || !report.departure.empty()) {
        return report.departure;
    }
    const auto finding = std::ranges::find(report.findings, report.failingFinding, &Finding::kind);
    if (finding != report.findings.end()) {
        return finding->cause();
    }
    const bool ranThrough = judgesChecks(report.verdict);
    if (!report.failures.empty()) {
        return describe(report.failures.front());
    }
    if (const auto missed = std::ranges::find(report.checks, false, &CheckResult::held);
        ranThrough && missed != report.checks.end()) {
        return describe(*missed);
    }
    return report.findings.empty() || report.verdict == Verdict::Timeout
               ? fmt::format("It ended as {}.", nameOf(report.verdict))
               : report.findings.front().cause();
}

std::string findingDetails(const Finding& finding, const Places& places) {
    std::string details = finding.details();
    std::size_t at = std::min(details.rfind("\nFix: "), details.size());
    for (std::set<StepNumber> told; const StepNumber step : finding.steps) {
        if (const std::string stack = places.stackLine(step); !stack.empty() && told.insert(step).second) {
            const std::string line = "\nStack: " + stack;
            details.insert(std::exchange(at, at + line.size()), line);
        }
    }
    return details;
}

std::string describeLink(const RunInfo& info) {
    switch (info.link.value_or(LinkKind::Tcp)) {
    case LinkKind::Simulated:
        return info.device.empty() ? "simulated links" : "the software verbs device on simulated links";
    case LinkKind::Verbs: return "the verbs device " + printable(info.device);
    case LinkKind::SoftwareVerbs: return "the software verbs device";
    case LinkKind::Mixed: return "shared memory and TCP";
    case LinkKind::Shm: return "shared memory";
    default: return "TCP";
    }
}

std::string describe(const HostNote& host) {
    const std::int64_t offset = std::max(host.clockOffset, -std::numeric_limits<std::int64_t>::max());
    return printable(fmt::format("{} ({}): rank{} {}. Its clock is {} {}, ± {}.", host.name, host.address,
                                 host.ranks.size() == 1 ? "" : "s", fmt::join(host.ranks, ", "),
                                 formatDuration(std::abs(offset)), offset < 0 ? "behind" : "ahead",
                                 formatDuration(host.clockUncertainty)));
}

std::string describeHosts(std::span<const HostNote> hosts) {
    if (hosts.empty()) {
        return {};
    }
    return fmt::format(
        "On {}, whose times are right to ± {}.", counted(std::ssize(hosts), "host"),
        formatDuration(std::ranges::max(hosts, {}, &HostNote::clockUncertainty).clockUncertainty));
}

std::string describeSetting(const RunInfo& info) {
    if (!info.mode) {
        return "Packets from a capture";
    }
    if (info.mode == Mode::Sim) {
        return printable(
            fmt::format("Simulated on {} with seed {}, virtual time", nameOf(info.channel), info.seed));
    }
    return printable(fmt::format("Live on {} over {}, {}measured time", nameOf(info.channel),
                                 describeLink(info), info.emulatedNetwork ? "emulated network, " : ""));
}

std::string describeHidden(const HiddenFindings& hidden) {
    return hidden.empty() ? "" : fmt::format("Rules have hidden {}.", countedByKind(hidden, "finding"));
}

std::string describeUnchecked(const BufferCounts& buffers) {
    std::vector<std::string> gaps;
    if (buffers.unchecked > 0) {
        gaps.push_back(fmt::format("{} lay in no known variable or heap block", buffers.unchecked));
    }
    if (buffers.untyped > 0) {
        gaps.push_back(fmt::format("{} had no known type", buffers.untyped));
    }
    if (buffers.partlyWatched > 0) {
        gaps.push_back(fmt::format("{} could be watched only in part", buffers.partlyWatched));
    }
    return gaps.empty()
               ? ""
               : fmt::format("Not all could be checked of {}: {}.",
                             counted(buffers.checked + buffers.unchecked, "buffer"), fmt::join(gaps, ", "));
}

std::string describeUnlisted(const Report& report, bool listsNotes) {
    std::map<FindingKind, std::int64_t> notes;
    for (const Finding& finding : report.findings) {
        if (!listsNotes && finding.severity() == Severity::Note) {
            ++notes[finding.kind];
        }
    }
    const std::string hidden = describeHidden(report.hidden);
    return notes.empty() ? hidden
                         : fmt::format("--notes lists {}.{}{}", countedByKind(notes, "note"),
                                       hidden.empty() ? "" : " ", hidden);
}

std::string reportText(const Report& report, const RunDescription& run, const RunInfo& info,
                       std::string_view name, bool listsNotes) {
    std::vector<Finding> findings = report.findings;
    std::erase_if(findings, [&](const Finding& finding) {
        return !listsNotes && finding.severity() == Severity::Note;
    });
    const auto paragraph = [](const std::string& text) { return text.empty() ? "" : "\n" + text + "\n"; };
    return fmt::format("{}: {}{}\n{}, {}\n{}", printable(run.name().empty() ? std::string(name) : run.name()),
                       nameOf(report.verdict), remarkOn(report, run.expected()), describeSetting(info),
                       counted(info.ranks, "rank"), timingLine(report.timing)) +
           section("Hosts", report.hosts, std::ssize(report.hosts),
                   [](const HostNote& host) { return describe(host); }) +
           section("Operations", report.operations, report.operationCount,
                   std::bind_front(operationLine, report.places)) +
           section("Collectives", run.lab() ? report.collectives : std::vector<CollectiveResult>(),
                   report.collectiveCount, std::bind_front(collectiveLine, report.places)) +
           pendingSection(report) +
           section("Findings", findings, std::ssize(findings), std::bind_front(findingLines, report.places)) +
           paragraph(report.departure) + paragraph(report.emulatedNetwork ? kNetworkWasEmulated : "") +
           paragraph(describeUnlisted(report, listsNotes)) + paragraph(describeUnchecked(report.buffers)) +
           section(
               "Faults that never struck", report.unstruckFaults, std::ssize(report.unstruckFaults),
               [&](std::int64_t number) { return unstruckLine(run, run.settings().faults[number - 1]); }) +
           failureTable(report.failures) +
           section("Checks", report.checks, std::ssize(report.checks), checkLines, report.checks.size()) +
           (report.coverage ? coverageText(*report.coverage) : "");
}

std::string reasonsText(const Reasons& reasons, const RunInfo& info) {
    const auto unmatchedLines = [](const Unmatched& unmatched) {
        return unmatched.text + (unmatched.nearMisses.empty() ? "\n    no near miss was found"
                                                              : nearMissLines(unmatched.nearMisses));
    };
    constexpr std::string_view kMore = "see --top and --filter";
    return fmt::format("{}, {}{}\n", describeSetting(info), counted(reasons.transferCount, "transfer"),
                       info.mode == Mode::Sim ? ". Copies take no virtual time." : "") +
           section("Findings", reasons.findings, std::ssize(reasons.findings),
                   std::bind_front(findingLines, reasons.places)) +
           (reasons.hidden.empty() ? "" : "\n" + describeHidden(reasons.hidden) + "\n") +
           section("Why not matched?", reasons.unmatched, reasons.unmatchedCount, unmatchedLines,
                   reasons.unmatched.size(), kMore) +
           section("Why slow? The longest first.", reasons.transfers, reasons.transferCount,
                   std::bind_front(transferLines, reasons.places), reasons.transfers.size(), kMore);
}

RunEnd runEndOf(const Report& report) {
    RunEnd end{.verdict = report.verdict,
               .findings = report.findings,
               .pausedNanoseconds = report.pausedNanoseconds,
               .hidden = report.hidden,
               .checks = report.checks,
               .buffers = report.buffers};
    end.failures.insert(end.failures.end(), report.departure.empty() ? 0 : 1, report.departure);
    for (const Failure& failure : report.failures) {
        end.failures.push_back(describe(failure));
    }
    for (const CheckResult& check : report.checks) {
        if (!check.held && report.verdict != Verdict::Stopped) {
            end.failures.push_back(describe(check));
        }
    }
    return end;
}

} // namespace rankscope
