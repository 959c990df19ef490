#include "channels/links/shm/process_memory.h"

namespace rankscope {

bool canReadProcesses() {
    return false;
}

std::unique_ptr<PeerMemory> memoryOfPeer(const Socket& /*socket*/) {
    return nullptr;
}

} // namespace rankscope
