#include "channels/common/channel_type.h"

#include "channels/am/am_channel.h"

namespace rankscope {

ChannelType amChannelType() {
    using enum ChannelGauge;
    const auto make = [](ChannelHost& host, const ChannelLinks& links,
                         const Secret& secret) -> std::unique_ptr<Channel> {
        return std::make_unique<AmChannel>(host, *links.packets, secret);
    };
    const auto tune = [](Tuning& tuning, Preset preset) {
        if (preset == Preset::Fast) {
            tuning.packetSize = 64 * kKiB;
            tuning.iovLimit = 64;
            tuning.iovDensityMin = 512;
            tuning.srbufSize = 16 * kKiB;
            tuning.singleCopy = SingleCopy::Auto;
        }
    };
    return {.summary = "active messages",
            .make = make,
            .tune = tune,
            .tuningKeys = {"packet_size", "single_copy"},
            .gauges = {ActiveSend, SendQueue, WaitCounts, ActiveReceive, ReceiveIov}};
}

} // namespace rankscope
