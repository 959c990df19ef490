#include "ui/lab/setup_panel.h"

#include "ui/common/widgets.h"
#include "ui/lab/transfer_form.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QSpinBox>

namespace rankscope::ui {

SetupPanel::SetupPanel(LabDocument& document)
    : document_(&document),
      problem_(makeLabel("problem")),
      ranks_(new QSpinBox),
      channel_(new QComboBox),
      tuning_(new QFormLayout) {
    ranks_->setObjectName("ranks");
    ranks_->setRange(1, limits::kRanks);
    channel_->setObjectName("channel");
    for (const std::string_view name : kNames<ChannelKind>) {
        channel_->addItem(qt(name));
    }
    auto* top = new QFormLayout;
    top->addRow(tr("Ranks"), ranks_);
    top->addRow(tr("Channel"), channel_);
    for (const TuningKey& key : tuningKeys()) {
        if (!std::holds_alternative<Preset Tuning::*>(key.member)) {
            QWidget* field = makeTuningField(key);
            field->setObjectName(qt(key.name));
            field->setToolTip(qt(key.meaning));
            tuning_->addRow(qt(key.name), field);
            tuning_->labelForField(field)->setFont(codeFont());
            tuning_->labelForField(field)->setToolTip(qt(key.meaning));
            tuningFields_.emplace_back(&key, field);
        }
    }

    auto* page = new QWidget;
    auto* fields = new QVBoxLayout(page);
    fields->addLayout(top);
    fields->addWidget(makeLabel("heading", tr("TRANSFERS")));
    fields->addWidget(new TransferForm(document));
    fields->addWidget(makeLabel("heading", tr("TUNING")));
    fields->addLayout(tuning_);
    fields->addStretch();
    // Below the form, so that a field does not move while it is typed into.
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(1, 1, 1, 4);
    layout->addWidget(scrolling(page), 1);
    layout->addWidget(problem_);

    connect(&document, &LabDocument::changed, this, &SetupPanel::showLab);
    connect(ranks_, &QSpinBox::valueChanged, this, [this](int ranks) {
        const QScopedValueRollback<const QWidget*> typing(typedInto_, ranks_);
        document_->setRanks(ranks);
    });
    connect(channel_, &QComboBox::activated, this,
            [this](int index) { document_->setChannel(static_cast<ChannelKind>(index)); });
}

QWidget* SetupPanel::makeTuningField(const TuningKey& key) {
    if (std::holds_alternative<bool Tuning::*>(key.member)) {
        auto* box = new QCheckBox;
        connect(box, &QCheckBox::clicked, this,
                [this, &key](bool on) { document_->setTuning(key.name, on ? "true" : "false"); });
        return box;
    }
    auto* field = new QLineEdit;
    connect(field, &QLineEdit::textEdited, this, [this, field, &key](const QString& text) {
        const QScopedValueRollback<const QWidget*> typing(typedInto_, field);
        const std::string value = text.trimmed().toStdString();
        document_->setTuning(key.name, value.empty() ? std::nullopt : std::optional(value));
    });
    return field;
}

void SetupPanel::showLab() {
    problem_->setText(document_->problem());
    problem_->setVisible(!document_->problem().isEmpty());
    if (const std::shared_ptr<const Lab> lab = document_->lab()) {
        if (typedInto_ != ranks_) {
            const QSignalBlocker blocker(ranks_);
            ranks_->setValue(lab->ranks());
        }
        channel_->setCurrentIndex(static_cast<int>(lab->channel));
        showTuning(*lab);
    }
}

void SetupPanel::showTuning(const Lab& lab) {
    const Tuning defaults = defaultTuning(lab.channel);
    for (const auto& [key, field] : tuningFields_) {
        tuning_->setRowVisible(field, key->usedBy(lab.channel));
        if (auto* box = qobject_cast<QCheckBox*>(field)) {
            box->setChecked(key->value(lab.tuning) == TuningValue(true));
        } else if (auto* line = qobject_cast<QLineEdit*>(field); line != typedInto_) {
            line->setPlaceholderText(qt(key->text(defaults)));
            line->setText(key->value(lab.tuning) == key->value(defaults) ? QString()
                                                                         : qt(key->text(lab.tuning)));
        }
    }
}

} // namespace rankscope::ui
