// What a program's ranks do more quickly when they can: plain calls without events, polls, and single copies.
#include "app/rank/mpi/poll_timer.h"
#include "tests/mpi/mpi_tools.h"
#include "tests/support/checks.h"
#include "tests/support/suite.h"

using namespace rankscope;

class QuickPathsTest : public QObject {
    Q_OBJECT

    MpiTools tools_;
    QString program_;

    /// Of the long messages that rank 1 has received.
    QStringList reasons(const QString& mode, const QStringList& flags) {
        const QString recording = tools_.scratch.filePath("long.rsc");
        const Finished run =
            tools_.onRankscope(2, {program_, mode}, flags + QStringList{"--record", recording});
        QStringList found;
        if (outcomeOf(run) != "0" || run.out.count("done\n") != 2) {
            return {run.out + run.err};
        }
        for (const char* reason : {"lone_message", "ring_quicker", "read_refused"}) {
            const QString filter = QString("event == protocol_chosen && rank == 1 && reason == ") + reason;
            const Finished shown = cli({"show", recording, "--filter", filter});
            found << QString::number(shown.out.count("protocol_chosen"));
        }
        return found;
    }

private slots:
    void initTestCase() { program_ = tools_.build("quick_paths.c"); }

    void smallMessagesEndAsTheyDoWithEvents() {
        const QString forOpenMpi = tools_.build("quick_paths.c", {"-g"}, "mpicc.openmpi");
        for (const QString& program : {program_, forOpenMpi}) {
            for (const char* channel : {"am", "gm", "socket"}) {
                for (const char* watch : {"--no-trace", "--check=off"}) {
                    const Finished run =
                        tools_.onRankscope(2, {program, "small"},
                                           {watch, "--channel", channel, "--fail-on=none",
                                            "--set=recv_tokens=7", "--set=unexpected_limit=12000"});
                    QCOMPARE(outcomeOf(run), "0");
                    QCOMPARE(run.out.count("done\n"), 2);
                }
            }
        }
    }

    void loneMessagesAreReadWhereTheSystemAllows() {
        const QStringList allRead = reasons("long", {"--set=single_copy=on"});
        if (allRead == QStringList{"1", "0", "3"} || allRead == QStringList{"0", "0", "3"}) {
            QSKIP("This system lets no process read another.");
        }
        QCOMPARE(allRead, (QStringList{"3", "0", "0"}));
        QCOMPARE(reasons("long", {}), (QStringList{"2", "1", "0"}));
        QCOMPARE(reasons("long", {"--check=thorough", "--channel=gm"}), (QStringList{"2", "1", "0"}));
        QCOMPARE(reasons("long", {"--set=single_copy=off"}), (QStringList{"0", "0", "0"}));
        QCOMPARE(reasons("long", {"--link=tcp"}), (QStringList{"0", "0", "0"}));
    }

    void aRefusedReadIsNotTriedAgain() { QCOMPARE(reasons("forbidden", {}), (QStringList{"1", "0", "3"})); }

    static void aSampleOfPollsStandsForAll() {
        std::int64_t clock = 0;
        std::int64_t readings = 0;
        std::int64_t inside = 0;
        const auto now = [&] {
            ++readings;
            return clock;
        };
        mpi::PollTimer timer;
        for (std::int64_t failed = 0; failed < 17'000; ++failed, clock += 300) {
            timer.begin(failed, now);
            clock += 30;
            inside += timer.end(now);
        }
        QVERIFY(std::abs(inside - 17'000 * 30) < 17 * 30);
        QCOMPARE(readings, 2 * (64 + 996));
    }

    void onlyARankThatDoesNothingButPollIsStalled_data() {
        QTest::addColumn<int>("ranks");
        QTest::addColumn<QStringList>("command");
        QTest::addColumn<bool>("stalled");
        QTest::newRow("spins") << 2 << QStringList{program_, "polls", "0"} << true;
        QTest::newRow("works for less than a microsecond")
            << 2 << QStringList{program_, "polls", "600"} << false;
        QTest::newRow("spins on a shared core") << 7 << QStringList{program_, "polls", "0"} << true;
        QTest::newRow("works on a shared core") << 7 << QStringList{program_, "polls", "40000"} << false;
        QTest::newRow("spins in Python") << 2
                                         << QStringList{"/usr/bin/python3", "-c",
                                                        "from mpi4py import MPI\n"
                                                        "request = MPI.COMM_WORLD.Irecv(bytearray(1))\n"
                                                        "while not request.Test(): pass"}
                                         << true;
    }

    void onlyARankThatDoesNothingButPollIsStalled() {
        QFETCH(const int, ranks);
        QFETCH(const QStringList, command);
        QFETCH(const bool, stalled);
        const Finished run = tools_.onRankscope(ranks, command, {"--timeout=6", "--grace=0"});
        QVERIFY2(tools_.kinds().contains("no_progress") == stalled, qPrintable(run.err));
    }
};

RS_SUITE(quick_paths, QuickPathsTest)
#include "quick_paths_test.moc"
