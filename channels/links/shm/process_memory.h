// Reading the memory of another process of this machine.
#pragma once

#include "channels/links/tcp/socket.h"
#include "core/base/peer_memory.h"

#include <memory>

namespace rankscope {

/// Whether this kind of system has a call for it.
bool canReadProcesses();

/// Of the process at the other end of a local socket. Null if there is no such call.
std::unique_ptr<PeerMemory> memoryOfPeer(const Socket& socket);

} // namespace rankscope
