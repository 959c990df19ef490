#include "ui/sequence/findings_panel.h"

#include "ui/common/widgets.h"

namespace rankscope::ui {

FindingsPanel::FindingsPanel(const Playback& playback) : playback_(&playback) {
    setObjectName("findings");
    setAccessibleName(tr("Findings"));
    setReadOnly(true);
    document()->setDocumentMargin(10);
    connect(&playback, &Playback::phaseChanged, this, &FindingsPanel::showEnd);
}

void FindingsPanel::showEnd() {
    const std::optional<RunEnd> end = playback_->recording() ? playback_->recording()->end() : std::nullopt;
    QStringList paragraphs;
    const auto add = [&](const QString& title, Ink ink, const std::string& message) {
        paragraphs << QString("<p><b style='color: %1'>%2</b>&nbsp; %3</p>")
                          .arg(colour(ink).name(), title, qt(message).toHtmlEscaped());
    };
    if (end) {
        for (const Finding& finding : end->findings) {
            const Severity severity = severityOf(finding.kind);
            add(qt(nameOf(finding.kind)) + " (" + qt(nameOf(severity)) + ")",
                severity == Severity::Error ? Ink::Error : Ink::Cursor, finding.message);
        }
        for (const std::string& failure : end->failures) {
            add(tr("failure"), Ink::Error, failure);
        }
    }
    setHtml(paragraphs.join(QString()));
    setPlaceholderText(
        end ? tr("Nothing was found wrong.")
            : tr("Deadlocks, truncations and failed expectations appear here when the run is over."));
    emit countChanged(paragraphs.size());
}

} // namespace rankscope::ui
