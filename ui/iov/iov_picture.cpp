#include "ui/iov/iov_picture.h"

#include "ui/common/widgets.h"
#include "ui/iov/buffer_pieces.h"

#include <QCoreApplication>
#include <QPainter>
#include <QPainterPath>

namespace rankscope::ui {
namespace {

constexpr qreal kRowHeight = 24;
constexpr std::int64_t kMostBands = 64;
constexpr std::int64_t kMergedBands = 16;
constexpr std::int64_t kMostEntries = 1024;

/// A row of the picture, which shows a range of offsets from its left edge to its right.
struct Strip {
    QRectF box;
    Range shown;

    [[nodiscard]] qreal x(std::int64_t offset) const {
        const auto size = static_cast<qreal>(std::max<std::int64_t>(shown.size(), 1));
        return box.left() + box.width() * static_cast<qreal>(offset - shown.first) / size;
    }

    /// At least a pixel wide, so that no byte is invisible.
    [[nodiscard]] QRectF part(Range range) const {
        return {x(range.first), box.top(), std::max(x(range.last) - x(range.first), 1.0), box.height()};
    }
};

/// One rank's half of the picture.
struct Half {
    const FlowView* flow = nullptr;
    Side side = Side::Send;
    Rank rank = 0;
    std::optional<Segment> layout; ///< nothing before a receive has matched
    Strip buffer;
    Strip stage;  ///< the latest load, magnified, in stream offsets
    Range direct; ///< the stream range that this load moves between the stage and the user's buffer

    [[nodiscard]] Ink ink() const { return side == Side::Send ? Ink::Send : Ink::Receive; }
};

class Picture {
    Q_DECLARE_TR_FUNCTIONS(IovPicture)

public:
    Picture(QPainter& painter, const QRectF& area, const Moment& moment, const MessageView& message)
        : painter_(&painter),
          area_(area),
          message_(&message),
          wire_{row(2), {0, message.bytes}},
          halves_{halfOf(moment, Side::Send), halfOf(moment, Side::Receive)},
          active_(moment.selection.rank == message.envelope.source || !message.receive.load ? 0 : 1) {}

    void paint() {
        for (const Half& half : halves_) {
            paintBands(half);
        }
        paintWire();
        for (const Half& half : halves_) {
            paintBuffer(half);
            paintStage(half);
        }
    }

private:
    [[nodiscard]] QRectF row(int index) const {
        const qreal labels = QFontMetrics(textFont(-1)).horizontalAdvance('0') * 24;
        const qreal pitch = (area_.height() - kRowHeight - 8) / 4;
        return {area_.left() + labels, area_.top() + 3 + index * pitch, area_.width() - labels, kRowHeight};
    }

    [[nodiscard]] Half halfOf(const Moment& moment, Side side) const {
        const bool sending = side == Side::Send;
        const FlowView& flow = sending ? message_->send : message_->receive;
        Half half{&flow, side, sending ? message_->envelope.source : message_->dest};
        half.buffer.box = row(sending ? 0 : 4);
        half.stage.box = row(sending ? 1 : 3);
        if (flow.type >= 0 && flow.type < std::ssize(*moment.types) && flow.count >= 0) {
            const TypeProgram& program = (*moment.types)[flow.type];
            if (const std::optional<Span> span = spanOf(program.type(), flow.count)) {
                half.layout = Segment({}, flow.count, program);
                half.buffer.shown = {span->first, span->first + span->size};
            }
        }
        if (flow.load) {
            placeStage(half, flow.load->load);
        }
        return half;
    }

    void placeStage(Half& half, const Load& load) const {
        half.stage.shown = half.direct = {load.first - load.carried, load.last};
        if (load.target == LoadTarget::Discard || !half.layout) {
            half.direct = {};
        } else if (half.side == Side::Receive && load.target == LoadTarget::Packet) {
            half.direct.last = std::min(load.last, message_->room);
        } else if (half.side == Side::Receive && load.target != LoadTarget::User) {
            half.direct.last =
                half.layout->wholeElements(std::clamp<std::int64_t>(load.last, 0, message_->room));
        }
        const QRectF full = half.stage.box;
        const QRectF onWire = wire_.part(half.stage.shown);
        const qreal wanted =
            load.target == LoadTarget::User ? 112 * static_cast<qreal>(load.entries) : 0.45 * full.width();
        const qreal width = std::min(std::max(wanted, onWire.width()), full.width());
        half.stage.box.setLeft(
            std::max(std::min(onWire.center().x() - width / 2, full.right() - width), full.left()));
        half.stage.box.setWidth(width);
    }

    void band(const QRectF& a, const QRectF& b, Ink ink, int alpha = 50) const {
        const auto& [upper, lower] = a.top() < b.top() ? std::pair(a, b) : std::pair(b, a);
        const qreal middle = (upper.bottom() + lower.top()) / 2;
        QPainterPath path(upper.bottomLeft());
        path.cubicTo({upper.left(), middle}, {lower.left(), middle}, lower.topLeft());
        path.lineTo(lower.topRight());
        path.cubicTo({lower.right(), middle}, {upper.right(), middle}, upper.bottomRight());
        QColor tone = colour(ink);
        tone.setAlpha(alpha);
        painter_->fillPath(path, tone);
    }

    void paintBands(const Half& half) const {
        if (!half.flow->load) {
            return;
        }
        const Load& load = half.flow->load->load;
        const Range fresh{load.first, load.last};
        band(half.stage.part(fresh), wire_.part(fresh),
             load.target == LoadTarget::Discard ? Ink::Error : half.ink());
        if (const Range carried{half.stage.shown.first, load.first}; carried.size() > 0) {
            band(half.stage.part(carried), wire_.part(carried), Ink::Control, 90);
        }
        for (const Piece& piece :
             piecesOf(half.layout.value_or(Segment()), half.direct, kMostBands, kMergedBands)) {
            band(half.stage.part(piece.stream), half.buffer.part(piece.memory), half.ink());
        }
    }

    void label(const QRectF& box, const QString& title, const QString& detail) const {
        const QRectF text(area_.left(), box.top() - 3, row(0).left() - area_.left() - 4, box.height() + 6);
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
        painter_->setPen(colour(ink));
        drawFitting(*painter_, box, choices, alignment);
    }

    void frame(const QRectF& box, const QColor& edge, const QBrush& fill, qreal radius = 0) const {
        painter_->setPen(edge);
        painter_->setBrush(fill);
        painter_->drawRoundedRect(box, radius, radius);
    }

    void paintWire() const {
        label(wire_.box, tr("Wire"), tr("%1 of payload").arg(bytesText(message_->bytes)));
        if (message_->protocol == Protocol::Self || message_->bytes == 0) {
            note(wire_.box,
                 {message_->bytes == 0 ? tr("An empty message has no loads.")
                                       : tr("A send to oneself is copied, and uses no channel.")},
                 Ink::Muted);
            return;
        }
        const Half& half = halves_[active_];
        const std::int64_t read = message_->receive.position;
        const std::int64_t written =
            message_->read ? message_->bytes : std::max(message_->send.position, read);
        const Load load = half.flow->load ? half.flow->load->load : Load{};
        const Range current = half.flow->position < message_->bytes ? Range{load.first, load.last} : Range{};
        const auto stretch = [&](Range range, const QColor& tone, const QStringList& texts) {
            if (range.size() > 0) {
                painter_->fillRect(wire_.part(range), tone);
                note(wire_.part(range), texts, Ink::Text);
            }
        };
        const auto around = [&](Range range, const QColor& tone, const QStringList& texts) {
            stretch({range.first, std::min(range.last, current.first)}, tone, texts);
            stretch({std::max(range.first, current.last), range.last}, tone, texts);
        };
        around({0, read}, colour(Ink::Done, 32), {tr("read by rank %1").arg(message_->dest), tr("read")});
        around({read, written}, colour(Ink::Send, 22), {tr("written, still to read"), tr("written")});
        around({written, message_->bytes}, colour(Ink::Line), {tr("still to write")});
        const qint64 number = half.flow->load ? half.flow->load->loadNumber : 0;
        stretch(current, colour(half.ink(), 55),
                {tr("rank %1, load %2").arg(half.rank).arg(number), tr("load %1").arg(number)});
    }

    void paintBlocks(const Half& half, Range stream, Ink ink, int strength) const {
        const std::int64_t pixels = qFloor(half.buffer.box.width());
        for (const Piece& piece :
             piecesOf(half.layout.value_or(Segment()), stream, pixels / 2, pixels / 4 + 1)) {
            const QRectF box = half.buffer.part(piece.memory);
            const bool single = piece.stream.size() == piece.memory.size();
            if (single && box.width() >= 4) {
                frame(box, colour(ink), colour(ink, strength), 1.5);
            } else {
                painter_->fillRect(box.toAlignedRect(), colour(ink, qRound(std::max(strength, 45) *
                                                                           (0.55 + 0.45 * piece.density()))));
            }
        }
    }

    void paintBuffer(const Half& half) const {
        const bool sending = half.side == Side::Send;
        label(half.buffer.box, sending ? tr("Send buffer") : tr("Receive buffer"),
              half.layout ? tr("rank %1, %2 span").arg(half.rank).arg(bytesText(half.buffer.shown.size()))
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
            if (half.side == Side::Send && message_->read) {
                note(half.stage.box,
                     {tr("The receiver reads this buffer by RDMA, with no part for the sender.")},
                     Ink::Muted);
            }
            return;
        }
        const Load& load = half.flow->load->load;
        const QString number = QString::number(half.flow->load->loadNumber);
        const QString size = bytesText(load.last - load.first);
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
            paintSlot(half, half.stage.shown, half.ink(),
                      {half.side == Side::Send ? tr("%1 packed").arg(size) : size});
            paintCarried(half, load);
            return;
        case LoadTarget::Packet:
            label(half.stage.box, tr("Packet"), tr("load %1, %2").arg(number, size));
            paintSlot(half, half.stage.shown, half.ink(), {size});
            return;
        case LoadTarget::Discard:
            label(half.stage.box, tr("Discard buffer"), tr("load %1, %2").arg(number, size));
            paintSlot(half, half.stage.shown, Ink::Error, {tr("%1 discarded").arg(size)});
            return;
        default:
            label(half.stage.box, tr("Temporary buffer"), tr("load %1, %2").arg(number, size));
            paintSlot(half, half.stage.shown, half.ink(), {tr("%1, unexpected").arg(size)});
        }
    }

    /// One IOV entry, filled as far as it has been written or read.
    void paintSlot(const Half& half, Range range, Ink ink, const QStringList& texts) const {
        const QRectF box = half.stage.part(range);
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
        const QRectF full = row(3);
        if (load.carried > 0) {
            painter_->fillRect(half.stage.part({half.stage.shown.first, load.first}), colour(Ink::Control));
            note(QRectF(QPointF(full.left(), box.top()), QPointF(box.left() - 6, box.bottom())),
                 {tr("%1 carried").arg(bytesText(load.carried))}, Ink::Control,
                 Qt::AlignRight | Qt::AlignVCenter);
        }
        if (const std::int64_t rest = load.last - half.direct.last; half.side == Side::Receive && rest > 0) {
            painter_->setPen(QPen(colour(Ink::Text), 1, Qt::DashLine));
            painter_->drawLine(QLineF(half.stage.x(half.direct.last), box.top(),
                                      half.stage.x(half.direct.last), box.bottom()));
            note(QRectF(QPointF(box.right() + 6, box.top()), full.bottomRight()),
                 {tr("%1 will be carried").arg(bytesText(rest))}, Ink::Muted, Qt::AlignVCenter);
        }
    }

    QPainter* painter_;
    QRectF area_;
    const MessageView* message_;
    Strip wire_;
    std::array<Half, 2> halves_;
    std::size_t active_; ///< the half whose load is marked on the wire
};

} // namespace

void paintIovPicture(QPainter& painter, const QRectF& area, const Moment& moment,
                     const MessageView& message) {
    Picture(painter, area, moment, message).paint();
}

} // namespace rankscope::ui
