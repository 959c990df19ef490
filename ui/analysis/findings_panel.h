// What was wrong with the run, once it is over, with links to the events that show it.
#pragma once

#include "ui/analysis/linked_text.h"

namespace rankscope::ui {

class FindingsPanel : public LinkedText {
    Q_OBJECT

public:
    explicit FindingsPanel(Playback& playback);

signals:
    /// Failures count too.
    void countChanged(qsizetype count);

private:
    void showEnd();

    const Playback* playback_;
};

} // namespace rankscope::ui
