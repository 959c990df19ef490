#include "channels/links/poll/poller.h"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <span>
#include <system_error>

namespace rankscope {
namespace {

Result<> waitForAny(std::span<Watch* const> watches, std::chrono::nanoseconds timeout) {
    thread_local std::vector<pollfd> polled;
    polled.clear();
    for (const Watch* watch : watches) {
        const auto wanted =
            static_cast<short>((watch->readable ? 0 : POLLIN) | (watch->writable ? 0 : POLLOUT));
        polled.push_back({wanted != 0 ? watch->handle() : -1, wanted, 0});
    }
    const std::int64_t milliseconds = std::chrono::ceil<std::chrono::milliseconds>(timeout).count();
    if (::poll(polled.data(), polled.size(),
               static_cast<int>(std::clamp<std::int64_t>(milliseconds, 0, INT_MAX))) < 0 &&
        errno != EINTR) {
        return systemError("wait for the other ranks");
    }
    for (std::size_t index = 0; index < watches.size(); ++index) {
        // After an error both calls are worth making, because either reports it.
        watches[index]->readable |= (polled[index].revents & (POLLIN | POLLERR | POLLHUP)) != 0;
        watches[index]->writable |= (polled[index].revents & (POLLOUT | POLLERR | POLLHUP)) != 0;
    }
    return {};
}

} // namespace

Descriptor::~Descriptor() {
    if (*this) {
        ::close(handle_);
    }
}

ErrorValue systemError(std::string_view action) {
    const int code = errno;
    return unavailable(fmt::format("cannot {}: {}", action, std::generic_category().message(code)),
                       code == EMFILE ? "Raise the limit on open files with ulimit -n, or use fewer ranks."
                                      : "");
}

bool shouldRetry() {
    return errno == EAGAIN || errno == EINTR;
}

Result<> Poller::wait(std::chrono::nanoseconds timeout) {
    for (auto doorbell = doorbells_.begin(); doorbell != doorbells_.end() && timeout.count() > 0;
         ++doorbell) {
        timeout = std::min(timeout, (*doorbell)->arm());
    }
    return waitForAny(watches_, timeout);
}

Result<> Watch::wait(std::chrono::nanoseconds timeout) {
    Watch* const self = this;
    return waitForAny({&self, 1}, timeout);
}

} // namespace rankscope
