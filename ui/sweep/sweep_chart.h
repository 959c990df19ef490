// A sweep's latency and bandwidth, side by side.
#pragma once

#include "core/sweep/plot.h"
#include "ui/charts/chart.h"
#include "ui/sweep/sweep_job.h"

namespace rankscope::ui {

class SweepChart : public Chart {
    Q_OBJECT

public:
    SweepChart(Session& session, const SweepJob& job);

signals:
    void pointChosen(std::size_t point);

protected:
    void draw(QPainter& painter) override;

private:
    void drawSeries(QPainter& painter, const QRectF& area, const Plot& plot, std::size_t index);
    [[nodiscard]] QString tipOf(std::size_t point) const;

    const SweepJob* job_;
};

} // namespace rankscope::ui
