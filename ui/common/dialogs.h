// The dialogs that several parts of the window need.
#pragma once

#include "ui/model/background.h"

class QWidget;

namespace rankscope::ui {

struct FileKind {
    QString title;
    QString suffix;
};

/// `suggested` has no suffix. Empty if the user cancels.
QString askForTarget(QWidget* parent, const QString& title, const QString& suggested,
                     const QList<FileKind>& kinds);

/// Does the job in the background. If that takes a while, a dialog shows how far it is and offers Cancel,
/// which leaves out the job's second part.
void withProgress(QWidget* parent, const QString& label, Job job);

} // namespace rankscope::ui
