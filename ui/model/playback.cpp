#include "ui/model/playback.h"

#include "ui/model/background.h"

namespace rankscope::ui {
namespace {

using namespace std::chrono_literals;

/// A key that is held down must not run up a debt of steps.
constexpr std::size_t kMostQueuedSteps = 16;

} // namespace

Playback::Playback() : moment_(std::make_shared<const Moment>()) {
    watch_.setInterval(25ms);
    connect(&watch_, &QTimer::timeout, this, &Playback::watchRun);
}

void Playback::showRun(std::unique_ptr<Run> run, bool paused, std::int64_t replayed) {
    std::shared_ptr<const Recording> recording = run->recording();
    replace(std::move(run), std::move(recording), paused ? RunPhase::Paused : RunPhase::Running);
    following_ = !paused;
    replayTo_ = replayed;
    watch_.start();
}

void Playback::showRecording(std::shared_ptr<const Recording> recording) {
    const RunPhase phase = recording ? RunPhase::Over : RunPhase::None;
    replace(nullptr, std::move(recording), phase);
    seek(eventCount_);
}

void Playback::replace(std::shared_ptr<Run> run, std::shared_ptr<const Recording> recording, RunPhase phase) {
    dismissRun();
    run_ = std::move(run);
    recording_ = std::move(recording);
    maker_ = recording_ ? std::make_shared<MomentMaker>(recording_) : nullptr;
    eventCount_ = recording_ ? recording_->eventCount() : 0;
    query_ = {.showInternal = query_.showInternal};
    moment_ = std::make_shared<const Moment>();
    stale_ = working_ = awaitingRanks_ = false;
    steps_.clear();
    replayTo_ = 0;
    phase_ = phase;
    emit recordingChanged();
    emit momentChanged();
    emit phaseChanged();
}

void Playback::dismissRun() {
    watch_.stop();
    if (run_) {
        // Destroying a run waits for its ranks.
        run_->stop();
        QThreadPool::globalInstance()->start([run = std::move(run_)] { run->report(1h); });
    }
}

void Playback::setPhase(RunPhase phase) {
    if (std::exchange(phase_, phase) != phase) {
        emit phaseChanged();
    }
}

void Playback::resume(const std::optional<Filter>& goal) {
    std::vector<Filter> stops;
    for (const std::optional<Filter>& stop : {goal, breakpoint_}) {
        if (stop) {
            stops.push_back(*stop);
        }
    }
    if (!stops.empty()) {
        pause();
        queueStep({StepUnit::Breakpoint, showsInternal(), {}, Filter::anyOf(stops)}, true);
    } else if (phase_ == RunPhase::Paused) {
        run_->resume();
        steps_.clear();
        awaitingRanks_ = false;
        following_ = true;
        setPhase(RunPhase::Running);
    }
}

void Playback::pause() {
    if (phase_ == RunPhase::Running || awaitingRanks_) {
        run_->pause();
        steps_.clear();
        awaitingRanks_ = false;
        setPhase(phase_ == RunPhase::Running ? RunPhase::Paused : phase_);
    }
}

void Playback::stepToArrival(Route route) {
    const QString arrival =
        QString("event == packet_received && source == %1 && dest == %2").arg(route.source).arg(route.dest);
    queueStep({StepUnit::Breakpoint, true, {}, Filter::parse(arrival.toStdString()).value_or(Filter())},
              true);
}

void Playback::setBreakpoint(std::optional<Filter> breakpoint) {
    breakpoint_ = std::move(breakpoint);
    if (phase_ == RunPhase::Running && recording_) {
        pause();
        moveCursor(eventCount_);
        resume();
    }
    emit phaseChanged();
}

void Playback::setFilter(const Filter& filter) {
    if (filter.text() != filter_.text()) {
        filter_ = filter;
        emit listingChanged();
    }
}

void Playback::stop() {
    if (run_) {
        run_->stop();
        setPhase(RunPhase::Stopping);
    }
}

void Playback::watchRun() {
    // The order matters: whatever the run did before these answers is in the count below.
    const Result<Report>* report = run_->report(0ms);
    const bool stepping = run_->progress().stepping;
    if (const std::int64_t count = recording_ ? recording_->eventCount() : 0; count != eventCount_) {
        eventCount_ = count;
        stale_ = true;
        emit grew();
    }
    if (replayTo_ > 0 && (eventCount_ >= replayTo_ || report != nullptr)) {
        moveCursor(std::min(std::exchange(replayTo_, 0), eventCount_));
    }
    if (seeksBreakpoint() && (!stepping || report != nullptr)) {
        following_ = false;
        setPhase(RunPhase::Paused);
    }
    if (following_ && query_.cursor != eventCount_) {
        moveCursor(eventCount_);
    }
    awaitingRanks_ = awaitingRanks_ && stepping && report == nullptr;
    if (report == nullptr) {
        work();
        return;
    }
    const Result<bool> ok = *report ? Result<bool>((*report)->ok) : ErrorValue(report->error());
    dismissRun();
    work();
    setPhase(RunPhase::Over);
    if (ok) {
        emit runEnded(*ok);
    } else {
        emit failed(ok.error());
    }
}

void Playback::queueStep(Stride stride, bool forward) {
    if (phase_ == RunPhase::Running || (awaitingRanks_ && !forward)) {
        pause();
    }
    following_ = false;
    if (maker_ && steps_.size() < kMostQueuedSteps) {
        steps_.push_back({std::move(stride), forward, ++lastSerial_});
        work();
    }
}

void Playback::seek(std::int64_t cursor) {
    if (!seeksBreakpoint()) {
        if (awaitingRanks_) {
            pause();
        }
        steps_.clear();
    }
    moveCursor(std::clamp<std::int64_t>(cursor, 0, eventCount_));
    following_ = query_.cursor == eventCount_ && phase_ == RunPhase::Running;
    work();
}

void Playback::select(const Selection& selection) {
    following_ = false;
    query_.selection = selection;
    stale_ = true;
    work();
}

void Playback::setShowsInternal(bool show) {
    query_.showInternal = show;
    stale_ = true;
    emit listingChanged();
    work();
}

void Playback::moveCursor(std::int64_t cursor) {
    query_.cursor = cursor;
    query_.selection.reset();
    stale_ = true;
}

void Playback::work() {
    if (working_ || !maker_) {
        return;
    }
    if (stale_) {
        makeMoment();
    } else if (!steps_.empty() && !awaitingRanks_ && replayTo_ == 0) {
        takeStep();
    }
}

template <class Job, class Done>
void Playback::withMaker(const Job& job, const Done& done) {
    working_ = true;
    inBackground(
        this, [maker = maker_, job] { return job(*maker); },
        [this, maker = maker_, done](auto result) {
            if (maker != maker_) {
                return;
            }
            working_ = false;
            if (result) {
                done(std::move(*result));
                work();
            } else {
                steps_.clear();
                emit failed(result.error());
            }
        });
}

void Playback::makeMoment() {
    stale_ = false;
    withMaker([query = query_](MomentMaker& maker) { return maker.at(query); },
              [this](Moment moment) {
                  moment_ = std::make_shared<const Moment>(std::move(moment));
                  emit momentChanged();
              });
}

void Playback::takeStep() {
    const QueuedStep step = steps_.front();
    const std::int64_t from = step.searchedUpTo.value_or(query_.cursor);
    const std::int64_t last = eventCount_;
    withMaker(
        [=](MomentMaker& maker) -> Result<std::optional<std::int64_t>> {
            if (step.forward) {
                return stepForward(maker.reader(), from, last, step.stride);
            }
            RS_ASSIGN(const std::int64_t cursor, rankscope::stepBack(maker.reader(), from, step.stride));
            return cursor;
        },
        [=, this](std::optional<std::int64_t> cursor) { endStep(step, cursor, last); });
}

void Playback::endStep(const QueuedStep& step, std::optional<std::int64_t> cursor, std::int64_t searched) {
    if (steps_.empty() || steps_.front().serial != step.serial) {
        return;
    }
    steps_.front().searchedUpTo = searched;
    if (!cursor && eventCount_ != searched) {
        return;
    }
    if (cursor || !run_) {
        steps_.pop_front();
        moveCursor(cursor.value_or(searched));
        return;
    }
    run_->step(step.stride);
    awaitingRanks_ = true;
    if (step.stride.unit == StepUnit::Breakpoint && phase_ == RunPhase::Paused) {
        following_ = true;
        setPhase(RunPhase::Running);
    }
}

} // namespace rankscope::ui
