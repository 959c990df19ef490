// The manual, which is built into the program, in a window of its own.
#pragma once

#include <QWidget>

namespace rankscope::ui {

/// `page` is a path from the top of the sources, such as "docs/tour.md".
void showManual(QWidget& parent, const QString& page);

} // namespace rankscope::ui
