#include "app/host/guard.h"

#include "app/host/rank_command.h"

#include <iostream>

namespace rankscope {

Result<Guard> Guard::start(Poller& poller) {
    Guard guard;
    RS_ASSIGN(guard.process_, ChildProcess::start({.program = programBeside(kRankProgram),
                                                   .words = {kRankProgram, kRole},
                                                   .input = Input::Piped},
                                                  poller));
    return guard;
}

Result<std::unique_ptr<ChildProcess>> Guard::startChild(Command command, Poller& poller) {
    RS_ASSIGN(std::unique_ptr<ChildProcess> child, ChildProcess::start(std::move(command), poller));
    const std::string line = std::to_string(child->id()) + '\n';
    if (!process_->input || process_->input->write(line) != line.size()) {
        return systemError("have a process guarded");
    }
    return child;
}

void Guard::stand() {
    std::vector<int> ids;
    for (int id = 0; std::cin >> id;) {
        ids.push_back(id);
    }
    std::ranges::for_each(ids, killGroup);
}

} // namespace rankscope
