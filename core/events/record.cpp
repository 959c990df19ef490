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

Result<std::vector<Record>> decodeRecords(ByteView bytes) {
    std::vector<Record> records;
    while (!bytes.empty()) {
        const std::size_t end =
            kLengthSize + loadLittleEndian(bytes.first(std::min(kLengthSize, bytes.size())));
        if (end > bytes.size()) {
            return failure("an event is cut short");
        }
        Decoder decoder(bytes.first(end).subspan(kLengthSize));
        bytes = bytes.subspan(end);

        std::size_t kind = 0;
        Record& record = records.emplace_back();
        decoder(kind, record.event.time, record.event.rank, record.event.subject, record.kept);
        if (kind < std::variant_size_v<event::Detail>) {
            decoder.getAlternative(record.event.detail, kind);
        }
        if (!decoder.ok()) {
            return failure("an event lacks some of its fields");
        }
    }
    return records;
}

} // namespace rankscope
