#include "app/rank/rank_links.h"

#include "channels/links/shm/shm_link.h"
#include "channels/links/soft_verbs/soft_device.h"
#include "channels/links/tcp/tcp_link.h"

namespace rankscope {
namespace {

/// With four, the writer fills one packet while the reader empties another, wherever the ring wraps. A ring
/// that is larger than a core's own cache is several times faster: a line reaches the shared cache before the
/// other core asks for it. Every pair of ranks has two rings, so they shrink as the ranks grow.
std::int64_t ringPacketsFor(const RunSettings& settings) {
    const std::int64_t bytes = settings.tuning.ringBytes / std::max(settings.ranks(), 2);
    return std::max<std::int64_t>(bytes / settings.tuning.packetSize, 4);
}

/// Combines a link to the ranks of this host with a link to all other ranks.
class MixedLink final : public PacketLink {
public:
    MixedLink(std::unique_ptr<PacketLink> nearby, std::unique_ptr<PacketLink> distant,
              std::vector<bool> isNear)
        : near_(std::move(nearby)), far_(std::move(distant)), isNear_(std::move(isNear)) {}

    Result<std::unique_ptr<PacketPipe>> connect(std::int32_t rank) override {
        return (isNear_[rank] ? near_ : far_)->connect(rank);
    }

    Result<std::unique_ptr<PacketPipe>> accept() override {
        RS_ASSIGN(std::unique_ptr<PacketPipe> pipe, near_->accept());
        return pipe ? Result<std::unique_ptr<PacketPipe>>(std::move(pipe)) : far_->accept();
    }

    [[nodiscard]] bool sharesMemoryWith(std::int32_t rank) const override {
        return isNear_[rank] && near_->sharesMemoryWith(rank);
    }

private:
    std::unique_ptr<PacketLink> near_;
    std::unique_ptr<PacketLink> far_;
    std::vector<bool> isNear_;
};

} // namespace

Result<std::unique_ptr<RankLinks>> RankLinks::open(Poller& poller, const RunSettings& settings,
                                                   const control::Setup& setup,
                                                   const control::Invitation& invitation,
                                                   FaultInjector& faults) {
    const Secret& secret = invitation.secret;
    auto links = std::make_unique<RankLinks>(settings.channel, secret, faults);
    links->ringPackets_ = ringPacketsFor(settings);
    const Medium medium = typeOf(settings.channel).medium;
    if (medium == Medium::Stream) {
        RS_TRY(links->listenOnTcp(poller, setup.address));
    } else if (medium == Medium::Packets) {
        RS_TRY(links->listenForPackets(poller, setup, invitation.rank, settings.tuning.packetSize));
    } else if (setup.links.device.software()) {
        RS_TRY(links->listenForPackets(poller, setup, invitation.rank, verbs::kSoftFrameSize));
        links->device_ = std::make_unique<verbs::SoftDevice>(*links->packets_);
    } else {
        RS_ASSIGN(std::unique_ptr<verbs::Hardware> device,
                  verbs::openDevice(setup.links.device.address, poller, links->peers_, secret));
        links->own_.endpoint = device->endpoint();
        links->device_ = std::move(device);
    }
    return links;
}

void RankLinks::setPeers(std::span<const control::Ready> peers) {
    for (const control::Ready& peer : peers) {
        peers_.push_back(peer.endpoint);
        nearPeers_.push_back(peer.nearby);
    }
}

Result<> RankLinks::listenOnTcp(Poller& poller, std::uint32_t address) {
    RS_ASSIGN(std::unique_ptr<TcpListener> listener, TcpListener::on(poller, address));
    own_.endpoint = listener->endpoint();
    tcp_ = std::make_unique<TcpLink>(std::move(listener), peers_);
    streams_ = &faults_->wrap(*tcp_);
    return {};
}

Result<> RankLinks::listenForPackets(Poller& poller, const control::Setup& setup, Rank rank,
                                     std::int64_t packetSize) {
    std::vector<bool> isNear;
    isNear.reserve(setup.hostOf.size());
    for (const std::int32_t host : setup.hostOf) {
        isNear.push_back(!setup.links.overTcp && host == setup.hostOf[rank]);
    }
    if (std::ranges::count(isNear, false) > 0) {
        RS_TRY(listenOnTcp(poller, setup.address));
        packets_ = packetsOver(*streams_, packetSize);
    }
    if (packets_ && std::ranges::count(isNear, true) < 2) {
        return {};
    }
    RS_ASSIGN(std::unique_ptr<ShmLink> nearby,
              ShmLink::listen(poller, nearPeers_, ring::sizeFor(packetSize, ringPackets_)));
    own_.nearby = nearby->endpoint();
    if (packets_) {
        packets_ = std::make_unique<MixedLink>(std::move(nearby), std::move(packets_), std::move(isNear));
    } else {
        packets_ = std::move(nearby);
    }
    return {};
}

std::unique_ptr<Channel> RankLinks::makeChannel(ChannelHost& host) {
    return typeOf(channel_).make(host, {streams_, packets_.get(), device_.get()}, secret_);
}

} // namespace rankscope
