// Everything that is done to a file of unknown origin. A fuzzer and a test both call these, and only a crash,
// a hang or a sanitizer's report is a failure. Each says whether the input was accepted.
#pragma once

#include "core/base/bytes.h"

namespace rankscope {

/// The input is in the form of bare_chunks.h.
bool readAsRecording(ByteView input);
bool readAsCapture(ByteView input);
/// The first 80 bytes are a header, to which the right checksum is added as well as tried without. The rest
/// is a body.
bool readAsHeader(ByteView input);

} // namespace rankscope
