#include "app/launch/live_run.h"

#include "app/capture/wire_tap.h"
#include "app/faults/fault_injector.h"
#include "app/launch/program_command.h"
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

/// One run, from the start of its ranks to their end.
class Launch : Pinned {
public:
    Launch(const Lab& lab, const RunOptions& options, Remote& remote, RecordingWriter* writer)
        : lab_(&lab),
          options_(&options),
          remote_(&remote),
          writer_(writer),
          log_(writer, options.print, start_),
          timeLeft_(options.timeout) {}

    Result<RunResult> run(const Command& command, const control::LinkPlan& links) {
        Result<RunResult> result = runCrew(command, links);
        RS_TRY(log_.flush(true));
        if (result && lab_->isProgram()) {
            result->places = log_.places();
        }
        return result;
    }

private:
    Result<RunResult> runCrew(const Command& command, const control::LinkPlan& links) {
        Crew crew(lab_->ranks(), lab_->isProgram() ? &log_ : nullptr);
        const control::Setup setup{.lab = lab_->source,
                                   .links = links,
                                   .bindToCore = options_->bindToCores,
                                   .keptOperations = options_->report.listedOperations,
                                   .crowded = lab_->ranks() > usableCores()};
        RS_ASSIGN(const bool assembled, crew.assemble(command, setup, options_->traced, watch()));
        if (!assembled) {
            return endBeforeStart(crew);
        }
        RS_ASSIGN(auto rings, crew.releaseRings());
        const std::unique_ptr<WireTap> tap =
            options_->wireTo ? tapWire(*options_, crew.endpoints()) : nullptr;
        // A program's time begins with its process, so that what it prints before MPI_Init has one.
        Result<RunResult> result =
            Supervisor(crew, EventMerger(std::move(rings)), *remote_, writer_, timeLeft_)
                .run(lab_->isProgram() ? start_ : control::now());
        if (tap) {
            endTap(*tap, *options_);
        }
        if (result && result->ending == Verdict::Passed && lab_->isProgram()) {
            RS_TRY(awaitExits(crew, *result));
        }
        return result;
    }

    /// Says whether to give up waiting. A program's own work counts against the timeout.
    std::function<bool()> watch() {
        return [this, last = control::now()]() mutable {
            if (const std::int64_t before = std::exchange(last, control::now());
                timeLeft_ && lab_->isProgram()) {
                *timeLeft_ -= std::chrono::nanoseconds(last - before);
            }
            return remote_->stopping() || timedOut();
        };
    }

    [[nodiscard]] bool timedOut() const { return timeLeft_ && timeLeft_->count() <= 0; }

    Result<RunResult> endBeforeStart(Crew& crew) {
        RunResult result{timedOut() ? Verdict::Timeout : Verdict::Stopped,
                         std::vector<RankOutcome>(lab_->ranks())};
        for (Rank rank = 0; rank < lab_->ranks() && result.lost.empty() && !remote_->stopping(); ++rank) {
            if (const std::optional<Ending>& ending = crew.ending(rank)) {
                result.ending = Verdict::Aborted;
                result.exitStatus = ending->status;
                result.lost = {
                    {rank,
                     fmt::format(
                         "{} and never reached MPI_Init in Rankscope's library.{}", ending->how,
                         ending->status == 0
                             ? std::string(" Either it returned before that, or it has an MPI of its own. ") +
                                   kHowToRebuild
                             : "")}};
            }
        }
        if (!result.lost.empty()) {
            // The others may be about to print the same complaint.
            RS_TRY(crew.dismiss([until = control::now() + kLastWords] { return control::now() > until; }));
            const Record loss =
                lossRecord(result.lost.front().rank, result.lost.front().how, control::now() - start_);
            RS_TRY(writer_ != nullptr ? writer_->add(loss.event, loss.kept) : Result<>());
        }
        return result;
    }

    /// A program goes on after MPI_Finalize.
    Result<> awaitExits(Crew& crew, RunResult& result) {
        RS_TRY(writer_ != nullptr ? writer_->flush() : Result<>());
        RS_ASSIGN(const bool ended, crew.dismiss(watch()));
        if (!ended) {
            result.ending = timedOut() ? Verdict::Timeout : Verdict::Stopped;
        }
        for (Rank rank = 0; ended && rank < lab_->ranks(); ++rank) {
            if (const Ending ending = crew.awaitEnding(rank); ending.status != 0) {
                result.exitStatus |= ending.status;
                result.outcomes[rank].failures.push_back(
                    {0, rank, std::string(Failure::kExitStatus), "0",
                     ending.bySignal ? ending.how : std::to_string(ending.status)});
            }
        }
        return {};
    }

    static constexpr std::int64_t kLastWords = 500'000'000;

    const Lab* lab_;
    const RunOptions* options_;
    Remote* remote_;
    RecordingWriter* writer_;
    std::int64_t start_ = control::now();
    ProgramLog log_;
    std::optional<std::chrono::nanoseconds> timeLeft_;
};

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
        return badInput(fmt::format("a live run has at most {} ranks, and this {} has {}", kMostLiveRanks,
                                    lab->isProgram() ? "one" : "lab", lab->ranks()),
                        lab->isProgram() ? "Use fewer." : "Lower ranks, or simulate it with --mode sim.");
    }
    if (!options.schedule.empty()) {
        return badInput("a live run cannot follow a --schedule", "Add --mode sim.");
    }
    RS_ASSIGN(Command command, lab->isProgram() ? programCommand(lab->source.overrides)
                                                : Command({programBeside(kRankProgram), {kRankProgram}}));
    command.sharesInput = options.sharesInput;
    RunInfo info = runInfoOf(*lab);
    RS_ASSIGN(const control::LinkPlan links, planLinks(*lab, options, info));
    info.startedAt = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    return runOnThread(lab, options, std::move(info),
                       [lab, options, command, links](Remote& remote, RecordingWriter* writer) {
                           return Launch(*lab, options, remote, writer).run(command, links);
                       });
}

} // namespace rankscope
