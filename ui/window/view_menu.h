// The View menu: the views, the charts' zoom and axis, and how the window looks.
#pragma once

class QMenu;

namespace rankscope::ui {

class MainWindow;

void fillViewMenu(QMenu& menu, MainWindow& window);

} // namespace rankscope::ui
