#include "ui/window/run_actions.h"

#include "ui/common/icons.h"
#include "ui/common/widgets.h"

#include <QActionGroup>
#include <QComboBox>
#include <QFileDialog>
#include <QInputDialog>
#include <QLineEdit>
#include <QMenu>
#include <QRegularExpressionValidator>
#include <QSlider>
#include <QSpinBox>
#include <QToolBar>

namespace rankscope::ui {
namespace {

/// Steps a second. Zero is unthrottled.
constexpr std::array kSpeeds{1, 2, 5, 10, 20, 0};

} // namespace

RunActions::RunActions(Session& session, QMenu& menu, QToolBar& stepping, QToolBar& setting)
    : QObject(&menu), session_(&session) {
    addButtons(menu, stepping);
    addSpeed(stepping);
    addJumps(menu);
    addChecks(menu);
    addExploring(menu);
    addSwitches(setting);
    connect(&session.runner, &Runner::changed, this, &RunActions::updateEnabled);
    updateEnabled();
}

void RunActions::addButtons(QMenu& menu, QToolBar& bar) {
    Runner* runner = &session_->runner;
    const Playback* playback = &session_->playback;
    const auto add = [&](const QString& text, const QKeySequence& key, void (Runner::*act)(),
                         std::function<bool()> possible) {
        QAction* action = menu.addAction(text, key, runner, act);
        conditions_.emplace_back(action, std::move(possible));
        return action;
    };
    const auto onBar = [&](QAction* action, const char* name, Glyph glyph, const QString& tip) {
        action->setIcon(iconOf(glyph, glyph == Glyph::Run ? Ink::Panel : Ink::Text));
        action->setIconVisibleInMenu(false);
        action->setToolTip(
            QString("%1 (%2)").arg(tip, action->shortcut().toString(QKeySequence::NativeText)));
        bar.addAction(action);
        bar.widgetForAction(action)->setObjectName(name);
    };
    onBar(add(tr("&Run"), Qt::Key_F5, &Runner::run, [=] { return runner->canRun(); }), "runButton",
          Glyph::Run, tr("Start the lab, or go on with it"));
    QAction* pause = add(tr("&Pause"), Qt::Key_F6, &Runner::pause,
                         [=] { return runner->going() && runner->options().traced; });
    onBar(pause, "pauseButton", Glyph::Pause, tr("Hold every rank before its next decision"));
    pause->setPriority(QAction::LowPriority);
    onBar(
        add(tr("&Back"), Qt::SHIFT | Qt::Key_F10, &Runner::stepBack, [=] { return playback->cursor() > 0; }),
        "backButton", Glyph::Back, tr("Move the cursor one step back"));
    QAction* step = add(tr("&Step"), Qt::Key_F10, &Runner::step, [=] { return runner->canStep(); });
    onBar(step, "stepButton", Glyph::Step, tr("Go one step on; after the end, start again"));
    step->setShortcuts({Qt::Key_F10, Qt::Key_F11});
    addStride(bar);
    QAction* stop = add(tr("S&top"), Qt::SHIFT | Qt::Key_F5, &Runner::stop, [=] {
        return playback->phase() == RunPhase::Running || playback->phase() == RunPhase::Paused ||
               runner->building();
    });
    onBar(stop, "stopButton", Glyph::Stop, tr("End the run, and keep what it has recorded"));
    stop->setPriority(QAction::LowPriority);
    add(tr("Rest&art"), Qt::CTRL | Qt::SHIFT | Qt::Key_F5, &Runner::restart, [this] {
        return session_->document.run() != nullptr;
    })->setObjectName("restart");
}

void RunActions::addStride(QToolBar& bar) {
    auto* unit = described(new QComboBox, "stepUnit", tr("How far a step goes"), tr("How far a step goes"));
    unit->addItems({tr("by event"), tr("by packet"), tr("by IOV load"), tr("by lab step"), tr("by round")});
    connect(unit, &QComboBox::currentIndexChanged, this,
            [this](int index) { session_->runner.setUnit(static_cast<StepUnit>(index)); });
    const auto nameSteps = [this, unit] {
        unit->setItemText(static_cast<int>(StepUnit::LabStep),
                          session_->showsProgram() ? tr("by call") : tr("by lab step"));
    };
    connect(&session_->document, &RunDocument::changed, unit, nameSteps);
    connect(&session_->playback, &Playback::recordingChanged, unit, nameSteps);
    bar.addWidget(unit);
    rank_ = described(new QSpinBox, "stepRank", tr("Whose steps count"),
                      tr("Type or scroll to a rank to step through only its events"));
    rank_->setPrefix(tr("of rank "));
    rank_->setSpecialValueText(tr("of all ranks"));
    rank_->setMinimum(-1);
    rank_->setValue(-1);
    connect(rank_, &QSpinBox::valueChanged, this,
            [this](int rank) { session_->runner.setRank(rank >= 0 ? std::optional(rank) : std::nullopt); });
    bar.addWidget(rank_);
}

void RunActions::addSpeed(QToolBar& bar) {
    auto* label = new QLabel(tr("Speed"));
    label->setObjectName("note");
    auto* slider = described(new QSlider(Qt::Horizontal), "speed", tr("Speed"),
                             tr("How fast Run goes: from a step a second to unthrottled"));
    slider->setMaximum(static_cast<int>(kSpeeds.size()) - 1);
    slider->setPageStep(1);
    slider->setValue(slider->maximum());
    slider->setFixedWidth(76);
    auto* value = new QLabel(tr("full"));
    value->setObjectName("speedValue");
    value->setMinimumWidth(value->fontMetrics().horizontalAdvance(tr("%1/s").arg(20)));
    connect(slider, &QSlider::valueChanged, this, [this, value](int index) {
        value->setText(kSpeeds[index] > 0 ? tr("%1/s").arg(kSpeeds[index]) : tr("full"));
        session_->runner.setStepsPerSecond(kSpeeds[index]);
    });
    for (QWidget* part : std::initializer_list<QWidget*>{label, slider, value}) {
        bar.addWidget(part);
    }
}

void RunActions::addConditional(QMenu& menu, const char* name, const QString& text, const QKeySequence& key,
                                const std::function<void()>& act, std::function<bool()> possible) {
    conditions_.emplace_back(menu.addAction(text, key, this, act), std::move(possible))
        .first->setObjectName(name);
}

void RunActions::addJumps(QMenu& menu) {
    Playback* playback = &session_->playback;
    const auto add = std::bind_front(&RunActions::addConditional, this, std::ref(menu));
    const auto anyEvents = [=] { return playback->eventCount() > 0; };
    menu.addSeparator();
    add(
        "goToStart", tr("Go to the &first event"), Qt::ALT | Qt::Key_Home, [=] { playback->seek(1); },
        anyEvents);
    add(
        "goToEnd", tr("Go to the &last event"), Qt::ALT | Qt::Key_End,
        [=] { playback->seek(playback->eventCount()); }, anyEvents);
    add(
        "goToEvent", tr("&Go to event…"), Qt::CTRL | Qt::Key_G,
        [this, &menu] { askForEvent(menu.parentWidget()); }, anyEvents);
    menu.addSeparator();
    add(
        "toggleBreakpoint", tr("Break at this lab st&ep"), Qt::Key_F9, [this] { toggleBreakpoint(); },
        [=] { return playback->moment()->event && playback->moment()->event->subject.step > 0; });
    add(
        "runBack", tr("Run back to a brea&kpoint"), Qt::SHIFT | Qt::Key_F8,
        [=] { playback->stepBack(StepUnit::Breakpoint); },
        [=] { return playback->cursor() > 0 && playback->breakpoints().anyOn(); });
    QAction* stops = menu.addAction(tr("Pause at a lesson's st&ops"), playback, &Playback::setHonoursStops);
    stops->setObjectName("honourStops");
    stops->setCheckable(true);
    stops->setChecked(playback->honoursStops());
}

void RunActions::askForEvent(QWidget* parent) {
    Playback& playback = session_->playback;
    const auto fitted = [](std::int64_t number) {
        return static_cast<int>(std::min<std::int64_t>(number, std::numeric_limits<int>::max()));
    };
    bool accepted = false;
    const int number =
        QInputDialog::getInt(parent, tr("Go to event"), tr("The event's number:"), fitted(playback.cursor()),
                             1, fitted(playback.eventCount()), 1, &accepted);
    if (accepted) {
        playback.seek(number);
    }
}

void RunActions::toggleBreakpoint() {
    Playback& playback = session_->playback;
    playback.breakpoints().toggle(startOf(playback.moment()->event.value_or(Event{}).subject.step));
    emit session_->viewWanted(View::Breakpoints);
}

void RunActions::addChecks(QMenu& menu) {
    menu.addSeparator();
    QMenu* levels = menu.addMenu(tr("&Check the program"));
    auto* group = new QActionGroup(levels);
    const std::array titles{tr("&Off"), tr("&Default: buffers, arguments and handles"),
                            tr("&Thorough: also each access to a pending buffer (slow)")};
    for (const CheckLevel level : valuesOf<CheckLevel>()) {
        QAction* action = levels->addAction(titles[static_cast<std::size_t>(level)], this, [this, level] {
            session_->runner.setCheck(level);
            session_->runner.runAgain();
        });
        action->setObjectName("check-" + qt(nameOf(level)));
        action->setCheckable(true);
        action->setChecked(session_->runner.options().check == level);
        group->addAction(action);
    }
    conditions_.emplace_back(levels->menuAction(), [this] {
        return session_->document.holdsPrograms() && session_->runner.options().traced;
    });
}

void RunActions::addExploring(QMenu& menu) {
    const auto add = std::bind_front(&RunActions::addConditional, this, std::ref(menu));
    add(
        "explore", tr("E&xplore the schedules"), QKeySequence(),
        [this] {
            emit session_->viewWanted(View::Explore);
            session_->exploring.start({});
        },
        [this] { return session_->document.run() != nullptr; });
    add(
        "chooseFaults", tr("Faults and &network from a file…"), QKeySequence(),
        [this, &menu] { chooseFaults(menu.parentWidget()); },
        [this] { return session_->document.holdsPrograms(); });
    add(
        "dropFaults", tr("Run without fa&ults"), QKeySequence(), [this] { session_->document.setFaults({}); },
        [this] {
            return session_->document.holdsPrograms() &&
                   !std::get<ProgramSource>(session_->document.runSource()).faults.empty();
        });
}

void RunActions::chooseFaults(QWidget* parent) {
    const QString path =
        QFileDialog::getOpenFileName(parent, tr("Faults and network"), {}, tr("TOML files (*.toml)"));
    if (path.isEmpty()) {
        return;
    }
    if (const Result<std::string> text = session_->services.loadLabText(path.toStdString())) {
        session_->document.setFaults(*text + '\n');
    } else {
        emit session_->failed(text.error());
    }
}

void RunActions::addSwitches(QToolBar& bar) {
    Runner* runner = &session_->runner;
    channel_ = described(new QComboBox, "channelSwitch", tr("Channel"), tr("Run the lab on another channel"));
    for (const std::string_view name : kNames<ChannelKind>) {
        channel_->addItem(qt(name));
    }
    connect(channel_, &QComboBox::activated, this, [this, runner](int index) {
        session_->document.setKey({"channel"}, channel_->itemText(index).toStdString());
        runner->runAgain();
    });
    bar.addWidget(channel_);

    auto* mode = mode_ = described(
        new QComboBox, "modeSwitch", tr("Mode"),
        tr("Live ranks are processes. Simulated ones run on a virtual clock, the same way each time."));
    mode->addItem(tr("live"), qt(nameOf(Mode::Live)));
    mode->addItem(tr("simulated"), qt(nameOf(Mode::Sim)));
    mode->setCurrentIndex(static_cast<int>(runner->options().mode));
    connect(mode, &QComboBox::activated, this, [runner](int index) {
        runner->setMode(static_cast<Mode>(index));
        runner->runAgain();
    });
    bar.addWidget(mode);

    detail_ = described(
        new QComboBox, "detailSwitch", tr("Detail"),
        tr("What is recorded: also packets and loads, or only calls and matches, which costs far less"));
    detail_->addItems({tr("full detail"), tr("calls only")});
    connect(detail_, &QComboBox::activated, this, [runner](int index) {
        runner->setDetail(static_cast<DetailLevel>(index));
        runner->runAgain();
    });
    bar.addWidget(detail_);

    auto* seed = seed_ = described(new QLineEdit(QString::number(runner->options().seed)), "seed", tr("Seed"),
                                   tr("The seed: another one may give another order of arrivals"));
    seed->setPlaceholderText(tr("seed"));
    seed->setValidator(new QRegularExpressionValidator(QRegularExpression(R"(\d{0,19})"), seed));
    seed->setFixedWidth(seed->fontMetrics().horizontalAdvance('0') * 8);
    connect(seed, &QLineEdit::textEdited, this,
            [runner](const QString& text) { runner->setSeed(text.toULongLong()); });
    connect(seed, &QLineEdit::returnPressed, runner, &Runner::runAgain);
    seedOnBar_ = bar.addWidget(seed);
}

void RunActions::updateEnabled() {
    for (const auto& [action, possible] : conditions_) {
        action->setEnabled(possible());
    }
    const RunDescription* const run = session_->document.lastGoodRun();
    const auto& recording = session_->playback.recording();
    rank_->setMaximum(std::max(run != nullptr ? run->ranks() : 0, recording ? recording->info().ranks : 0) -
                      1);
    const RunOptions& options = session_->runner.options();
    // With nothing to run, the switches tell of the recording.
    const RunInfo* const recorded = run == nullptr && recording ? &recording->info() : nullptr;
    const Mode mode = session_->showsProgram() ? Mode::Live : options.mode;
    mode_->setCurrentIndex(recorded != nullptr ? mode_->findData(qt(nameOf(recorded->mode)))
                                               : static_cast<int>(mode));
    mode_->setEnabled(!session_->showsProgram() && recorded == nullptr);
    seedOnBar_->setVisible(mode_->currentIndex() == static_cast<int>(Mode::Sim));
    if (seed_->text().toULongLong() != options.seed) {
        seed_->setText(QString::number(options.seed));
    }
    detail_->setCurrentIndex(static_cast<int>(recorded != nullptr ? recorded->detail : options.detail));
    detail_->setEnabled(options.traced && recorded == nullptr);
    channel_->setEnabled(session_->document.run() != nullptr);
    const int ofRecording = recorded != nullptr ? channel_->findText(qt(nameOf(recorded->channel))) : -1;
    channel_->setCurrentIndex(run != nullptr ? static_cast<int>(run->settings().channel) : ofRecording);
}

} // namespace rankscope::ui
