#include "core/run/network.h"

namespace rankscope {

LinkModel modelOf(NetworkPreset preset) {
    switch (preset) {
    case NetworkPreset::Shm: return {80, 12'179 * kMiB, 0, true};
    case NetworkPreset::Infiniband: return {600, 12'500'000'000};
    default: return {5258, std::int64_t{1'250'000'000} * 1460 / 1538};
    }
}

NetworkPreset presetFor(ChannelKind channel) {
    switch (typeOf(channel).medium) {
    case Medium::Stream: return NetworkPreset::Ethernet;
    case Medium::Verbs: return NetworkPreset::Infiniband;
    default: return NetworkPreset::Shm;
    }
}

const LinkModel& Network::on(Route route) const {
    const LinkModel* model = &all;
    for (const Exception& exception : exceptions) {
        model = exception.from.contains(route.source) && exception.to.contains(route.dest) ? &exception.model
                                                                                           : model;
    }
    return *model;
}

} // namespace rankscope
