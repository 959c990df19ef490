#include "app/agent/rank_links.h"

#include "channels/am/am_channel.h"
#include "channels/gm/gm_channel.h"
#include "channels/ib/ib_channel.h"
#include "channels/links/shm/shm_link.h"
#include "channels/links/soft_verbs/soft_device.h"
#include "channels/links/tcp/tcp_link.h"
#include "channels/socket/socket_channel.h"

namespace rankscope {
namespace {

/// With four, the writer fills one packet while the reader empties another, wherever the ring wraps. A ring
/// that is larger than a core's own cache is several times faster: a line reaches the shared cache before the
/// other core asks for it. Every pair of ranks has two rings, so they shrink as the ranks grow.
std::int64_t ringPacketsFor(const Lab& lab) {
    const std::int64_t bytes = lab.tuning.preset == Preset::Fast ? 8 * kMiB / std::max(lab.ranks(), 2) : 0;
    return std::max<std::int64_t>(bytes / lab.tuning.packetSize, 4);
}

} // namespace

Result<std::unique_ptr<RankLinks>> RankLinks::open(Poller& poller, const Lab& lab,
                                                   const control::LinkPlan& plan, const Secret& secret,
                                                   FaultInjector& faults) {
    auto links = std::make_unique<RankLinks>(lab.channel, secret, faults);
    links->ringPackets_ = ringPacketsFor(lab);
    if (lab.channel == ChannelKind::Socket) {
        RS_TRY(links->listenOnTcp(poller));
    } else if (lab.channel != ChannelKind::Ib) {
        RS_TRY(links->listenForPackets(poller, plan.overTcp, lab.tuning.packetSize));
    } else if (plan.device.software()) {
        RS_TRY(links->listenForPackets(poller, plan.overTcp, verbs::kSoftFrameSize));
        links->device_ = std::make_unique<verbs::SoftDevice>(*links->packets_);
    } else {
        RS_ASSIGN(std::unique_ptr<verbs::Hardware> device,
                  verbs::openDevice(plan.device.address, poller, links->peers_, secret));
        links->endpoint_ = device->endpoint();
        links->device_ = std::move(device);
    }
    return links;
}

Result<> RankLinks::listenOnTcp(Poller& poller) {
    RS_ASSIGN(std::unique_ptr<TcpListener> listener, TcpListener::onLoopback(poller));
    endpoint_ = listener->endpoint();
    tcp_ = std::make_unique<TcpLink>(std::move(listener), peers_);
    streams_ = &faults_->guard(*tcp_);
    return {};
}

Result<> RankLinks::listenForPackets(Poller& poller, bool overTcp, std::int64_t packetSize) {
    if (overTcp) {
        RS_TRY(listenOnTcp(poller));
        packets_ = packetsOver(*streams_, packetSize);
        return {};
    }
    RS_ASSIGN(std::unique_ptr<ShmLink> link,
              ShmLink::listen(poller, peers_, ring::sizeFor(packetSize, ringPackets_)));
    endpoint_ = link->endpoint();
    packets_ = std::move(link);
    return {};
}

std::unique_ptr<Channel> RankLinks::makeChannel(ChannelHost& host) {
    switch (channel_) {
    case ChannelKind::Ib: return std::make_unique<IbChannel>(host, *device_, secret_);
    case ChannelKind::Gm: return std::make_unique<GmChannel>(host, *packets_, secret_);
    case ChannelKind::Am: return std::make_unique<AmChannel>(host, *packets_, secret_);
    default: return std::make_unique<SocketChannel>(host, *streams_, secret_);
    }
}

} // namespace rankscope
