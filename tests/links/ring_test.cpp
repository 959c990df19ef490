// The shared-memory ring between two threads, which is how ThreadSanitizer can see both ends.
#include "channels/links/shm/ring.h"
#include "tests/support/suite.h"

#include <QTest>

#include <condition_variable>
#include <future>
#include <mutex>
#include <random>
#include <thread>

using namespace rankscope;
using namespace std::chrono_literals;

namespace {

class RingMemory {
public:
    explicit RingMemory(std::int64_t packetSize) : lines_(ring::sizeFor(packetSize, 4) / sizeof(Line)) {}

    std::span<std::byte> bytes() { return std::as_writable_bytes(std::span(lines_)); }

private:
    struct alignas(ring::Indices) Line {
        std::array<std::byte, alignof(ring::Indices)> bytes;
    };

    std::vector<Line> lines_;
};

/// Stands for the socket that wakes a sleeping side. A wait that times out is a wake-up that was lost.
class Bell {
public:
    void ringIf(bool asleep) {
        if (asleep) {
            const std::scoped_lock lock(mutex_);
            rung_ = true;
            changed_.notify_one();
        }
    }

    /// Sleeps as the ring's contract has it, and says whether that ended as it should.
    template <class Side>
    bool sleep(Side& side) {
        ring::Arming arming = side.arm();
        if (arming != ring::Arming::Busy && !wait(ring::kSettlingTime)) {
            arming = side.arm();
            return arming != ring::Arming::Renewed || wait(20s);
        }
        return true;
    }

    int sleeps = 0;

private:
    bool wait(std::chrono::milliseconds time) {
        std::unique_lock lock(mutex_);
        ++sleeps;
        return changed_.wait_for(lock, time, [this] { return std::exchange(rung_, false); });
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    bool rung_ = false;
};

} // namespace

class RingTest : public QObject {
    Q_OBJECT

private slots:
    static void packetsArriveWholeAndNoWakeUpIsLost() {
        constexpr int kPackets = 30'000;
        constexpr std::size_t kLargest = 9001;
        const auto sizeOf = [](std::minstd_rand& random) {
            return random() % (random() % 8 == 0 ? kLargest : 200) + 1;
        };
        RingMemory memory(kLargest);
        Bell forWriter;
        Bell forReader;
        const std::future<void> writing = std::async(std::launch::async, [&] {
            ring::Writer writer(memory.bytes());
            std::minstd_rand random(1);
            for (int number = 0; number < kPackets; ++number) {
                const std::size_t size = sizeOf(random);
                while (writer.claim(size).empty()) {
                    if (!forWriter.sleep(writer)) {
                        return;
                    }
                }
                std::ranges::fill(writer.claim(size), static_cast<std::byte>(number));
                forReader.ringIf(writer.publish());
            }
        });
        ring::Reader reader(memory.bytes());
        std::minstd_rand random(1);
        for (int number = 0; number < kPackets; ++number) {
            while (reader.peek().empty()) {
                QVERIFY(!reader.corrupt() && forReader.sleep(reader));
            }
            const auto size = static_cast<std::int64_t>(sizeOf(random));
            QVERIFY(std::ssize(reader.peek()) == size &&
                    std::ranges::count(reader.peek(), static_cast<std::byte>(number)) == size);
            forWriter.ringIf(reader.consume());
        }
        writing.wait();
        QVERIFY(forReader.sleeps + forWriter.sleeps > 0);
    }

    static void oldPayloadIsNeverTakenForAPacket_data() {
        QTest::addColumn<int>("packetSize");
        QTest::addColumn<int>("longEvery");
        QTest::newRow("small ring") << 4000 << 300;
        QTest::newRow("short laps") << 200'000 << 3000;
    }

    static void oldPayloadIsNeverTakenForAPacket() {
        QFETCH(const int, packetSize);
        QFETCH(const int, longEvery);
        RingMemory memory(packetSize);
        ring::Writer writer(memory.bytes());
        ring::Reader reader(memory.bytes());
        std::minstd_rand random(2);
        for (int number = 0; number < 200'000; ++number) {
            // Every word of a long packet is the stamp of a record of 8 bytes, in one of the next laps.
            const std::size_t words =
                number % longEvery < 10 ? random() % (number / longEvery % 8 == 0 ? 500 : 100) + 1 : 1;
            const std::span<std::byte> packet = writer.claim(8 * words);
            const std::uint64_t lap = loadLittleEndian(memory.bytes().subspan(sizeof(ring::Indices) + 4, 4));
            for (std::size_t word = 0; word < words; ++word) {
                storeLittleEndian(packet.subspan(8 * word, 8), (lap + 1 + random() % 2) << 32U | 8U);
            }
            QVERIFY(!writer.publish() && reader.peek().size() == 8 * words && !reader.consume());
            QVERIFY(reader.peek().empty());
        }
    }

    static void smallPacketsTouchLittleOfALargeRingUntilItHasBeenFull() {
        RingMemory memory(1 << 20);
        ring::Writer writer(memory.bytes());
        ring::Reader reader(memory.bytes());
        const auto pass = [&](int packets) {
            std::ptrdiff_t farthest = 0;
            for (; packets > 0; --packets) {
                farthest = std::max(farthest, writer.claim(8).data() - memory.bytes().data());
                std::ignore = writer.publish();
                farthest =
                    reader.peek().size() == 8 && !reader.consume() ? farthest : std::ssize(memory.bytes());
            }
            return farthest;
        };
        const auto fillAndEmpty = [&] {
            int packets = 0;
            for (; !writer.claim(8).empty(); ++packets) {
                std::ignore = writer.publish();
            }
            while (!reader.peek().empty()) {
                std::ignore = reader.consume();
            }
            return packets;
        };
        QVERIFY(pass(100'000) < 140'000);
        QVERIFY(fillAndEmpty() > 900);
        for (int time = 0; time < 3; ++time) {
            pass(1023);
            QVERIFY(fillAndEmpty() > 65'000);
        }
    }

    static void lengthThatLeadsOutsideIsNeverFollowed() {
        for (const std::uint64_t length : {0x8000U, 1U << 20U, ~0U}) {
            RingMemory memory(256);
            ring::Writer writer(memory.bytes());
            QVERIFY(!writer.claim(8).empty() && !writer.publish());
            storeLittleEndian(memory.bytes().subspan(sizeof(ring::Indices), 4), length);
            ring::Reader reader(memory.bytes());
            QVERIFY(reader.peek().empty() && reader.corrupt());
        }
    }
};

RS_SUITE(ring, RingTest)
#include "ring_test.moc"
