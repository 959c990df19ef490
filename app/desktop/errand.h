// Does what the command line asks of the window, each part when the one before is over.
#pragma once

#include "app/front/run_flags.h"
#include "ui/window/main_window.h"

namespace rankscope {

struct Wishes {
    std::optional<std::string> file;
    bool run = false;
    std::optional<std::string> screenshot;
    std::optional<std::variant<std::int64_t, Filter>> at;
    std::optional<std::int64_t> follow;
    std::vector<View> show;
    RunRequest request;
};

class Errand : public QObject {
public:
    Errand(ui::MainWindow& window, Wishes wishes);

private:
    /// With nobody watching, an error ends the program.
    void fail(const Error& error, const ui::Remedy& remedy = {});
    void afterOpening();
    void afterRun(bool ok);
    void moveCursor();
    void present();
    void photograph();
    /// The views fill in the background, and one piece of that work may start another.
    void whenStill(void (Errand::*next)(), bool stillBefore = false);

    ui::MainWindow* window_;
    ui::Session* session_;
    Wishes wishes_;
    int status_ = 0;
};

} // namespace rankscope
