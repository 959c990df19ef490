// What a step can do.
#pragma once

#include "core/events/vocabulary.h"

namespace rankscope {

enum class Op : std::uint8_t {
    Send,
    Ssend,
    Rsend,
    Isend,
    Issend,
    Recv,
    Irecv,
    Sendrecv,
    Probe,
    Wait,
    Waitany,
    Cancel,
    Barrier,
    Sleep,
    Compute,
    Test,       ///< of a program: a test or non-blocking probe that has found something
    Collective, ///< of a program
};
RS_ENUM_NAMES(Op, "send", "ssend", "rsend", "isend", "issend", "recv", "irecv", "sendrecv", "probe", "wait",
              "waitany", "cancel", "barrier", "sleep", "compute", "test", "collective")

/// Those that a lab can name.
inline constexpr std::span kLabOps = std::span(kNames<Op>).first<static_cast<std::size_t>(Op::Test)>();

constexpr bool sends(Op op) {
    return op <= Op::Issend || op == Op::Sendrecv;
}

constexpr bool receivesOrProbes(Op op) {
    return op >= Op::Recv && op <= Op::Probe;
}

constexpr bool beginsRequests(Op op) {
    return sends(op) || receivesOrProbes(op);
}

constexpr bool isNonBlocking(Op op) {
    return op == Op::Isend || op == Op::Issend || op == Op::Irecv;
}

constexpr bool namesRequests(Op op) {
    return op == Op::Wait || op == Op::Waitany || op == Op::Cancel;
}

constexpr bool takesTime(Op op) {
    return op == Op::Sleep || op == Op::Compute;
}

constexpr SendMode sendModeOf(Op op) {
    if (op == Op::Ssend || op == Op::Issend) {
        return SendMode::Synchronous;
    }
    return op == Op::Rsend ? SendMode::Ready : SendMode::Standard;
}

} // namespace rankscope
