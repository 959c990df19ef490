#include "ui/window/main_window.h"

#include "core/base/version.h"
#include "core/report/report_text.h"
#include "ui/analysis/findings_panel.h"
#include "ui/analysis/why_panel.h"
#include "ui/channel/channel_panel.h"
#include "ui/channel/wire_panel.h"
#include "ui/common/widgets.h"
#include "ui/filter/breakpoints_panel.h"
#include "ui/filter/filter_bar.h"
#include "ui/iov/iov_inspector.h"
#include "ui/lab/lab_panel.h"
#include "ui/lab/setup_panel.h"
#include "ui/lab/text_panel.h"
#include "ui/packets/event_table.h"
#include "ui/packets/header_panel.h"
#include "ui/requests/queues_panel.h"
#include "ui/requests/requests_panel.h"
#include "ui/sequence/sequence_chart.h"

#include <QCloseEvent>
#include <QFileInfo>
#include <QMenuBar>
#include <QMessageBox>
#include <QSlider>
#include <QSplitter>
#include <QStatusBar>
#include <QTabWidget>
#include <QToolBar>
#include <QVBoxLayout>

namespace rankscope::ui {
namespace {

/// A slider counts in an int, and a recording may not.
constexpr std::int64_t kSliderSteps = 1'000'000;

QTabWidget* tabsOf(const QString& name, std::initializer_list<std::pair<QString, QWidget*>> pages) {
    auto* tabs = new QTabWidget;
    tabs->setObjectName(name);
    for (const auto& [title, page] : pages) {
        tabs->addTab(page, title);
    }
    return tabs;
}

QWidget* card(QWidget* content, QWidget* footer = nullptr) {
    auto* frame = new QFrame;
    frame->setObjectName("card");
    auto* layout = new QVBoxLayout(frame);
    layout->setContentsMargins(1, 1, 1, 3);
    layout->setSpacing(0);
    layout->addWidget(content, 1);
    if (footer != nullptr) {
        layout->addWidget(footer);
    }
    return frame;
}

/// The sizes are shares.
QSplitter* split(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> parts) {
    auto* splitter = new QSplitter(orientation);
    splitter->setHandleWidth(7);
    splitter->setChildrenCollapsible(false);
    QList<int> sizes;
    for (const auto& [part, size] : parts) {
        splitter->addWidget(part);
        sizes << size * 100;
    }
    splitter->setSizes(sizes);
    return splitter;
}

} // namespace

MainWindow::MainWindow(const Services& services, const RunOptions& options)
    : files_(services, document_, playback_, *this),
      runs_(services, options, document_, playback_),
      status_(new QLabel),
      slider_(new QSlider(Qt::Horizontal)),
      position_(new QLabel) {
    makeMenus();
    makePanels();
    makeStatusBar();
    resize(1440, 900);
    connect(&document_, &LabDocument::changed, this, &MainWindow::showTitle);
    connect(&files_, &FileActions::failed, this, &MainWindow::failed);
    connect(&runs_, &RunActions::failed, this, &MainWindow::failed);
    connect(&playback_, &Playback::failed, this, &MainWindow::failed);
    files_.newLab();
}

void MainWindow::makeMenus() {
    QToolBar* bar = addToolBar(tr("Tools"));
    bar->setMovable(false);
    bar->setContextMenuPolicy(Qt::PreventContextMenu);
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    bar->setIconSize({17, 12});
    QMenu* fileMenu = menuBar()->addMenu(tr("&File"));
    runs_.addTo(*menuBar()->addMenu(tr("&Run")), *bar);
    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar->addWidget(gap);
    files_.addTo(*fileMenu, *bar);
    fileMenu->addSeparator();
    fileMenu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &MainWindow::close);

    QAction* internal = menuBar()->addMenu(tr("&View"))->addAction(tr("Show the &barrier's packets"));
    internal->setObjectName("showInternal");
    internal->setCheckable(true);
    connect(internal, &QAction::toggled, &playback_, &Playback::setShowsInternal);

    menuBar()->addMenu(tr("&Help"))->addAction(tr("&About Rankscope"), this, [this] {
        QMessageBox::about(
            this, tr("About Rankscope"),
            tr("Rankscope %1\nA test harness around an MPI-style point-to-point engine.\nMIT licence.")
                .arg(qt(productVersion())));
    });
}

void MainWindow::makePanels() {
    auto* overview = new LabPanel(document_, playback_);
    auto* wire = new WirePanel(playback_);
    auto* breakpoints = new BreakpointsPanel(playback_);
    QTabWidget* lab = tabsOf("labTabs", {{tr("Lab"), scrolling(overview)},
                                         {tr("Setup"), new SetupPanel(document_)},
                                         {tr("Text"), new TextPanel(document_)}});
    auto* findings = new FindingsPanel(playback_);
    QTabWidget* charts = tabsOf("chartTabs", {{tr("Sequence"), scrolling(new SequenceChart(playback_))},
                                              {tr("Channel"), scrolling(new ChannelPanel(playback_))},
                                              {tr("Wire"), wire},
                                              {{}, findings}});
    QTabWidget* requests = tabsOf("requestTabs", {{tr("Requests"), new RequestsPanel(playback_)},
                                                  {tr("Queues"), new QueuesPanel(playback_)},
                                                  {tr("Why"), new WhyPanel(playback_)}});
    QTabWidget* inspector = tabsOf("inspectorTabs", {{tr("IOV inspector"), new IovInspector(playback_)}});
    QTabWidget* lists = tabsOf("listTabs", {{tr("Packets"), new EventTable(playback_, Listing::Packets)},
                                            {tr("Events"), new EventTable(playback_, Listing::Events)}});
    QTabWidget* header =
        tabsOf("headerTabs", {{tr("Header"), new HeaderPanel(playback_)}, {tr("Breakpoints"), breakpoints}});

    QSplitter* views = split(
        Qt::Vertical,
        {{split(Qt::Horizontal, {{card(charts), 62}, {card(requests), 38}}), 27},
         {card(inspector), 48},
         {split(Qt::Horizontal, {{card(lists, new FilterBar(playback_)), 62}, {card(header), 38}}), 25}});
    QSplitter* all = split(Qt::Horizontal, {{card(lab), 21}, {views, 79}});
    all->setContentsMargins(8, 8, 8, 0);
    setCentralWidget(all);

    connect(overview, &LabPanel::runToRequested, &runs_, &RunActions::runTo);
    connect(overview, &LabPanel::breakpointRequested, breakpoints, &BreakpointsPanel::add);
    connect(wire, &WirePanel::steered, &runs_, &RunActions::steer);
    connect(breakpoints, &BreakpointsPanel::countChanged, header, [header, breakpoints](qsizetype count) {
        header->setTabText(header->indexOf(breakpoints),
                           count == 0 ? tr("Breakpoints") : tr("Breakpoints (%1)").arg(count));
    });
    lab->setCurrentIndex(1);
    connect(&files_, &FileActions::opened, lab, [lab] { lab->setCurrentIndex(0); });
    connect(findings, &FindingsPanel::countChanged, charts, [charts, findings, wire](qsizetype count) {
        charts->setTabText(charts->indexOf(findings), tr("Findings (%1)").arg(count));
        if ((count > 0 && charts->currentWidget() != wire) || charts->currentWidget() == findings) {
            charts->setCurrentIndex(count > 0 ? charts->indexOf(findings) : 0);
        }
    });
}

void MainWindow::makeStatusBar() {
    status_->setObjectName("status");
    status_->setTextFormat(Qt::PlainText);
    status_->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 56);
    slider_->setObjectName("cursor");
    slider_->setAccessibleName(tr("Cursor"));
    position_->setObjectName("note");
    position_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    position_->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 24);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->setContentsMargins(10, 2, 10, 4);
    statusBar()->addPermanentWidget(status_);
    statusBar()->addPermanentWidget(slider_, 1);
    statusBar()->addPermanentWidget(position_);
    connect(&playback_, &Playback::phaseChanged, this, &MainWindow::showStatus);
    connect(&playback_, &Playback::momentChanged, this, &MainWindow::showCursor);
    connect(&files_, &FileActions::exported, status_, &QLabel::setText);
    connect(slider_, &QSlider::valueChanged, this, [this](int value) {
        playback_.seek(playback_.eventCount() * value / std::max(slider_->maximum(), 1));
    });
}

void MainWindow::showTitle() {
    QString name = QFileInfo(document_.path()).fileName();
    if (name.isEmpty() && document_.lastGood()) {
        name = qt(document_.lastGood()->name).simplified();
    }
    // Qt takes [*] for the place of the mark that means modified.
    setWindowTitle(name.isEmpty() ? tr("Rankscope[*]")
                                  : tr("%1[*] – Rankscope").arg(name.replace("[*]", "[*][*]")));
    setWindowModified(document_.modified());
}

void MainWindow::showStatus() {
    const auto& recording = playback_.recording();
    const std::optional<RunEnd> end = recording ? recording->end() : std::nullopt;
    QString phase;
    switch (playback_.phase()) {
    case RunPhase::None: phase = tr("Ready."); break;
    case RunPhase::Running: phase = tr("Running."); break;
    case RunPhase::Paused: phase = tr("Paused."); break;
    case RunPhase::Stopping: phase = tr("Stopping."); break;
    case RunPhase::Over:
        if (end) {
            const bool held =
                end->verdict == "stopped" && recording->info().schedule.find("hold") != std::string::npos;
            phase = held ? tr("Ended: stopped. Release a held link under Wire.")
                         : tr("Ended: %1.").arg(qt(end->verdict));
        } else if (!recording || !recording->info().labText.empty()) {
            phase = recording ? tr("Cut short.") : tr("Ended, with no events recorded.");
        }
    }
    status_->setText(recording ? (phase + "  " + qt(describeSetting(recording->info())) + ".").trimmed()
                               : phase);
}

void MainWindow::showCursor() {
    const std::int64_t events = playback_.eventCount();
    position_->setText(events == 0 ? QString()
                                   : tr("event %1 of %2").arg(playback_.moment()->state.cursor).arg(events));
    if (!slider_->isSliderDown()) {
        const QSignalBlocker blocker(slider_);
        const std::int64_t steps = std::min(events, kSliderSteps);
        slider_->setEnabled(events > 0);
        slider_->setMaximum(static_cast<int>(steps));
        slider_->setValue(static_cast<int>(playback_.cursor() * steps / std::max<std::int64_t>(events, 1)));
    }
}

void MainWindow::showError(const Error& error) {
    // Several views may run into the same damage.
    if (findChild<QMessageBox*>("error") != nullptr) {
        return;
    }
    QString text = qt(describe(error));
    text.replace(0, 1, text.left(1).toUpper());
    auto* box = new QMessageBox(QMessageBox::Warning, tr("Rankscope"), text, QMessageBox::Ok, this);
    box->setObjectName("error");
    box->setTextFormat(Qt::PlainText);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(files_.mayDiscard());
}

} // namespace rankscope::ui
