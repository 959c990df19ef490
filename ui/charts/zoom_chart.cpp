#include "ui/charts/zoom_chart.h"

#include <QWheelEvent>

#include <cmath>

namespace rankscope::ui {

void ZoomChart::wheelEvent(QWheelEvent* event) {
    constexpr double kPerNotch = 1.4;
    const QPointF notches = QPointF(event->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
    if (std::abs(notches.x()) > std::abs(notches.y()) || event->modifiers().testFlag(Qt::ShiftModifier)) {
        pan(-(notches.x() + notches.y()) * width() / 10);
    } else {
        zoomAt(event->position().x(), std::pow(kPerNotch, notches.y()));
    }
}

void ZoomChart::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        zoomAt({}, key == Qt::Key_Minus ? 0.5 : 2);
    } else if (key == Qt::Key_0) {
        showAll();
    } else if (event->modifiers().testFlag(Qt::ShiftModifier) &&
               (key == Qt::Key_Left || key == Qt::Key_Right)) {
        pan(width() / (key == Qt::Key_Left ? -5.0 : 5.0));
    } else {
        Chart::keyPressEvent(event);
    }
}

} // namespace rankscope::ui
