#include "app/launch/live_run.h"

#include "app/capture/wire_tap.h"
#include "app/faults/fault_injector.h"
#include "app/launch/supervisor.h"
#include "app/run/threaded_run.h"
#include "core/report/lab_info.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

/// Null, after a warning, if the wire cannot be captured.
std::unique_ptr<WireTap> tapWire(const RunOptions& options, const Endpoints& endpoints) {
    std::vector<std::uint16_t> ports;
    std::ranges::transform(endpoints, std::back_inserter(ports), &Endpoint::port);
    Result<std::unique_ptr<WireTap>> tap = WireTap::start(*options.wireTo, ports);
    if (!tap) {
        options.warn({tap.error().kind, tap.error().message + "; the run goes on without", tap.error().hint});
    }
    return std::move(tap).value_or(nullptr);
}

void endTap(WireTap& tap, const RunOptions& options) {
    const Result<std::int64_t> dropped = tap.finish();
    if (!dropped) {
        options.warn(dropped.error());
    } else if (*dropped > 0) {
        options.warn(unavailable("the wire capture lacks segments that came too fast",
                                 "Send less, or step through the run.")
                         .value());
    }
}

Result<RunResult> runRanks(const Lab& lab, const RunOptions& options, const control::LinkPlan& links,
                           Remote& remote, RecordingWriter* writer) {
    Crew crew(lab.ranks());
    RS_ASSIGN(const bool assembled, crew.assemble({.lab = lab.source,
                                                   .links = links,
                                                   .traced = options.traced,
                                                   .bindToCore = options.bindToCores,
                                                   .keptOperations = options.report.listedOperations},
                                                  [&remote] { return remote.stopping(); }));
    if (!assembled) {
        return RunResult{Verdict::Stopped, std::vector<RankOutcome>(lab.ranks())};
    }
    const std::unique_ptr<WireTap> tap = options.wireTo ? tapWire(options, crew.endpoints()) : nullptr;
    Result<RunResult> result =
        Supervisor(crew, lab.ranks(), remote, writer, options.timeout).run(control::now());
    if (tap) {
        endTap(*tap, options);
    }
    return result;
}

/// Also notes in `info` what was chosen.
Result<control::LinkPlan> planLinks(const Lab& lab, const RunOptions& options, RunInfo& info) {
    const bool needsStreams = hasLinkFaults(lab) || options.wireTo;
    control::LinkPlan plan{options.overTcp || lab.channel == ChannelKind::Socket || needsStreams};
    info.link = plan.overTcp ? "tcp" : "shm";
    if (lab.channel != ChannelKind::Ib) {
        return plan;
    }
    const std::string& wanted = lab.tuning.ibDevice;
    RS_ASSIGN(plan.device, verbs::chooseDevice(needsStreams && wanted == "auto" ? "software" : wanted,
                                               verbs::listDevices()));
    if (options.wireTo && !plan.device.software()) {
        return badInput("a real verbs device has no TCP segments to capture",
                        "Set ib_device = \"software\".");
    }
    if (needsStreams && !plan.device.software()) {
        return badInput("a real verbs device cannot be capped, delayed, stalled or cut",
                        "Set ib_device = \"software\".",
                        std::ranges::find_if(lab.faults, &Fault::isOnLink)->offset);
    }
    info.link = plan.device.software() ? "software-verbs" : "verbs";
    info.device = plan.device.name;
    return plan;
}

} // namespace

Result<std::unique_ptr<Run>> startLiveRun(const std::shared_ptr<const Lab>& lab, const RunOptions& options) {
    if (lab->ranks() > kMostLiveRanks) {
        return badInput(
            fmt::format("a live run has at most {} ranks, and this lab has {}", kMostLiveRanks, lab->ranks()),
            "Lower ranks, or simulate it with --mode sim.");
    }
    if (!options.schedule.empty()) {
        return badInput("a live run cannot follow a --schedule", "Add --mode sim.");
    }
    RunInfo info = runInfoOf(*lab);
    RS_ASSIGN(const control::LinkPlan links, planLinks(*lab, options, info));
    info.startedAt = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    return runOnThread(lab, options, std::move(info),
                       [lab, options, links](Remote& remote, RecordingWriter* writer) {
                           return runRanks(*lab, options, links, remote, writer);
                       });
}

} // namespace rankscope
