// The lab's text, in step with the forms.
#pragma once

#include "ui/model/lab_document.h"

#include <QWidget>

class QLabel;
class QPlainTextEdit;

namespace rankscope::ui {

class TextPanel : public QWidget {
    Q_OBJECT

public:
    explicit TextPanel(LabDocument& document);

private:
    void showText();
    void takeText();

    LabDocument* document_;
    QPlainTextEdit* editor_;
    QLabel* problem_;
    std::string shown_;
};

} // namespace rankscope::ui
