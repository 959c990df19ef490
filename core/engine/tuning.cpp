#include "core/engine/tuning.h"

namespace rankscope {

Tuning defaultTuning(ChannelKind channel, Preset preset) {
    Tuning tuning{.preset = preset};
    if (channel == ChannelKind::Gm) {
        tuning.packetSize = 64 * kKiB;
    }
    if (preset == Preset::Classic) {
        return tuning;
    }
    switch (channel) {
    case ChannelKind::Socket:
        tuning.iovLimit = 64;
        tuning.iovDensityMin = 2 * kKiB;
        tuning.srbufSize = 128 * kKiB;
        break;
    case ChannelKind::Am:
        tuning.packetSize = 64 * kKiB;
        tuning.iovLimit = 64;
        tuning.iovDensityMin = 512;
        tuning.srbufSize = 16 * kKiB;
        break;
    case ChannelKind::Gm: tuning.sendTokens = tuning.recvTokens = 4096; break;
    case ChannelKind::Ib: break;
    }
    return tuning;
}

} // namespace rankscope
