// The events around the cursor as a chart: a lane for each rank, requests as bars, packets as arrows and IOV
// loads as diamonds. Its axis is the order of events, not their time. A click moves the cursor.
#pragma once

#include "ui/model/playback.h"

#include <QWidget>

namespace rankscope::ui {

class SequenceChart : public QWidget {
    Q_OBJECT

public:
    explicit SequenceChart(Playback& playback);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    /// An event that has a place of its own on the axis.
    struct Mark {
        std::int64_t index = 0;
        const Event* event = nullptr;
    };

    void arrange();
    [[nodiscard]] QRectF plot() const;
    [[nodiscard]] qreal xOf(std::size_t mark) const;
    [[nodiscard]] qreal yOf(Rank rank) const;

    /// What lies ahead of the cursor is faint.
    [[nodiscard]] int strengthOf(const Mark& mark) const;

    void paintLanes(QPainter& painter) const;
    void paintRequests(QPainter& painter) const;
    void paintPackets(QPainter& painter) const;
    void paintLoads(QPainter& painter) const;
    void paintCursor(QPainter& painter) const;

    Playback* playback_;
    std::shared_ptr<const Moment> moment_; ///< owns the events of the marks
    std::vector<Mark> marks_;
    std::map<Rank, int> lanes_;
};

} // namespace rankscope::ui
