#include "ui/window/workspace.h"

#include "ui/analysis/findings_panel.h"
#include "ui/analysis/wait_graph.h"
#include "ui/analysis/why_panel.h"
#include "ui/channel/channel_panel.h"
#include "ui/channel/wire_panel.h"
#include "ui/common/icons.h"
#include "ui/common/widgets.h"
#include "ui/datatypes/type_builder.h"
#include "ui/filter/breakpoints_panel.h"
#include "ui/iov/iov_inspector.h"
#include "ui/lab/lab_panel.h"
#include "ui/lab/setup_panel.h"
#include "ui/lab/step_table.h"
#include "ui/lab/stop_card.h"
#include "ui/lab/text_panel.h"
#include "ui/packets/event_table.h"
#include "ui/packets/header_panel.h"
#include "ui/program/output_panel.h"
#include "ui/program/source_panel.h"
#include "ui/requests/depth_chart.h"
#include "ui/requests/queues_panel.h"
#include "ui/requests/requests_panel.h"
#include "ui/requests/state_diagram.h"
#include "ui/sequence/sequence_chart.h"
#include "ui/sequence/traffic_matrix.h"
#include "ui/window/edit_menu.h"

#include <QBoxLayout>
#include <QSplitter>
#include <QTabBar>
#include <QTabWidget>
#include <QToolButton>

namespace rankscope::ui {
namespace {

struct Caption {
    const char* title;
    const char* tip;
};

/// In the order of View.
constexpr std::array<Caption, kNames<View>.size()> kCaptions{{
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Lab"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "The lab's description, its steps and what it tunes")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Setup"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Ranks, transfers and tuning, without TOML")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Sequence"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "What each rank does, and the packets between them")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Traffic"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "How much each rank sends to each other one")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Depth"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "The depth of the matching queues over time")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Channel"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Send queues, tokens, credits and regions")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Wire"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "The packets that are on their way")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Findings"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "What went wrong, and who waits for whom")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Requests"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Each send and receive, and how far it has got")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "States"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "The selected request's state diagram and history")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Queues"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "The posted receives and the unexpected messages")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Why"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace",
                       "Why the selected request has not matched, and where its time went")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "IOV inspector"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "The selected message's way from buffer to buffer")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Steps"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Edit the lab's steps in a table")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Datatypes"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Build a datatype and see its layout")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Text"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Edit the lab's file")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Packets"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Each packet as it was sent")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Events"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Each decision of the engine")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Header"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "The selected packet's fields and bytes")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Breakpoints"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "The filters that stop a run")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Source"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "A program's code, and where each rank is in it")},
    {QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "Output"),
     QT_TRANSLATE_NOOP("rankscope::ui::Workspace", "What a program's ranks have printed")},
}};

QWidget* sideBySide(QWidget* left, QWidget* right) {
    auto* pair = new QWidget;
    auto* layout = new QHBoxLayout(pair);
    layout->setContentsMargins({});
    layout->addWidget(left, 5);
    layout->addWidget(right, 2);
    return pair;
}

bool needsRecording(View view) {
    return view >= View::Depth && view <= View::Iov;
}

/// Has a note stand in for `view` while a capture is shown.
QWidget* unlessCapture(QWidget* view, const Playback& playback) {
    auto* page = new QWidget;
    QLabel* note =
        makeLabel("note", Workspace::tr("A capture holds only packets. This view needs a recording."));
    note->setAlignment(Qt::AlignCenter);
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins({});
    layout->addWidget(view);
    layout->addWidget(note);
    const auto choose = [=, &playback] {
        const bool capture = playback.recording() && playback.recording()->info().isCapture();
        view->setVisible(!capture);
        note->setVisible(capture);
    };
    QObject::connect(&playback, &Playback::recordingChanged, page, choose);
    choose();
    return page;
}

} // namespace

Workspace::Workspace(Session& session) : session_(&session) {
    using enum View;
    setObjectName("workspace");
    setAttribute(Qt::WA_StyledBackground);
    // Made in the order in which Tab goes through them.
    auto* stop = new StopCard(session);
    QWidget* lab = makeCard({Lab, Setup, Source}, stop);
    connect(stop, &StopCard::reached, this, [this] { maximise(nullptr); });
    QSplitter* top = makeSplitter("top", Qt::Horizontal,
                                  {{makeCard({Sequence, Traffic, Depth, Channel, Wire, Findings}), 62},
                                   {makeCard({Requests, States, Queues, Why}), 38}});
    QWidget* middle = makeCard({Iov, Steps, Datatypes, Text});
    QSplitter* bottom =
        makeSplitter("bottom", Qt::Horizontal,
                     {{makeCard({Packets, Events}), 62}, {makeCard({Header, Breakpoints, Output}), 38}});
    QSplitter* rows = makeSplitter("rows", Qt::Vertical, {{top, 30}, {middle, 47}, {bottom, 23}});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 8, 8, 0);
    layout->addWidget(makeSplitter("columns", Qt::Horizontal, {{lab, 21}, {rows, 79}}));

    for (const View form : {Lab, Setup, Text}) {
        leaveUndoToTheLab(*pages_.at(form).widget);
    }
    connect(&session, &Session::viewWanted, this, &Workspace::reveal);
    connect(&session.runner, &Runner::changed, this, &Workspace::showCounts);
    showCounts();
}

Workspace::~Workspace() {
    // Qt destroys a view's parts after the view's own members, and some parts signal to it as they go.
    hide();
    for (QObject* part : findChildren<QObject*>()) {
        part->blockSignals(part->isWidgetType() || part->inherits("QItemSelectionModel"));
    }
}

QString Workspace::titleOf(View view) {
    return tr(kCaptions[static_cast<std::size_t>(view)].title);
}

QWidget* Workspace::makeView(View view) {
    Session& session = *session_;
    Playback& playback = session.playback;
    switch (view) {
    case View::Lab: return scrolling(new LabPanel(session));
    case View::Setup: return new SetupPanel(session);
    case View::Sequence: return new SequenceChart(session);
    case View::Traffic: return new TrafficMatrix(session);
    case View::Depth: return scrolling(new DepthChart(session));
    case View::Channel: return scrolling(new ChannelPanel(session));
    case View::Wire: {
        auto* wire = new WirePanel(playback);
        connect(wire, &WirePanel::steered, &session.runner, &Runner::steer);
        return wire;
    }
    case View::Findings: return sideBySide(new FindingsPanel(playback), new WaitGraph(session));
    case View::Requests: return new RequestsPanel(playback);
    case View::States: return scrolling(new StateDiagram(session));
    case View::Queues: return new QueuesPanel(playback);
    case View::Why: return new WhyPanel(playback);
    case View::Iov: return scrolling(new IovInspector(session));
    case View::Steps: return new StepTable(session);
    case View::Datatypes: return scrolling(new TypeBuilder(session));
    case View::Text: return new TextPanel(session.document);
    case View::Packets: return new EventTable(playback, Listing::Packets);
    case View::Events: return new EventTable(playback, Listing::Events);
    case View::Source: return new SourcePanel(session);
    case View::Output: return new OutputPanel(playback);
    case View::Header: return new HeaderPanel(playback);
    default: return scrolling(new BreakpointsPanel(playback));
    }
}

QWidget* Workspace::makeCard(std::initializer_list<View> views, QWidget* footer) {
    auto* card = new QFrame;
    card->setObjectName("card");
    auto* tabs = new QTabWidget;
    // The cards keep the sizes that they are given, whatever a hidden view would like.
    tabs->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    tabs->setMinimumSize(fontMetrics().height() * 10, fontMetrics().height() * 5);
    QStringList titles;
    for (const View view : views) {
        pages_[view] = {tabs, needsRecording(view) ? unlessCapture(makeView(view), session_->playback)
                                                   : makeView(view)};
        titles << titleOf(view);
        tabs->setTabToolTip(tabs->addTab(pages_[view].widget, titleOf(view)),
                            tr(kCaptions[static_cast<std::size_t>(view)].tip));
    }
    tabs->setAccessibleName(titles.join(", "));
    tabs->tabBar()->setAccessibleName(tabs->accessibleName());
    auto* button = new QToolButton;
    button->setObjectName("maximise");
    button->setIcon(iconOf(Glyph::Maximise, Ink::Muted));
    button->setIconSize(QSize(1, 1) * (fontMetrics().height() - 2));
    button->setAccessibleName(tr("Maximise this card, or restore it"));
    button->setToolTip(button->accessibleName());
    tabs->setCornerWidget(button);
    const auto toggle = [this, card] { maximise(maximised_ != nullptr ? nullptr : card); };
    connect(button, &QToolButton::clicked, this, toggle);
    connect(tabs, &QTabWidget::tabBarDoubleClicked, this, toggle);

    auto* layout = new QVBoxLayout(card);
    layout->setContentsMargins(1, 1, 1, 3);
    layout->setSpacing(0);
    layout->addWidget(tabs, 1);
    if (footer != nullptr) {
        layout->addWidget(footer);
    }
    return cards_.emplace_back(card);
}

QSplitter* Workspace::makeSplitter(const QString& name, Qt::Orientation orientation,
                                   std::initializer_list<std::pair<QWidget*, int>> shares) {
    auto* splitter = new QSplitter(orientation);
    splitter->setObjectName(name);
    splitter->setHandleWidth(7);
    splitter->setChildrenCollapsible(false);
    QList<int> sizes;
    for (const auto& [part, share] : shares) {
        splitter->addWidget(part);
        sizes << share * 100;
    }
    splitter->setSizes(sizes);
    return splitters_.emplace_back(splitter);
}

void Workspace::reveal(View view) {
    const Page& page = pages_.at(view);
    if (maximised_ != nullptr && !maximised_->isAncestorOf(page.tabs)) {
        maximise(nullptr);
    }
    page.tabs->setCurrentWidget(page.widget);
    // Code needs more room than a lab's steps.
    if (QSplitter* columns = splitters_.back();
        view == View::Source && columns->sizes().front() * 3 <= columns->width()) {
        columns->setSizes({3400, 6600});
    }
}

void Workspace::focus(View view) {
    reveal(view);
    QWidget* page = pages_.at(view).widget;
    const QList<QWidget*> parts = QList{page} + page->findChildren<QWidget*>();
    const auto first = std::ranges::find_if(parts, [](const QWidget* part) {
        return part->isVisible() && part->isEnabled() && (part->focusPolicy() & Qt::TabFocus) != 0;
    });
    (first != parts.end() ? *first : pages_.at(view).tabs)->setFocus(Qt::ShortcutFocusReason);
}

void Workspace::toggleMaximised() {
    const auto focused = std::ranges::find_if(
        cards_, [this](const QWidget* card) { return card->isAncestorOf(focusWidget()); });
    QWidget* card = focused != cards_.end() ? *focused : pages_.at(View::Iov).tabs->parentWidget();
    maximise(maximised_ != nullptr ? nullptr : card);
}

void Workspace::maximise(QWidget* card) {
    if (card == maximised_) {
        return;
    }
    const QVariantMap before = sizes();
    maximised_ = card;
    sizesBefore_ = before;
    for (const QSplitter* splitter : splitters_) {
        for (int index = 0; index < splitter->count(); ++index) {
            QWidget* part = splitter->widget(index);
            part->setVisible(card == nullptr || part == card || part->isAncestorOf(card));
        }
    }
    setSizes(before);
}

QVariantMap Workspace::sizes() const {
    QVariantMap sizes = sizesBefore_;
    for (const QSplitter* splitter :
         maximised_ == nullptr ? std::span(splitters_) : std::span<QSplitter* const>()) {
        sizes[splitter->objectName()] = splitter->saveState();
    }
    return sizes;
}

void Workspace::setSizes(const QVariantMap& sizes) {
    for (QSplitter* splitter : splitters_) {
        splitter->restoreState(sizes.value(splitter->objectName()).toByteArray());
    }
}

std::vector<View> Workspace::frontViews() const {
    std::vector<View> views;
    for (const auto& [view, page] : pages_) {
        if (page.tabs->currentWidget() == page.widget) {
            views.push_back(view);
        }
    }
    return views;
}

void Workspace::showCounts() {
    const auto count = [this](View view, std::optional<std::size_t> items) {
        const Page& page = pages_.at(view);
        const QString title = items ? QString("%1 (%2)").arg(titleOf(view)).arg(*items) : titleOf(view);
        if (const int index = page.tabs->indexOf(page.widget); page.tabs->tabText(index) != title) {
            page.tabs->setTabText(index, title);
        }
    };
    const Playback& playback = session_->playback;
    const std::optional<RunEnd> end = playback.recording() ? playback.recording()->end() : std::nullopt;
    const std::size_t findings = end ? end->findings.size() + end->failures.size() : 0;
    count(View::Findings, end ? std::optional(findings) : std::nullopt);
    const auto on =
        static_cast<std::size_t>(std::ranges::count(playback.breakpoints(), true, &Breakpoint::on));
    count(View::Breakpoints, on > 0 ? std::optional(on) : std::nullopt);

    // Once for each run, and not over the Wire, where a held link may be what ended it.
    const Page& wire = pages_.at(View::Wire);
    if (findings > 0 && playback.phase() == RunPhase::Over && playback.cursor() == playback.eventCount() &&
        std::exchange(findingsRaisedFor_, playback.recording()).lock() != playback.recording() &&
        wire.tabs->currentWidget() != wire.widget) {
        wire.tabs->setCurrentWidget(pages_.at(View::Findings).widget);
    }
}

} // namespace rankscope::ui
