#include "ui/program/program_dialog.h"

#include "ui/common/widgets.h"

#include <QCoreApplication>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>
#include <QSpinBox>

namespace rankscope::ui {
namespace {

/// As QProcess::splitCommand reads it back.
QString quoted(QString word) {
    word.replace('"', QString(3, '"'));
    return word.contains(' ') ? '"' + word + '"' : word;
}

class ProgramDialog : public QDialog {
    Q_DECLARE_TR_FUNCTIONS(ProgramDialog)

public:
    ProgramDialog(QWidget* parent, const Overrides& usual) : QDialog(parent) {
        setObjectName("programDialog");
        setWindowTitle(tr("Run program"));
        QStringList words;
        std::ranges::transform(usual.program, std::back_inserter(words), qt);
        program_->setObjectName("program");
        program_->setText(words.isEmpty() ? QString() : words.takeFirst());
        program_->setMinimumWidth(fontMetrics().height() * 22);
        std::ranges::transform(words, words.begin(), quoted);
        arguments_->setObjectName("arguments");
        arguments_->setText(words.join(' '));
        folder_->setObjectName("folder");
        folder_->setText(qt(usual.folder));
        folder_->setPlaceholderText(tr("the program's own"));
        ranks_->setObjectName("programRanks");
        ranks_->setRange(1, limits::kRanks);
        ranks_->setValue(qt(usual.ranks.value_or("4")).toInt());

        auto* choice = new QHBoxLayout;
        choice->addWidget(program_);
        QPushButton* browse = makeButton("browse", tr("Browse…"), [this] {
            if (const QString path = QFileDialog::getOpenFileName(this, tr("Program"), program_->text());
                !path.isEmpty()) {
                program_->setText(path);
            }
        });
        browse->setAutoDefault(false);
        choice->addWidget(browse);
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
        QPushButton* run = buttons->addButton(tr("Run"), QDialogButtonBox::AcceptRole);
        run->setObjectName("startProgram");
        run->setDefault(true);
        run->setEnabled(!program_->text().isEmpty());
        connect(program_, &QLineEdit::textChanged, run,
                [run](const QString& text) { run->setEnabled(!text.trimmed().isEmpty()); });
        connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

        auto* form = new QFormLayout(this);
        form->addRow(makeLabel("note", tr("A C or C++ program that was built with MPICH or rankscope-mpicc. "
                                          "With -g, its source is shown.")));
        form->addRow(tr("Program"), choice);
        program_->setAccessibleName(tr("Program"));
        form->addRow(tr("&Arguments"), arguments_);
        form->addRow(tr("&Folder"), folder_);
        form->addRow(tr("Ra&nks"), ranks_);
        form->addRow(buttons);
    }

    void fill(Overrides& overrides) const {
        const QString typed = program_->text().trimmed();
        const QFileInfo file(QDir(folder_->text()).filePath(typed));
        overrides.program = {(file.exists() ? file.absoluteFilePath() : typed).toStdString()};
        std::ranges::transform(QProcess::splitCommand(arguments_->text()),
                               std::back_inserter(overrides.program), &QString::toStdString);
        overrides.folder =
            (folder_->text().isEmpty() && file.exists() ? file.absolutePath() : folder_->text())
                .toStdString();
        overrides.ranks = std::to_string(ranks_->value());
    }

private:
    QLineEdit* program_ = new QLineEdit;
    QLineEdit* arguments_ = new QLineEdit;
    QLineEdit* folder_ = new QLineEdit;
    QSpinBox* ranks_ = new QSpinBox;
};

} // namespace

std::optional<Overrides> askForProgram(QWidget* parent, Overrides usual) {
    ProgramDialog dialog(parent, usual);
    if (dialog.exec() != QDialog::Accepted) {
        return std::nullopt;
    }
    dialog.fill(usual);
    return usual;
}

} // namespace rankscope::ui
