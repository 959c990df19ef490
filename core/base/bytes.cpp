#include "core/base/bytes.h"

#include <zlib.h>

namespace rankscope {

std::uint32_t crc32Of(ByteView bytes) {
    return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

} // namespace rankscope
