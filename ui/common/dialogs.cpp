#include "ui/common/dialogs.h"

#include "ui/common/widgets.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QProgressBar>
#include <QTimer>
#include <QVBoxLayout>

namespace rankscope::ui {
namespace {

using namespace std::chrono_literals;

/// QProgressDialog would run the event loop from inside each update.
class ProgressDialog : public QDialog {
public:
    ProgressDialog(QWidget* parent, const QString& label, Job job) : QDialog(parent) {
        constexpr int kSteps = 1000;
        setObjectName("progress");
        auto* bar = new QProgressBar;
        bar->setRange(0, kSteps);
        bar->setTextVisible(false);
        bar->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 50);
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
        auto* layout = new QVBoxLayout(this);
        layout->addWidget(makeLabel("label", label));
        layout->addWidget(bar);
        layout->addWidget(buttons);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(this, &QDialog::finished, this, [this] {
            poll_.stop();
            progress_->cancel();
            deleteLater();
        });
        poll_.callOnTimeout(this, [this, bar] {
            bar->setValue(qRound(progress_->share() * kSteps));
            if (!isVisible()) {
                poll_.setInterval(50ms);
                open();
            }
        });
        poll_.start(300ms);
        const auto handOver = [this](const std::function<void()>& ending) {
            if (!progress_->cancelled()) {
                accept();
                ending();
            }
        };
        inBackground(this, jobOf(std::move(job), handOver), progress_);
    }

    ~ProgressDialog() override { progress_->cancel(); }

private:
    std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
    QTimer poll_;
};

} // namespace

QString askForTarget(QWidget* parent, const QString& title, const QString& suggested,
                     const QList<FileKind>& kinds) {
    QStringList filters;
    for (const FileKind& kind : kinds) {
        filters << QString("%1 (*.%2)").arg(kind.title, kind.suffix);
    }
    QFileDialog dialog(parent, title, QFileInfo(suggested).path(), filters.join(";;"));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(kinds.first().suffix);
    dialog.selectFile(QFileInfo(suggested).fileName() + "." + kinds.first().suffix);
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, [&](const QString& filter) {
        dialog.setDefaultSuffix(kinds.value(filters.indexOf(filter)).suffix);
    });
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

void withProgress(QWidget* parent, const QString& label, Job job) {
    new ProgressDialog(parent, label, std::move(job));
}

} // namespace rankscope::ui
