#include "ui/model/lab_document.h"

#include "core/base/files.h"
#include "core/lab/lab_editor.h"

namespace rankscope::ui {

void LabDocument::reset(LabSource source, const QString& path) {
    source_ = std::move(source);
    path_ = path;
    savedText_ = source_.text;
    lastGood_.reset();
    stepsKnown_ = false;
    read();
}

void LabDocument::read() {
    Result<Lab> lab = readLab(source_);
    if (lab) {
        lastGood_ = std::make_shared<const Lab>(std::move(*lab));
        stepsKnown_ = true;
        problem_.clear();
    } else if (source_.text.empty()) {
        lastGood_.reset();
        problem_.clear();
    } else {
        const Error& error = lab.error();
        problem_ = QString::fromStdString(describe(error));
        if (error.offset) {
            problem_ = tr("Line %1: %2").arg(lineAt(source_.text, *error.offset)).arg(problem_);
        }
    }
    emit changed();
}

void LabDocument::editAnything(const Result<std::string>& text) {
    stepsKnown_ = stepsKnown_ && !text;
    editKeys(text);
}

void LabDocument::editKeys(const Result<std::string>& text) {
    if (text) {
        source_.text = *text;
        read();
    } else {
        problem_ = QString::fromStdString(describe(text.error()));
        emit changed();
    }
}

void LabDocument::setRanks(Rank ranks) {
    source_.overrides.ranks.reset();
    editKeys(setTopLevelKey(source_.text, "ranks", std::to_string(ranks)));
}

void LabDocument::setChannel(ChannelKind channel) {
    source_.overrides.channel.reset();
    editKeys(setTopLevelKey(source_.text, "channel", std::string(nameOf(channel))));
}

void LabDocument::setTuning(std::string_view key, const std::optional<std::string>& value) {
    std::erase_if(source_.overrides.tuning,
                  [key](const auto& assignment) { return assignment.first == key; });
    editKeys(setTableKey(source_.text, "tuning", key, value));
}

Result<> LabDocument::saveAs(const QString& path) {
    RS_ASSIGN(const std::string text, withOverrides(source_));
    RS_TRY(writeFile(path.toStdU16String(), text));
    path_ = path;
    savedText_ = text;
    source_ = {text};
    read();
    return {};
}

} // namespace rankscope::ui
