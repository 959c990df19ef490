#include "ui/views/analysis/why_panel.h"

#include "core/analysis/near_misses.h"
#include "ui/common/refresher.h"
#include "ui/common/widgets.h"

#include <fmt/format.h>

namespace rankscope::ui {
namespace {

QString escaped(std::string_view text) {
    return qt(text).toHtmlEscaped();
}

} // namespace

WhyPanel::WhyPanel(Session& session)
    : LinkedText(session.playback, "why", tr("Why")), session_(&session), playback_(&session.playback) {
    setPlaceholderText(tr("Select a request, a queue's entry or a packet, to see why it has not matched and "
                          "where its time went."));
    whileShown(this, [this] { ask(); }).on(session.playback, &Playback::momentChanged);
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
        if (link.scheme() == "other") {
            takeOther(OtherMessage(others_.at(link.path().toInt())));
        }
    });
}

void WhyPanel::ask() {
    job_.ask(jobOf([recording = playback_->recording(),
                    moment = playback_->moment()](Progress*) { return answer(recording, *moment); },
                   [this](const Result<Answer>& found) {
                       others_ = found ? found->others : std::vector<OtherMessage>();
                       setHtml(found ? found->html : escaped(describe(found.error())));
                   }));
}

Result<WhyPanel::Answer> WhyPanel::answer(const std::shared_ptr<const Recording>& recording,
                                          const Moment& moment) {
    const auto [rank, id, focus] = moment.selection;
    const RequestView* request = moment.state.request(rank, id);
    const MessageView* message = moment.state.message(request != nullptr ? request->message : focus);
    if (message == nullptr) {
        return Answer{whyNotMatched(moment)};
    }
    EventReader reader(recording);
    RS_ASSIGN(const TransferTime transfer, timeTransfer(reader, *message, recording->eventCount()));
    RS_ASSIGN(Answer found, whyThisMessage(reader, moment));
    found.html += whyNotMatched(moment) + whySlow(transfer, *recording);
    return found;
}

Result<WhyPanel::Answer> WhyPanel::whyThisMessage(EventReader& reader, const Moment& moment) {
    const auto [rank, id, focus] = moment.selection;
    const RequestView* const request = moment.state.request(rank, id);
    if (request == nullptr || request->begun.peer != kAnySource || request->message.request == 0) {
        return Answer();
    }
    const QString title = "<p><b>" + tr("Why this message?") + "</b> ";
    if (reader.recording().droppedEvents() > 0 || request->event >= kEventsSearchedForRivals) {
        return Answer{title +
                      tr("Other messages are looked for only in the first %1 events of a run.")
                          .arg(kEventsSearchedForRivals) +
                      "</p>"};
    }
    RS_ASSIGN(std::vector<OtherMessage> others, otherMessagesFor(reader, {rank, id}));
    QStringList lines{title + (others.empty()
                                   ? tr("No other rank has sent one that this wildcard could have taken.")
                                   : tr("A wildcard takes whichever comes first."))};
    for (const OtherMessage& other : others) {
        lines << QString("<a href='other:%1'>%2</a>, %3")
                     .arg(lines.size() - 1)
                     .arg(tr("Take the other message"),
                          escaped(fmt::format("which rank {} sends at {}.", other.source,
                                              moment.state.places.name(other.sentAt))));
    }
    return Answer{lines.join("<br>") + "</p>", std::move(others)};
}

void WhyPanel::takeOther(const OtherMessage& other) {
    const RunInfo info = playback_->recording()->info();
    const bool ofProgram = info.workload() == WorkloadKind::Program;
    const Result<Schedule> shown = Schedule::parse(info.schedule, info.ranks, ofProgram);
    if (!shown || session_->document.empty() || session_->runner.outdated()) {
        emit session_->failed(shown ? badInput("only a run of what is open can be made again",
                                               "Open its program or lab, and run that.")
                                          .value()
                                    : shown.error());
        return;
    }
    Choices choices = other.choices;
    std::erase_if(choices,
                  [&](const auto& choice) { return !ofProgram && choice.first.kind != ChoiceKind::Match; });
    session_->runner.runSchedule({.seed = info.seed,
                                  .schedule = shown->withChoices(std::move(choices)).text(),
                                  .deciding = filterFor(other.choice)});
}

QString WhyPanel::whyNotMatched(const Moment& moment) {
    const auto [rank, id, focus] = moment.selection;
    if (!awaitsMatch(moment.state, rank, id)) {
        return {};
    }
    QStringList lines{"<b>" + tr("Why not matched?") + "</b> " +
                      escaped(describeUnmatched(moment.state, rank, id))};
    for (const NearMiss& miss : nearMisses(moment.state, rank, id)) {
        lines << "• " + escaped(asSentence(miss.text)) + " " + linkTo(miss.event);
    }
    if (lines.size() == 1) {
        lines << tr("No near miss was found among the operations that have begun so far.");
    }
    return "<p>" + lines.join("<br>") + "</p>";
}

QString WhyPanel::whySlow(const TransferTime& transfer, const Recording& recording) {
    const bool simulated = recording.info().mode == Mode::Sim;
    constexpr std::array kInks{Ink::Send, Ink::Receive, Ink::Control, Ink::Cursor, Ink::Done, Ink::Muted};
    constexpr int kBarLength = 14;
    QString rows;
    for (std::size_t cause = 0; cause < kInks.size(); ++cause) {
        const std::int64_t time = transfer.nanoseconds[cause];
        if (time == 0) {
            continue;
        }
        const double share = static_cast<double>(time) / static_cast<double>(transfer.total());
        rows +=
            QString("<tr><td>%1</td><td align='right'>&nbsp;%2&nbsp;</td><td><span style='background: "
                    "%3'>%4</span> %5%</td></tr>")
                .arg(escaped(causePhrase(static_cast<TimeCause>(cause))), escaped(formatDuration(time)),
                     colour(kInks[cause]).name(), QString("&nbsp;").repeated(1 + qRound(share * kBarLength)),
                     QString::number(qRound(share * 100)));
    }
    const QString total = escaped(formatDuration(transfer.total()));
    return QString("<p style='margin-bottom: 2px'><b>%1</b> %2: %3</p><table>%4</table><p style='margin-top: "
                   "2px'>%5 %6 %7</p>")
        .arg(tr("Why slow?"), escaped(describeTransfer(transfer, recording.places())),
             transfer.finished ? total : tr("%1 so far").arg(total), rows, escaped(describeCopies(transfer)),
             simulated && !transfer.copies().empty() ? tr("Copies take no virtual time.") : QString(),
             escaped(adviceOn(transfer)));
}

} // namespace rankscope::ui
