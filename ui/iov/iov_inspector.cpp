#include "ui/iov/iov_inspector.h"

#include "core/analysis/explain.h"
#include "ui/common/widgets.h"
#include "ui/iov/iov_picture.h"

#include <QPainter>
#include <QVBoxLayout>

namespace rankscope::ui {
namespace {

class Canvas : public QWidget {
public:
    explicit Canvas(const Playback& playback) : playback_(&playback) {}

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const Moment& moment = *playback_->moment();
        const auto& recording = playback_->recording();
        if (const MessageView* message = moment.state.message(moment.selection.message)) {
            paintIovPicture(painter, QRectF(rect()).adjusted(2, 4, -6, 0), moment, *message);
        } else if (recording && recording->info().labText.empty()) {
            drawPlaceholder(
                painter, rect(),
                IovInspector::tr(
                    "A capture holds only packets. Loads, requests and queues need a recording."));
        } else {
            drawPlaceholder(painter, rect(),
                            IovInspector::tr("A message's way from the send buffer, over the wire, into the "
                                             "receive buffer is drawn here."));
        }
    }

private:
    const Playback* playback_;
};

QString withLead(const QString& lead, const std::string& text) {
    return QString("<b>%1</b>&nbsp;&nbsp; %2").arg(lead, qt(text).toHtmlEscaped());
}

QString sentenceFor(const Event& event) {
    const auto* loaded = event.as<event::IovLoaded>();
    const QString lead = loaded != nullptr
                             ? IovInspector::tr("Rank %1, load %2.").arg(event.rank).arg(loaded->loadNumber)
                             : IovInspector::tr("Rank %1.").arg(event.rank);
    return withLead(event.subject.internal ? IovInspector::tr("Rank %1, in the barrier.").arg(event.rank)
                                           : lead,
                    explain(event));
}

} // namespace

IovInspector::IovInspector(const Playback& playback)
    : playback_(&playback),
      sentence_(makeLabel("sentence")),
      picture_(new Canvas(playback)),
      reasons_(makeLabel("reasons")) {
    sentence_->setTextFormat(Qt::RichText);
    reasons_->setTextFormat(Qt::RichText);
    reasons_->setFont(textFont(-0.5));
    reasons_->setMinimumHeight(2 * reasons_->fontMetrics().lineSpacing() + 4);
    picture_->setObjectName("iovPicture");
    picture_->setMinimumHeight(170);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(10, 8, 10, 6);
    layout->setSpacing(8);
    layout->addWidget(sentence_);
    layout->addWidget(picture_, 1);
    layout->addWidget(reasons_);
    connect(&playback, &Playback::momentChanged, this, &IovInspector::showMoment);
    showMoment();
}

void IovInspector::showMoment() {
    const Moment& moment = *playback_->moment();
    sentence_->setText(
        moment.event ? sentenceFor(*moment.event)
                     : tr("Each decision of the engine is told here, with the numbers that led to it."));
    QStringList reasons;
    if (const MessageView* message = moment.state.message(moment.selection.message)) {
        if (const auto& load = message->send.load) {
            reasons << withLead(tr("Send, load %1.").arg(load->loadNumber), explainLoad(*load));
        }
        if (const auto& load = message->receive.load) {
            reasons << withLead(tr("Receive, load %1.").arg(load->loadNumber), explainLoad(*load));
        }
    }
    reasons_->setText(reasons.join("<br>"));
    picture_->update();
}

} // namespace rankscope::ui
