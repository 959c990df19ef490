// A row for each event, as RFC 4180 has it.
#include "app/export/writers.h"
#include "core/analysis/explain.h"
#include "core/filter/event_fields.h"
#include "core/report/csv_cell.h"
#include "core/report/json.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

constexpr std::array kFields{"time",   "rank",   "step", "request", "internal", "event",
                             "packet", "source", "dest", "context", "tag",      "bytes"};

std::string fieldCell(const EventField& field, const Event& event) {
    const std::optional<FieldSlot>& slot = field.byKind[event.detail.index()];
    const std::optional<std::int64_t> value = slot ? slot->read(event) : std::nullopt;
    if (!value) {
        return {};
    }
    if (*value >= 0 && *value < std::ssize(slot->names)) {
        return std::string(slot->names[*value]);
    }
    if (*value < 0 && (field.name == "source" || field.name == "dest")) {
        return rankText(static_cast<Rank>(*value));
    }
    return field.name == "tag" ? tagText(static_cast<Tag>(*value)) : std::to_string(*value);
}

} // namespace

Result<std::int64_t> writeCsv(std::ostream& out, const Recording& recording, const Filter& filter,
                              Progress* progress) {
    const RunInfo& info = recording.info();
    std::vector<const EventField*> fields;
    std::ranges::transform(kFields, std::back_inserter(fields), findEventField);
    std::vector<std::string> types;
    std::ranges::transform(recording.types(), std::back_inserter(types),
                           [](const std::string& type) { return textCell(validUtf8(type)); });
    const std::string ending =
        fmt::format(",{},{}\r\n", textCell(validUtf8(info.mode)), textCell(labNameOf(info)));
    out << fmt::format("number,{},type,text,mode,lab\r\n", fmt::join(kFields, ","));

    const Places places = recording.places();
    std::int64_t rows = 0;
    std::string row;
    const auto write = [&](std::int64_t index, const Event& event, ByteView) {
        if (!filter.matches(event)) {
            return;
        }
        row = std::to_string(index + 1);
        for (const EventField* field : fields) {
            row.append(",").append(fieldCell(*field, event));
        }
        const auto* begun = event.as<event::RequestBegun>();
        row.append(",").append(begun != nullptr && begun->type >= 0 && begun->type < std::ssize(types)
                                   ? types[begun->type]
                                   : "");
        out << row << ',' << textCell(places.ofProgram() ? validUtf8(explain(event, places)) : explain(event))
            << ending;
        ++rows;
    };
    RS_TRY(recording.scan(0, recording.eventCount(), progress, write));
    return rows;
}

} // namespace rankscope
