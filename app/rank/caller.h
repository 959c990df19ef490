#pragma once

#include <cstdint>

namespace rankscope {

struct PythonFrame;

/// A call of the program to MPI, for as long as that lasts.
struct Caller {
    const char* function = "";
    const void* address = nullptr; ///< that it returns to
    const void* stack = nullptr;   ///< the caller's stack pointer, or null
    const void* frame = nullptr;   ///< the caller's frame pointer register, whatever that holds
    /// The outermost, if Python code has led to the call. The library looks it up on entry.
    mutable const PythonFrame* python = nullptr;
    const std::intptr_t* arguments =
        nullptr; ///< the value or address of each that the library's function gets
};

} // namespace rankscope
