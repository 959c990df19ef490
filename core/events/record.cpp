#include "core/events/record.h"

namespace rankscope {
namespace {

constexpr std::size_t kLengthSize = 2;

} // namespace

void encodeRecord(Bytes& out, const Event& event, ByteView kept) {
    const std::size_t start = out.size();
    out.resize(start + kLengthSize);
    Encoder encoder(out);
    encoder(event.detail.index(), event.time, event.rank, event.subject, kept);
    std::visit(encoder, event.detail);
    storeLittleEndian(std::span(out).subspan(start, kLengthSize), out.size() - start - kLengthSize);
}

bool takeRecord(ByteView& bytes, Event& event, ByteView& kept) {
    const std::size_t end = kLengthSize + loadLittleEndian(bytes.first(std::min(kLengthSize, bytes.size())));
    if (end > bytes.size()) {
        return false;
    }
    Decoder decoder(bytes.first(end).subspan(kLengthSize));
    bytes = bytes.subspan(end);
    std::size_t kind = 0;
    decoder(kind, event.time, event.rank, event.subject, kept);
    if (kind < std::variant_size_v<event::Detail>) {
        decoder.getAlternative(event.detail, kind);
    } else {
        event.detail = event::Unknown{};
    }
    return decoder.ok();
}

Result<std::vector<Record>> decodeRecords(ByteView bytes) {
    std::vector<Record> records;
    while (!bytes.empty()) {
        Record& record = records.emplace_back();
        ByteView kept;
        if (!takeRecord(bytes, record.event, kept)) {
            return failure("an event is cut short");
        }
        record.kept.assign(kept.begin(), kept.end());
    }
    return records;
}

} // namespace rankscope
