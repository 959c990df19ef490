// What the fuzzers have found. Each of these inputs once crashed a reader, or made a sanitizer report.
#include "tests/fuzz/readers.h"
#include "tests/support/checks.h"
#include "tests/support/programs.h"

using namespace rankscope;

class ReadersTest : public QObject {
    Q_OBJECT

private slots:
    static void survivesWhatTheFuzzersFound() {
        const QFileInfoList found = QDir(dataPath("fuzzed")).entryInfoList(QDir::Files);
        QVERIFY(!found.isEmpty());
        for (const QFileInfo& file : found) {
            const QByteArray input = contentsOf(file.filePath());
            (file.fileName().startsWith("capture") ? readAsCapture : readAsRecording)(
                std::as_bytes(std::span(input.constData(), input.size())));
        }
    }
};

QTEST_GUILESS_MAIN(ReadersTest)
#include "readers_test.moc"
