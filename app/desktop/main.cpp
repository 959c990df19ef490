// rankscope: the desktop app.
#include "app/desktop/services.h"
#include "app/front/run_flags.h"
#include "ui/common/theme.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QScreen>
#include <QThreadPool>

#include <CLI/CLI.hpp>

#include <iostream>

namespace rankscope {
namespace {

using namespace std::chrono_literals;

struct Arguments {
    std::optional<std::string> file;
    bool run = false;
    std::optional<std::string> screenshot;
    std::optional<std::int64_t> at;
    RunRequest request;
};

/// Does what the arguments ask of the window, each part when the one before is over.
class Errand : public QObject {
public:
    Errand(ui::MainWindow& window, Arguments arguments) : window_(&window), arguments_(std::move(arguments)) {
        connect(&window, &ui::MainWindow::failed, this, &Errand::fail);
        connect(&window.playback(), &ui::Playback::runEnded, this, &Errand::afterRun);
        if (arguments_.file) {
            connect(&window.files(), &ui::FileActions::opened, this, &Errand::afterOpening,
                    Qt::SingleShotConnection);
            window.files().open(QString::fromStdString(*arguments_.file), arguments_.request.overrides);
        } else {
            window.files().newLab(arguments_.request.overrides);
            QTimer::singleShot(0, this, &Errand::afterOpening);
        }
    }

private:
    /// With nobody watching, an error ends the program.
    void fail(const Error& error) {
        if (arguments_.screenshot) {
            QCoreApplication::exit(complain(error));
        } else {
            window_->showError(error);
        }
    }

    void afterOpening() {
        if (arguments_.run) {
            window_->runs().run();
        } else {
            present();
        }
    }

    void afterRun(bool ok) {
        status_ = ok ? 0 : 1;
        if (const auto& path = arguments_.request.pcap) {
            if (const Result<std::int64_t> exported = exportPcap(window_->playback().recording(), *path);
                !exported) {
                fail(exported.error());
                return;
            }
        }
        present();
    }

    void present() {
        if (const std::optional<std::int64_t> cursor = std::exchange(arguments_.at, std::nullopt)) {
            window_->playback().seek(*cursor);
        }
        if (arguments_.screenshot) {
            photographWhenStill(*arguments_.screenshot, false);
        }
    }

    /// The views fill in the background, and one piece of that work may start another.
    void photographWhenStill(const std::string& path, bool stillBefore) {
        const bool still =
            window_->playback().settled() && QThreadPool::globalInstance()->activeThreadCount() == 0;
        if (!still || !stillBefore) {
            QTimer::singleShot(30ms, this, [=, this] { photographWhenStill(path, still); });
        } else if (window_->grab().save(QString::fromStdString(path))) {
            QCoreApplication::exit(status_);
        } else {
            fail(badInput("cannot write the picture " + printable(path),
                          "Name a .png file in a folder that exists.")
                     .value());
        }
    }

    ui::MainWindow* window_;
    Arguments arguments_;
    int status_ = 0;
};

Result<> checkDisplay() {
#ifdef Q_OS_LINUX
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        return unavailable("there is no display to open the window on",
                           "Use rankscope-cli, or set QT_QPA_PLATFORM=offscreen for --screenshot.");
    }
#endif
    return {};
}

Result<int> runWindow(int count, char** words) {
    CLI::App program("Runs labs on an MPI-style point-to-point engine, and shows what it decides.",
                     "rankscope");
    Arguments arguments;
    program.add_option("FILE", arguments.file, "A lab, lesson:NAME, a recording or a capture");
    program.add_flag("--run", arguments.run, "Run the lab at once");
    program
        .add_option("--screenshot", arguments.screenshot,
                    "Save a picture of the window when the run ends, and exit")
        ->type_name("FILE");
    program.add_option("--at", arguments.at, "Put the cursor on the event with this number")->type_name("N");
    const RunFlags flags(program);
    if (const std::optional<int> status = parseCommandLine(program, count, words)) {
        return *status;
    }
    RS_ASSIGN(arguments.request, flags.request());
    RS_TRY(checkOutputs(arguments.file.value_or(""), arguments.request));
    RS_TRY(checkDisplay());

    int ownName = 1;
    const QApplication application(ownName, words);
    ui::applyTheme();
    ui::MainWindow window(kDesktopServices, arguments.request.options);
    if (!arguments.screenshot) {
        window.resize(window.size().boundedTo(window.screen()->availableSize()));
    }
    const Errand errand(window, std::move(arguments));
    window.show();
    return QApplication::exec();
}

} // namespace
} // namespace rankscope

int main(int count, char** words) {
    const rankscope::Result<int> status = rankscope::runWindow(count, words);
    return status ? *status : rankscope::complain(status.error());
}
