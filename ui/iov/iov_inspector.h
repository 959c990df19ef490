// The decision at the cursor in a sentence, the selected message's IOVs drawn over its buffers, and the
// reason for the latest load on each side.
#pragma once

#include "ui/model/playback.h"

#include <QWidget>

class QLabel;

namespace rankscope::ui {

class IovInspector : public QWidget {
    Q_OBJECT

public:
    explicit IovInspector(const Playback& playback);

private:
    void showMoment();

    const Playback* playback_;
    QLabel* sentence_;
    QWidget* picture_;
    QLabel* reasons_;
};

} // namespace rankscope::ui
