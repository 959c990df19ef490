#include "ui/window/run_actions.h"

#include "core/report/lab_info.h"
#include "ui/common/theme.h"

#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QPainter>
#include <QRegularExpressionValidator>
#include <QSpinBox>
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
                [this] { playback_->stepBack(unit(), rank()); });
    step_ = add("stepButton", tr("&Step"), iconOf({QRectF(9, 1, 2, 10), {{1, 1}, {8.5, 6}, {1, 11}}}),
                Qt::Key_F10, tr("Go one step on; after the end, start again"), [this] { step(); });
    unit_ = new QComboBox;
    unit_->setObjectName("stepUnit");
    unit_->setAccessibleName(tr("How far a step goes"));
    unit_->addItems({tr("by event"), tr("by packet"), tr("by IOV load"), tr("by lab step")});
    bar.addWidget(unit_);
    rank_ = new QSpinBox;
    rank_->setObjectName("stepRank");
    rank_->setAccessibleName(tr("Whose steps count"));
    rank_->setToolTip(tr("Type or scroll to a rank to step through only its events"));
    rank_->setPrefix(tr("of rank "));
    rank_->setSpecialValueText(tr("of all ranks"));
    rank_->setMinimum(-1);
    rank_->setValue(-1);
    bar.addWidget(rank_);
    runBack_ = menu.addAction(tr("Run back to a brea&kpoint"), Qt::SHIFT | Qt::Key_F8, this,
                              [this] { playback_->stepBack(StepUnit::Breakpoint); });
    runBack_->setObjectName("runBack");
    stop_ = add("stopButton", tr("S&top"), iconOf({QRectF(1.5, 1.5, 9, 9)}), Qt::SHIFT | Qt::Key_F5,
                tr("End the run, and keep what it has recorded"), [this] { playback_->stop(); });
    addSwitches(bar);
    updateEnabled();
}

void RunActions::addSwitches(QToolBar& bar) {
    channel_ = new QComboBox;
    channel_->setObjectName("channelSwitch");
    channel_->setAccessibleName(tr("Channel"));
    channel_->setToolTip(tr("Run the lab on another channel"));
    for (const std::string_view name : kNames<ChannelKind>) {
        channel_->addItem(tr("on %1").arg(QString::fromUtf8(name)));
    }
    connect(channel_, &QComboBox::activated, this, [this](int index) {
        document_->setChannel(static_cast<ChannelKind>(index));
        runAgain();
    });
    bar.addWidget(channel_);

    mode_ = new QComboBox;
    mode_->setObjectName("modeSwitch");
    mode_->setAccessibleName(tr("Mode"));
    mode_->setToolTip(
        tr("Live ranks are processes. Simulated ones run on a virtual clock, the same way each time."));
    mode_->addItems({tr("live"), tr("simulated")});
    mode_->setCurrentIndex(static_cast<int>(options_.mode));
    connect(mode_, &QComboBox::activated, this, [this](int index) {
        options_.mode = static_cast<Mode>(index);
        runAgain();
    });
    bar.addWidget(mode_);

    seed_ = new QLineEdit(QString::number(options_.seed));
    seed_->setObjectName("seed");
    seed_->setAccessibleName(tr("Seed"));
    seed_->setToolTip(tr("The seed: another one may give another order of arrivals"));
    seed_->setPlaceholderText(tr("seed"));
    seed_->setValidator(new QRegularExpressionValidator(QRegularExpression(R"(\d{0,19})"), seed_));
    seed_->setFixedWidth(seed_->fontMetrics().horizontalAdvance('0') * 8);
    connect(seed_, &QLineEdit::textEdited, this,
            [this](const QString& text) { options_.seed = text.toULongLong(); });
    connect(seed_, &QLineEdit::returnPressed, this, &RunActions::runAgain);
    seedOnBar_ = bar.addWidget(seed_);
}

void RunActions::runAgain() {
    options_.schedule.clear();
    updateEnabled();
    if (playback_->phase() != RunPhase::None) {
        startAndGo();
    }
}

std::optional<Rank> RunActions::rank() const {
    return rank_->value() >= 0 ? std::optional(rank_->value()) : std::nullopt;
}

StepUnit RunActions::unit() const {
    return static_cast<StepUnit>(unit_->currentIndex());
}

bool RunActions::start(bool paused) {
    if (!document_->lab()) {
        emit failed(badInput(document_->problem().toStdString()).value());
        return false;
    }
    // A schedule from the command line is for the lab that came with it.
    if (!startedSource_.empty() && encoded(document_->source()) != startedSource_) {
        options_.schedule.clear();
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

void RunActions::startAndGo() {
    const bool watchful = playback_->hasBreakpoint() && options_.traced;
    if (start(watchful) && watchful) {
        playback_->resume();
    }
}

bool RunActions::canGoOn() const {
    const bool exhausted =
        playback_->phase() == RunPhase::Over && playback_->cursor() == playback_->eventCount();
    return playback_->phase() != RunPhase::None && !exhausted && !outdated();
}

void RunActions::run() {
    if (canGoOn() && (playback_->phase() == RunPhase::Paused || playback_->hasBreakpoint())) {
        playback_->resume();
    } else {
        startAndGo();
    }
}

void RunActions::runTo(const Filter& goal, bool fromStart) {
    if (fromStart) {
        playback_->seek(0);
    }
    if (options_.traced && (canGoOn() || start(true))) {
        playback_->resume(goal);
    }
}

void RunActions::step() {
    if (canGoOn() || start(true)) {
        playback_->step(unit(), rank());
    }
}

void RunActions::steer(LinkAction action, Route route) {
    if (const Result<> branched = branch({action, route, playback_->cursor()}); !branched) {
        emit failed(branched.error());
    } else if (action == LinkAction::Next) {
        playback_->stepToArrival(route);
    }
}

Result<> RunActions::branch(const Steer& steer) {
    const RunInfo info = playback_->recording()->info();
    RS_ASSIGN(Lab lab, readLab(labSourceOf(info)));
    RS_ASSIGN(const Schedule schedule, Schedule::parse(info.schedule, info.ranks));
    RunOptions options = options_;
    options.mode = Mode::Sim;
    options.seed = info.seed;
    options.schedule = schedule.branchedBy(steer).text();
    options.traced = options.paused = true;
    options.replayedEvents = steer.after + 1;
    RS_ASSIGN(std::unique_ptr<Run> run,
              services_.startRun(std::make_shared<const Lab>(std::move(lab)), options));
    if (!showsOwnRun()) {
        startedSource_ = encoded(document_->source());
    }
    started_ = run->recording();
    playback_->showRun(std::move(run), true, options.replayedEvents);
    return {};
}

bool RunActions::outdated() const {
    return showsOwnRun() ? encoded(document_->source()) != startedSource_ : document_->modified();
}

void RunActions::updateEnabled() {
    const RunPhase phase = playback_->phase();
    const bool hasLab = !document_->source().text.empty();
    const bool atEndOfFile =
        phase == RunPhase::Over && !showsOwnRun() && playback_->cursor() == playback_->eventCount();
    const auto& recording = playback_->recording();
    const Rank labRanks = document_->lastGood() ? document_->lastGood()->ranks() : 0;
    rank_->setMaximum(std::max(labRanks, recording ? recording->info().ranks : 0) - 1);
    seedOnBar_->setVisible(options_.mode == Mode::Sim);
    runBack_->setEnabled(playback_->cursor() > 0 && playback_->hasBreakpoint());
    run_->setEnabled((hasLab || (playback_->hasBreakpoint() && canGoOn())) && phase != RunPhase::Running &&
                     phase != RunPhase::Stopping);
    channel_->setEnabled(document_->lab() != nullptr);
    channel_->setCurrentIndex(document_->lastGood() ? static_cast<int>(document_->lastGood()->channel) : 0);
    pause_->setEnabled(phase == RunPhase::Running && options_.traced);
    back_->setEnabled(playback_->cursor() > 0);
    step_->setEnabled(options_.traced && phase != RunPhase::Stopping && (!atEndOfFile || outdated()));
    stop_->setEnabled(phase == RunPhase::Running || phase == RunPhase::Paused);
}

} // namespace rankscope::ui
