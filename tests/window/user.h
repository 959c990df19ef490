// A window, and a user's hands on it.
#pragma once

#include "app/desktop/services.h"
#include "tests/support/checks.h"
#include "ui/common/theme.h"
#include "ui/window/main_window.h"

#include <QAbstractItemModelTester>
#include <QtWidgets>

namespace rankscope {

class User {
public:
    explicit User(const RunOptions& options = {}) : window(kDesktopServices, options) {
        QObject::connect(&window, &ui::MainWindow::failed,
                         [this](const Error& error) { errors << describe(error).c_str(); });
        for (const char* name : {"packets", "events"}) {
            new QAbstractItemModelTester(find<QTableView>(name)->model(),
                                         QAbstractItemModelTester::FailureReportingMode::QtTest, &window);
        }
        window.show();
    }

    /// Once, before any window is made.
    static void prepare() {
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        ui::applyTheme();
    }

    template <class Widget>
    Widget* find(const char* name) {
        auto* widget = window.findChild<Widget*>(name);
        return widget != nullptr ? widget
                                 : throw std::runtime_error(std::string("the window has no ") + name);
    }

    void click(const char* name) {
        QTest::mouseClick(find<QAbstractButton>(name), Qt::LeftButton, {}, {8, 8});
    }

    void type(const char* name, const QString& text) {
        auto* field = find<QWidget>(name);
        QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(field, text);
    }

    void showTab(const char* tabs, int index) {
        QTabBar* bar = find<QTabWidget>(tabs)->tabBar();
        QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(index).center());
    }

    void clickCell(const char* name, int row, int column = 0) {
        auto* view = find<QAbstractItemView>(name);
        const QModelIndex index = view->model()->index(row, column);
        view->scrollTo(index);
        QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, view->visualRect(index).center());
        settle();
    }

    /// A line for each row, with its cells from `first` to `last`.
    QStringList rows(const char* name, int first, int last) {
        const QAbstractItemModel* model = find<QAbstractItemView>(name)->model();
        QStringList lines;
        for (int row = 0; row < model->rowCount(); ++row) {
            QStringList cells;
            for (int column = first; column <= last; ++column) {
                cells << model->index(row, column).data().toString();
            }
            lines << cells.join('|');
        }
        return lines;
    }

    QString text(const char* label) {
        return QTextDocumentFragment::fromHtml(find<QLabel>(label)->text()).toPlainText().simplified();
    }

    static void await(const std::function<bool()>& condition) {
        if (!QTest::qWaitFor(condition, 30'000)) {
            throw std::runtime_error("the window did not get there");
        }
    }

    void settle() {
        for (int round = 0; round < 2; ++round) {
            await([&] {
                return playback().settled() && QThreadPool::globalInstance()->activeThreadCount() == 0;
            });
            QCoreApplication::processEvents();
        }
    }

    void step(const char* button = "stepButton") {
        click(button);
        settle();
    }

    void runToEnd() {
        click("runButton");
        await([&] { return playback().phase() == ui::RunPhase::Over; });
        settle();
    }

    /// Does `act`, and gives `path` to the file dialog that it opens.
    void withFile(const QString& path, const std::function<void()>& act) {
        QTimer answer;
        answer.callOnTimeout([&] {
            if (auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget())) {
                auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
                name->setText(path);
                QTest::keyClick(name, Qt::Key_Return);
            }
        });
        answer.start(10);
        act();
        settle();
    }

    void write(const QString& lab) { find<QPlainTextEdit>("labText")->setPlainText(lab); }

    void open(const QString& name) {
        window.files().open(name);
        settle();
    }

    ui::Playback& playback() { return window.playback(); }

    QStringList errors;
    ui::MainWindow window;
};

} // namespace rankscope
