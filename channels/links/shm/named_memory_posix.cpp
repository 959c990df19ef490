#include "channels/links/shm/named_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace rankscope::handover {
namespace {

Memory map(const Descriptor& file, const std::string& path, std::size_t size) {
    void* mapped = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.handle(), 0);
    if (mapped == MAP_FAILED) {
        return nullptr;
    }
    return {static_cast<std::byte*>(mapped), [path, size](std::byte* start) {
                ::munmap(start, size);
                ::shm_unlink(path.c_str());
            }};
}

} // namespace

Result<Memory> makeNamed(const std::string& name, std::size_t size) {
    const std::string path = '/' + name;
    const Descriptor file(::shm_open(path.c_str(), O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR));
    if (!file) {
        return systemError("make shared memory");
    }
    Memory memory =
        ::ftruncate(file.handle(), static_cast<off_t>(size)) == 0 ? map(file, path, size) : nullptr;
    if (!memory) {
        ErrorValue error = systemError("map shared memory");
        ::shm_unlink(path.c_str());
        return error;
    }
    return memory;
}

Memory openNamed(const std::string& name, std::size_t size) {
    const std::string path = '/' + name;
    const Descriptor file(::shm_open(path.c_str(), O_RDWR, 0));
    // The size may be rounded up to whole pages.
    if (struct stat status{}; !file || ::fstat(file.handle(), &status) != 0 || status.st_uid != ::geteuid() ||
                              std::cmp_less(status.st_size, size)) {
        return nullptr;
    }
    ::shm_unlink(path.c_str()); // so that a killed run leaves nothing behind
    return map(file, path, size);
}

} // namespace rankscope::handover
