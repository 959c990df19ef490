#include "app/executables/common/documents.h"

#include "app/formats/capture/pcap.h"
#include "core/lab/lab.h"
#include "resources/lessons.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

/// Detects gzip, which Wireshark offers when it saves a capture.
bool isCompressed(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    return file.get() == 0x1F && file.get() == 0x8B;
}

} // namespace

bool holdsEvents(const std::filesystem::path& path) {
    // Looking into a pipe would use up its start.
    std::error_code missing;
    return std::filesystem::is_regular_file(path, missing) &&
           (ChunkFile::isOne(path) || isCapture(path) || isCompressed(path));
}

Result<std::shared_ptr<const Recording>> openEvents(const std::filesystem::path& path, Progress* progress) {
    if (holdsEvents(path) && isCompressed(path)) {
        return badInput(printable(path.string()) + " is compressed with gzip",
                        "Unpack it, or have Wireshark save it without compression.");
    }
    RS_ASSIGN(std::shared_ptr<Recording> recording,
              holdsEvents(path) && isCapture(path) ? importPcap(path, progress) : Recording::open(path));
    return recording;
}

Result<std::string> loadLabText(const std::string& name) {
    if (const BuiltInLabs* labs = builtInLabsOf(name)) {
        RS_ASSIGN(const BuiltInLab lab, labs->find(name));
        return std::string(lab.text);
    }
    for (const BuiltInLabs* labs : {&builtInLessons(), &builtInExercises()}) {
        if (std::error_code ignored; labs->find(name) && !std::filesystem::exists(name, ignored)) {
            return badInput("there is no file " + inQuotes(name),
                            fmt::format("For the {}, write {}{}.", labs->kind, labs->prefix(), name));
        }
    }
    if (holdsEvents(name)) {
        return badInput(printable(name) + " is a recording or capture, not a lab",
                        "List its events with show.");
    }
    return readFile(name, limits::kLabFileBytes);
}

} // namespace rankscope
