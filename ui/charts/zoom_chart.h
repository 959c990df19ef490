// A chart that zooms and pans from left to right: by the wheel and by dragging, or by +, -, 0 and Shift with
// the arrow keys.
#pragma once

#include "ui/charts/chart.h"

namespace rankscope::ui {

class ZoomChart : public Chart {
    Q_OBJECT

public:
    using Chart::Chart;

protected:
    /// A factor over 1 magnifies. Without an `x`, it is about whatever the chart has at the centre of
    /// attention.
    virtual void zoomAt(std::optional<qreal> x, double factor) = 0;
    /// Moves the view to the right.
    virtual void pan(qreal pixels) = 0;
    virtual void showAll() = 0;

    void drag(const QLineF& /*whole*/, QPointF latest) override { pan(-latest.x()); }
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
};

} // namespace rankscope::ui
