#include "ui/views/iov/iov_painter.h"

#include "ui/common/widgets.h"

#include <QCoreApplication>
#include <QPainter>
#include <QPainterPath>

namespace rankscope::ui {
namespace {

constexpr std::int64_t kMostBands = 64;
constexpr std::int64_t kMergedBands = 16;
constexpr std::int64_t kMostEntries = 1024;

class Rows {
    Q_DECLARE_TR_FUNCTIONS(Rows)

public:
    Rows(QPainter& painter, const IovLayout& layout) : painter_(&painter), layout_(&layout) {}

    void paint() const {
        for (const Half& half : layout_->halves) {
            paintBands(half);
        }
        paintWire();
        for (const Half& half : layout_->halves) {
            paintBuffer(half);
            paintStage(half);
        }
    }

private:
    [[nodiscard]] bool zoomed() const { return layout_->wire.shown.size() < layout_->message->bytes; }

    void band(const QRectF& a, const QRectF& b, Ink ink, int percent = 20) const {
        paintBand(*painter_, a, b, veil(ink, percent));
    }

    void paintBands(const Half& half) const {
        if (!half.flow->load) {
            return;
        }
        const Load& load = half.flow->load->load;
        const Range fresh{load.first, load.last};
        band(half.stage.part(fresh), layout_->wire.part(fresh),
             load.target == LoadTarget::Discard ? Ink::Error : half.ink());
        if (const Range carried{half.loaded.first, load.first}; carried.size() > 0) {
            band(half.stage.part(carried), layout_->wire.part(carried), Ink::Control, 35);
        }
        for (const Piece& piece :
             piecesOf(half.layout.value_or(Segment()), half.direct.within(layout_->wire.shown), kMostBands,
                      kMergedBands)) {
            band(half.stage.part(piece.stream), half.buffer.part(piece.memory), half.ink());
        }
    }

    void label(const QRectF& box, const QString& title, const QString& detail) const {
        const qreal line = QFontMetrics(textFont()).height() - 1;
        const QRectF text(layout_->area.left(), box.center().y() - line,
                          layout_->row(0).left() - layout_->area.left() - 4, 2 * line);
        painter_->setFont(textFont(0, QFont::DemiBold));
        painter_->setPen(colour(Ink::Text));
        painter_->drawText(text, Qt::AlignTop, title);
        painter_->setFont(textFont(-1));
        painter_->setPen(colour(Ink::Muted));
        painter_->drawText(text, Qt::AlignBottom,
                           painter_->fontMetrics().elidedText(detail, Qt::ElideRight, qFloor(text.width())));
    }

    void note(const QRectF& box, const QStringList& choices, Ink ink,
              Qt::Alignment alignment = Qt::AlignCenter) const {
        painter_->setPen(textColour(ink));
        drawFitting(*painter_, box, choices, alignment);
    }

    void frame(const QRectF& box, const QColor& edge, const QBrush& fill, qreal radius = 0) const {
        painter_->setPen(edge);
        painter_->setBrush(fill);
        painter_->drawRoundedRect(box, radius, radius);
    }

    void paintWire() const {
        const Range window = layout_->wire.shown;
        label(layout_->wire.box,
              layout_->message->protocol == Protocol::SingleCopy ? tr("Single copy") : tr("Wire"),
              zoomed() ? tr("%1 at %2").arg(qt(roundedBytes(window.size()))).arg(window.first)
                       : tr("%1 of payload").arg(bytesText(window.size())));
        if (layout_->message->protocol == Protocol::Self || layout_->message->bytes == 0) {
            note(layout_->wire.box,
                 {layout_->message->bytes == 0 ? tr("An empty message has no loads.")
                                               : tr("A send to oneself is copied, and uses no channel.")},
                 Ink::Muted);
            return;
        }
        const Half& half = layout_->halves[layout_->active];
        const std::int64_t read = layout_->message->receive.position;
        const std::int64_t written = layout_->message->read ? layout_->message->bytes
                                                            : std::max(layout_->message->send.position, read);
        const Load load = half.flow->load ? half.flow->load->load : Load{};
        const Range current =
            half.flow->position < layout_->message->bytes ? Range{load.first, load.last} : Range{};
        const auto stretch = [&](Range range, const QColor& tone, const QStringList& texts) {
            if (range.size() > 0) {
                painter_->fillRect(layout_->wire.part(range), tone);
                note(layout_->wire.part(range), texts, Ink::Text);
            }
        };
        const auto around = [&](Range range, const QColor& tone, const QStringList& texts) {
            stretch({range.first, std::min(range.last, current.first)}, tone, texts);
            stretch({std::max(range.first, current.last), range.last}, tone, texts);
        };
        around({0, read}, colour(Ink::Done, 32),
               {tr("arrived at rank %1").arg(layout_->message->dest), tr("arrived")});
        around({read, written}, colour(Ink::Send, 22),
               layout_->message->read ? QStringList{tr("still to read")}
                                      : QStringList{tr("written, still to read"), tr("written")});
        around({written, layout_->message->bytes}, colour(Ink::Line), {tr("still to write")});
        const qint64 number = half.flow->load ? half.flow->load->loadNumber : 0;
        stretch(current, colour(half.ink(), 55),
                {tr("rank %1, load %2").arg(half.rank).arg(number), tr("load %1").arg(number)});
        frame(layout_->wire.box, colour(Ink::Muted, 45), Qt::NoBrush);
    }

    void paintBlocks(const Half& half, Range stream, Ink ink, int strength) const {
        const std::int64_t pixels = qFloor(half.buffer.box.width());
        for (const Piece& piece :
             piecesOf(half.layout.value_or(Segment()), zoomed() ? stream.within(layout_->wire.shown) : stream,
                      pixels / 2, pixels / 4 + 1)) {
            const QRectF box = half.buffer.part(piece.memory);
            const bool single = piece.stream.size() == piece.memory.size();
            if (box.isNull()) {
                continue;
            }
            if (single && box.width() >= 4) {
                frame(box, colour(ink), colour(ink, strength), 1.5);
            } else {
                painter_->fillRect(box.toAlignedRect(), colour(ink, qRound(std::max(strength, 45) *
                                                                           (0.55 + 0.45 * piece.density()))));
            }
        }
    }

    [[nodiscard]] QString titleOf(const Half& half) const {
        const MessageView& message = *layout_->message;
        const bool sending = half.side == Side::Send;
        if (!message.access) {
            return sending ? tr("Send buffer") : tr("Receive buffer");
        }
        if (sending != message.leavesWindow()) {
            return tr("Origin's buffer");
        }
        if (isAtomic(message.access->access)) {
            return sending ? tr("Old values") : tr("Operands");
        }
        return tr("Window at %1").arg(message.access->displacement);
    }

    void paintBuffer(const Half& half) const {
        const bool sending = half.side == Side::Send;
        label(half.buffer.box, titleOf(half),
              half.layout ? (zoomed() ? tr("rank %1, %2 shown") : tr("rank %1, %2 span"))
                                .arg(half.rank)
                                .arg(qt(roundedBytes(half.buffer.shown.size())))
                          : tr("rank %1").arg(half.rank));
        if (!half.layout) {
            note(half.buffer.box, {tr("No receive has matched this message.")}, Ink::Muted);
            return;
        }
        frame(half.buffer.box, colour(Ink::Line), colour(Ink::Window, 60));
        const std::int64_t settled = half.flow->settled;
        // The sender's latest load stays marked, to show where its bands come from.
        const Range current{sending ? half.direct.first : std::max(half.direct.first, settled),
                            half.direct.last};
        paintBlocks(half, {std::max(settled, current.last), half.layout->size()}, Ink::Muted, 0);
        paintBlocks(half, {0, settled}, sending ? Ink::Send : Ink::Done, sending ? 30 : 70);
        paintBlocks(half, current, half.ink(), sending ? 80 : 40);
    }

    void paintStage(const Half& half) const {
        const QString title = half.side == Side::Send ? tr("Sender's IOV") : tr("Receiver's IOV");
        if (!half.flow->load) {
            label(half.stage.box, title, tr("no load"));
            if (layout_->message->protocol == Protocol::Rdma &&
                layout_->message->read == (half.side == Side::Send)) {
                note(half.stage.box,
                     {tr("The origin reaches this memory by RDMA, with no part for the target.")},
                     Ink::Muted);
            } else if (half.side == Side::Send && layout_->message->protocol == Protocol::SingleCopy) {
                note(half.stage.box,
                     {tr("The receiver reads this buffer in a single copy, with no part for the sender.")},
                     Ink::Muted);
            } else if (half.side == Side::Send && layout_->message->read) {
                note(half.stage.box,
                     {tr("The receiver reads this buffer by RDMA, with no part for the sender.")},
                     Ink::Muted);
            }
            return;
        }
        const Load& load = half.flow->load->load;
        const QString number = QString::number(half.flow->load->loadNumber);
        const QString size = bytesText(load.last - load.first);
        if (half.stage.shown.size() == 0) {
            label(half.stage.box, title, tr("load %1, %2").arg(number, size));
            note(half.stage.box, {tr("This load lies outside the zoom.")}, Ink::Muted);
            return;
        }
        switch (load.target) {
        case LoadTarget::User:
            label(half.stage.box, title,
                  tr("load %1, %2").arg(number, qt(counted(load.entries, "entry", "entries"))));
            for (const Piece& entry :
                 piecesOf(half.layout.value_or(Segment()), half.direct, kMostEntries, kMostEntries)) {
                const QString offset = QString::asprintf("%+lld", static_cast<long long>(entry.memory.first));
                paintSlot(half, entry.stream, half.ink(),
                          {offset + ", " + bytesText(entry.stream.size()), bytesText(entry.stream.size())});
            }
            return;
        case LoadTarget::Srbuf:
            label(half.stage.box, tr("SRBuf"), tr("load %1, %2").arg(number, size));
            paintSlot(half, half.loaded, half.ink(),
                      {half.side == Side::Send ? tr("%1 packed").arg(size) : size});
            paintCarried(half, load);
            return;
        case LoadTarget::Packet:
            label(half.stage.box, tr("Packet"), tr("load %1, %2").arg(number, size));
            paintSlot(half, half.loaded, half.ink(), {size});
            return;
        case LoadTarget::Discard:
            label(half.stage.box, tr("Discard buffer"), tr("load %1, %2").arg(number, size));
            paintSlot(half, half.loaded, Ink::Error, {tr("%1 discarded").arg(size)});
            return;
        default:
            label(half.stage.box, tr("Temporary buffer"), tr("load %1, %2").arg(number, size));
            paintSlot(half, half.loaded, half.ink(), {tr("%1, unexpected").arg(size)});
        }
    }

    /// One IOV entry, filled as far as it has been written or read.
    void paintSlot(const Half& half, Range range, Ink ink, const QStringList& texts) const {
        const QRectF box = half.stage.part(range);
        if (box.isNull()) {
            return;
        }
        painter_->fillRect(box, colour(ink, 8));
        if (half.flow->position > range.first) {
            painter_->fillRect(half.stage.part({range.first, std::min(range.last, half.flow->position)}),
                               colour(ink, 35));
        }
        if (box.width() >= 3) {
            frame(box, colour(ink), Qt::NoBrush, 3);
        }
        note(box, texts, Ink::Text);
    }

    void paintCarried(const Half& half, const Load& load) const {
        const QRectF box = half.stage.box;
        const QRectF full = layout_->row(3);
        if (load.carried > 0 && half.stage.shown.first < load.first) {
            painter_->fillRect(half.stage.part({half.loaded.first, load.first}), colour(Ink::Control));
            note(QRectF(QPointF(full.left(), box.top()), QPointF(box.left() - 6, box.bottom())),
                 {tr("%1 carried").arg(bytesText(load.carried))}, Ink::Control,
                 Qt::AlignRight | Qt::AlignVCenter);
        }
        if (const std::int64_t rest = load.last - half.direct.last;
            half.side == Side::Receive && rest > 0 && half.stage.shown.contains(half.direct.last)) {
            painter_->setPen(QPen(colour(Ink::Text), 1, Qt::DashLine));
            painter_->drawLine(QLineF(half.stage.x(half.direct.last), box.top(),
                                      half.stage.x(half.direct.last), box.bottom()));
            note(QRectF(QPointF(box.right() + 6, box.top()), full.bottomRight()),
                 {tr("%1 will be carried").arg(bytesText(rest))}, Ink::Muted, Qt::AlignVCenter);
        }
    }

    QPainter* painter_;
    const IovLayout* layout_;
};

/// Marks that would touch the one before are left out.
void paintMarkRow(QPainter& painter, const Strip& wire, std::span<const MessageTrace::Mark> marks,
                  std::int64_t cursor, const QPolygonF& shape) {
    qreal freeFrom = wire.box.left() + 1;
    for (const MessageTrace::Mark& mark : marks) {
        if (const qreal x = wire.x(mark.offset);
            mark.event < cursor && x >= freeFrom && x < wire.box.right()) {
            painter.drawConvexPolygon(shape.translated(x, 0));
            freeFrom = x + shape.boundingRect().width() + 3;
        }
    }
}

} // namespace

void paintBand(QPainter& painter, const QRectF& a, const QRectF& b, const QColor& tone) {
    if (a.isNull() || b.isNull()) {
        return;
    }
    const auto& [upper, lower] = a.top() < b.top() ? std::pair(a, b) : std::pair(b, a);
    const qreal middle = (upper.bottom() + lower.top()) / 2;
    QPainterPath path(upper.bottomLeft());
    path.cubicTo({upper.left(), middle}, {lower.left(), middle}, lower.topLeft());
    path.lineTo(lower.topRight());
    path.cubicTo({lower.right(), middle}, {upper.right(), middle}, upper.bottomRight());
    painter.fillPath(path, tone);
}

void paintRows(QPainter& painter, const IovLayout& layout) {
    Rows(painter, layout).paint();
}

void paintMarks(QPainter& painter, const IovLayout& layout, const MessageTrace& trace, std::int64_t cursor) {
    painter.setPen(Qt::NoPen);
    for (const Half& half : layout.halves) {
        const bool sending = half.side == Side::Send;
        const MessageTrace::Flow& flow = sending ? trace.send : trace.receive;
        const qreal edge = sending ? layout.wire.box.top() : layout.wire.box.bottom();
        const qreal out = sending ? -1 : 1;
        painter.setBrush(textColour(half.ink()));
        paintMarkRow(painter, layout.wire, flow.loads, cursor, QRectF(-0.75, edge - 4, 1.5, 8));
        painter.setBrush(colour(Ink::Text));
        paintMarkRow(painter, layout.wire, flow.shortCalls, cursor,
                     QPolygonF{{0, edge}, {-4, edge + 7 * out}, {4, edge + 7 * out}});
    }
}

void paintFollowed(QPainter& painter, const IovLayout& layout, Range element) {
    const auto inBuffer = [&](const Half& half, std::int64_t limit) {
        if (!half.layout || element.first >= std::min(limit, half.layout->size()) ||
            !layout.wire.shown.contains(element.first)) {
            return QRectF();
        }
        const std::int64_t offset = offsetOfByte(*half.layout, element.first);
        return half.buffer.part({offset, offset + element.size()});
    };
    const auto& [sender, receiver] = layout.halves;
    QPainterPath path;
    std::optional<QPointF> above;
    for (QRectF box :
         {inBuffer(sender, layout.message->bytes), sender.stage.part(element), layout.wire.part(element),
          receiver.stage.part(element), inBuffer(receiver, layout.message->room)}) {
        if (box.isNull()) {
            continue;
        }
        const qreal wider = std::max(6 - box.width(), 0.0) / 2;
        box.adjust(-wider, -1, wider, 1);
        const qreal x = box.center().x();
        if (above) {
            const qreal middle = (above->y() + box.top()) / 2;
            path.moveTo(*above);
            path.cubicTo({above->x(), middle}, {x, middle}, {x, box.top()});
        }
        path.addRoundedRect(box, 2, 2);
        above = QPointF(x, box.bottom());
    }
    painter.strokePath(path, QPen(colour(Ink::Cursor), 2));
}

} // namespace rankscope::ui
