// All that one window has open. The views keep nothing that matters of their own, so they can be made anew.
#pragma once

#include "ui/model/runner.h"
#include "ui/model/timeline.h"

namespace rankscope::ui {

class Session : public QObject {
    Q_OBJECT

public:
    Session(const Services& given, const RunOptions& options)
        : services(given), timeline(playback), runner(given, options, document, playback) {
        connect(&playback, &Playback::failed, this, &Session::failed);
        connect(&runner, &Runner::failed, this, &Session::failed);
    }

    Services services;
    LabDocument document;
    Playback playback;
    Timeline timeline;
    Runner runner;

    /// The type and the count that have been typed into the builder.
    std::optional<std::pair<QString, QString>> typeInHand;

signals:
    /// For the status bar.
    void announced(const QString& message);
    void failed(const rankscope::Error& error);
    void viewWanted(rankscope::View view);
};

} // namespace rankscope::ui
