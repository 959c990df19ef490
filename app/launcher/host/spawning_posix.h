// What each way of starting a child needs on a POSIX system.
#pragma once

#include "channels/links/poll/poller.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace rankscope {

struct Pipe {
    Descriptor out;
    Descriptor in;
};

/// Both ends are closed by an exec.
inline Result<Pipe> makePipe() {
    std::array<int, 2> ends{};
#ifdef __APPLE__
    if (::pipe(ends.data()) != 0 || ::fcntl(ends[0], F_SETFD, FD_CLOEXEC) != 0 ||
        ::fcntl(ends[1], F_SETFD, FD_CLOEXEC) != 0) {
#else
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
#endif
        return systemError("make a pipe to a new process");
    }
    return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Ends with a null pointer, and is valid as long as `texts` is.
inline std::vector<char*> pointersTo(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

} // namespace rankscope
