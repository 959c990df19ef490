// The window: its panels, menus and status bar.
#pragma once

#include "ui/window/file_actions.h"
#include "ui/window/run_actions.h"

#include <QMainWindow>

class QLabel;
class QSlider;

namespace rankscope::ui {

class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// It starts with a new lab.
    MainWindow(const Services& services, const RunOptions& options);

    LabDocument& document() { return document_; }
    Playback& playback() { return playback_; }
    FileActions& files() { return files_; }
    RunActions& runs() { return runs_; }

    /// In a box that does not hold up the caller.
    void showError(const Error& error);

signals:
    /// Anything that went wrong. Whoever made the window decides whether to showError().
    void failed(const rankscope::Error& error);

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void makeMenus();
    void makePanels();
    void makeStatusBar();
    void showTitle();
    void showStatus();
    void showCursor();

    LabDocument document_;
    Playback playback_;
    FileActions files_;
    RunActions runs_;
    QLabel* status_;
    QSlider* slider_;
    QLabel* position_;
};

} // namespace rankscope::ui
