#include "ui/charts/ring_layout.h"

#include <QPainter>

#include <numbers>

namespace rankscope::ui {

RingLayout::RingLayout(const QRectF& area, int nodes, qreal radius)
    : centres_(area.adjusted(radius, radius, -radius, -radius)), nodes_(nodes), radius_(radius) {
    const qreal spare = std::max(centres_.width() - std::max(2.2 * centres_.height(), 9 * radius), 0.0) / 2;
    centres_.adjust(spare, 0, -spare, 0);
}

QRectF RingLayout::disc(int node) const {
    const double angle = 2 * std::numbers::pi * node / nodes_;
    const QPointF centre =
        centres_.center() -
        QPointF(std::cos(angle) * centres_.width(), std::sin(angle) * centres_.height()) / 2;
    return {centre - QPointF(radius_, radius_), QSizeF(2 * radius_, 2 * radius_)};
}

std::optional<int> RingLayout::nodeAt(QPointF point) const {
    for (int node = 0; node < nodes_; ++node) {
        if (disc(node).adjusted(-4, -4, 4, 4).contains(point)) {
            return node;
        }
    }
    return std::nullopt;
}

QLineF RingLayout::edge(int from, int to) const {
    const QLineF between(disc(from).center(), disc(to).center());
    const auto beside = [&](qreal turn) {
        return QLineF::fromPolar(radius_ + 2, between.angle() + turn).p2();
    };
    return {between.p1() + beside(18), between.p2() + beside(162)};
}

void RingLayout::drawNode(QPainter& painter, int node, const QString& text, Ink ink, bool filled) const {
    painter.setPen(QPen(colour(ink), 1.5));
    painter.setBrush(colour(ink, filled ? 100 : 10));
    painter.drawEllipse(disc(node));
    painter.setFont(textFont(text.size() > 2 ? -2 : 0, QFont::DemiBold));
    painter.setPen(colour(filled ? Ink::Panel : Ink::Text));
    painter.drawText(disc(node), Qt::AlignCenter | Qt::TextDontClip, text);
}

} // namespace rankscope::ui
