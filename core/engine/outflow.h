// IOV loading on the sending side.
#pragma once

#include "core/engine/flow.h"

namespace rankscope {

class Outflow : public Flow {
public:
    using Flow::Flow;

    /// Makes the first load, unless the message is empty.
    void begin(Request& send);

    /// Runs the completion action of a load that is used up: makes the next, if there is one.
    void finishLoad();

private:
    void loadNext();

    Segment segment_;
};

} // namespace rankscope
