// Whole programs, built once with MPICH's compiler, and run on MPICH and on each channel.
#include "tests/mpi/mpi_tools.h"
#include "tests/support/checks.h"

#include <QRegularExpression>

using namespace rankscope;

class FamiliesTest : public QObject {
    Q_OBJECT

    MpiTools tools_;
    QString probe_;

private slots:
    void initTestCase() { probe_ = tools_.build(dataPath("p2p_probe.c"), {"-O2"}); }

    static void printWhatTheyPrintOnMpich_data() {
        QTest::addColumn<QString>("source");
        QTest::addColumn<int>("ranks");
        for (const char* source : {"environment.c", "transfers.c", "datatypes.c", "communicators.c",
                                   "collectives.c", "mistakes.c"}) {
            QTest::newRow(source) << source << 4;
        }
        QTest::newRow("collectives alone") << "collectives.c" << 1;
        QTest::newRow("collectives on 7") << "collectives.c" << 7;
    }

    void printWhatTheyPrintOnMpich() {
        QFETCH(const QString, source);
        QFETCH(const int, ranks);
        const QString program = tools_.build(source);
        const Finished theirs = tools_.onMpich(ranks, {program});
        QCOMPARE(outcomeOf(theirs), "0");
        QCOMPARE(theirs.out.count(": done\n"), ranks);
        for (const char* setting : {"--channel=socket", "--channel=ib", "--channel=gm", "--channel=am",
                                    "--set=eager=false", "--no-trace"}) {
            const Finished ours = tools_.onRankscope(ranks, {program}, {setting, "--summary"});
            QCOMPARE(outcomeOf(ours), "0");
            QCOMPARE(sortedLines(ours.out), sortedLines(theirs.out));
            for (const QJsonValue finding : tools_.report()["findings"].toArray()) {
                QCOMPARE(source + ' ' + finding["kind"].toString(), "mistakes.c truncate");
            }
        }
    }

    void aProgramOfOurCompilerRunsOnMpichToo() {
        const QString program = tools_.build("communicators.c", {}, programPath("rankscope-mpicc"));
        const QString mpich = tools_.run({"cc", "-print-file-name=libmpich.so.12"}).out.trimmed();
        QVERIFY(QFile::link(mpich, tools_.scratch.filePath("libmpi.so.12")));
        const Finished theirs =
            tools_.onMpich(4, {"env", "LD_LIBRARY_PATH=" + tools_.scratch.path(), program});
        QCOMPARE(outcomeOf(theirs), "0");
        QCOMPARE(sortedLines(tools_.onRankscope(4, {program}).out), sortedLines(theirs.out));
    }

    static void netpipeFindsEveryByteIntact_data() { addChannels(); }

    void netpipeFindsEveryByteIntact() {
        QFETCH(const QString, channel);
        const Finished finished =
            tools_.onRankscope(2, {"NPmpich2", "-i", "-u", "600000", "-n", "5", "-o", "np.out"},
                               {"--channel", channel, "--summary"});
        QCOMPARE(outcomeOf(finished), "0");
        QVERIFY2(finished.err.count("Integrity check passed") > 30 && !finished.err.contains("failed"),
                 finished.err);
    }

    static void theProbeRunsInEveryMode_data() { addChannels(); }

    void theProbeRunsInEveryMode() {
        QFETCH(const QString, channel);
        for (const QString mode : {"latency", "bandwidth", "rate", "strided", "match posted 1000",
                                   "match unexpected 1000", "pack"}) {
            const Finished finished =
                tools_.onRankscope(mode == "pack" ? 1 : 2, QStringList{probe_} + mode.split(' '),
                                   {"--channel", channel, "--no-trace", "--summary"});
            QCOMPARE(outcomeOf(finished), "0");
            RS_CONTAINS(finished.out, QRegularExpression("^\\S+ +[0-9.]+ "));
        }
    }
};

QTEST_GUILESS_MAIN(FamiliesTest)
#include "families_test.moc"
