// When a long message in shared memory is read from its sender, and what that looks like.
#include "channels/links/shm/copy_speeds.h"
#include "core/analysis/transfer_time.h"
#include "tests/support/checks.h"
#include "tests/support/simulated.h"
#include "tests/support/suite.h"

using namespace rankscope;

namespace {

constexpr std::string_view kSend = "{ rank = 0, op = 'send', to = 1, type = 'double', count = 131072 }";
constexpr std::string_view kReceive = "{ rank = 1, op = 'recv', from = 0, type = 'double', count = 131072 }";

std::string fastLabOf(std::string_view steps, std::string_view rest = {}, std::string_view channel = "am") {
    return fmt::format("ranks = 2\nchannel = '{}'\nsteps = [{}]\ntuning = {{ preset = 'fast' }}\n{}", channel,
                       steps, rest);
}

/// The receiver's decisions, and then all packets but the handshake.
QString courseOf(const Simulated& run) {
    QStringList words;
    for (const Event& event : run.events("event == protocol_chosen && rank == 1")) {
        words << nameOf(event.as<event::ProtocolChosen>()->reason).data();
    }
    for (const Event& event : run.events("event == packet_sent")) {
        if (const PacketHeader& header = event.as<event::PacketSent>()->header;
            !isHandshake(header.type) && !header.has(PacketFlag::Continued)) {
            words << QString(nameOf(header.type).data()).remove("RNDV_");
        }
    }
    return words.join(' ');
}

} // namespace

class SingleCopyTest : public QObject {
    Q_OBJECT

private slots:
    static void isChosenWithAReason_data() {
        QTest::addColumn<QString>("lab");
        QTest::addColumn<QString>("course");
        const auto row = [](const char* name, const std::string& lab, const char* course) {
            QTest::newRow(name) << QString::fromStdString(lab) << course;
        };
        const std::string plain = fmt::format("{}, {}", kSend, kReceive);
        const char* const read = "lone_message REQUEST_TO_SEND RDMA_ACK";
        const char* const usual = "REQUEST_TO_SEND CLEAR_TO_SEND DATA";
        row("am", fastLabOf(plain), read);
        row("gm", fastLabOf(plain, "", "gm"), read);
        row("socket", fastLabOf(plain, "network = { preset = 'shm' }", "socket"), usual);
        row("between hosts", fastLabOf(plain, "network = { preset = 'ethernet' }"), usual);
        row("classic", "ranks = 2\nchannel = 'am'\nsteps = [" + plain + "]", usual);
        row("unexpected",
            fastLabOf(fmt::format("{}, {{ rank = 1, op = 'sleep', time = '1 ms' }}, {}", kSend, kReceive)),
            read);
        row("strided send",
            fastLabOf(fmt::format(
                "{{ rank = 0, op = 'send', to = 1, type = 'vector(2, 65536, 70000, double)' }}, {}",
                kReceive)),
            usual);
        row("dense receive",
            fastLabOf(fmt::format(
                "{}, {{ rank = 1, op = 'recv', from = 0, type = 'vector(128, 1024, 1100, double)' }}",
                kSend)),
            read);
        row("sparse receive",
            fastLabOf(fmt::format(
                "{}, {{ rank = 1, op = 'recv', from = 0, type = 'vector(131072, 1, 2, double)' }}", kSend)),
            "sparse_receive REQUEST_TO_SEND CLEAR_TO_SEND DATA");
        row("truncated",
            fastLabOf(
                fmt::format("{}, {{ rank = 1, op = 'recv', from = 0, type = 'double', count = 9, expect = "
                            "{{ error = 'truncate', bytes = 72 }} }}",
                            kSend)),
            read);
        row("no room",
            fastLabOf(
                fmt::format("{}, {{ rank = 1, op = 'recv', from = 0, type = 'double', count = 0, expect = "
                            "{{ error = 'truncate' }} }}",
                            kSend)),
            read);
    }

    static void isChosenWithAReason() {
        QFETCH(const QString, lab);
        QFETCH(const QString, course);
        const Simulated run = simulated(lab.toStdString());
        QVERIFY(run.report.failures.empty() && run.report.operations.size() == 2);
        QCOMPARE(courseOf(run), course);
        for (const ReportedOperation& operation : run.report.operations) {
            QCOMPARE(operation.result.status.protocol,
                     course.startsWith("lone") ? Protocol::SingleCopy : Protocol::Rendezvous);
        }
    }

    static void onlyTheFirstOfAStreamIsRead() {
        const Simulated run = simulated(fastLabOf(R"(
            { rank = 0, op = 'isend', to = 1, count = 200000, repeat = 3 }, { rank = 0, op = 'wait' },
            { rank = 0, op = 'send', to = 1, count = 200000, expect = { protocol = 'rendezvous' } },
            { rank = 1, op = 'recv', from = 0, count = 200000, repeat = 4 })"));
        QVERIFY(run.report.ok);
        QCOMPARE(courseOf(run).count("lone_message"), 2);
        QCOMPARE(courseOf(run).count("DATA"), 2);
    }

    static void takesItsTimeAndNeedsNothingOfTheSender() {
        const Simulated run = simulated(fastLabOf(fmt::format(R"(
            {{ rank = 'all', op = 'barrier' }},
            {{ rank = 0, op = 'isend', to = 1, type = 'double', count = 131072 }},
            {{ rank = 0, op = 'compute', time = '1 s' }}, {{ rank = 0, op = 'wait' }}, {})",
                                                              kReceive),
                                                  "network = { latency = '0 ns', bandwidth = '1 GiB/s' }"));
        const std::vector<Event> reads = run.events("event == memory_read && rank == 1");
        QVERIFY(run.report.ok && reads.size() == 1);
        QCOMPARE(reads.front().time -
                     run.events("event == protocol_chosen && rank == 1 && bytes > 1000").front().time,
                 976'563);
        QVERIFY(reads.front().time < 2'000'000);
        EventReader reader(run.recording);
        std::vector<CopyKind> copies;
        must(timeTransfers(reader, run.recording->eventCount(),
                           [&](const TransferTime& transfer) { copies = transfer.copies(); }));
        QCOMPARE(copies, std::vector{CopyKind::FromSender});
    }

    static void theQuickerWayWinsAndTheOtherIsRetried() {
        using namespace std::chrono_literals;
        CopySpeeds speeds;
        const auto readsAmong = [&](int messages, std::chrono::nanoseconds reading,
                                    std::chrono::nanoseconds ring) {
            int reads = 0;
            for (int message = 0; message < messages; ++message) {
                const bool read = speeds.choose();
                speeds.note(kMiB, read ? reading : ring);
                reads += read ? 1 : 0;
            }
            return reads;
        };
        QCOMPARE(readsAmong(1, 60us, 30us), 1);
        QCOMPARE(readsAmong(11, 60us, 30us), 5);
        QCOMPARE(readsAmong(320, 60us, 30us), 10);
        QVERIFY(readsAmong(1, 60us, 1s) + readsAmong(10, 60us, 30us) <= 1); // one disturbance changes nothing
        QVERIFY(readsAmong(20, 60us, 150us) >= 14);
        QCOMPARE(readsAmong(320, 60us, 150us), 310);
        QVERIFY(readsAmong(100, 60us, 30us) <= 36);
    }
};

RS_SUITE(single_copy, SingleCopyTest)
#include "single_copy_test.moc"
