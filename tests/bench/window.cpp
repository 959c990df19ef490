// The window's speed on ten million events, at 1920 by 1080 with no display. One process makes the run, and
// another opens it, so that the memory of each can be told.
#include "app/executables/desktop/services.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"
#include "ui/views/packets/event_table.h"
#include "ui/window/main_window.h"

#include <QtWidgets>

#include <fmt/format.h>
#include <sys/resource.h>

#include <random>

using namespace rankscope;

namespace {

constexpr std::int64_t kLeastEvents = 10'000'000;
constexpr std::int64_t kLeastPackets = 1'000'000;

constexpr const char* kLab = R"lab(ranks = 8
channel = "am"
verify = false
iterations = %1
steps = [
  { rank = "all", op = "sendrecv", to = "rank+1", from = "rank-1", tag = 7, count = 64 },
  { rank = "all", op = "sendrecv", to = "rank-1", from = "rank+1", tag = 8, type = "vector(512, 1, 2, double)" },
]
tuning.packet_size = 600
)lab";

double millisecondsOf(const std::function<void()>& act) {
    QElapsedTimer clock;
    clock.start();
    act();
    return static_cast<double>(clock.nsecsElapsed()) / 1e6;
}

/// How long something took, and how much of that the window's thread was on a processor.
struct Timing {
    double elapsed = 0;
    double working = 0;
};

Timing timingOf(const std::function<void()>& act) {
    const auto worked = [] {
        timespec time{};
        ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
    };
    const double before = worked();
    const double elapsed = millisecondsOf(act);
    return {elapsed, worked() - before};
}

double medianOf(const std::function<double()>& measure) {
    std::array<double, 5> times{};
    std::ranges::generate(times, measure);
    std::ranges::sort(times);
    return times[times.size() / 2];
}

void await(const std::function<bool()>& condition) {
    QTimer tick;
    tick.start(1);
    for (const QDeadlineTimer limit(std::chrono::minutes(2)); !condition();) {
        if (limit.hasExpired()) {
            qFatal("the window has not got to the next stage in two minutes");
        }
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
}

class Bench {
public:
    Bench() : preferences_(home_.path()), session_(desktopServices(), {}), window_(session_, preferences_) {
        QObject::connect(&session_, &ui::Session::failed,
                         [](const Error& error) { qFatal("%s", describe(error).c_str()); });
        window_.setWindowState(Qt::WindowNoState);
        window_.resize(1920, 1080);
        window_.show();
        QCoreApplication::processEvents();
    }

    [[nodiscard]] bool passed() const { return passed_; }

    void run(const QDir& folder) {
        stall("live", Mode::Live, 2000);
        stall("simulated", Mode::Sim, 17000);
        resident("while running");
        must(playback().recording()->saveAs(folder.filePath("run.rsc").toStdString()));
        const std::int64_t packets =
            must(exportPcap(*playback().recording(), folder.filePath("run.pcap").toStdString()));
        if (playback().eventCount() < kLeastEvents || packets < kLeastPackets) {
            qFatal("the run is too small: %lld packets", static_cast<long long>(packets));
        }
    }

    void view(const QDir& folder) {
        const double first = millisecondsOf([&] {
            openWithPackets(folder.filePath("run.rsc"));
            await([&] {
                return playback().settled() && packets().index().rowCount() > 0 &&
                       !session_.timeline.scene()->slices.empty();
            });
            window_.repaint();
        });
        atMost(fmt::format("first paint of {} events", playback().eventCount()), first, 1000, "ms");
        fmt::print("  chart and list complete after {:.0f} ms\n",
                   first + millisecondsOf([&] { await(ui::backgroundIsIdle); }));
        seeks();
        for (const TimeAxis axis : {TimeAxis::Logical, TimeAxis::Real}) {
            session_.timeline.setAxis(axis);
            frames("sequence", axis == TimeAxis::Real ? "in real time" : "in logical time");
        }
        session_.timeline.showAll();
        const double profiled = millisecondsOf([&] {
            emit session_.viewWanted(View::Timeline);
            await([&] { return session_.profiling.latest() != nullptr; });
            window_.repaint();
        });
        atMost("first paint of the profile", profiled, 1000, "ms");
        fmt::print("  profile complete after {:.0f} ms\n",
                   profiled + millisecondsOf([&] { await(ui::backgroundIsIdle); }));
        seeks();
        frames("timeline", "of the timeline");
        resident("while viewing");
    }

    void filter(const QDir& folder) {
        const QString capture = folder.filePath("run.pcap");
        const auto counted = [&] {
            return playback().eventCount() > 0 && packets().index().shareCounted() == 1;
        };
        const double opening = millisecondsOf([&] {
            openWithPackets(capture);
            await(counted);
        });
        await(ui::backgroundIsIdle);
        const auto inWindow = [&] {
            playback().setFilter({});
            await([wait = QDeadlineTimer(400)] { return wait.hasExpired() && ui::backgroundIsIdle(); });
            const double time = millisecondsOf([&] {
                playback().setFilter(must(Filter::parse("tag == 7 && source == 3")));
                await(counted);
            });
            await([wait = QDeadlineTimer(400)] { return wait.hasExpired() && ui::backgroundIsIdle(); });
            return time;
        };
        const double window = medianOf(inWindow);
        const std::int64_t found = packets().index().rowCount();
        const auto timeOf = [found](const QString& program, const QStringList& arguments, int otherLines) {
            QProcess process;
            const double time = millisecondsOf([&] {
                process.start(program, arguments);
                process.waitForFinished(-1);
            });
            if (process.readAllStandardOutput().count('\n') != found + otherLines) {
                qFatal("%s found other packets: %s", qPrintable(program),
                       process.readAllStandardError().constData());
            }
            return time;
        };
        const double fromFile = medianOf([&] {
            return timeOf(programPath("rankscope-cli"),
                          {"show", capture, "--filter", playback().filter().text().c_str()}, 1);
        });
        // By the fields' bytes, which spares tshark a dissector.
        const double tshark = medianOf([&] {
            return timeOf(
                "tshark",
                {"-n", "-r", capture, "-Y", "frame[40:4] == 07:00:00:00 && frame[32:4] == 03:00:00:00"}, 0);
        });
        fmt::print("{} of {} packets match. From the file: tshark {:.0f} ms, show {:.0f} ms, opening it in "
                   "the window {:.0f} ms\n",
                   found, playback().eventCount(), tshark, fromFile, opening);
        judge(fmt::format("the window filters in {:.0f} ms: {:.1f} times as fast as tshark (at least 20)",
                          window, tshark / window),
              tshark / window >= 20);
    }

private:
    ui::Playback& playback() { return session_.playback; }
    ui::EventTable& packets() { return *window_.findChild<ui::EventTable*>("packets"); }

    /// With so many ranks, the list lies behind another view.
    void openWithPackets(const QString& file) {
        window_.files().open(file);
        await([&] { return playback().eventCount() > 0; });
        emit session_.viewWanted(View::Packets);
    }

    void judge(const std::string& line, bool met) {
        fmt::print("{}{}\n", line, met ? "" : "  MISSED");
        passed_ = passed_ && met;
    }

    void atMost(const std::string& what, double value, double limit, const char* unit) {
        judge(fmt::format("{}: {:.1f} {} (at most {})", what, value, unit, limit), value <= limit);
    }

    void worstOf(const std::string& what, std::vector<Timing> times, double limit) {
        std::ranges::sort(times, {}, &Timing::elapsed);
        atMost(fmt::format("{} {}, median {:.1f} ms, worst", times.size(), what,
                           times[times.size() / 2].elapsed),
               times.back().elapsed, limit, "ms");
        fmt::print("  the window's thread worked for {:.1f} ms of that, and {:.1f} ms at most\n",
                   times.back().working, std::ranges::max(times, {}, &Timing::working).working);
    }

    void resident(const char* when) {
        rusage usage{};
        ::getrusage(RUSAGE_SELF, &usage);
        atMost(fmt::format("peak resident {}", when), static_cast<double>(usage.ru_maxrss) / 1024, 500,
               "MiB");
    }

    void stall(const char* name, Mode mode, int iterations) {
        session_.document.reset(LabSource{QString(kLab).arg(iterations).toStdString()}, {});
        window_.showWorkspace();
        session_.runner.setMode(mode);
        QCoreApplication::processEvents();
        double longest = 0;
        QElapsedTimer since;
        QTimer beat;
        beat.callOnTimeout([&] { longest = std::max(longest, static_cast<double>(since.restart())); });
        beat.start(1);
        since.start();
        session_.runner.restart();
        await([&] { return playback().phase() == ui::RunPhase::Over && ui::backgroundIsIdle(); });
        atMost(fmt::format("longest stall in a {} run of {} events", name, playback().eventCount()), longest,
               100, "ms");
    }

    void seeks() {
        std::mt19937_64 random(1);
        std::vector<Timing> times(300);
        for (Timing& time : times) {
            time = timingOf([&] {
                playback().seek(
                    std::uniform_int_distribution<std::int64_t>(0, playback().eventCount())(random));
                await([&] { return playback().settled(); });
                QCoreApplication::processEvents(); // the paints
            });
        }
        worstOf("seeks", times, 50);
    }

    /// In to single packets and out again, with a pan at each level, at 60 frames a second.
    void frames(const char* name, const char* what) {
        auto* chart = window_.findChild<QWidget*>(name);
        std::vector<Timing> times;
        for (int frame = 0; frame < 400; ++frame) {
            const QPoint turn = frame % 5 == 0 ? QPoint(0, frame < 200 ? 120 : -120)
                                               : QPoint(frame % 40 < 20 ? 120 : -120, 0);
            QWheelEvent wheel(chart->rect().center(), {}, {}, turn, {}, {}, Qt::NoScrollPhase, false);
            const QDeadlineTimer next(16);
            times.push_back(timingOf([&] {
                QCoreApplication::sendEvent(chart, &wheel);
                QCoreApplication::sendPostedEvents(&window_, QEvent::UpdateRequest);
            }));
            await([&] { return next.hasExpired(); });
        }
        worstOf(fmt::format("pan and zoom frames {}", what), times, 16);
    }

    QTemporaryDir home_;
    ui::Preferences preferences_;
    ui::Session session_;
    ui::MainWindow window_;
    bool passed_ = true;
};

} // namespace

int main(int count, char** words) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QT_LOGGING_RULES", "*.warning=false");
    const QApplication application(count, words);
    const std::map<QString, void (Bench::*)(const QDir&)> parts{
        {"run", &Bench::run}, {"view", &Bench::view}, {"filter", &Bench::filter}};
    if (count == 3) {
        Bench bench;
        (bench.*parts.at(words[1]))(QDir(words[2]));
        return bench.passed() ? 0 : 1;
    }
    const QTemporaryDir folder;
    int status = 0;
    for (const char* part : {"run", "view", "filter"}) {
        status |= QProcess::execute(QApplication::applicationFilePath(), {part, folder.path()});
    }
    return status == 0 ? 0 : 1;
}
