// What was wrong with the run, once it is over.
#pragma once

#include "ui/model/playback.h"

#include <QTextEdit>

namespace rankscope::ui {

class FindingsPanel : public QTextEdit {
    Q_OBJECT

public:
    explicit FindingsPanel(const Playback& playback);

signals:
    /// Failures count too.
    void countChanged(qsizetype count);

private:
    void showEnd();

    const Playback* playback_;
};

} // namespace rankscope::ui
