// A recording's packets, or all of its events, as a table of any length. It keeps a count for each chunk and
// nothing for each row, and the counting is done in the background.
#pragma once

#include "ui/model/playback.h"

#include <QAbstractTableModel>

namespace rankscope::ui {

enum class Listing : std::uint8_t { Packets, Events };

class EventModel : public QAbstractTableModel {
    Q_OBJECT

public:
    EventModel(const Playback& playback, Listing listing, QObject* parent);

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

    /// Nothing if its chunk cannot be read.
    [[nodiscard]] std::optional<std::int64_t> eventAt(int row) const;

    /// The last row up to the event with this index, or -1.
    [[nodiscard]] int rowUpTo(std::int64_t event) const;

signals:
    /// The rows end here, because the recording cannot be read on.
    void failed(const rankscope::Error& error);

private:
    /// The rows that come from one chunk. It has at least one.
    struct Stretch {
        std::int64_t firstEvent = 0;
        std::int64_t firstRow = 0;
        std::int64_t firstListed = 0; ///< the row that it would have without a filter
    };

    struct Count {
        std::vector<Stretch> stretches;
        std::int64_t events = 0; ///< counted so far
        std::int64_t rows = 0;
        std::int64_t listed = 0;
    };

    struct Row {
        std::int64_t event = 0;
        std::int64_t listed = 0;
    };

    void restart();
    [[nodiscard]] std::optional<Row> rowAt(int row) const;
    void countMore();
    [[nodiscard]] const std::vector<Row>& rowsOf(const Stretch& stretch) const;

    const Playback* playback_;
    Listing listing_;
    std::function<bool(const Event&)> lists_;
    Filter filter_;
    std::shared_ptr<EventReader> reader_;
    Count count_;
    bool counting_ = false;

    mutable std::int64_t cachedStretch_ = -1;
    mutable std::vector<Row> cachedRows_;
};

} // namespace rankscope::ui
