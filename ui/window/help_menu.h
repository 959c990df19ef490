// The Help menu: the manual, the glossary, the keys, and About.
#pragma once

class QMainWindow;
class QMenu;

namespace rankscope::ui {

void fillHelpMenu(QMenu& menu, QMainWindow& window);

} // namespace rankscope::ui
