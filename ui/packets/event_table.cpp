#include "ui/packets/event_table.h"

#include "ui/common/widgets.h"

#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>

namespace rankscope::ui {

EventTable::EventTable(Playback& playback, Listing listing)
    : playback_(&playback), listing_(listing), model_(new EventModel(playback, listing, this)) {
    const bool packets = listing == Listing::Packets;
    setObjectName(packets ? "packets" : "events");
    setAccessibleName(packets ? tr("Packets") : tr("Events"));
    QTableView::setModel(model_);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
    horizontalHeader()->setStretchLastSection(true);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);

    // In digits. Measuring the rows instead would read the whole recording.
    const QList<int> widths = packets ? QList{7, 10, 23, 14, 6, 10, 8} : QList{8, 12, 20, 6};
    for (int column = 0; column < widths.size(); ++column) {
        setColumnWidth(column, widths[column] * fontMetrics().horizontalAdvance('0'));
    }

    connect(&playback, &Playback::momentChanged, this, &EventTable::followCursor);
    connect(model_, &EventModel::rowsInserted, this, &EventTable::followCursor);
    connect(model_, &EventModel::failed, &playback, &Playback::failed);
    connect(this, &EventTable::clicked, this, &EventTable::seekTo);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& chosen) { seekTo(chosen.indexes().value(0)); });
}

void EventTable::followCursor() {
    viewport()->update();
    const Moment& moment = *playback_->moment();
    if (moment.state.cursor != playback_->cursor() && playback_->phase() != RunPhase::Running) {
        return;
    }
    const std::int64_t packet = moment.packet ? moment.packet->index : -1;
    const int row = model_->rowUpTo(listing_ == Listing::Packets ? packet : moment.state.cursor - 1);
    const QScopedValueRollback following(following_, true);
    if (row < 0) {
        selectionModel()->clear();
        scrollTo(model_->index(model_->rowUpTo(moment.state.cursor - 1), 0));
    } else if (!selectionModel()->isRowSelected(row)) {
        setCurrentIndex(model_->index(row, 0));
        scrollTo(currentIndex());
    }
}

void EventTable::seekTo(const QModelIndex& index) {
    if (const auto event = following_ || !index.isValid() ? std::nullopt : model_->eventAt(index.row())) {
        playback_->seek(*event + 1);
    }
}

void EventTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    scrollTo(currentIndex());
}

void EventTable::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (model_->rowCount({}) == 0) {
        QPainter painter(viewport());
        const QString expected = listing_ == Listing::Packets
                                     ? tr("Each packet appears here as it is sent.")
                                     : tr("Each decision of the engine appears here.");
        const bool filtered = playback_->eventCount() > 0 && !playback_->filter().text().empty();
        drawPlaceholder(painter, viewport()->rect(),
                        filtered ? tr("Nothing here matches the filter.") : expected);
    }
}

} // namespace rankscope::ui
