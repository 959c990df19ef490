#include "core/run/rma/window_sync.h"

namespace rankscope {
namespace {

TransferError errorOf(AccessLoss loss) {
    return loss == AccessLoss::OutsideWindow ? TransferError::OutsideWindow : TransferError::NoMemory;
}

} // namespace

WindowSync::WindowSync(RmaWindow& window, const Sync& sync, std::span<const Rank> group, StepNumber step)
    : window_(&window),
      sync_(sync),
      group_(group.begin(), group.end()),
      lastAccess_(completesAccesses(sync.sync) ? window.origin.issued() : 0) {
    const Epochs& epochs = window.epochs;

    if (const auto lock = epochs.locks.find(sync.peer);
        sync.sync == SyncKind::Unlock && lock != epochs.locks.end()) {
        sync_.assertions.nocheck = lock->second.unchecked;
        sync_.exclusive = lock->second.exclusive;
    } else if (sync.sync == SyncKind::Complete && epochs.started) {
        group_ = epochs.started->ranks;
    }
    request.kind = RequestKind::Window;
    request.transfer.context = windowContext(window.setup.id);
    request.transfer.step = step;
    if (const Recorder& recorder = window.messages().engine().recorder(); recorder.on()) {
        const Bytes kept = group.empty() ? Bytes() : encoded(runsOf(group));
        recorder.record({.step = step}, event::SyncBegun{window.setup.id, sync_},
                        std::ssize(kept) <= kMostKeptBytes ? kept : ByteView());
    }
    window.epochs.apply(sync, group, step);
}

bool WindowSync::advance() {
    bool any = false;
    for (; phase_ != Phase::Ended; any = true) {
        if (finished_ < open_.size() && open_[finished_]->complete()) {
            take(*open_[finished_++]);
        } else if (awaited() != nullptr) {
            break;
        } else {
            open_.clear();
            finished_ = 0;
            beginNext();
        }
    }
    return any;
}

Request* WindowSync::awaited() const {
    if (phase_ == Phase::Draining) {
        return window_->origin.firstOpen(sync_.peer, lastAccess_);
    }
    return finished_ < open_.size() ? open_[finished_] : nullptr;
}

void WindowSync::beginNext() {
    const bool meets =
        sync_.sync == SyncKind::Fence || sync_.sync == SyncKind::Create || sync_.sync == SyncKind::Free;
    if (phase_ == Phase::Draining) {
        phase_ = Phase::Exchanging;
        exchange();
    } else if (meets && distance_ < std::ssize(window_->setup.members) &&
               request.status.error != TransferError::PeerLost) {
        phase_ = Phase::Closing;
        beginRound();
    } else {
        end();
    }
}

void WindowSync::exchange() {
    const SyncKind kind = sync_.sync;
    if ((kind == SyncKind::Lock || kind == SyncKind::Unlock) && !sync_.assertions.nocheck) {
        for (const Rank target :
             sync_.peer == kAnySource ? window_->setup.members : std::vector{sync_.peer}) {
            ask(kind == SyncKind::Lock ? PacketType::RmaLock : PacketType::RmaUnlock, target,
                kind == SyncKind::Lock ? PacketType::RmaGrant : PacketType::RmaAck);
        }
    } else if (kind == SyncKind::FetchKey) {
        ask(PacketType::RmaKeyRequest, sync_.peer, PacketType::RmaKey);
    } else if (kind == SyncKind::Wait) {
        open_ = std::exchange(window_->completions, {});
    } else if (completesAccesses(kind) && kind != SyncKind::FlushLocal &&
               (kind != SyncKind::Complete || window_->setup.flavor == WindowFlavor::Dynamic)) {
        for (const Rank target : window_->origin.unconfirmed()) {
            if (sync_.covers(target)) {
                ask(PacketType::RmaFlush, target, PacketType::RmaAck);
            }
        }
    }
    exchangeWithGroup();
}

/// MPI_MODE_NOCHECK spares none of these messages, so that a false one does no harm.
void WindowSync::exchangeWithGroup() {
    const SyncKind kind = sync_.sync;
    WindowMessages& messages = window_->messages();
    for (const Rank peer : group_) {
        if (kind == SyncKind::Start) {
            expect(PacketType::RmaPost, peer);
        } else if (kind == SyncKind::Post) {
            window_->completions.push_back(
                &messages.receive(message(PacketType::RmaComplete, peer), messages.asBytes({})));
            messages.tell(message(PacketType::RmaPost, peer));
        } else {
            messages.tell(message(PacketType::RmaComplete, peer));
        }
    }
}

void WindowSync::beginRound() {
    const std::vector<Rank>& members = window_->setup.members;
    const std::int64_t size = std::ssize(members);
    const std::int64_t place =
        std::ranges::find(members, window_->messages().engine().rank()) - members.begin();
    expect(PacketType::RmaFence, members[(place + size - distance_) % size]);
    window_->messages().tell(message(PacketType::RmaFence, members[(place + distance_) % size]));
    distance_ *= 2;
}

TypedBuffer WindowSync::room(PacketType type) const {
    const std::size_t size = type == PacketType::RmaAck ? 1 : 0;
    return window_->messages().asBytes(
        ByteView(answer_).first(type == PacketType::RmaKey ? answer_.size() : size));
}

void WindowSync::ask(PacketType type, Rank target, PacketType answer) {
    expect(answer, target);
    window_->messages().tell(message(type, target));
}

void WindowSync::take(Request& answer) {
    const Rank peer = answer.transfer.peer;
    const PacketType type = rmaTypeOf(answer.transfer.tag);
    fail({.source = peer, .error = answer.status.error});
    if (type == PacketType::RmaKey) {
        window_->origin.setKey(peer, remoteRangeIn(ByteView(answer_).first(answer.status.bytes)));
    } else if (type == PacketType::RmaAck) {
        window_->origin.confirm(peer, lastAccess_);
        if (answer.status.bytes > 0) {
            fail({.source = peer, .error = errorOf(static_cast<AccessLoss>(answer_.front()))});
        }
    } else if (const std::optional<AccessLoss> lost =
                   type == PacketType::RmaComplete ? window_->target.takeLoss(peer) : std::nullopt) {
        // That origin has asked for no RMA_ACK, so only this rank knows.
        fail({.source = window_->messages().engine().rank(), .error = errorOf(*lost)});
    }
    window_->messages().release(answer);
}

void WindowSync::fail(const Status& status) {
    if (status.error != TransferError::None &&
        (request.status.error == TransferError::None || status.error == TransferError::PeerLost)) {
        request.status = status;
    }
}

void WindowSync::end() {
    if (completesAccesses(sync_.sync)) {
        fail(window_->origin.takeError());
    }
    // RMA_COMPLETE follows the accesses on their connection, and the target's wait takes it after them.
    for (const Rank target : sync_.sync == SyncKind::Complete ? group_ : std::vector<Rank>()) {
        window_->origin.confirm(target, lastAccess_);
    }
    phase_ = Phase::Ended;
    request.state = RequestState::Complete;
    Engine& engine = window_->messages().engine();
    engine.countCompletion();
    engine.recorder().record({.step = request.transfer.step}, event::SyncEnded{window_->setup.id, sync_});
}

} // namespace rankscope
