// The shared-memory ring between two threads, which is how ThreadSanitizer can see both ends.
#include "channels/links/shm/ring.h"

#include <QTest>

#include <condition_variable>
#include <mutex>
#include <random>
#include <thread>

using namespace rankscope;
using namespace std::chrono_literals;

namespace {

class RingMemory {
public:
    explicit RingMemory(std::int64_t packetSize) : lines_(ring::sizeFor(packetSize) / ring::kCacheLine) {}

    std::span<std::byte> bytes() { return std::as_writable_bytes(std::span(lines_)); }

private:
    struct alignas(ring::kCacheLine) Line {
        std::array<std::byte, ring::kCacheLine> bytes;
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

    bool wait() {
        std::unique_lock lock(mutex_);
        ++sleeps;
        return changed_.wait_for(lock, 20s, [this] { return std::exchange(rung_, false); });
    }

    int sleeps = 0;

private:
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
        std::jthread writing([&] {
            ring::Writer writer(memory.bytes());
            std::minstd_rand random(1);
            for (int number = 0; number < kPackets; ++number) {
                const std::size_t size = sizeOf(random);
                while (writer.claim(size).empty()) {
                    if (writer.arm() && !forWriter.wait()) {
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
                QVERIFY(!reader.corrupt() && (!reader.arm() || forReader.wait()));
            }
            const auto size = static_cast<std::int64_t>(sizeOf(random));
            QVERIFY(std::ssize(reader.peek()) == size &&
                    std::ranges::count(reader.peek(), static_cast<std::byte>(number)) == size);
            forWriter.ringIf(reader.consume());
        }
        writing.join();
        QVERIFY(forReader.sleeps + forWriter.sleeps > 0);
    }

    static void lengthThatLeadsOutsideIsNeverFollowed() {
        for (const std::uint64_t length : {std::uint64_t{500}, std::uint64_t{1} << 20U, ~std::uint64_t{0}}) {
            RingMemory memory(256);
            ring::Writer writer(memory.bytes());
            QVERIFY(!writer.claim(8).empty() && !writer.publish());
            storeLittleEndian(memory.bytes().subspan(sizeof(ring::Indices), 8), length);
            ring::Reader reader(memory.bytes());
            QVERIFY(reader.peek().empty() && reader.corrupt());
        }
    }
};

QTEST_GUILESS_MAIN(RingTest)
#include "ring_test.moc"
