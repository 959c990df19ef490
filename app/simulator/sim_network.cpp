#include "app/simulator/sim_network.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <list>

namespace rankscope {
namespace {

/// A long write arrives piece by piece, as on a real link.
constexpr std::int64_t kParcelBytes = 64 * kKiB;
/// A link holds so much besides what its latency keeps in flight.
constexpr std::int64_t kBufferBytes = 256 * kKiB;
constexpr double kMostBytesInFlight = 64 * kMiB;
constexpr std::int64_t kSecond = 1'000'000'000;
constexpr double kLongestRead = 0x1p60;

} // namespace

struct SimNetwork::Parcel {
    enum class Kind : std::uint8_t { Data, Call, Close };

    Kind kind = Kind::Data;
    std::shared_ptr<Lane> lane;
    std::shared_ptr<Lane> answers; ///< a call's other direction
    Bytes bytes;
    std::vector<HeldEnvelope> envelopes; ///< each must be released before it arrives
};

/// One direction of one stream. It uses lists, because an idle lane must take little memory.
struct SimNetwork::Lane {
    Link* link = nullptr;
    std::list<Bytes> inbox;
    std::size_t read = 0;    ///< of the first there
    std::int64_t unread = 0; ///< in flight or in the inbox, by whole parcels
    bool closed = false;     ///< the reader has been told that the writer is gone
};

/// All streams of one route share its order and its bandwidth.
struct SimNetwork::Link {
    Route route;
    LinkModel model;
    std::int64_t capacity = 0;
    std::list<Parcel> parcels;
    std::vector<HeldEnvelope> nextHeld;
    std::int64_t busyUntil = 0;
    std::int64_t busyFraction = 0; ///< of a nanosecond, times the bandwidth
    std::int64_t lastArrival = 0;
    std::int64_t heldBack = 0; ///< parcels that have arrived, and are in no mailbox
    std::int64_t unread = 0;   ///< of all its lanes
    bool held = false;
};

struct SimNetwork::Port {
    std::list<Link*> mailbox;
    std::list<Parcel> calls;
    bool severed = false;
    std::int64_t readingUntil = 0; ///< from its peers' memory
    /// Only with single ports.
    std::int64_t sendingUntil = 0;
    std::map<std::int64_t, std::int64_t> receiving; ///< the start of each reception, by its end

    /// Takes the first gap that is long enough, and gives the time at which the parcel is in.
    std::int64_t receive(std::int64_t now, std::int64_t end, std::int64_t duration) {
        receiving.erase(receiving.begin(), receiving.lower_bound(now));
        for (auto other = receiving.upper_bound(end - duration);
             other != receiving.end() && other->second < end; ++other) {
            end = other->first + duration;
        }
        receiving.emplace(end, end - duration);
        return end;
    }
};

class SimNetwork::SimStream final : public Stream, PeerMemory {
public:
    SimStream(SimNetwork& network, std::shared_ptr<Lane> in, std::shared_ptr<Lane> out)
        : network_(&network), in_(std::move(in)), out_(std::move(out)) {}
    ~SimStream() override { network_->post(*out_->link, {Parcel::Kind::Close, out_}); }

    [[nodiscard]] bool readable() const override { return hasData() || ended(); }
    [[nodiscard]] bool writable() const override {
        return out_->unread < out_->link->capacity || in_->closed;
    }

    Moved read(std::span<const IoSlice> slices) override {
        if (severed() || !hasData()) {
            return {0, severed() || ended()};
        }
        std::int64_t moved = 0;
        for (IoSlice slice : slices) {
            while (slice.size > 0 && hasData()) {
                const Bytes& bytes = in_->inbox.front();
                const std::size_t size = std::min(slice.size, bytes.size() - in_->read);
                std::copy_n(&bytes[in_->read], size, slice.data);
                slice = {slice.data + size, slice.size - size};
                moved += static_cast<std::int64_t>(size);
                in_->read += size;
                if (in_->read == bytes.size()) {
                    retireParcel();
                }
            }
        }
        network_->bytesMoved_ += moved;
        return {moved};
    }

    Moved write(std::span<const IoSlice> slices) override {
        if (severed() || in_->closed) {
            return {0, true};
        }
        const std::int64_t before = out_->unread;
        Bytes parcel;
        for (IoSlice slice : slices) {
            while (slice.size > 0 && writable()) {
                const auto size = std::min<std::size_t>(slice.size, kParcelBytes - parcel.size());
                parcel.insert(parcel.end(), slice.data, slice.data + size);
                slice = {slice.data + size, slice.size - size};
                if (std::ssize(parcel) == kParcelBytes) {
                    send(std::exchange(parcel, {}));
                }
            }
        }
        if (!parcel.empty()) {
            send(std::move(parcel));
        }
        return {out_->unread - before};
    }

    PeerMemory* peerMemory() override { return in_->link->model.sharedMemory ? this : nullptr; }

private:
    [[nodiscard]] bool severed() const { return network_->ports_[out_->link->route.source].severed; }

    [[nodiscard]] bool allowsReads() const override { return true; }

    /// A rank makes one read at a time. All ranks lie in this process, so the bytes are simply copied at its
    /// end.
    Reading readMemory(std::uint64_t address, std::span<const IoSlice> slices) override {
        const auto [peer, self] = in_->link->route;
        if (network_->ports_[peer].severed) {
            return Reading::Refused;
        }
        const std::int64_t now = network_->scheduler_->now();
        const auto [read, isNew] = reads_.try_emplace(slices.front().data);
        if (isNew) {
            double bytes = 0;
            for (const IoSlice& slice : slices) {
                bytes += static_cast<double>(slice.size);
            }
            const double duration = bytes * kSecond / static_cast<double>(in_->link->model.bytesPerSecond);
            std::int64_t& busyUntil = network_->ports_[self].readingUntil;
            read->second = busyUntil =
                std::max(busyUntil, now) + std::llround(std::min(duration, kLongestRead));
            network_->scheduler_->add(busyUntil, self);
        }
        if (now < read->second) {
            return Reading::UnderWay;
        }
        reads_.erase(read);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the address has come in a packet
        const auto* from = reinterpret_cast<const std::byte*>(address);
        for (const IoSlice& slice : slices) {
            std::memcpy(slice.data, std::exchange(from, from + slice.size), slice.size);
        }
        return Reading::Done;
    }

    [[nodiscard]] bool ended() const { return in_->closed && in_->inbox.empty(); }
    /// A hold lets a parcel that has been begun be finished.
    [[nodiscard]] bool hasData() const {
        return !in_->inbox.empty() && (in_->read > 0 || !network_->isHeld(*in_->link));
    }

    void retireParcel() {
        if (in_->unread >= in_->link->capacity) {
            network_->scheduler_->add(0, in_->link->route.source);
        }
        in_->unread -= std::ssize(in_->inbox.front());
        in_->link->unread -= std::ssize(in_->inbox.front());
        in_->inbox.pop_front();
        in_->read = 0;
    }

    void send(Bytes bytes) {
        out_->unread += std::ssize(bytes);
        out_->link->unread += std::ssize(bytes);
        network_->bytesMoved_ += std::ssize(bytes);
        network_->post(
            *out_->link,
            {Parcel::Kind::Data, out_, {}, std::move(bytes), std::exchange(out_->link->nextHeld, {})});
    }

    SimNetwork* network_;
    std::shared_ptr<Lane> in_;
    std::shared_ptr<Lane> out_;
    std::map<const std::byte*, std::int64_t> reads_; ///< when each ends, by where it goes
};

class SimNetwork::RankLink final : public StreamLink {
public:
    RankLink(SimNetwork& network, Rank rank) : network_(&network), rank_(rank) {}

    /// The same limit as Linux's IOV_MAX.
    [[nodiscard]] std::size_t maxSlices() const override { return 1024; }

    [[nodiscard]] bool sharesMemoryWith(std::int32_t rank) const override {
        return network_->model_->on({rank_, rank}).sharedMemory;
    }

    Result<std::unique_ptr<Stream>> connect(std::int32_t rank) override {
        const auto out = std::make_shared<Lane>(Lane{&network_->linkOf({rank_, rank})});
        const auto in = std::make_shared<Lane>(Lane{&network_->linkOf({rank, rank_})});
        if (!network_->ports_[rank_].severed) {
            network_->post(*out->link, {Parcel::Kind::Call, out, in});
        }
        return std::make_unique<SimStream>(*network_, in, out);
    }

    Result<std::unique_ptr<Stream>> accept() override {
        std::unique_ptr<Stream> stream;
        if (std::list<Parcel>& calls = network_->ports_[rank_].calls; !calls.empty()) {
            stream = std::make_unique<SimStream>(*network_, calls.front().lane, calls.front().answers);
            calls.pop_front();
        }
        return stream;
    }

private:
    SimNetwork* network_;
    Rank rank_;
};

SimNetwork::SimNetwork(const Network& model, Rank ranks, Scheduler& scheduler, bool boundless)
    : model_(&model), scheduler_(&scheduler), boundless_(boundless), ports_(ranks) {}

SimNetwork::~SimNetwork() = default;

std::unique_ptr<StreamLink> SimNetwork::linkFor(Rank rank) {
    return std::make_unique<RankLink>(*this, rank);
}

SimNetwork::Link& SimNetwork::linkOf(Route route) {
    std::unique_ptr<Link>& link = links_[route];
    if (!link) {
        const LinkModel& model = model_->on(route);
        const double inFlight = static_cast<double>(model.latency + model.jitter) *
                                static_cast<double>(model.bytesPerSecond) / kSecond;
        const std::int64_t capacity =
            kBufferBytes + static_cast<std::int64_t>(std::min(inFlight, kMostBytesInFlight));
        link = std::make_unique<Link>(
            Link{route, model, boundless_ ? std::numeric_limits<std::int64_t>::max() : capacity});
    }
    return *link;
}

void SimNetwork::post(Link& link, Parcel parcel) {
    Port& sender = ports_[link.route.source];
    // A rank is charged for a message after it has written it, so the bytes wait for that here.
    const std::int64_t ready = scheduler_->now() + model_->costs.perMessage;
    const std::int64_t start = std::max({link.busyUntil, ready, sender.sendingUntil});
    if (link.busyUntil < start) {
        link.busyUntil = start;
        link.busyFraction = 0;
    }
    link.busyFraction += std::ssize(parcel.bytes) * kSecond;
    link.busyUntil += link.busyFraction / link.model.bytesPerSecond;
    link.busyFraction %= link.model.bytesPerSecond;
    const auto jitter = static_cast<std::int64_t>(scheduler_->draw() % (link.model.jitter + 1));
    std::int64_t arrival = link.busyUntil + link.model.latency + jitter;
    if (link.busyUntil > start && model_->singlePort.value_or(model_->costs.any())) {
        sender.sendingUntil = link.busyUntil;
        arrival = ports_[link.route.dest].receive(scheduler_->now(), arrival, link.busyUntil - start);
    }
    link.lastArrival = std::max(link.lastArrival, arrival);
    link.parcels.push_back(std::move(parcel));
    scheduler_->add(link.lastArrival, link.route.dest, link.route.source);
}

void SimNetwork::arrive(Route route) {
    ports_[route.dest].mailbox.push_back(&linkOf(route));
}

bool SimNetwork::isHeld(const Link& link) const {
    return preferred_ ? preferred_ != link.route : link.held;
}

bool SimNetwork::deliverOne(Rank rank) {
    for (std::list<Link*>& mailbox = ports_[rank].mailbox; !mailbox.empty();) {
        Link& link = *mailbox.front();
        mailbox.pop_front();
        const std::vector<HeldEnvelope>& envelopes = link.parcels.front().envelopes;
        if (!isHeld(link) && envelopes.empty()) {
            deliver(link);
            return true;
        }
        ++link.heldBack;
        if (!isHeld(link)) {
            held_[{rank, link.route.source}] = envelopes.front();
        }
    }
    return false;
}

void SimNetwork::deliver(Link& link) {
    Parcel parcel = std::move(link.parcels.front());
    link.parcels.pop_front();
    Port& port = ports_[link.route.dest];
    if (parcel.kind == Parcel::Kind::Close) {
        parcel.lane->closed = true;
    } else if (parcel.kind == Parcel::Kind::Data) {
        parcel.lane->inbox.push_back(std::move(parcel.bytes));
    } else if (port.severed) {
        post(*parcel.answers->link, {Parcel::Kind::Close, parcel.answers});
    } else {
        port.calls.push_back(std::move(parcel));
    }
}

void SimNetwork::sever(Rank rank) {
    ports_[rank].severed = true;
    for (const Parcel& call : std::exchange(ports_[rank].calls, {})) {
        post(*call.answers->link, {Parcel::Kind::Close, call.answers});
    }
}

void SimNetwork::reconsider(Link& link) {
    std::list<Link*>& mailbox = ports_[link.route.dest].mailbox;
    mailbox.insert(mailbox.end(), std::exchange(link.heldBack, 0), &link);
    held_.erase({link.route.dest, link.route.source});
    scheduler_->add(0, link.route.dest);
}

void SimNetwork::holdEnvelope(const HeldEnvelope& held) {
    linkOf(held.route()).nextHeld.push_back(held);
}

std::vector<HeldEnvelope> SimNetwork::heldEnvelopes() const {
    std::vector<HeldEnvelope> envelopes;
    std::ranges::transform(held_, std::back_inserter(envelopes),
                           [](const auto& entry) { return entry.second; });
    return envelopes;
}

void SimNetwork::releaseEnvelope(Route route) {
    Link& link = linkOf(route);
    std::vector<HeldEnvelope>& envelopes = link.parcels.front().envelopes;
    envelopes.erase(envelopes.begin());
    reconsider(link);
}

void SimNetwork::steer(LinkAction action, Route route) {
    Link& link = linkOf(route);
    if (action == LinkAction::Next) {
        preferred_ = route;
        // A person's choice goes before the schedule's.
        if (!link.parcels.empty()) {
            link.parcels.front().envelopes.clear();
        }
    } else {
        link.held = action == LinkAction::Hold;
    }
    reconsider(link);
}

void SimNetwork::endPreference() {
    preferred_.reset();
    for (const auto& [route, link] : links_) {
        reconsider(*link);
    }
}

bool SimNetwork::holdsSomething() const {
    return std::ranges::any_of(
        links_, [](const auto& entry) { return entry.second->held && entry.second->unread > 0; });
}

} // namespace rankscope
