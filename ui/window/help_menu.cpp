#include "ui/window/help_menu.h"

#include "core/base/version.h"
#include "ui/common/glossary.h"
#include "ui/common/widgets.h"
#include "ui/window/manual.h"

#include <QCoreApplication>
#include <QDialog>
#include <QDialogButtonBox>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>
#include <QTextBrowser>
#include <QVBoxLayout>

namespace rankscope::ui {
namespace {

struct Help {
    Q_DECLARE_TR_FUNCTIONS(Help)
};

using Rows = std::vector<std::pair<QString, QString>>;

void showTable(QWidget& window, const QString& title, const Rows& rows) {
    QString html;
    for (const auto& [term, meaning] : rows) {
        html += QString("<tr><td><b>%1</b></td><td>%2</td></tr>")
                    .arg(term.toHtmlEscaped(), meaning.toHtmlEscaped());
    }
    auto* dialog = new QDialog(&window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    auto* text = new QTextBrowser;
    text->setAccessibleName(title);
    text->setHtml("<table cellpadding='4'>" + html + "</table>");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::close);
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(text);
    layout->addWidget(buttons);
    dialog->resize(QSize(48, 38) * window.fontMetrics().height());
    dialog->show();
}

void listKeys(const QWidget& menu, Rows& rows) {
    for (const QAction* action : menu.actions()) {
        if (action->menu() != nullptr) {
            listKeys(*action->menu(), rows);
        } else if (!action->shortcut().isEmpty()) {
            rows.emplace_back(action->shortcut().toString(QKeySequence::NativeText), action->iconText());
        }
    }
}

} // namespace

void fillHelpMenu(QMenu& menu, QMainWindow& window) {
    menu.addAction(Help::tr("&Manual"), Qt::Key_F1, &window,
                   [&window] { showManual(window, "README.md#manual"); });
    menu.addAction(Help::tr("Five-minute &tour"), &window, [&window] { showManual(window, "docs/tour.md"); });
    menu.addAction(Help::tr("&Glossary"), Qt::SHIFT | Qt::Key_F1, &window, [&window] {
        Rows rows;
        for (const Term& term : glossary()) {
            rows.emplace_back(term.name, meaningOf(term.name));
        }
        showTable(window, Help::tr("Glossary"), rows);
    });
    menu.addAction(Help::tr("&Keys"), &window, [&window] {
        Rows rows{
            {Help::tr("Arrows"),
             Help::tr("In a chart: go from mark to mark. In the IOV picture: follow the next element.")},
            {Help::tr("Return"), Help::tr("In a chart: press the mark")},
            {Help::tr("+, -, 0"), Help::tr("In a chart: zoom in, zoom out, show all")},
            {Help::tr("Shift+arrows"), Help::tr("In a chart: pan")}};
        listKeys(*window.menuBar(), rows);
        showTable(window, Help::tr("Keys"), rows);
    });
    menu.addAction(Help::tr("&About Rankscope"), &window, [&window] {
        QMessageBox::about(
            &window, Help::tr("About Rankscope"),
            Help::tr("Rankscope %1\nA test harness around an MPI-style point-to-point engine.\nMIT licence.")
                .arg(qt(productVersion())));
    });
}

} // namespace rankscope::ui
