#include "tests/fuzz/readers.h"

#include "app/capture/pcap.h"
#include "app/export/writers.h"
#include "core/analysis/comparison.h"
#include "core/analysis/deadlock.h"
#include "core/analysis/message_trace.h"
#include "core/report/comparison_text.h"
#include "core/report/json.h"
#include "core/report/report_text.h"
#include "core/wire/bodies.h"
#include "core/wire/header_fields.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <sstream>

namespace rankscope {
namespace {

constexpr std::size_t kChunkHead = 4;

/// A file in memory.
class MemoryFile : Pinned {
public:
    ~MemoryFile() { ::close(descriptor_); }
    [[nodiscard]] std::filesystem::path path() const {
        return "/proc/self/fd/" + std::to_string(descriptor_);
    }

private:
    int descriptor_ = ::memfd_create("input", 0);
};

void useInEveryWay(const std::shared_ptr<const Recording>& recording) {
    std::ostringstream out;
    const std::int64_t events = recording->eventCount();
    std::ignore = recording->scan(0, events, nullptr, [&](std::int64_t index, const Event& event, ByteView) {
        writeEventJson(out, index, event);
    });
    std::ignore = writeCsv(out, *recording, {}, nullptr);
    if (recording->info().isCapture()) {
        return;
    }
    std::ignore = compileTypes(recording->info());
    std::ignore = writePerfetto(out, *recording, nullptr);
    std::ignore = writeHtml(out, recording, nullptr);
    if (const Result<Reasons> reasons = findReasons(recording, events, {}, 10)) {
        out << reasonsText(*reasons, recording->info());
    }
    if (const Result<Comparison> comparison = compareRuns({recording, recording})) {
        out << comparisonText(*comparison, {}, 10);
    }
    EventReader reader(recording);
    for (const std::int64_t cursor : {events, events / 2}) {
        if (const Result<const RunState*> state = reader.stateAt(cursor)) {
            explainDeadlock(recording->info().ranks, waitsIn(**state), **state);
            if (const MessageView* message = (*state)->message((*state)->focus)) {
                std::ignore = traceMessage(recording, *message, 0);
            }
        }
    }
}

} // namespace

void readAsRecording(ByteView input) {
    const MemoryFile file;
    {
        const std::unique_ptr<ChunkFile> chunks = ChunkFile::create(file.path()).value();
        while (input.size() >= kChunkHead) {
            const ByteView rest = input.subspan(kChunkHead);
            const ByteView content =
                rest.first(std::min<std::size_t>(loadLittleEndian(input.subspan(2, 2)), rest.size()));
            std::ignore = chunks->append(static_cast<ChunkKind>(input[0]), content,
                                         static_cast<std::int64_t>(input[1]));
            input = rest.subspan(content.size());
        }
    }
    if (const Result<std::shared_ptr<Recording>> recording = Recording::open(file.path())) {
        useInEveryWay(*recording);
    }
}

void readAsCapture(ByteView input) {
    const MemoryFile file;
    std::ofstream(file.path(), std::ios::binary)
        .write(reinterpret_cast<const char*>(input.data()), std::ssize(input));
    if (const Result<std::shared_ptr<Recording>> recording = importPcap(file.path())) {
        useInEveryWay(*recording);
    }
}

void readAsHeader(ByteView input) {
    HeaderBytes bytes{};
    const std::size_t size = std::min(input.size(), sizeof(PacketHeader));
    std::ranges::copy(input.first(size), bytes.begin());
    std::ignore = decodeHeader(bytes);
    PacketHeader fields;
    std::memcpy(static_cast<void*>(&fields), bytes.data(), sizeof fields);
    bytes = encodeHeader(fields);
    if (const Result<PacketHeader> header = decodeHeader(bytes)) {
        if (*header != fields) {
            std::abort();
        }
        std::ostringstream out;
        writeEventJson(out, 0, {.detail = event::PacketReceived{*header}});
    }
    const ByteView body = input.subspan(size);
    std::ignore = std::tuple(remoteRangeIn(body), windowIn(body), landedRangeIn(body));
}

Bytes chunksOf(const std::filesystem::path& recording) {
    constexpr std::int64_t kEventsPerChunk = 100;
    const std::unique_ptr<ChunkFile> file = ChunkFile::open(recording).value();
    Bytes input;
    const auto add = [&](ChunkKind kind, std::int64_t events, ByteView content) {
        std::array<std::byte, kChunkHead> head{static_cast<std::byte>(kind), static_cast<std::byte>(events)};
        storeLittleEndian(std::span(head).last(2), content.size());
        input.insert(input.end(), head.begin(), head.end());
        input.insert(input.end(), content.begin(), content.end());
    };
    RunState state;
    for (const ChunkPlace& place : file->scan()) {
        const Bytes content = file->read(place).value();
        if (place.kind != ChunkKind::Events) {
            add(place.kind, 0, content);
        }
        for (ByteView rest(content); place.kind == ChunkKind::Events && !rest.empty();) {
            const ByteView start = rest;
            std::int64_t events = 0;
            Event event;
            for (ByteView kept; events < std::min(kEventsPerChunk, place.events / 2 + 1) && !rest.empty() &&
                                takeRecord(rest, event, kept);
                 ++events) {
                state.apply(event);
            }
            add(ChunkKind::Events, events, start.first(start.size() - rest.size()));
            // A short run has no snapshot of its own.
            Bytes snapshot;
            Encoder{snapshot}(RunState::kVersion, state);
            add(rest.empty() ? ChunkKind{} : ChunkKind::Snapshot, 0, rest.empty() ? ByteView() : snapshot);
        }
    }
    return input;
}

} // namespace rankscope
