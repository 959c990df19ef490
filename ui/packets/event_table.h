// The list of packets or of events. Its current row follows the cursor, and choosing a row moves the cursor.
#pragma once

#include "ui/packets/event_model.h"

#include <QTableView>

namespace rankscope::ui {

class EventTable : public QTableView {
    Q_OBJECT

public:
    EventTable(Playback& playback, Listing listing);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void followCursor();
    void seekTo(const QModelIndex& index);

    Playback* playback_;
    Listing listing_;
    EventModel* model_;
    bool following_ = false; ///< the current row is being changed by the cursor, not by the user
};

} // namespace rankscope::ui
