#include "channels/links/poll/handle_windows.h"
#include "channels/links/shm/named_memory.h"

namespace rankscope::handover {
namespace {

/// The name lasts as long as a handle does.
Memory map(Descriptor section, std::size_t size) {
    void* view = section ? ::MapViewOfFile(handleOf(section), FILE_MAP_WRITE, 0, 0, size) : nullptr;
    if (view == nullptr) {
        return nullptr;
    }
    return {static_cast<std::byte*>(view), [kept = std::make_shared<Descriptor>(std::move(section))](
                                               std::byte* start) { ::UnmapViewOfFile(start); }};
}

} // namespace

Result<Memory> makeNamed(const std::string& name, std::size_t size) {
    Descriptor section =
        owning(::CreateFileMappingA(handleOf(Descriptor()), nullptr, PAGE_READWRITE,
                                    static_cast<DWORD>(size >> 32U), static_cast<DWORD>(size), name.c_str()));
    if (!section || ::GetLastError() == ERROR_ALREADY_EXISTS) {
        return systemError("make shared memory");
    }
    Memory memory = map(std::move(section), size);
    if (!memory) {
        return unavailable("cannot map shared memory", "Use fewer ranks, or a smaller packet_size.");
    }
    return memory;
}

Memory openNamed(const std::string& name, std::size_t size) {
    return map(owning(::OpenFileMappingA(FILE_MAP_WRITE, FALSE, name.c_str())), size);
}

} // namespace rankscope::handover
