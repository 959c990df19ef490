#include "ui/window/manual.h"

#include "ui/common/theme.h"

#include <QBoxLayout>
#include <QCoreApplication>
#include <QDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QShortcut>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

namespace rankscope::ui {
namespace {

struct Manual {
    Q_DECLARE_TR_FUNCTIONS(Manual)
};

constexpr int kColumns = 56;

QUrl urlOf(const QString& page) {
    return {"qrc:/manual/" + page};
}

/// The name by which links lead to a heading, as on the sites that show Markdown.
QString anchorOf(const QString& heading) {
    return heading.toLower().remove(QRegularExpression(R"([^\w -])")).replace(' ', '-');
}

class Browser : public QTextBrowser {
public:
    Browser() { connect(this, &QTextBrowser::sourceChanged, this, &Browser::dress); }

protected:
    void doSetSource(const QUrl& url, QTextDocument::ResourceType type) override {
        QTextBrowser::doSetSource(url, type);
        scrollToAnchor(url.fragment());
    }

private:
    /// Qt's Markdown gives headings no anchors, pictures their full size, and tables no room.
    void dress() {
        QTextCursor change(document());
        change.beginEditBlock();
        for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
            for (const auto& [start, length, format] : block.textFormats()) {
                change.setPosition(block.position() + start);
                change.setPosition(block.position() + start + length, QTextCursor::KeepAnchor);
                change.mergeCharFormat(changesTo(format, block));
            }
            if (QTextBlockFormat spaced; block.blockFormat().headingLevel() > 0) {
                spaced.setTopMargin(fontMetrics().height());
                QTextCursor(block).mergeBlockFormat(spaced);
            }
        }
        for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
            if (auto* table = qobject_cast<QTextTable*>(frame)) {
                QTextTableFormat format = table->format();
                format.setBorderCollapse(true);
                format.setBorder(1);
                format.setBorderBrush(colour(Ink::Line));
                format.setCellPadding(4);
                table->setFormat(format);
            }
        }
        change.endEditBlock();
    }

    [[nodiscard]] QTextCharFormat changesTo(const QTextCharFormat& format, const QTextBlock& block) const {
        QTextCharFormat changes;
        if (format.isImageFormat()) {
            changes.setProperty(QTextFormat::ImageWidth, (kColumns - 4.0) * fontMetrics().height());
        } else if (block.blockFormat().headingLevel() > 0) {
            changes.setAnchor(true);
            changes.setAnchorNames({anchorOf(block.text())});
        } else if (format.isAnchor()) {
            changes.setForeground(colour(Ink::Send));
        }
        return changes;
    }
};

} // namespace

void showManual(QWidget& parent, const QString& page) {
    auto* dialog = new QDialog(&parent);
    dialog->setObjectName("manual");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(Manual::tr("Rankscope's manual"));
    auto* text = new Browser;
    text->setAccessibleName(dialog->windowTitle());
    text->setOpenExternalLinks(true);
    text->document()->setDocumentMargin(dialog->fontMetrics().height());
    auto* back = new QPushButton(Manual::tr("&Back"));
    auto* contents = new QPushButton(Manual::tr("&Contents"));
    auto* search = new QLineEdit;
    search->setPlaceholderText(Manual::tr("Find on this page"));
    search->setAccessibleName(search->placeholderText());

    auto* row = new QHBoxLayout;
    for (QPushButton* button : {back, contents}) {
        button->setAutoDefault(false);
        row->addWidget(button);
    }
    row->addWidget(search);
    auto* layout = new QVBoxLayout(dialog);
    layout->addLayout(row);
    layout->addWidget(text);

    QObject::connect(text, &QTextBrowser::backwardAvailable, back, &QPushButton::setEnabled);
    QObject::connect(back, &QPushButton::clicked, text, &QTextBrowser::backward);
    QObject::connect(contents, &QPushButton::clicked, text,
                     [text] { text->setSource(urlOf("README.md#manual")); });
    QObject::connect(search, &QLineEdit::returnPressed, text, [text, search] {
        if (!text->find(search->text())) {
            text->moveCursor(QTextCursor::Start);
            text->find(search->text());
        }
    });
    new QShortcut(QKeySequence::Find, dialog, search, [search] { search->setFocus(); });

    dialog->resize(QSize(kColumns + 2, 42) * dialog->fontMetrics().height());
    dialog->show();
    text->setSource(urlOf(page));
    text->setFocus();
}

} // namespace rankscope::ui
