// Each rank's posted and unexpected queue at the cursor, side by side, oldest first.
#pragma once

#include "ui/model/playback.h"

#include <QWidget>

class QTreeWidget;

namespace rankscope::ui {

class QueuesPanel : public QWidget {
    Q_OBJECT

public:
    explicit QueuesPanel(Playback& playback);

private:
    struct Entry {
        QString text;
        std::optional<Selection> selection;
    };

    void listQueues();
    void addRank(Rank rank, const std::array<std::vector<Entry>, 2>& queues);

    Playback* playback_;
    QTreeWidget* list_;
    std::map<std::pair<int, int>, Selection> cells_; ///< by row and column
};

} // namespace rankscope::ui
