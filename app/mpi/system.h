// What the library asks of the system that it is loaded into.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace rankscope::mpi {

struct CodeAddress {
    std::string module;       ///< the path of the program or library
    std::uint64_t offset = 0; ///< as its debug information counts
};

CodeAddress locate(const void* address);

/// Whether the program or one of its libraries defines it.
bool hasSymbol(const char* name);

/// It takes none of the program's signals, and nobody waits for it.
void startQuietThread(std::function<void()> work);

/// False if the system has no way for one thread to put a memory fence into all others of its process.
bool prepareToFenceThreads();
void fenceAllThreads();

/// The words that the process was started with.
std::vector<std::string> commandLine();

} // namespace rankscope::mpi
