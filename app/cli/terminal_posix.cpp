#include "app/cli/terminal.h"

#include <unistd.h>

namespace rankscope::cli {

void prepareTerminal() {}

bool isTerminal(std::FILE* stream) {
    return ::isatty(::fileno(stream)) == 1;
}

} // namespace rankscope::cli
