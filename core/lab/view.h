// The window's views, as a lab's stops and the flag --show name them.
#pragma once

#include "core/base/enum_names.h"

namespace rankscope {

enum class View : std::uint8_t {
    Lab,
    Setup,
    Sequence,
    Traffic,
    Depth,
    Channel,
    Wire,
    Findings,
    Requests,
    States,
    Queues,
    Why,
    Iov,
    Steps,
    Datatypes,
    Text,
    Packets,
    Events,
    Header,
    Breakpoints,
    Source,
    Output,
};
RS_ENUM_NAMES(View, "lab", "setup", "sequence", "traffic", "depth", "channel", "wire", "findings", "requests",
              "states", "queues", "why", "iov", "steps", "datatypes", "text", "packets", "events", "header",
              "breakpoints", "source", "output")

} // namespace rankscope
