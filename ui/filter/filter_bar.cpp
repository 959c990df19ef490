#include "ui/filter/filter_bar.h"

#include "ui/common/widgets.h"
#include "ui/filter/filter_edit.h"

#include <QLabel>
#include <QShortcut>
#include <QVBoxLayout>

namespace rankscope::ui {

FilterBar::FilterBar(Playback& playback) {
    using namespace std::chrono_literals;
    auto* edit = new FilterEdit("filter");
    edit->setAccessibleName(tr("Filter"));
    edit->setPlaceholderText(tr("Filter, such as packet == EAGER && bytes > 4 KiB"));
    QLabel* problem = makeLabel("filterProblem");
    problem->hide();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 2, 8, 4);
    layout->setSpacing(2);
    layout->addWidget(problem);
    layout->addWidget(edit);

    auto* pause = new QTimer(this);
    pause->setSingleShot(true);
    pause->setInterval(300ms);
    // The text is wrong for most of the time that it is typed, so a problem waits for a pause.
    const auto apply = [=, &playback] {
        pause->stop();
        problem->setVisible(!edit->filter());
        if (const std::optional<Filter> filter = edit->filter()) {
            playback.setFilter(*filter);
        }
    };
    connect(pause, &QTimer::timeout, this, apply);
    connect(edit, &QLineEdit::returnPressed, this, apply);
    connect(edit, &FilterEdit::problemChanged, this, [=](const QString& text) {
        problem->setText(text);
        pause->start();
    });
    connect(&playback, &Playback::listingChanged, this, [edit, &playback] {
        if (const QString text = qt(playback.filter().text());
            edit->filter() && qt(edit->filter()->text()) != text) {
            edit->setText(text);
        }
    });
    new QShortcut(QKeySequence::Find, this, [edit] {
        edit->setFocus();
        edit->selectAll();
    });
}

} // namespace rankscope::ui
