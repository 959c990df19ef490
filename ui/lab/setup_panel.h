// Sets up a lab without TOML: its ranks, channel, transfers and tuning.
#pragma once

#include "core/lab/tuning_keys.h"
#include "ui/model/lab_document.h"

#include <QWidget>

class QComboBox;
class QFormLayout;
class QLabel;
class QSpinBox;

namespace rankscope::ui {

class SetupPanel : public QWidget {
    Q_OBJECT

public:
    explicit SetupPanel(LabDocument& document);

private:
    QWidget* makeTuningField(const TuningKey& key);
    void showLab();
    void showTuning(const Lab& lab);

    LabDocument* document_;
    QLabel* problem_;
    QSpinBox* ranks_;
    QComboBox* channel_;
    QFormLayout* tuning_;
    std::vector<std::pair<const TuningKey*, QWidget*>> tuningFields_;
    const QWidget* typedInto_ = nullptr; ///< while its change is being made
};

} // namespace rankscope::ui
