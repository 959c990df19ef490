#include "ui/sequence/sequence_chart.h"

#include "ui/common/widgets.h"

#include <QMouseEvent>
#include <QPainter>

namespace rankscope::ui {
namespace {

constexpr int kLeastLaneHeight = 26;
constexpr qreal kBarHalfHeight = 8;
constexpr qreal kFooterHeight = 20;

/// With more ranks than this, only those that do something near the cursor get a lane.
constexpr Rank kLanesForAll = 8;

/// So that the first few marks of a run do not jump about as more come.
constexpr std::size_t kLeastColumns = 16;

bool hasMark(const Event& event) {
    return event.as<event::RequestBegun>() != nullptr || event.as<event::RequestCompleted>() != nullptr ||
           listedPacket(event) != nullptr || event.as<event::PacketReceived>() != nullptr ||
           event.as<event::IovLoaded>() != nullptr;
}

QString labelOf(const PacketHeader& header) {
    const QString name = qt(nameOf(header.type));
    return carriesPayload(header.type) || isRdmaOperation(header.type)
               ? name + "  " + bytesText(header.length)
               : QString(name)
                     .remove("RNDV_")
                     .replace("RDMA_DATA", "DATA")
                     .replace("RDMA_REQUEST", "REQUEST");
}

/// A label takes the first place along its arrow that is free of those in `taken`, and left of `right`.
void paintLabel(QPainter& painter, const QLineF& arrow, const QString& text, const QColor& tone, qreal right,
                std::vector<QRectF>& taken) {
    for (const qreal along : {0.5, 0.22, 0.78, 0.08, 0.92}) {
        QRectF label(QPointF(), QSizeF(painter.fontMetrics().size(0, text)));
        label.moveTo(arrow.pointAt(along) + QPointF(7, -label.height() / 2));
        if (label.right() < right &&
            std::ranges::none_of(taken, [&](const QRectF& other) { return other.intersects(label); })) {
            painter.fillRect(label, colour(Ink::Panel));
            painter.setPen(tone);
            painter.drawText(label, Qt::AlignCenter, text);
            taken.push_back(label.adjusted(-3, 0, 3, 0));
            return;
        }
    }
}

} // namespace

SequenceChart::SequenceChart(Playback& playback) : playback_(&playback), moment_(playback.moment()) {
    setObjectName("sequence");
    setAccessibleName(tr("Sequence chart"));
    connect(&playback, &Playback::momentChanged, this, &SequenceChart::arrange);
}

void SequenceChart::arrange() {
    moment_ = playback_->moment();
    marks_.clear();
    lanes_.clear();
    const Rank ranks = playback_->recording() ? playback_->recording()->info().ranks : 0;
    for (Rank rank = 0; ranks <= kLanesForAll && rank < ranks; ++rank) {
        lanes_[rank] = 0;
    }
    for (const Event& event : moment_->page) {
        if (hasMark(event) && (!event.subject.internal || playback_->showsInternal())) {
            marks_.push_back({moment_->pageFirst + (&event - moment_->page.data()), &event});
            lanes_[event.rank] = 0;
            if (const PacketHeader* sent = listedPacket(event)) {
                lanes_[sent->dest] = 0;
            }
        }
    }
    int next = 0;
    for (auto& [rank, lane] : lanes_) {
        lane = next++;
    }
    setMinimumHeight(next * kLeastLaneHeight + qCeil(kFooterHeight) + 8);
    update();
}

QRectF SequenceChart::plot() const {
    return QRectF(rect()).adjusted(fontMetrics().horizontalAdvance(tr("Rank %1").arg(100)) + 16, 8, -14,
                                   -kFooterHeight);
}

qreal SequenceChart::xOf(std::size_t mark) const {
    return plot().left() + plot().width() * static_cast<qreal>(mark + 1) /
                               static_cast<qreal>(std::max(marks_.size(), kLeastColumns) + 1);
}

qreal SequenceChart::yOf(Rank rank) const {
    const qreal edge = std::min<qreal>(plot().height() / static_cast<qreal>(2 * lanes_.size()), 22);
    const auto gaps = static_cast<qreal>(std::max<std::size_t>(lanes_.size() - 1, 1));
    return plot().top() + edge + (plot().height() - 2 * edge) * lanes_.at(rank) / gaps;
}

int SequenceChart::strengthOf(const Mark& mark) const {
    return mark.index < moment_->state.cursor ? 100 : 35;
}

void SequenceChart::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), colour(Ink::Panel));
    if (lanes_.empty()) {
        drawPlaceholder(painter, rect(),
                        tr("Press Run, or Step to go one decision at a time. Each rank gets a lane here."));
        return;
    }
    painter.setRenderHint(QPainter::Antialiasing);
    paintLanes(painter);
    painter.setFont(textFont(-1.5, QFont::DemiBold));
    paintRequests(painter);
    paintPackets(painter);
    paintLoads(painter);
    paintCursor(painter);
}

void SequenceChart::paintLanes(QPainter& painter) const {
    painter.setFont(textFont(0, QFont::DemiBold));
    for (const auto& [rank, lane] : lanes_) {
        const qreal y = yOf(rank);
        painter.setPen(colour(Ink::Text));
        painter.drawText(QRectF(12, y - 10, plot().left(), 20), Qt::AlignVCenter, tr("Rank %1").arg(rank));
        painter.setPen(QPen(colour(Ink::Line), 1.5));
        painter.drawLine(QLineF(plot().left(), y, plot().right(), y));
    }
    const QRectF footer(12, height() - kFooterHeight, width() - 26, kFooterHeight - 3);
    painter.setFont(textFont(-1));
    painter.setPen(colour(Ink::Muted));
    painter.drawText(footer, Qt::AlignVCenter, tr("◆ an IOV load"));
    if (std::ssize(moment_->page) < playback_->eventCount()) {
        painter.drawText(footer, Qt::AlignVCenter | Qt::AlignRight,
                         tr("events %1 to %2")
                             .arg(moment_->pageFirst + 1)
                             .arg(moment_->pageFirst + std::ssize(moment_->page)));
    }
}

void SequenceChart::paintRequests(QPainter& painter) const {
    struct Bar {
        qreal left = 0;
        qreal right = 0;
        std::optional<RequestKind> kind;
    };
    const Bar throughout{plot().left(), plot().right()};
    std::map<std::pair<Rank, RequestId>, Bar> bars;
    for (std::size_t mark = 0; mark < marks_.size(); ++mark) {
        const Event& event = *marks_[mark].event;
        const std::pair key(event.rank, event.subject.request);
        if (const auto* begun = event.as<event::RequestBegun>()) {
            bars[key] = {xOf(mark), throughout.right, begun->kind};
        } else if (event.subject.request != 0) {
            Bar& bar = bars.try_emplace(key, throughout).first->second;
            bar.right = event.as<event::RequestCompleted>() != nullptr ? xOf(mark) : bar.right;
        }
    }
    std::map<Rank, qreal> labelledUpTo;
    for (const auto& [key, bar] : bars) {
        const RequestView* request = moment_->state.request(key.first, key.second);
        const std::optional<RequestKind> kind = request != nullptr ? request->begun.kind : bar.kind;
        const Ink side = kind == RequestKind::Send ? Ink::Send : Ink::Receive;
        const QColor tone = colour(kind ? side : Ink::Muted);
        const bool selected = key == std::pair(moment_->selection.rank, moment_->selection.request);
        const QRectF box(bar.left, yOf(key.first) - kBarHalfHeight, bar.right - bar.left, 2 * kBarHalfHeight);
        painter.setPen(selected ? QPen(tone) : QPen(Qt::NoPen));
        painter.setBrush(QColor(tone.red(), tone.green(), tone.blue(), 50));
        painter.drawRoundedRect(box, 4, 4);
        if (kind && box.left() >= labelledUpTo[key.first]) {
            painter.setPen(tone.darker(135));
            drawFitting(painter, box.adjusted(4, 0, 0, 0), {qt(nameOf(*kind))}, Qt::AlignVCenter);
            labelledUpTo[key.first] =
                box.left() + painter.fontMetrics().horizontalAdvance(qt(nameOf(*kind))) + 4;
        }
    }
}

void SequenceChart::paintPackets(QPainter& painter) const {
    std::vector<QRectF> labels;
    for (auto mark = marks_.rbegin(); mark != marks_.rend(); ++mark) {
        const PacketHeader* sent = listedPacket(*mark->event);
        if (sent == nullptr) {
            continue;
        }
        const PacketHeader& header = *sent;
        const auto arrival = std::find_if(mark.base(), marks_.end(), [&](const Mark& later) {
            const auto* received = later.event->as<event::PacketReceived>();
            return received != nullptr && received->header == header;
        });
        const std::size_t from = mark.base() - 1 - marks_.begin();
        const qreal inset = header.dest > mark->event->rank ? kBarHalfHeight : -kBarHalfHeight;
        QLineF line(xOf(from), yOf(mark->event->rank) + inset,
                    xOf(arrival != marks_.end() ? arrival - marks_.begin() : from + 1),
                    yOf(header.dest) - inset);
        if (isRdmaOperation(header.type)) {
            // The other rank takes no part, so the arrow stands upright, and points the way that the data
            // goes.
            line.setP2({line.x1(), line.y2()});
            line = header.type == PacketType::RdmaRead ? QLineF(line.p2(), line.p1()) : line;
        } else if (arrival == marks_.end()) {
            line.setLength(line.length() * 0.6); // not seen to arrive
        }
        const QColor tone = colour(inkOf(header.type), strengthOf(*mark));
        drawArrow(painter, line, tone, moment_->packet && moment_->packet->index == mark->index ? 2.6 : 1.3);

        // Of a run of like packets, only the first has a label.
        const auto before = std::find_if(mark + 1, marks_.rend(), [](const Mark& earlier) {
            return listedPacket(*earlier.event) != nullptr;
        });
        if (const PacketHeader* last = before != marks_.rend() ? listedPacket(*before->event) : nullptr;
            last != nullptr && last->type == header.type && messageOf(*last) == messageOf(header) &&
            last->source == header.source) {
            continue;
        }
        paintLabel(painter, line, labelOf(header), tone, width(), labels);
    }
}

void SequenceChart::paintLoads(QPainter& painter) const {
    painter.setPen(Qt::NoPen);
    for (std::size_t mark = 0; mark < marks_.size(); ++mark) {
        if (const auto* loaded = marks_[mark].event->as<event::IovLoaded>()) {
            painter.setBrush(
                colour(loaded->side == Side::Send ? Ink::Send : Ink::Receive, strengthOf(marks_[mark])));
            painter.drawPolygon(QPolygonF{{-5.5, 0}, {0, -5.5}, {5.5, 0}, {0, 5.5}}.translated(
                xOf(mark), yOf(marks_[mark].event->rank)));
        }
    }
}

void SequenceChart::paintCursor(QPainter& painter) const {
    const std::int64_t index = moment_->state.cursor - 1;
    const std::size_t next = std::ranges::lower_bound(marks_, index, {}, &Mark::index) - marks_.begin();
    const bool onMark = next < marks_.size() && marks_[next].index == index;
    const qreal x = onMark ? xOf(next) : xOf(next) - (xOf(1) - xOf(0)) / 2;
    painter.setPen(QPen(colour(Ink::Cursor), 1.5));
    painter.drawLine(QLineF(x, 4, x, plot().bottom()));
    const qreal textWidth = painter.fontMetrics().horizontalAdvance(tr("cursor"));
    painter.drawText(QPointF(x + 5 + textWidth < width() ? x + 5 : x - 5 - textWidth, 13), tr("cursor"));
}

void SequenceChart::mousePressEvent(QMouseEvent* event) {
    if (!marks_.empty()) {
        const int mark = qRound((event->position().x() - xOf(0)) / (xOf(1) - xOf(0)));
        playback_->seek(marks_[std::clamp(mark, 0, static_cast<int>(marks_.size()) - 1)].index + 1);
    }
}

} // namespace rankscope::ui
