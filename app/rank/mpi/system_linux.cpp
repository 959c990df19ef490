#include "app/rank/loader/library_names.h"
#include "app/rank/mpi/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#include <climits>
#include <fstream>

namespace rankscope::mpi {

namespace {

/// dladdr() would also search for a symbol, which takes a millisecond in a large library.
const link_map* moduleOf(const void* address) {
    dl_find_object found{};
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it only compares the address
    return ::_dl_find_object(const_cast<void*>(address), &found) == 0 ? found.dlfo_link_map : nullptr;
}

std::string_view moduleNameOf(const void* address) {
    const link_map* const map = moduleOf(address);
    return fileNameOf(map != nullptr ? map->l_name : "");
}

struct Unwinding {
    CapturedStack* stack;
    bool pastHandler;
};

_Unwind_Reason_Code noteFrame(_Unwind_Context* context, void* state) {
    auto& [stack, pastHandler] = *static_cast<Unwinding*>(state);
    int interrupted = 0;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers
    const auto* const address = reinterpret_cast<const std::byte*>(_Unwind_GetIPInfo(context, &interrupted));
    pastHandler = pastHandler || interrupted != 0;
    if (!pastHandler || address == nullptr) {
        return _URC_NO_REASON;
    }
    if (isInThisLibrary(address)) {
        stack->size = 0; // the program's call to MPI is where it can be mended
    } else if (!isInCLibrary(address) && !moduleNameOf(address).starts_with("libasan.")) {
        stack->addresses[stack->size++] = interrupted != 0 ? address : address - 1;
    }
    return stack->size < stack->addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

} // namespace

void captureStack(CapturedStack& stack, bool inHandler) {
    stack.size = 0;
    Unwinding state{&stack, !inHandler};
    _Unwind_Backtrace(noteFrame, &state);
}

bool isMapped(std::uintptr_t first, std::size_t bytes) {
    const std::uintptr_t lead = first % ::getpagesize();
    const int error = errno;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address need not be that of anything
    const bool mapped = ::msync(reinterpret_cast<void*>(first - lead), lead + bytes, MS_ASYNC) == 0;
    errno = error;
    return mapped;
}

void locate(const void* address, control::CodeAddress& found) {
    const link_map* const map = moduleOf(address);
    std::array<char, PATH_MAX> path{};
    if (map != nullptr &&
        ::realpath(*map->l_name != '\0' ? map->l_name : "/proc/self/exe", path.data()) == nullptr) {
        path.front() = '\0';
    }
    found.module.assign(path.data());
    found.offset = reinterpret_cast<std::uintptr_t>(address) - (map != nullptr ? map->l_addr : 0);
}

bool isInCLibrary(const void* address) {
    return moduleNameOf(address).starts_with("libc.so");
}

bool isInFortranLibrary(const void* address) {
    return moduleNameOf(address).starts_with("libgfortran");
}

bool isInThisLibrary(const void* address) {
    const std::string_view name = moduleNameOf(address);
    return name.starts_with(kOwnPrefix) || knownMpiLibrary(name) != nullptr;
}

bool areInOneModule(const void* a, const void* b) {
    return moduleOf(a) == moduleOf(b);
}

void* findSymbol(const char* name) {
    return ::dlsym(RTLD_DEFAULT, name);
}

void keepFromForks(int descriptor) {
    static const int kDescriptor = descriptor;
    // Closing it would let the child's next file take its number.
    ::pthread_atfork(nullptr, nullptr, [] {
        const int nothing = ::open("/dev/null", O_RDWR | O_CLOEXEC);
        ::dup3(nothing, kDescriptor, O_CLOEXEC);
        ::close(nothing);
    });
}

std::vector<std::string> commandLine() {
    std::vector<std::string> words;
    std::ifstream file("/proc/self/cmdline");
    for (std::string word; std::getline(file, word, '\0');) {
        words.push_back(word);
    }
    return words;
}

} // namespace rankscope::mpi
