#include "ui/lab/text_panel.h"

#include "ui/common/widgets.h"

#include <QPlainTextEdit>
#include <QVBoxLayout>

namespace rankscope::ui {

TextPanel::TextPanel(LabDocument& document)
    : document_(&document), editor_(new QPlainTextEdit), problem_(makeLabel("problem")) {
    editor_->setObjectName("labText");
    editor_->setAccessibleName(tr("The lab's text"));
    editor_->setFont(codeFont());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 6, 6, 6);
    layout->addWidget(editor_, 1);
    layout->addWidget(problem_);
    connect(&document, &LabDocument::changed, this, &TextPanel::showText);
    connect(editor_, &QPlainTextEdit::textChanged, this, &TextPanel::takeText);
}

void TextPanel::showText() {
    if (shown_ != document_->source().text) {
        shown_ = document_->source().text;
        const QSignalBlocker blocker(editor_);
        editor_->setPlainText(qt(shown_));
    }
    problem_->setText(document_->problem());
    problem_->setVisible(!document_->problem().isEmpty());
}

void TextPanel::takeText() {
    // The editor knows one kind of line end. The file keeps its own.
    const bool windowsLines = shown_.find("\r\n") != std::string::npos;
    shown_ = editor_->toPlainText().replace("\n", windowsLines ? "\r\n" : "\n").toStdString();
    document_->editAnything(shown_);
}

} // namespace rankscope::ui
