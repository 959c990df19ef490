#include "channels/common/channel_type.h"

#include "channels/gm/gm_channel.h"

namespace rankscope {

ChannelType gmChannelType() {
    using enum ChannelGauge;
    const auto make = [](ChannelHost& host, const ChannelLinks& links,
                         const Secret& secret) -> std::unique_ptr<Channel> {
        return std::make_unique<GmChannel>(host, *links.packets, secret);
    };
    const auto tune = [](Tuning& tuning, Preset preset) {
        tuning.packetSize = 64 * kKiB;
        if (preset == Preset::Fast) {
            tuning.sendTokens = tuning.recvTokens = 4096;
            tuning.singleCopy = SingleCopy::Auto;
        }
    };
    return {.summary = "packets under tokens",
            .alias = "shm",
            .make = make,
            .tune = tune,
            .tuningKeys = {"packet_size", "send_tokens", "recv_tokens", "single_copy"},
            .gauges = {SendTokens, PeerTokens, TokensOwed, ActiveSend, SendQueue, WaitCounts},
            .omitsLaterHeaders = true};
}

} // namespace rankscope
