// Lets a view that is out of sight skip its updates, and catch up when it is shown.
#pragma once

#include <QEvent>
#include <QWidget>

namespace rankscope::ui {

class Refresher : public QObject {
public:
    Refresher(QWidget* view, std::function<void()> refresh)
        : QObject(view), view_(view), refresh_(std::move(refresh)) {
        view->installEventFilter(this);
    }

    template <class Sender, class Signal>
    Refresher& on(const Sender& sender, Signal signal) {
        connect(&sender, signal, this, &Refresher::ask);
        return *this;
    }

    void ask() {
        due_ = !view_->isVisible();
        if (!due_) {
            refresh_();
        }
    }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Show && std::exchange(due_, false)) {
            refresh_();
        }
        return false;
    }

private:
    QWidget* view_;
    std::function<void()> refresh_;
    bool due_ = true;
};

/// `refresh` runs when the view is first shown, and after the signals given to on().
inline Refresher& whileShown(QWidget* view, std::function<void()> refresh) {
    return *new Refresher(view, std::move(refresh));
}

} // namespace rankscope::ui
