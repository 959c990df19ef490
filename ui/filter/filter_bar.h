// The filter of the lists, with what is wrong with it underneath. A right one applies as it is typed.
#pragma once

#include "ui/model/playback.h"

#include <QWidget>

namespace rankscope::ui {

class FilterBar : public QWidget {
    Q_OBJECT

public:
    explicit FilterBar(Playback& playback);
};

} // namespace rankscope::ui
