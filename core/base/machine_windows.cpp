#include "core/base/machine.h"

#include <windows.h>

#include <algorithm>
#include <array>
#include <bit>

namespace rankscope {

int usableCores() {
    DWORD_PTR own = 0;
    DWORD_PTR all = 0;
    ::GetProcessAffinityMask(::GetCurrentProcess(), &own, &all);
    return std::max(std::popcount(own), 1);
}

std::string hostName() {
    std::array<char, 256> name{};
    DWORD size = name.size();
    ::GetComputerNameExA(ComputerNameDnsHostname, name.data(), &size);
    return name.data();
}

} // namespace rankscope
