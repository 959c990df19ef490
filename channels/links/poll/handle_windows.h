// A Descriptor holds a socket or any other handle, of which Windows uses only the low 32 bits.
#pragma once

#include "channels/links/poll/poller.h"

#include <winsock2.h>

namespace rankscope {

/// Windows tells of a failure by null or by -1, depending on the call.
inline Descriptor owning(HANDLE handle) {
    return handle == nullptr ? Descriptor() : Descriptor(HandleToLong(handle));
}

inline HANDLE handleOf(const Descriptor& descriptor) {
    return LongToHandle(descriptor.handle()); // NOLINT(performance-no-int-to-ptr): it points nowhere
}

} // namespace rankscope
