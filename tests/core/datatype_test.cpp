#include "core/datatype/type_parser.h"
#include "core/lab/payload.h"
#include "tests/support/checks.h"
#include "tests/support/cluster.h"
#include "tests/support/random_input.h"
#include "tests/support/suite.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

using namespace rankscope;

namespace {

constexpr std::uint32_t kSeeds = 600;

/// A random type over memory that holds a pattern, with a note of the seed for any failure.
struct Sample {
    explicit Sample(std::uint32_t seed)
        : dice(seed),
          type(randomType(dice, 3)),
          count(dice.between(1, 3)),
          offsets(type.byteOffsets(count)),
          lowest(std::ranges::min(offsets)),
          size(std::ssize(offsets)),
          note(QString("seed %1: %2 of %3").arg(seed).arg(count).arg(type.text.c_str()).toUtf8()) {}

    /// Ranges that cover the stream, in no order.
    std::vector<Block> cuts() {
        std::vector<Block> ranges;
        for (std::int64_t first = 0; first < size; first += ranges.back().length) {
            ranges.push_back(
                {first, dice.between(1, std::min(size - first, dice.oneOf<std::int64_t>({3, 40, size})))});
        }
        return ranges;
    }

    Dice dice;
    NaiveType type;
    std::int64_t count;
    std::vector<std::int64_t> offsets;
    std::int64_t lowest;
    std::int64_t size;
    QByteArray note;
};

std::vector<Block> naiveBlocks(std::span<const std::int64_t> offsets) {
    std::vector<Block> blocks;
    for (const std::int64_t offset : offsets) {
        if (blocks.empty() || blocks.back().offset + blocks.back().length != offset) {
            blocks.push_back({offset, 0});
        }
        ++blocks.back().length;
    }
    return blocks;
}

} // namespace

class DatatypeTest : public QObject {
    Q_OBJECT

private slots:
    static void arraysOfStructsCopyEachFieldAndNoGap() {
        for (std::uint32_t seed = 0; seed < 400; ++seed) {
            Dice dice(seed);
            std::vector<std::int64_t> lengths;
            std::vector<std::int64_t> offsets;
            std::int64_t extent = 0;
            for (std::int64_t fields = dice.between(2, 6); fields > 0; --fields) {
                const bool first = dice.between(0, 3) == 0;
                const std::int64_t length = dice.between(1, dice.oneOf({4, 40, 200}));
                lengths.insert(first ? lengths.begin() : lengths.end(), length);
                offsets.insert(first ? offsets.begin() : offsets.end(), extent);
                extent += length + dice.between(1, 5);
            }
            const std::int64_t count = dice.between(4, 300);
            const std::string type = fmt::format("resized(hindexed([{}], [{}], byte), 0, {})",
                                                 fmt::join(lengths, ", "), fmt::join(offsets, ", "), extent);
            const TestBuffer source(type, count, seed);
            const TestBuffer target(type, count, std::nullopt);
            Bytes stream;
            Bytes memory = target.memory();
            for (std::int64_t item = 0; item < count; ++item) {
                for (std::size_t field = 0; field < lengths.size(); ++field) {
                    const ByteView bytes =
                        ByteView(source.memory()).subspan(item * extent + offsets[field], lengths[field]);
                    stream.insert(stream.end(), bytes.begin(), bytes.end());
                    std::ranges::copy(bytes, &memory[item * extent + offsets[field]]);
                }
            }
            target.segment().unpack(stream);
            QVERIFY2(source.packed() == stream && target.memory() == memory, type.c_str());
        }
    }

    static void boundsAgreeWithTheTypeMap() {
        for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
            const Sample sample(seed);
            const std::vector<std::int64_t> offsets = sample.type.byteOffsets(1);
            const TypeMetrics metrics = parseType(sample.type.text).metrics();
            QVERIFY2(metrics.size == std::ssize(offsets) && metrics.lb == sample.type.lb &&
                         metrics.ub == sample.type.ub,
                     sample.note);
            QVERIFY2(metrics.trueLb == std::ranges::min(offsets) &&
                         metrics.trueUb == std::ranges::max(offsets) + 1,
                     sample.note);
            QVERIFY2(metrics.blocks == std::ssize(naiveBlocks(offsets)), sample.note);
        }
    }

    static void packsLikeTheReferenceAtAnyCutsInAnyOrder() {
        for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
            Sample sample(seed);
            const TestBuffer buffer(sample.type.text, sample.count, seed);
            Bytes expected;
            for (const std::int64_t offset : sample.offsets) {
                expected.push_back(buffer.memory()[offset - sample.lowest]);
            }
            std::vector<Block> cuts = sample.cuts();
            std::ranges::shuffle(cuts, std::mt19937(seed));
            Segment segment = buffer.segment();
            Bytes stream(sample.size);
            for (const Block& cut : cuts) {
                segment.seek(cut.offset);
                segment.pack(std::span(stream).subspan(cut.offset, cut.length));
            }
            QVERIFY2(stream == expected, sample.note);
        }
    }

    static void unpacksLikeTheReferenceAndLeavesGapsAlone() {
        for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
            Sample sample(seed);
            const TestBuffer buffer(sample.type.text, sample.count, std::nullopt);
            Bytes stream(sample.size);
            fillPattern(stream, 0, seed);
            Bytes expected = buffer.memory();
            for (std::int64_t position = 0; position < sample.size; ++position) {
                expected[sample.offsets[position] - sample.lowest] = stream[position];
            }
            Segment segment = buffer.segment();
            for (const Block& cut : sample.cuts()) {
                segment.unpack(std::span(stream).subspan(cut.offset, cut.length));
            }
            QVERIFY2(buffer.memory() == expected, sample.note);
        }
    }

    static void gathersMaximalBlocksFromAnyOffset() {
        for (std::uint32_t seed = 0; seed < kSeeds; ++seed) {
            Sample sample(seed);
            const TypeProgram program(parseType(sample.type.text));
            const std::int64_t first = sample.dice.between(0, sample.size - 1);
            const std::int64_t last = sample.dice.between(first + 1, sample.size);
            const std::int64_t limit = sample.dice.between(1, 20);
            std::vector<Block> expected = naiveBlocks(std::span(sample.offsets).subspan(first, last - first));
            expected.resize(std::min(std::ssize(expected), limit));

            Segment segment({}, sample.count, program);
            segment.seek(first);
            std::vector<Block> gathered;
            std::int64_t bytes = 0;
            segment.gather(last, limit, [&](Block block) {
                gathered.push_back(block);
                bytes += block.length;
            });
            QVERIFY2(gathered == expected && segment.position() == first + bytes, sample.note);
        }
    }

    static void findsTheElementAtAnyOffset() {
        for (std::uint32_t seed = 0; seed < kSeeds / 4; ++seed) {
            const Sample sample(seed);
            const TypeProgram program(parseType(sample.type.text));
            const Segment segment({}, sample.count, program);
            for (std::int64_t start = 0, index = 0; start < sample.size; ++index) {
                const std::int64_t size = sample.type.elements[index % sample.type.elements.size()].size;
                QVERIFY2(segment.wholeElements(start) == start &&
                             segment.wholeElements(start + size - 1) == start,
                         sample.note);
                start += size;
            }
        }
    }

    static void programFollowsTheDescriptionNotTheCount() {
        const TypeProgram huge(
            parseType("vector(1000000, 1, 2, vector(1000, 1, 3, vector(1000, 2, 5, double)))"));
        QCOMPARE(huge.type().size(), 16'000'000'000'000);
        QVERIFY(huge.opCount() <= 6);

        // Thirty doublings of a shared subtree.
        Numbers numbers;
        TypeParser parser(numbers);
        must(parser.define("t0", {"vector(2, 1, 2, char)"}));
        for (int level = 1; level <= 30; ++level) {
            const QString text =
                QString("struct([1, 1], [0, %1], [t%2, t%2])").arg(qint64{3} << level).arg(level - 1);
            must(parser.define("t" + std::to_string(level), {text.toStdString()}));
        }
        const TypeProgram doubled(must(parser.parse(SourceText{"t30"})));
        QCOMPARE(doubled.type().size(), std::int64_t{1} << 31);
        QVERIFY(doubled.opCount() < 100);
    }

    static void seeksBeyondFourGibibytes() {
        const TypeProgram program(parseType("vector(3000000000, 1, 2, int)"));
        Segment segment({}, 1, program);
        segment.seek(11'999'999'997);
        std::vector<Block> blocks;
        segment.gather(segment.size(), 4, [&](Block block) { blocks.push_back(block); });
        QVERIFY((blocks == std::vector<Block>{{23'999'999'993, 3}}));
    }

    static void patternFollowsItsFormulaAcrossTheSign_data() {
        QTest::addColumn<qint64>("first");
        for (const qint64 edge : {0LL, 1LL << 32, -(1LL << 32), 3LL << 32}) {
            QTest::addRow("%lld", edge) << edge - 8;
        }
    }

    static void patternFollowsItsFormulaAcrossTheSign() {
        QFETCH(const qint64, first);
        Bytes bytes(16);
        fillPattern(bytes, first, payloadKey(2, 5));
        for (qint64 x = first; x < first + 16; ++x) {
            const auto sum = static_cast<quint64>(x + x / (1LL << 32) + (2 * 65536 + 5) * 1000003LL);
            QCOMPARE(static_cast<quint64>(bytes[x - first]), (sum * 2654435761ULL % (1ULL << 32)) >> 24U);
        }
    }

    static void errorsPointAtTheSpot_data() {
        QTest::addColumn<QString>("marked"); // ^ stands before the spot
        QTest::addColumn<QString>("says");
        QTest::newRow("misspelt type") << "vector(8, 1, 4, ^doubel)" << "Did you mean 'double'?";
        QTest::newRow("misspelt constructor")
            << "contiguous(2, ^vecor(8, 1, 4, int))" << "Did you mean 'vector'?";
        QTest::newRow("too few arguments")
            << "vector(8, 1, ^double)" << "vector(count, length, stride, type)";
        QTest::newRow("unclosed") << "vector(8, 1, 4, int^" << "expected ')'";
        QTest::newRow("negative count") << "contiguous(2, ^contiguous(-1, int))" << "at least 0";
        QTest::newRow("uneven lists") << "^indexed([1, 2], [0], int)" << "differ in length";
        QTest::newRow("outside the array") << "^subarray([4], [3], [2], c, int)" << "at most 1";
        QTest::newRow("order") << "subarray([4], [3], [0], ^rows, int)" << "c, fortran";
        QTest::newRow("unknown parameter") << "contiguous(^$rows, int)" << "rows";
        QTest::newRow("overflow") << "^contiguous(1000000000000, contiguous(1000000000000, int))"
                                  << "too large";
        QTest::newRow("trailing text") << "int ^int" << "the end of the type";
    }

    static void errorsPointAtTheSpot() {
        QFETCH(const QString, marked);
        QFETCH(const QString, says);
        Numbers numbers;
        const Result<Datatype> type =
            TypeParser(numbers).parse(SourceText{QString(marked).remove('^').toStdString(), 0});
        RS_CONTAINS(errorOf(type), says);
        QCOMPARE(type.error().offset.value(), static_cast<std::size_t>(marked.indexOf('^')));
    }

    static void deepNestingIsRefusedNotOverflowed() {
        Numbers numbers;
        const QString text = QString("contiguous(1, ").repeated(100'000) + "int" + QString(100'000, ')');
        RS_CONTAINS(errorOf(TypeParser(numbers).parse(SourceText{text.toStdString()})), "limit of 128");
    }
};

RS_SUITE(datatype, DatatypeTest)
#include "datatype_test.moc"
