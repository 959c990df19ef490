#include "core/base/bytes.h"

#include <libdeflate.h>

namespace rankscope {

std::uint32_t crc32Of(ByteView bytes) {
    return libdeflate_crc32(0, bytes.data(), bytes.size());
}

} // namespace rankscope
