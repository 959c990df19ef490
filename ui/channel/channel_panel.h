// The channel at the cursor: a card of gauges for each end of each connection, those of the selected message
// first.
#pragma once

#include "ui/channel/gauges.h"
#include "ui/model/playback.h"

#include <QWidget>

namespace rankscope::ui {

class ChannelPanel : public QWidget {
    Q_OBJECT

public:
    explicit ChannelPanel(const Playback& playback);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Card {
        QString title;
        std::vector<Gauge> gauges;
    };

    void collect();
    [[nodiscard]] int rowHeight() const { return fontMetrics().height() + 4; }
    [[nodiscard]] int cardHeight() const;
    void paintCard(QPainter& painter, const QRectF& box, const Card& card) const;

    const Playback* playback_;
    QString heading_;
    std::vector<Card> cards_;
};

} // namespace rankscope::ui
