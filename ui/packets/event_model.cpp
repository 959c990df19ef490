#include "ui/packets/event_model.h"

#include "core/analysis/explain.h"
#include "ui/common/widgets.h"
#include "ui/model/background.h"

namespace rankscope::ui {
namespace {

/// Rows appear in portions, so that the first are there at once.
constexpr std::int64_t kEventsPerPortion = 200'000;

/// Qt's views add up row heights in an int.
constexpr std::int64_t kMostRows = 50'000'000;

constexpr int kNameColumn = 2;

QStringList titlesOf(Listing listing) {
    if (listing == Listing::Packets) {
        return {EventModel::tr("No."),           EventModel::tr("Time, µs"), EventModel::tr("Packet"),
                EventModel::tr("Source → dest"), EventModel::tr("Tag"),      EventModel::tr("Bytes"),
                EventModel::tr("Notes")};
    }
    return {EventModel::tr("No."), EventModel::tr("Time, µs"), EventModel::tr("Event"),
            EventModel::tr("Rank"), EventModel::tr("What happened")};
}

QString packetCell(int column, const PacketHeader& header) {
    const bool aboutMessage = messageOf(header).request != 0;
    switch (column) {
    case kNameColumn: return qt(nameOf(header.type));
    case 3: return QString("%1 → %2").arg(header.source).arg(header.dest);
    case 4: return aboutMessage ? QString::number(header.tag) : QString();
    case 5: return aboutMessage ? QString::number(header.bytes) : QString();
    default: break;
    }
    QStringList notes;
    if (header.has(PacketFlag::Continued) || header.has(PacketFlag::More) || isRdmaOperation(header.type)) {
        notes << EventModel::tr("%1 at %2").arg(bytesText(header.length)).arg(header.offset);
    }
    if (header.tokens > 0) {
        notes << qt(counted(header.tokens, "token"));
    }
    for (const PacketFlag flag : {PacketFlag::Synchronous, PacketFlag::Ready, PacketFlag::Internal}) {
        if (header.has(flag)) {
            notes << qt(nameOf(flag));
        }
    }
    return notes.join(", ");
}

QString eventCell(int column, const Event& event) {
    switch (column) {
    case kNameColumn: return qt(event.name());
    case 3: return QString::number(event.rank);
    default: return qt(explain(event));
    }
}

} // namespace

EventModel::EventModel(const Playback& playback, Listing listing, QObject* parent)
    : QAbstractTableModel(parent), playback_(&playback), listing_(listing) {
    connect(&playback, &Playback::recordingChanged, this, &EventModel::restart);
    connect(&playback, &Playback::listingChanged, this, &EventModel::restart);
    connect(&playback, &Playback::grew, this, &EventModel::countMore);
}

void EventModel::restart() {
    beginResetModel();
    reader_ = playback_->recording() ? std::make_shared<EventReader>(playback_->recording()) : nullptr;
    filter_ = playback_->filter();
    lists_ = [listing = listing_, internal = playback_->showsInternal()](const Event& event) {
        return (internal || !event.subject.internal) &&
               (listing == Listing::Events || listedPacket(event) != nullptr);
    };
    count_ = {};
    counting_ = false;
    cachedStretch_ = -1;
    endResetModel();
    countMore();
}

void EventModel::countMore() {
    if (counting_ || count_.events >= playback_->eventCount() || count_.rows >= kMostRows) {
        return;
    }
    counting_ = true;
    const auto count =
        [recording = playback_->recording(), lists = lists_, filter = filter_,
         from = Count{{}, count_.events, count_.rows, count_.listed},
         last = std::min(playback_->eventCount(), count_.events + kEventsPerPortion)]() -> Result<Count> {
        Count more = from;
        while (more.events < last) {
            RS_ASSIGN(const EventBatch batch, recording->batchAt(more.events));
            const Stretch stretch{batch.first, more.rows, more.listed};
            for (const Record& record : batch.records) {
                const bool listed = lists(record.event);
                more.listed += listed ? 1 : 0;
                more.rows += listed && filter.matches(record.event) ? 1 : 0;
            }
            if (more.rows > stretch.firstRow) {
                more.stretches.push_back(stretch);
            }
            more.events = batch.last();
        }
        return more;
    };
    inBackground(this, count, [this, reader = reader_](const Result<Count>& more) {
        if (reader != reader_) {
            return;
        }
        if (!more) {
            emit failed(more.error());
            return;
        }
        if (more->rows > count_.rows) {
            beginInsertRows({}, static_cast<int>(count_.rows), static_cast<int>(more->rows - 1));
            count_.stretches.insert(count_.stretches.end(), more->stretches.begin(), more->stretches.end());
            count_.rows = more->rows;
            endInsertRows();
        }
        count_.events = more->events;
        count_.listed = more->listed;
        counting_ = false;
        countMore();
    });
}

const std::vector<EventModel::Row>& EventModel::rowsOf(const Stretch& stretch) const {
    if (std::exchange(cachedStretch_, stretch.firstEvent) == stretch.firstEvent) {
        return cachedRows_;
    }
    cachedRows_.clear();
    const EventBatch* batch = reader_->batchAt(stretch.firstEvent).value_or(nullptr);
    for (Row row{stretch.firstEvent, stretch.firstListed}; batch != nullptr && row.event < batch->last();
         ++row.event) {
        if (const Event& event = batch->records[row.event - batch->first].event; lists_(event)) {
            if (filter_.matches(event)) {
                cachedRows_.push_back(row);
            }
            ++row.listed;
        }
    }
    return cachedRows_;
}

std::optional<EventModel::Row> EventModel::rowAt(int row) const {
    const Stretch& stretch = *(std::ranges::upper_bound(count_.stretches, row, {}, &Stretch::firstRow) - 1);
    const std::vector<Row>& rows = rowsOf(stretch);
    return row - stretch.firstRow < std::ssize(rows) ? std::optional(rows[row - stretch.firstRow])
                                                     : std::nullopt;
}

std::optional<std::int64_t> EventModel::eventAt(int row) const {
    const std::optional<Row> found = rowAt(row);
    return found ? std::optional(found->event) : std::nullopt;
}

int EventModel::rowUpTo(std::int64_t event) const {
    const auto after = std::ranges::upper_bound(count_.stretches, event, {}, &Stretch::firstEvent);
    if (after == count_.stretches.begin()) {
        return -1;
    }
    const std::vector<Row>& rows = rowsOf(*(after - 1));
    return static_cast<int>((after - 1)->firstRow +
                            (std::ranges::upper_bound(rows, event, {}, &Row::event) - rows.begin()) - 1);
}

int EventModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(count_.rows);
}

int EventModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(titlesOf(listing_).size());
}

QVariant EventModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return role == Qt::DisplayRole && orientation == Qt::Horizontal ? titlesOf(listing_).value(section)
                                                                    : QVariant();
}

QVariant EventModel::data(const QModelIndex& index, int role) const {
    if (role == Qt::FontRole && index.column() == kNameColumn) {
        return codeFont();
    }
    const bool wanted = role == Qt::DisplayRole || role == Qt::ForegroundRole || role == Qt::ToolTipRole;
    const std::optional<std::int64_t> number =
        wanted && index.isValid() ? eventAt(index.row()) : std::nullopt;
    const Record* record = number ? reader_->at(*number).value_or(nullptr) : nullptr;
    if (record == nullptr) {
        return {};
    }
    const Event& event = record->event;
    const PacketHeader* sent = listedPacket(event);
    if (role == Qt::ToolTipRole) {
        return plainToolTip(qt(explain(event)));
    }
    if (role == Qt::ForegroundRole) {
        const Ink ink = sent != nullptr && index.column() == kNameColumn ? inkOf(sent->type) : Ink::Text;
        return colour(ink,
                      *number < playback_->cursor() ? 100 : 50); // what lies ahead of the cursor is faint
    }
    switch (index.column()) {
    case 0:
        return QString::number(listing_ == Listing::Packets ? rowAt(index.row()).value_or(Row{}).listed + 1
                                                            : number.value_or(0) + 1);
    case 1: return QString::number(static_cast<double>(event.time) / 1000, 'f', 3);
    default:
        return listing_ == Listing::Packets ? packetCell(index.column(), *sent)
                                            : eventCell(index.column(), event);
    }
}

} // namespace rankscope::ui
