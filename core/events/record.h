// Events as bytes, on the way from a rank and in a recording.
#pragma once

#include "core/events/event.h"

namespace rankscope {

/// An event with the bytes that were kept for it.
struct Record {
    Event event;
    Bytes kept;
};

/// Appends one record: its length as two bytes, then the kind, the common fields, the kept bytes and the
/// kind's own fields.
void encodeRecord(Bytes& out, const Event& event, ByteView kept);

/// A kind that it does not know becomes event::Unknown. Fields behind those that it knows are skipped,
/// and those that the writer did not have keep their defaults.
Result<std::vector<Record>> decodeRecords(ByteView bytes);

/// Takes one record off `bytes`, with no allocation: `kept` points into them. False if it is damaged.
[[nodiscard]] bool takeRecord(ByteView& bytes, Event& event, ByteView& kept);

} // namespace rankscope
