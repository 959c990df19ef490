// The lab at a glance: its description, its steps with where the run stands in them, and its tuning.
#pragma once

#include "ui/model/lab_document.h"
#include "ui/model/playback.h"

#include <QWidget>

class QLabel;

namespace rankscope::ui {

class StepList;

class LabPanel : public QWidget {
    Q_OBJECT

public:
    LabPanel(LabDocument& document, const Playback& playback);

signals:
    /// `start` matches the event that begins a step. `passed`: the cursor is beyond that step.
    void runToRequested(const rankscope::Filter& start, bool passed);
    void breakpointRequested(const rankscope::Filter& start);

private:
    void showLab();
    void showProgress();

    const LabDocument* document_;
    const Playback* playback_;
    QLabel* problem_;
    QLabel* title_;
    QLabel* description_;
    QLabel* stepsHeading_;
    StepList* steps_;
    QLabel* params_;
};

} // namespace rankscope::ui
