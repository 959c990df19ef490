#include "ui/lab/lab_panel.h"

#include "ui/common/widgets.h"
#include "ui/lab/tuning_form.h"

#include <QMenu>
#include <QPaintEvent>
#include <QPainter>
#include <QTextBlock>
#include <QTextCursor>
#include <QVBoxLayout>

namespace rankscope::ui {
namespace {

constexpr std::size_t kStepsShown = 200;

enum class StepStanding : std::uint8_t { Ahead, Now, Done };

QString headlineOf(const Step& step, const Lab& lab) {
    QString text = qt(step.ranks.text(lab.ranks())) + ": " + qt(nameOf(step.op));
    text[0] = text[0].toUpper();
    if (sends(step.op)) {
        text += LabPanel::tr(" to %1").arg(qt(step.to.text()));
    }
    if (receivesOrProbes(step.op)) {
        text += LabPanel::tr(" from %1").arg(qt(step.from.text()));
    }
    return takesTime(step.op) ? text + " " + qt(formatDuration(step.nanoseconds)) : text;
}

QString detailOf(const Step& step, const Lab& lab) {
    QStringList parts;
    if (beginsRequests(step.op) && step.op != Op::Probe) {
        const QString type = qt(lab.types[step.type].text).simplified();
        parts << (step.count == 1 ? type : QString("%1 × %2").arg(step.count).arg(type));
    }
    if (beginsRequests(step.op)) {
        parts << qt(tagPhrase(step.tag, step.context));
    }
    if (step.repeat != 1) {
        parts << LabPanel::tr("%1 times").arg(step.repeat);
    }
    return parts.join(", ");
}

/// Markdown without HTML. A quotation is the lesson's "Try it".
QString htmlOf(const std::string& markdown) {
    QTextDocument document;
    document.setDefaultFont(textFont());
    document.setMarkdown(qt(markdown),
                         QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectCommonMark) |
                             QTextDocument::MarkdownNoHTML);
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat format = block.blockFormat();
        format.setLineHeight(120, QTextBlockFormat::ProportionalHeight);
        if (format.hasProperty(QTextFormat::BlockQuoteLevel)) {
            format.setBackground(colour(Ink::Done, 10));
            format.setLeftMargin(0);
            format.setRightMargin(0);
        }
        QTextCursor(block).setBlockFormat(format);
    }
    return document.toHtml();
}

} // namespace

class StepList : public QWidget {
public:
    explicit StepList(LabPanel& panel) : panel_(&panel) {
        setObjectName("steps");
        setToolTip(LabPanel::tr("Double-click a step to run to it"));
    }

    void setLab(std::shared_ptr<const Lab> lab) {
        lab_ = std::move(lab);
        setFixedHeight(static_cast<int>(shown()) * pitch());
        update();
    }

    /// Null if the run that is shown is not of this lab.
    void setMoment(std::shared_ptr<const Moment> moment) {
        moment_ = std::move(moment);
        update();
    }

protected:
    void paintEvent(QPaintEvent* paint) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        for (std::size_t index = 0; index < shown(); ++index) {
            const QRectF card(0.5, static_cast<int>(index) * pitch() + 0.5, width() - 1, pitch() - 7);
            if (card.intersects(paint->rect())) {
                paintStep(painter, card, lab_->steps[index]);
            }
        }
    }

    void mouseDoubleClickEvent(QMouseEvent* event) override { runTo(stepAt(event->pos())); }

    void contextMenuEvent(QContextMenuEvent* event) override {
        const Step step = stepAt(event->pos());
        auto* menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        menu->addAction(LabPanel::tr("&Run to here"), this, [this, step] { runTo(step); });
        menu->addAction(LabPanel::tr("&Break here"), this,
                        [this, step] { emit panel_->breakpointRequested(startOf(step)); });
        menu->popup(event->globalPos());
    }

private:
    [[nodiscard]] const Step& stepAt(QPoint point) const {
        return lab_->steps[std::clamp(point.y() / pitch(), 0, static_cast<int>(shown()) - 1)];
    }

    static Filter startOf(const Step& step) {
        return Filter::parse("event == step_begun && step == " + std::to_string(step.number))
            .value_or(Filter());
    }

    void runTo(const Step& step) const {
        emit panel_->runToRequested(startOf(step), standingOf(step) == StepStanding::Done);
    }

    [[nodiscard]] std::size_t shown() const { return lab_ ? std::min(lab_->steps.size(), kStepsShown) : 0; }
    [[nodiscard]] int pitch() const { return 2 * fontMetrics().height() + 22; }

    [[nodiscard]] StepStanding standingOf(const Step& step) const {
        std::size_t past = 0;
        const std::vector<Rank> ranks = moment_ ? step.ranks.members() : std::vector<Rank>{};
        for (const Rank rank : ranks) {
            if (const auto view = moment_->state.ranks.find(rank); view != moment_->state.ranks.end()) {
                if (view->second.step == step.number && !view->second.finished) {
                    return StepStanding::Now;
                }
                past += view->second.finished || view->second.step > step.number ? 1 : 0;
            }
        }
        return past > 0 && past == ranks.size() ? StepStanding::Done : StepStanding::Ahead;
    }

    void paintStep(QPainter& painter, const QRectF& card, const Step& step) const {
        const StepStanding standing = standingOf(step);
        const bool now = standing == StepStanding::Now;
        painter.setPen(colour(now ? Ink::Send : Ink::Line));
        painter.setBrush(colour(Ink::Send, now ? 7 : 0));
        painter.drawRoundedRect(card, 6, 6);
        QRectF line(card.left() + 9, card.top() + 6, card.width() - 18, fontMetrics().height());
        if (standing != StepStanding::Ahead) {
            const QString mark = now ? LabPanel::tr("now") : LabPanel::tr("done");
            painter.setFont(textFont(-1, QFont::DemiBold));
            painter.setPen(colour(now ? Ink::Send : Ink::Done));
            painter.drawText(line, Qt::AlignRight | Qt::AlignVCenter, mark);
            line.setWidth(line.width() - painter.fontMetrics().horizontalAdvance(mark) - 4);
        }
        const auto draw = [&](const QFont& font, Ink ink, const QString& text) {
            painter.setFont(font);
            painter.setPen(colour(ink));
            painter.drawText(line, Qt::AlignVCenter,
                             painter.fontMetrics().elidedText(text, Qt::ElideRight, qFloor(line.width())));
        };
        draw(font(), Ink::Text, QString("%1  %2").arg(step.number).arg(headlineOf(step, *lab_)));
        line.translate(0, line.height() + 3);
        line.setRight(card.right() - 4);
        draw(codeFont(), Ink::Muted, detailOf(step, *lab_));
    }

    LabPanel* panel_;
    std::shared_ptr<const Lab> lab_;
    std::shared_ptr<const Moment> moment_;
};

LabPanel::LabPanel(LabDocument& document, const Playback& playback)
    : document_(&document),
      playback_(&playback),
      problem_(makeLabel("problem")),
      title_(makeLabel("title")),
      description_(makeLabel("description")),
      stepsHeading_(makeLabel("heading")),
      steps_(new StepList(*this)),
      params_(makeLabel("note")) {
    description_->setTextFormat(Qt::RichText);
    params_->setFont(codeFont());
    auto* layout = new QVBoxLayout(this);
    for (QWidget* part : std::initializer_list<QWidget*>{title_, description_, stepsHeading_, steps_,
                                                         new TuningForm(document, TuningForm::Keys::Changed),
                                                         params_, problem_}) {
        layout->addWidget(part);
    }
    layout->addStretch();
    connect(&document, &LabDocument::changed, this, &LabPanel::showLab);
    connect(&playback, &Playback::momentChanged, this, &LabPanel::showProgress);
}

void LabPanel::showLab() {
    const std::shared_ptr<const Lab>& lab = document_->lastGood();
    problem_->setText(document_->problem());
    problem_->setVisible(!document_->problem().isEmpty());
    title_->setText(lab ? qt(lab->name) : QString());
    description_->setText(lab ? htmlOf(lab->description) : QString());
    steps_->setLab(lab);
    stepsHeading_->setText(lab && lab->steps.size() > kStepsShown
                               ? tr("THE FIRST %1 OF %2 STEPS").arg(kStepsShown).arg(lab->steps.size())
                               : tr("STEPS"));

    stepsHeading_->setVisible(lab != nullptr);
    title_->setVisible(lab && !lab->name.empty());
    description_->setVisible(lab && !lab->description.empty());

    QStringList params;
    for (const auto& [name, value] : document_->source().overrides.params) {
        params << "--param " + qt(name) + "=" + qt(value);
    }
    params_->setText(document_->source().text.empty() ? tr("There is no lab here.") : params.join('\n'));
    showProgress();
}

void LabPanel::showProgress() {
    const auto& recording = playback_->recording();
    steps_->setMoment(recording && recording->info().labText == document_->source().text ? playback_->moment()
                                                                                         : nullptr);
}

} // namespace rankscope::ui
