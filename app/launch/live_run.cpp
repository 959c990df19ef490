#include "app/launch/live_run.h"

#include "app/launch/supervisor.h"
#include "core/lab/interpreter.h"
#include "core/report/lab_info.h"
#include "core/report/report_text.h"

#include <fmt/core.h>

#include <future>

namespace rankscope {
namespace {

class LiveRun final : public Run {
public:
    LiveRun(std::shared_ptr<const Lab> lab, RunOptions options, control::LinkPlan links, RunInfo info,
            std::shared_ptr<Recording> recording)
        : lab_(std::move(lab)),
          options_(std::move(options)),
          links_(std::move(links)),
          info_(std::move(info)),
          recording_(std::move(recording)),
          totalSteps_(std::max(totalSteps(*lab_), 1.0)),
          remote_(options_.paused),
          report_(std::async(std::launch::async, [this] { return carryOut(); })) {}

    ~LiveRun() override {
        remote_.stop();
        report_.wait();
    }

    [[nodiscard]] const RunInfo& info() const override { return info_; }
    [[nodiscard]] std::shared_ptr<const Recording> recording() const override { return recording_; }

    void pause() override { remote_.ask(true); }
    void resume() override { remote_.ask(false); }
    void step(Stride stride) override { remote_.ask(true, stride); }
    void stop() override { remote_.stop(); }

    [[nodiscard]] RunProgress progress() const override {
        return {remote_.wish().step.has_value(), static_cast<double>(remote_.stepsDone()) / totalSteps_};
    }

    const Result<Report>* report(std::chrono::milliseconds patience) override {
        return report_.wait_for(patience) == std::future_status::ready ? &report_.get() : nullptr;
    }

private:
    Result<RunResult> runRanks() {
        Crew crew(lab_->ranks());
        RS_ASSIGN(const bool assembled, crew.assemble({.lab = lab_->source,
                                                       .links = links_,
                                                       .traced = options_.traced,
                                                       .bindToCore = options_.bindToCores,
                                                       .keptOperations = options_.report.listedOperations},
                                                      [this] { return remote_.stopping(); }));
        if (!assembled) {
            return RunResult{Verdict::Stopped, std::vector<RankOutcome>(lab_->ranks())};
        }
        RecordingWriter writer(recording_);
        return Supervisor(crew, lab_->ranks(), remote_, recording_ ? &writer : nullptr, options_.timeout)
            .run(control::now());
    }

    Result<Report> carryOut() {
        RS_ASSIGN(RunResult result, runRanks());
        RS_ASSIGN(Report report, buildReport(*lab_, std::move(result), recording_, options_.report));
        if (recording_) {
            RS_TRY(recording_->appendEnd(runEndOf(report)));
        }
        return report;
    }

    std::shared_ptr<const Lab> lab_;
    RunOptions options_;
    control::LinkPlan links_;
    RunInfo info_;
    std::shared_ptr<Recording> recording_;
    double totalSteps_;
    Remote remote_;
    std::shared_future<Result<Report>> report_; ///< last, because its thread uses all the rest
};

/// Also notes in `info` what was chosen.
Result<control::LinkPlan> planLinks(const Lab& lab, const RunOptions& options, RunInfo& info) {
    control::LinkPlan plan{options.overTcp || lab.channel == ChannelKind::Socket};
    info.link = plan.overTcp ? "tcp" : "shm";
    if (lab.channel == ChannelKind::Ib) {
        RS_ASSIGN(plan.device, verbs::chooseDevice(lab.tuning.ibDevice, verbs::listDevices()));
        info.link = plan.device.software() ? "software-verbs" : "verbs";
        info.device = plan.device.name;
    }
    return plan;
}

} // namespace

Result<std::unique_ptr<Run>> startRun(std::shared_ptr<const Lab> lab, const RunOptions& options) {
    if (options.mode != Mode::Live) {
        return unavailable("this version has no simulator", "Use --mode live.");
    }
    if (lab->ranks() > kMostLiveRanks) {
        return badInput(
            fmt::format("a live run has at most {} ranks, and this lab has {}", kMostLiveRanks, lab->ranks()),
            "Lower ranks.");
    }
    RS_TRY(checkReportable(*lab, options.report, options.traced));
    RunInfo info = runInfoOf(*lab);
    RS_ASSIGN(control::LinkPlan links, planLinks(*lab, options, info));
    info.mode = nameOf(options.mode);
    info.seed = options.seed;
    info.startedAt = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    std::shared_ptr<Recording> recording;
    if (options.traced) {
        RS_ASSIGN(recording, Recording::create(options.recordTo, info));
    }
    return std::make_unique<LiveRun>(std::move(lab), options, std::move(links), std::move(info),
                                     std::move(recording));
}

} // namespace rankscope
