// Run, Pause, Back, Step and Stop, and the switch that runs the lab again on another channel.
#pragma once

#include "ui/model/lab_document.h"
#include "ui/model/playback.h"
#include "ui/model/services.h"

class QAction;
class QComboBox;
class QMenu;
class QToolBar;

namespace rankscope::ui {

class RunActions : public QObject {
    Q_OBJECT

public:
    RunActions(const Services& services, RunOptions options, LabDocument& document, Playback& playback);

    void addTo(QMenu& menu, QToolBar& bar);

    /// Goes on with a paused run of the lab as it stands, and otherwise starts a new one.
    void run();

signals:
    void failed(const rankscope::Error& error);

private:
    bool start(bool paused);
    void step();
    void switchChannel(int index);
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
    QComboBox* channel_ = nullptr;
};

} // namespace rankscope::ui
