#include "ui/views/profile/size_chart.h"

#include "ui/views/profile/phases.h"

#include <QLocale>
#include <QPainter>

namespace rankscope::ui {

SizeChart::SizeChart(Session& session) : Chart(session, "sizes", tr("Message sizes")) {
    connect(&session.profiling, &Profiling::changed, this, qOverload<>(&QWidget::update));
}

void SizeChart::draw(QPainter& painter) {
    const std::shared_ptr<const RunProfile> run = session().profiling.latest();
    if (!run || run->profile.sizes.empty()) {
        drawPlaceholder(painter, rect(), tr("The sizes of the run's messages are counted here."));
        return;
    }
    SizeCounts all{};
    SizeCounts own{};
    const StepNumber step = moment().event.value_or(Event{}).subject.step;
    for (const auto& [site, counts] : run->profile.sizes) {
        std::ranges::transform(all, counts, all.begin(), std::plus());
        own = site == step ? counts : own;
    }
    const qreal line = fontMetrics().height();
    const auto rows = static_cast<qreal>(all.size() - std::ranges::count(all, 0));
    const auto most = static_cast<qreal>(std::ranges::max(all));
    QRectF row(12, 4, width() - 24, line);
    painter.setFont(textFont(-1));
    painter.setPen(colour(Ink::Muted));
    drawElided(
        painter, row,
        std::ranges::max(own) > 0
            ? tr("Sends and collectives. The dark part is from %1.").arg(qt(run->profile.places.name(step)))
            : tr("Sends and collectives, in the whole run"));
    row = {row.left(), row.bottom() + 2, row.width(), std::min((height() - line - 10) / rows, 1.5 * line)};
    painter.setPen(colour(Ink::Text));
    for (std::size_t bits = 0; bits < all.size(); ++bits) {
        if (all.at(bits) == 0) {
            continue;
        }
        const QString range = qt(sizeRangeText(bits));
        const QString count = locale().toString(qlonglong{all.at(bits)});
        const QRectF room = row.adjusted(11 * line, row.height() / 6, -6 * line, -row.height() / 6);
        const auto barOf = [&](std::int64_t messages) {
            return QRectF(
                room.topLeft(),
                QSizeF(std::ceil(room.width() * static_cast<qreal>(messages) / most), room.height()));
        };
        painter.fillRect(barOf(all.at(bits)), colour(Ink::Send, 40));
        painter.fillRect(barOf(own.at(bits)), colour(Ink::Send));
        painter.drawText(row, Qt::AlignVCenter | Qt::TextDontClip, range);
        painter.drawText(row.adjusted(barOf(all.at(bits)).right() - 6, 0, 0, 0),
                         Qt::AlignVCenter | Qt::TextDontClip, count);
        const std::uint64_t least = (std::uint64_t{1} << bits) / 2;
        addSpot({row,
                 range + ": " + count,
                 {},
                 QString("event == request_begun && kind == send && bytes in {%1..%2}")
                     .arg(least)
                     .arg(least > 0 ? 2 * least - 1 : 0)});
        row.translate(0, row.height());
    }
}

} // namespace rankscope::ui
