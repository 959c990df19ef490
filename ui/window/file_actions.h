// New, Open, the lessons, Save and the exports. No edit is dropped without asking.
#pragma once

#include "ui/model/lab_document.h"
#include "ui/model/playback.h"
#include "ui/model/services.h"

class QAction;
class QMenu;
class QToolBar;
class QWidget;

namespace rankscope::ui {

class FileActions : public QObject {
    Q_OBJECT

public:
    FileActions(const Services& services, LabDocument& document, Playback& playback, QWidget& window);

    void addTo(QMenu& menu, QToolBar& bar);

    void newLab(const Overrides& overrides = {});

    /// A lab, `lesson:NAME`, a recording or a capture. It is read in the background, and then opened() or
    /// failed() follows.
    void open(const QString& name, const Overrides& overrides = {});

    /// Asks about unsaved edits. False if the user wants to stay with them.
    bool mayDiscard();

signals:
    void opened();
    void exported(const QString& message);
    void failed(const rankscope::Error& error);

private:
    void askToOpen();
    bool save(bool askForName);
    void exportCapture();
    void saveRecording();

    /// Empty if the user cancels.
    QString askForTarget(const QString& title, const QString& kind, const QString& suffix);

    Services services_;
    LabDocument* document_;
    Playback* playback_;
    QWidget* window_;
    QString name_; ///< of what was opened last, without folder or suffix
};

} // namespace rankscope::ui
