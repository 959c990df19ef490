#include "ui/window/file_actions.h"

#include "core/report/lab_info.h"
#include "resources/lessons.h"
#include "ui/common/widgets.h"
#include "ui/model/background.h"

#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QToolBar>
#include <QToolButton>

namespace rankscope::ui {
namespace {

struct Opened {
    LabSource lab;
    std::shared_ptr<const Recording> recording;
};

Result<Opened> read(const Services& services, const QString& name, const Overrides& overrides) {
    if (services.holdsEvents(name.toStdU16String())) {
        RS_ASSIGN(std::shared_ptr<const Recording> recording,
                  services.openEvents(name.toStdU16String(), nullptr));
        return Opened{recording->info().labText.empty() ? LabSource{} : labSourceOf(recording->info()),
                      recording};
    }
    RS_ASSIGN(std::string text, services.loadLabText(name.toStdString()));
    return Opened{{std::move(text), overrides}};
}

QToolButton* addMenuButton(QToolBar& bar, QMenu& menu, const QString& name) {
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setText(menu.title().remove('&') + "  ▾");
    button->setMenu(&menu);
    button->setPopupMode(QToolButton::InstantPopup);
    bar.addWidget(button);
    return button;
}

} // namespace

FileActions::FileActions(const Services& services, LabDocument& document, Playback& playback, QWidget& window)
    : services_(services), document_(&document), playback_(&playback), window_(&window) {}

void FileActions::addTo(QMenu& menu, QToolBar& bar) {
    const auto unlessEdited = [this](const std::function<void()>& act) {
        return [this, act] {
            if (mayDiscard()) {
                act();
            }
        };
    };
    const auto onBar = [&](QAction* action, const char* name) {
        bar.addAction(action);
        bar.widgetForAction(action)->setObjectName(name);
    };
    menu.addAction(tr("&New lab"), QKeySequence::New, this, unlessEdited([this] { newLab(); }));
    QMenu* lessonMenu = menu.addMenu(tr("&Lessons"));
    for (const Lesson& lesson : lessons()) {
        const Result<Lab> lab = readLab({std::string(lesson.text)});
        lessonMenu->addAction(
            qt(lab ? lab->name : lesson.name), this,
            unlessEdited([this, name = qt(kLessonPrefix) + qt(lesson.name)] { open(name); }));
    }
    addMenuButton(bar, *lessonMenu, "lessonsButton");
    onBar(menu.addAction(tr("&Open…"), QKeySequence::Open, this, unlessEdited([this] { askToOpen(); })),
          "openButton");
    onBar(menu.addAction(tr("&Save"), QKeySequence::Save, this, [this] { save(false); }), "saveButton");
    menu.addAction(tr("Save &as…"), QKeySequence::SaveAs, this, [this] { save(true); });

    QMenu* exportMenu = menu.addMenu(tr("&Export"));
    exportMenu->addAction(tr("Export &capture…"), Qt::CTRL | Qt::Key_E, this, &FileActions::exportCapture);
    exportMenu->addAction(tr("Save &recording…"), this, &FileActions::saveRecording);
    QToolButton* exportButton = addMenuButton(bar, *exportMenu, "exportButton");
    connect(playback_, &Playback::recordingChanged, this, [this, exportMenu, exportButton] {
        exportButton->setEnabled(playback_->recording() != nullptr);
        for (QAction* action : exportMenu->actions()) {
            action->setEnabled(exportButton->isEnabled());
        }
    });
}

void FileActions::newLab(const Overrides& overrides) {
    name_ = "lab";
    document_->reset({resource("new-lab.toml").toStdString(), overrides}, {});
    playback_->showRecording(nullptr);
}

void FileActions::askToOpen() {
    const QString path = QFileDialog::getOpenFileName(
        window_, tr("Open"), QFileInfo(document_->path()).path(),
        tr("Labs, recordings and captures (*.toml *.rsc *.pcap *.pcapng);;All files (*)"));
    if (!path.isEmpty()) {
        open(path);
    }
}

void FileActions::open(const QString& name, const Overrides& overrides) {
    inBackground(
        this, [services = services_, name, overrides] { return read(services, name, overrides); },
        [this, name](Result<Opened> result) {
            if (!result) {
                emit failed(result.error());
                return;
            }
            const bool lesson = name.startsWith(qt(kLessonPrefix));
            name_ = lesson ? name.mid(std::ssize(kLessonPrefix)) : QFileInfo(name).completeBaseName();
            document_->reset(std::move(result->lab), lesson || result->recording ? QString() : name);
            playback_->showRecording(result->recording);
            emit opened();
        });
}

bool FileActions::mayDiscard() {
    if (!document_->modified()) {
        return true;
    }
    const QMessageBox::StandardButton answer = QMessageBox::question(
        window_, tr("Rankscope"), tr("Save the changes to this lab?"),
        QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(false));
}

QString FileActions::askForTarget(const QString& title, const QString& kind, const QString& suffix) {
    QFileDialog dialog(window_, title, QFileInfo(document_->path()).path(),
                       QString("%1 (*.%2)").arg(kind, suffix));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(suffix);
    dialog.selectFile(name_ + "." + suffix);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

bool FileActions::save(bool askForName) {
    const QString path = askForName || document_->path().isEmpty()
                             ? askForTarget(tr("Save the lab"), tr("Labs"), "toml")
                             : document_->path();
    if (path.isEmpty()) {
        return false;
    }
    const Result<> saved = document_->saveAs(path);
    if (!saved) {
        emit failed(saved.error());
    }
    return saved.has_value();
}

void FileActions::exportCapture() {
    const QString path = askForTarget(tr("Export a capture"), tr("Captures"), "pcap");
    if (path.isEmpty()) {
        return;
    }
    inBackground(
        this,
        [write = services_.exportPcap, recording = playback_->recording(), path] {
            return write(recording, path.toStdU16String(), nullptr);
        },
        [this, path](const Result<std::int64_t>& packets) {
            if (packets) {
                emit exported(tr("Exported %1 to %2.").arg(qt(counted(*packets, "packet")), path));
            } else {
                emit failed(packets.error());
            }
        });
}

void FileActions::saveRecording() {
    const QString path = askForTarget(tr("Save the recording"), tr("Recordings"), "rsc");
    if (path.isEmpty()) {
        return;
    }
    inBackground(
        this, [recording = playback_->recording(), path] { return recording->saveAs(path.toStdU16String()); },
        [this, path](const Result<>& saved) {
            if (saved) {
                emit exported(tr("Saved the recording as %1.").arg(path));
            } else {
                emit failed(saved.error());
            }
        });
}

} // namespace rankscope::ui
