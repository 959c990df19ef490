#include "ui/window/run_actions.h"

#include "ui/common/theme.h"

#include <QComboBox>
#include <QMenu>
#include <QPainter>
#include <QToolBar>

namespace rankscope::ui {
namespace {

/// The shapes lie in a square of 12. The icon is wider, to keep the text at a distance.
QIcon iconOf(std::initializer_list<QPolygonF> shapes, Ink ink = Ink::Text) {
    constexpr int kScale = 4;
    QIcon icon;
    for (const QIcon::Mode mode : {QIcon::Normal, QIcon::Disabled}) {
        QPixmap pixmap(17 * kScale, 12 * kScale);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.scale(kScale, kScale);
        painter.setPen(Qt::NoPen);
        painter.setBrush(mode == QIcon::Normal ? colour(ink) : colour(Ink::Muted, 55));
        for (const QPolygonF& shape : shapes) {
            painter.drawPolygon(shape);
        }
        icon.addPixmap(pixmap, mode);
    }
    return icon;
}

} // namespace

RunActions::RunActions(const Services& services, RunOptions options, LabDocument& document,
                       Playback& playback)
    : services_(services), options_(std::move(options)), document_(&document), playback_(&playback) {
    connect(&playback, &Playback::phaseChanged, this, &RunActions::updateEnabled);
    connect(&playback, &Playback::momentChanged, this, &RunActions::updateEnabled);
    connect(&document, &LabDocument::changed, this, &RunActions::updateEnabled);
}

void RunActions::addTo(QMenu& menu, QToolBar& bar) {
    const auto add = [&](const char* name, const QString& text, const QIcon& icon, const QKeySequence& key,
                         const QString& tip, const std::function<void()>& act) {
        QAction* action = menu.addAction(icon, text, key, this, act);
        action->setIconVisibleInMenu(false);
        action->setToolTip(QString("%1 (%2)").arg(tip, key.toString(QKeySequence::NativeText)));
        bar.addAction(action);
        bar.widgetForAction(action)->setObjectName(name);
        return action;
    };
    run_ = add("runButton", tr("&Run"), iconOf({{{1, 1}, {11, 6}, {1, 11}}}, Ink::Panel), Qt::Key_F5,
               tr("Start the lab, or go on with it"), [this] { run(); });
    pause_ = add("pauseButton", tr("&Pause"), iconOf({QRectF(1.5, 1, 3, 10), QRectF(7.5, 1, 3, 10)}),
                 Qt::Key_F6, tr("Hold every rank before its next decision"), [this] { playback_->pause(); });
    back_ = add("backButton", tr("&Back"), iconOf({QRectF(1, 1, 2, 10), {{11, 1}, {3.5, 6}, {11, 11}}}),
                Qt::SHIFT | Qt::Key_F10, tr("Move the cursor one step back"),
                [this] { playback_->stepBack(unit()); });
    step_ = add("stepButton", tr("&Step"), iconOf({QRectF(9, 1, 2, 10), {{1, 1}, {8.5, 6}, {1, 11}}}),
                Qt::Key_F10, tr("Go one step on; after the end, start again"), [this] { step(); });
    unit_ = new QComboBox;
    unit_->setObjectName("stepUnit");
    unit_->setAccessibleName(tr("How far a step goes"));
    unit_->addItems({tr("by event"), tr("by packet"), tr("by IOV load"), tr("by lab step")});
    bar.addWidget(unit_);
    stop_ = add("stopButton", tr("S&top"), iconOf({QRectF(1.5, 1.5, 9, 9)}), Qt::SHIFT | Qt::Key_F5,
                tr("End the run, and keep what it has recorded"), [this] { playback_->stop(); });
    channel_ = new QComboBox;
    channel_->setObjectName("channelSwitch");
    channel_->setAccessibleName(tr("Channel"));
    channel_->setToolTip(tr("Run the lab on another channel"));
    for (const std::string_view name : kNames<ChannelKind>) {
        channel_->addItem(tr("on %1").arg(QString::fromUtf8(name)));
    }
    connect(channel_, &QComboBox::activated, this, &RunActions::switchChannel);
    bar.addWidget(channel_);
    updateEnabled();
}

void RunActions::switchChannel(int index) {
    const bool ranBefore = playback_->phase() != RunPhase::None;
    document_->setChannel(static_cast<ChannelKind>(index));
    if (ranBefore) {
        start(false);
    }
}

StepUnit RunActions::unit() const {
    return static_cast<StepUnit>(unit_->currentIndex());
}

bool RunActions::start(bool paused) {
    if (!document_->lab()) {
        emit failed(badInput(document_->problem().toStdString()).value());
        return false;
    }
    RunOptions options = options_;
    options.paused = paused;
    Result<std::unique_ptr<Run>> started = services_.startRun(document_->lab(), options);
    if (!started) {
        emit failed(started.error());
        return false;
    }
    started_ = (*started)->recording();
    startedSource_ = encoded(document_->source());
    playback_->showRun(std::move(*started), paused);
    return true;
}

void RunActions::run() {
    if (playback_->phase() == RunPhase::Paused && !outdated()) {
        playback_->resume();
    } else {
        start(false);
    }
}

void RunActions::step() {
    const bool exhausted =
        playback_->phase() == RunPhase::Over && playback_->cursor() == playback_->eventCount();
    if ((playback_->phase() != RunPhase::None && !exhausted && !outdated()) || start(true)) {
        playback_->step(unit());
    }
}

bool RunActions::outdated() const {
    return showsOwnRun() ? encoded(document_->source()) != startedSource_ : document_->modified();
}

void RunActions::updateEnabled() {
    const RunPhase phase = playback_->phase();
    const bool hasLab = !document_->source().text.empty();
    const bool atEndOfFile =
        phase == RunPhase::Over && !showsOwnRun() && playback_->cursor() == playback_->eventCount();
    run_->setEnabled(hasLab && phase != RunPhase::Running && phase != RunPhase::Stopping);
    channel_->setEnabled(document_->lab() != nullptr);
    channel_->setCurrentIndex(document_->lastGood() ? static_cast<int>(document_->lastGood()->channel) : 0);
    pause_->setEnabled(phase == RunPhase::Running && options_.traced);
    back_->setEnabled(playback_->cursor() > 0);
    step_->setEnabled(options_.traced && phase != RunPhase::Stopping && (!atEndOfFile || outdated()));
    stop_->setEnabled(phase == RunPhase::Running || phase == RunPhase::Paused);
}

} // namespace rankscope::ui
