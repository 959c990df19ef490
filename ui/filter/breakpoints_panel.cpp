#include "ui/filter/breakpoints_panel.h"

#include "ui/common/widgets.h"
#include "ui/filter/filter_edit.h"

#include <QGridLayout>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QShortcut>

namespace rankscope::ui {

BreakpointsPanel::BreakpointsPanel(Playback& playback) : playback_(&playback), list_(new QListWidget) {
    list_->setObjectName("breakpoints");
    list_->setAccessibleName(tr("Breakpoints"));
    list_->setFont(codeFont());
    auto* edit = new FilterEdit("newBreakpoint");
    edit->setAccessibleName(tr("New breakpoint"));
    edit->setPlaceholderText(tr("target == srbuf"));
    auto* remove = new QPushButton(tr("Remove"));
    remove->setObjectName("removeBreakpoint");
    remove->setEnabled(false);
    const QString advice = tr("Type a filter and press Return. Run then stops at each event that matches.");
    QLabel* note = makeLabel("note", advice);
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(8, 6, 8, 4);
    layout->addWidget(list_, 0, 0, 1, 2);
    layout->addWidget(note, 1, 0, 1, 2);
    layout->addWidget(edit, 2, 0);
    layout->addWidget(remove, 2, 1);

    connect(edit, &FilterEdit::problemChanged, note,
            [=](const QString& problem) { note->setText(problem.isEmpty() ? advice : problem); });
    connect(edit, &QLineEdit::returnPressed, this, [this, edit] {
        if (const std::optional<Filter> filter = edit->filter(); filter && !filter->text().empty()) {
            add(*filter);
            edit->clear();
        }
    });
    const auto removeCurrent = [this] {
        delete list_->currentItem();
        apply();
    };
    connect(remove, &QPushButton::clicked, this, removeCurrent);
    new QShortcut(QKeySequence::Delete, list_, removeCurrent, Qt::WidgetShortcut);
    connect(list_, &QListWidget::currentRowChanged, remove,
            [remove](int row) { remove->setEnabled(row >= 0); });
    connect(list_, &QListWidget::itemChanged, this, &BreakpointsPanel::apply);
}

void BreakpointsPanel::add(const Filter& filter) {
    const QString text = qt(filter.text()).trimmed();
    const QList<QListWidgetItem*> same = list_->findItems(text, Qt::MatchExactly);
    QListWidgetItem* item = same.isEmpty() ? new QListWidgetItem(text, list_) : same.first();
    item->setCheckState(Qt::Checked);
    list_->setCurrentItem(item);
}

void BreakpointsPanel::apply() {
    std::vector<Filter> filters;
    for (int row = 0; row < list_->count(); ++row) {
        if (list_->item(row)->checkState() == Qt::Checked) {
            // Only a right filter gets into the list.
            filters.push_back(Filter::parse(list_->item(row)->text().toStdString()).value_or(Filter()));
        }
    }
    playback_->setBreakpoint(Filter::anyOf(filters));
    emit countChanged(std::ssize(filters));
}

} // namespace rankscope::ui
