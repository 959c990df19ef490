// The Run menu, and its buttons and switches on the tool bars.
#pragma once

#include "ui/model/session.h"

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
    /// `stepping` gets the debugger's buttons, and `setting` the switches for the channel and the mode.
    RunActions(Session& session, QMenu& menu, QToolBar& stepping, QToolBar& setting);

private:
    void addButtons(QMenu& menu, QToolBar& bar);
    void addStride(QToolBar& bar);
    void addSpeed(QToolBar& bar);
    void addConditional(QMenu& menu, const char* name, const QString& text, const QKeySequence& key,
                        const std::function<void()>& act, std::function<bool()> possible);
    void addJumps(QMenu& menu);
    void addChecks(QMenu& menu);
    void addExploring(QMenu& menu);
    void chooseFaults(QWidget* parent);
    void addSwitches(QToolBar& bar);
    void askForEvent(QWidget* parent);
    void toggleBreakpoint();
    void updateEnabled();

    Session* session_;
    std::vector<std::pair<QAction*, std::function<bool()>>> conditions_;
    QSpinBox* rank_ = nullptr;
    QComboBox* mode_ = nullptr;
    QComboBox* detail_ = nullptr;
    QComboBox* channel_ = nullptr;
    QLineEdit* seed_ = nullptr;
    QAction* seedOnBar_ = nullptr;
};

} // namespace rankscope::ui
