// Run, Pause, Back, Step and Stop, the switches for the channel and the mode, and steering a simulation.
#pragma once

#include "app/run/schedule.h"
#include "ui/model/lab_document.h"
#include "ui/model/playback.h"
#include "ui/model/services.h"

class QAction;
class QComboBox;
class QLineEdit;
class QMenu;
class QSpinBox;
class QToolBar;

namespace rankscope::ui {

class RunActions : public QObject {
    Q_OBJECT

public:
    RunActions(const Services& services, RunOptions options, LabDocument& document, Playback& playback);

    void addTo(QMenu& menu, QToolBar& bar);

    /// Goes on with a paused run of the lab as it stands, or through a recording to its next breakpoint, and
    /// otherwise starts a new run.
    void run();
    /// The like, up to an event that matches. `fromStart`: that event may lie behind the cursor.
    void runTo(const Filter& goal, bool fromStart);
    /// Simulates the recording that is shown again up to the cursor, and does that to a link.
    void steer(LinkAction action, Route route);

signals:
    void failed(const rankscope::Error& error);

private:
    void addSwitches(QToolBar& bar);
    bool start(bool paused);
    void startAndGo();
    Result<> branch(const Steer& steer);
    /// Whether there is a run or a recording of the lab as it stands, with more to come after the cursor.
    [[nodiscard]] bool canGoOn() const;
    void step();
    /// Has a lab that has been run, run again after a switch has changed.
    void runAgain();
    [[nodiscard]] std::optional<Rank> rank() const;
    [[nodiscard]] StepUnit unit() const;
    void updateEnabled();

    /// Whether the lab has changed since the recording that is shown was made.
    [[nodiscard]] bool outdated() const;

    /// Not a recording that was opened from a file.
    [[nodiscard]] bool showsOwnRun() const { return started_.lock() == playback_->recording(); }

    Services services_;
    RunOptions options_;
    LabDocument* document_;
    Playback* playback_;
    std::weak_ptr<const Recording> started_;
    Bytes startedSource_;

    QAction* run_ = nullptr;
    QAction* pause_ = nullptr;
    QAction* back_ = nullptr;
    QAction* step_ = nullptr;
    QAction* stop_ = nullptr;
    QComboBox* unit_ = nullptr;
    QAction* runBack_ = nullptr;
    QSpinBox* rank_ = nullptr;
    QComboBox* channel_ = nullptr;
    QComboBox* mode_ = nullptr;
    QLineEdit* seed_ = nullptr;
    QAction* seedOnBar_ = nullptr;
};

} // namespace rankscope::ui
