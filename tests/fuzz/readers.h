// Everything that is done to a file of unknown origin. A fuzzer and a test both call these, and only a crash,
// a hang or a sanitizer's report is a failure.
#pragma once

#include "core/base/bytes.h"

#include <filesystem>

namespace rankscope {

/// The input is chunks without checksums, which a fuzzer could never guess: each a kind, a count of events, a
/// length in 2 bytes, and its content.
void readAsRecording(ByteView input);
void readAsCapture(ByteView input);
/// The first 80 bytes are a header, to which the right checksum is added as well as tried without. The rest
/// is a body.
void readAsHeader(ByteView input);

/// A real recording in the form that readAsRecording() takes.
Bytes chunksOf(const std::filesystem::path& recording);

} // namespace rankscope
