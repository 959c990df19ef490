// What is found in, and kept of, programs that are long, sloppy or private.
#include "tests/mpi/mpi_tools.h"
#include "tests/support/checks.h"
#include "tests/support/suite.h"

using namespace rankscope;

class JobsTest : public QObject {
    Q_OBJECT

    /// Of the largest process, in KiB.
    [[nodiscard]] qint64 peakMemoryOf(const QStringList& words) const {
        const char* const script = "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
                                   "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
        return tools_.run(QStringList{"python3", "-c", script} + MpiTools::mpiexec() + words)
            .out.trimmed()
            .toLongLong();
    }

    /// ASan keeps freed memory for a while.
    static bool freesMemory() { return !kAddressSanitizer; }

    [[nodiscard]] QFile::Permissions othersOn(const QString& name) const {
        return QFile::permissions(tools_.scratch.filePath(name)) & (QFile::ReadGroup | QFile::ReadOther);
    }

    MpiTools tools_;
    QString jobs_;

private slots:
    void initTestCase() { jobs_ = tools_.build("jobs.c", {"-g", "-pthread"}); }

    static void aFirstSendNeedsNobodysAttention_data() { addChannels(); }

    void aFirstSendNeedsNobodysAttention() {
        QFETCH(const QString, channel);
        for (const char* more : {"--link=auto", "--link=tcp", "--no-trace", "--set=preset=fast"}) {
            QCOMPARE(outcomeOf(tools_.onRankscope(3, {jobs_, "first-send"}, {"--channel", channel, more})),
                     "0");
        }
    }

    void aRankInLocalCallsAcceptsAConnection() {
        QCOMPARE(outcomeOf(tools_.onRankscope(2, {jobs_, "packing"})), "0");
    }

    void aMismatchIsFoundAfterAnyNumberOfTypes() {
        // So many fill the 32 MiB that the launcher keeps of types. With fewer, the two peaks differ by
        // design.
        const qint64 few = peakMemoryOf({"-n", "2", jobs_, "many-types", freesMemory() ? "220" : "100"});
        RS_CONTAINS(tools_.finding("type_mismatch"), "sends float");
        if (freesMemory()) {
            const qint64 many = peakMemoryOf({"-n", "2", jobs_, "many-types", "620"});
            RS_CONTAINS(tools_.finding("type_mismatch"), "sends float");
            QVERIFY2(few > 0 && many < few * 5 / 4, qPrintable(QString("%1 and %2").arg(few).arg(many)));
        }
    }

    void aTypeThatCannotBeCheckedIsNamed() {
        QCOMPARE(outcomeOf(tools_.onRankscope(1, {jobs_, "huge-type"})), "0");
        RS_CONTAINS(tools_.finding("check_skipped"), "too large to be recorded");
    }

    void wildcardsWithEverNewTagsTakeNoMemoryForGood() {
        if (!freesMemory()) {
            QSKIP("memory cannot be measured");
        }
        const QStringList flags{"--channel=gm", "--summary", jobs_, "wildcard-tags"};
        // So many fill the rings and the launcher's backlog. The bound is then 20 B for each further tag.
        const qint64 few = peakMemoryOf(QStringList{"-n", "2"} + flags << "100000");
        const qint64 many = peakMemoryOf(QStringList{"-n", "2"} + flags << "400000");
        QCOMPARE(tools_.report()["findings"].toArray().size(), 0);
        QVERIFY2(few > 0 && many < few + 6000, qPrintable(QString("%1 and %2").arg(few).arg(many)));
        std::ignore = peakMemoryOf(QStringList{"-n", "3"} + flags << "120000");
        RS_CONTAINS(tools_.finding("check_skipped"), "The older half was not checked further");
    }

    void aTruncationFailsTheRunUnlessItIsReturned() {
        QCOMPARE(outcomeOf(tools_.onRankscope(1, {jobs_, "truncation"})), "0");
        RS_CONTAINS(tools_.finding("truncate"), "receives into 4 B");
        QCOMPARE(tools_.onRankscope(1, {jobs_, "truncation"}, {"--fail-on", "error"}).status, 1);
        QCOMPARE(tools_.onRankscope(1, {jobs_, "truncation", "1"}).status, 1);
    }

    void aBufferedSendCanBeCancelled() {
        for (const char* flag : {"--channel=socket", "--channel=ib", "--no-trace"}) {
            const Finished finished = tools_.onRankscope(2, {jobs_, "cancel-buffered"}, {flag});
            QCOMPARE(outcomeOf(finished), "0");
            QCOMPARE(finished.err, "");
        }
    }

    void twoThreadsInMpiAreNoDeadlock() {
        const Finished finished = tools_.onRankscope(2, {jobs_, "threads"});
        QCOMPARE(finished.status, 1);
        QCOMPARE(finished.out.count("main: 0"), 2);
        QCOMPARE(tools_.finding("deadlock"), "none");
        RS_CONTAINS(tools_.finding("thread_level"), placeOf("jobs.c", "second thread"));
        RS_CONTAINS(tools_.finding("thread_level"), placeOf("jobs.c", "first thread"));
    }

    void oneCauseIsToldOnce() {
        const Finished aborted = tools_.onRankscope(4, {jobs_, "all-abort"});
        QCOMPARE(aborted.status, 4);
        QCOMPARE(aborted.err.count("called MPI_Abort"), 1);
        QCOMPARE(tools_.onRankscope(4, {jobs_, "bad-ranks"}).err.count("failed in MPI_Send"), 1);
        const Finished early = tools_.onRankscope(4, {jobs_, "too-early"});
        QCOMPARE(early.status, 1);
        QCOMPARE(early.err.count("MPI_Init"), 1);
        RS_CONTAINS(early.err, "called MPI_Barrier before MPI_Init");
    }

    void aProgramsDataIsForItsOwnerUntilItIsRedacted() {
        std::ignore = tools_.onRankscope(2, {jobs_, "secret", "0", "private argument"},
                                         {"--record", "own.rsc", "--pcap", "own.pcap"});
        const QString own = tools_.scratch.filePath("own.rsc");
        const QString redacted = tools_.scratch.filePath("redacted.rsc");
        QCOMPARE(outcomeOf(cli({"export", own, "--to", "rsc", "-o", tools_.scratch.filePath("copy.rsc")})),
                 "0");
        QCOMPARE(contentsOf(tools_.scratch.filePath("copy.rsc")), contentsOf(own));
        QCOMPARE(outcomeOf(cli({"export", own, "--to", "rsc", "--redact", "-o", redacted})), "0");
        QCOMPARE(othersOn("own.rsc") | othersOn("own.pcap") | othersOn("copy.rsc"), QFile::Permissions());
        QCOMPARE(outcomeOf(cli({"export", own, "--to", "html", "-o", tools_.scratch.filePath("own.html")})),
                 "0");
        QCOMPARE(othersOn("own.html"), QFile::Permissions());
        QCOMPARE(othersOn("redacted.rsc"), othersOn("report.json"));
        for (const char* secret : {"private payload", "private output", "private source", "private argument",
                                   "/programs/", "built 1"}) {
            QVERIFY2(chunksIn(own).contains(secret) && !chunksIn(redacted).contains(secret), secret);
        }
        const auto linesIn = [](const QString& file) {
            return cli({"show", file, "--filter", "event != rank_lost"}).out;
        };
        QCOMPARE(linesIn(redacted), linesIn(own));
        RS_CONTAINS(cli({"why", redacted}).out, "Rank 1 exited with status 3");
    }

    void filtersTakeTheCallAndItsPlace() {
        std::ignore = tools_.onRankscope(2, {jobs_, "secret"}, {"--record", "calls.rsc"});
        const auto count = [&](const QString& filter) {
            return jsonLines(cli({"show", tools_.scratch.filePath("calls.rsc"), "--json", "--filter",
                                  "event == step_begun && " + filter})
                                 .out);
        };
        const QString place = count("call == MPI_Sendrecv_replace").value(0)["place"].toString();
        for (const QString& filter :
             QStringList{"call == sendrecv_replace", "call not in {MPI_Wait, MPI_Send}", "file == jobs.c",
                         "file == programs/jobs.c",
                         "file in {2d-halo.c, '" +
                             count("call == MPI_Sendrecv_replace").value(0)["file"].toString() + "'}",
                         "place == " + place, "line >= " + place.section(':', 1)}) {
            QVERIFY2(count(filter).size() == 2, qPrintable(filter));
            QVERIFY2(count("!(" + filter + ")").isEmpty(), qPrintable(filter));
        }
        QVERIFY(count("file == obs.c").isEmpty());
    }

    void bytesThatAreNoTextLeaveExportsValid() {
        const char* const script = R"sh(name=$(printf 'p\357\277\276'); cp "$0" "$name"
            "$@" -n 1 --record text.rsc --junit text.xml "./$name" truncation 0 "$(printf 'caf\351')")sh";
        QCOMPARE(outcomeOf(tools_.run(QStringList{"sh", "-c", script, jobs_} + MpiTools::mpiexec())), "0");
        QCOMPARE(outcomeOf(tools_.run(
                     {programPath("rankscope-cli"), "export", "text.rsc", "--to", "csv", "-o", "text.csv"})),
                 "0");
        QCOMPARE(outcomeOf(tools_.run({"python3", "-c",
                                       "import xml.dom.minidom as x; x.parse('text.xml');"
                                       "assert 'caf\\ufffd' in open('text.csv', encoding='utf-8').read()"})),
                 "0");
    }
};

RS_SUITE(jobs, JobsTest)
#include "jobs_test.moc"
