// Programs with windows: against MPICH, on every channel and interface, and with their mistakes.
#include "tests/mpi/mpi_tools.h"
#include "tests/support/checks.h"
#include "tests/support/suite.h"

using namespace rankscope;

class OneSidedTest : public QObject {
    Q_OBJECT

    MpiTools tools_;
    QString mistakes_;
    QStringList expected_;

    void runAsOnMpich(const QString& program, const QStringList& flags) {
        const Finished ours = tools_.onRankscope(3, {program}, flags);
        QCOMPARE(outcomeOf(ours), "0");
        QCOMPARE(sortedLines(ours.out), expected_);
        QCOMPARE(tools_.kinds(), {});
    }

private slots:
    void initTestCase() {
        mistakes_ = tools_.build("epochs.c");
        const Finished theirs = tools_.onMpich(3, {tools_.build("windows.c")});
        QCOMPARE(outcomeOf(theirs), "0");
        QCOMPARE(theirs.out.count(": done\n"), 3);
        expected_ = sortedLines(theirs.out);
    }

    void printsWhatItPrintsOnMpich() {
        const QString program = tools_.build("windows.c");
        for (const char* setting : {"--channel=socket --detail=full", "--channel=ib --set=iov_density_min=0",
                                    "--channel=ib --set=preset=fast", "--channel=gm", "--channel=am",
                                    "--set=preset=fast --no-trace"}) {
            runAsOnMpich(program, QString(setting).split(' '));
        }
    }

    void aPutThatIsLostIsAnError() {
        const QString faults =
            tools_.scratch.write("faults.toml", "[[faults]]\nkind = 'refuse_srbuf'\nrank = 1\n");
        const Finished finished = tools_.onRankscope(2, {tools_.build("lost_put.c")}, {"--faults", faults});
        QCOMPARE(outcomeOf(finished), "0");
        QCOMPARE(finished.out.count(": done\n"), 2);
    }

    void everyInterfaceHasWindows() {
        for (const Toolkit& toolkit : toolkits()) {
            runAsOnMpich(tools_.buildWith(toolkit, "windows.c"), {});
        }
    }

    static void aPassiveTargetServesWhileItComputes_data() { addChannels(); }

    void aPassiveTargetServesWhileItComputes() {
        QFETCH(const QString, channel);
        QCOMPARE(outcomeOf(tools_.onRankscope(3, {mistakes_, "passive"}, {"--channel", channel})), "0");
    }

    static void eachMistakeIsNamedAndNoTwinIs_data() {
        QTest::addColumn<QString>("kind");
        QTest::addColumn<QString>("lines");
        QTest::newRow("race") << "rma_race" << "put get";
        QTest::newRow("store") << "rma_race" << "put store";
        QTest::newRow("load") << "rma_race" << "put load";
        QTest::newRow("shift") << "rma_race" << "shift";
        QTest::newRow("broadcast") << "rma_race" << "put broadcast";
        QTest::newRow("outside") << "rma_epoch" << "put";
        QTest::newRow("left open") << "rma_epoch" << "lock";
        QTest::newRow("noput") << "rma_epoch" << "fence put";
        QTest::newRow("noprecede") << "rma_epoch" << "fence put";
        QTest::newRow("nocheck") << "rma_epoch" << "nocheck";
        QTest::newRow("beyond") << "buffer_overrun" << "put";
        QTest::newRow("reused") << "buffer_in_use" << "put";
        QTest::newRow("mistyped") << "buffer_type" << "mistyped";
        QTest::newRow("crossed") << "deadlock" << "crossed";
    }

    void eachMistakeIsNamedAndNoTwinIs() {
        QFETCH(const QString, kind);
        QFETCH(const QString, lines);
        const QString name = QTest::currentDataTag();
        const bool ofOwnAccess = name == "store" || name == "load";
        if (ofOwnAccess && kAddressSanitizer) {
            QSKIP("Pages cannot be protected beside the sanitizer.");
        }
        const QStringList flags{"--check", ofOwnAccess ? "thorough" : "default"};
        QVERIFY(tools_.onRankscope(3, {mistakes_, name}, flags).status != 0);
        QCOMPARE(tools_.kinds(), {kind});
        for (const QString& line : lines.split(' ')) {
            RS_CONTAINS(tools_.finding(kind), placeOf("epochs.c", line));
        }
        QCOMPARE(outcomeOf(tools_.onRankscope(3, {mistakes_, name, "fixed"}, flags)), "0");
        QCOMPARE(tools_.kinds(), {});
    }
};

RS_SUITE(one_sided, OneSidedTest)
#include "one_sided_test.moc"
