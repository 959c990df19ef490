#include "core/engine/barrier.h"

namespace rankscope {
namespace {

constexpr Tag kUpTag = 0;
constexpr Tag kDownTag = 1;

/// A rank's subtree is the ranks from itself up to, not including, this one.
Rank subtreeEnd(Rank rank, Rank ranks) {
    return rank == 0 ? ranks : std::min(ranks, rank + (rank & -rank));
}

Rank parentOf(Rank rank) {
    return rank & (rank - 1);
}

bool isDone(const Request* request) {
    return request->complete() && request->status.error == TransferError::None;
}

} // namespace

Barrier::Barrier(Engine& engine) : engine_(&engine), countType_(Datatype(*findBasicType("int64"))) {
    for (Rank bit = 1; engine.rank() + bit < subtreeEnd(engine.rank(), engine.ranks()); bit *= 2) {
        children_.push_back(engine.rank() + bit);
    }
}

Transfer Barrier::transfer(Rank peer, Tag tag, std::span<std::int64_t> counts) const {
    return {.peer = peer,
            .tag = tag,
            .context = kBarrierContext,
            .buffer = Segment(originOf(counts.data()), std::ssize(counts), countType_),
            .type = kNoType,
            .step = step_};
}

std::span<std::int64_t> Barrier::subtree(Rank rank) {
    return std::span(totals_).subspan(rank, subtreeEnd(rank, engine_->ranks()) - rank);
}

void Barrier::enter(StepNumber step) {
    step_ = step;
    sums_ = engine_->envelopeCounts().closeEpoch();
    childSums_.assign(children_.size(), std::vector<std::int64_t>(sums_.size()));
    for (std::size_t index = 0; index < children_.size(); ++index) {
        requests_.push_back(&engine_->receive(transfer(children_[index], kUpTag, childSums_[index])));
    }
    phase_ = Phase::Collecting;
}

void Barrier::report() {
    for (const std::vector<std::int64_t>& child : childSums_) {
        std::ranges::transform(sums_, child, sums_.begin(), std::plus{});
    }
    totals_ = sums_;
    if (const Rank rank = engine_->rank(); rank != 0) {
        requests_.push_back(&engine_->receive(transfer(parentOf(rank), kDownTag, subtree(rank))));
        requests_.push_back(&engine_->send(transfer(parentOf(rank), kUpTag, sums_)));
    }
    phase_ = Phase::Reporting;
}

void Barrier::spread() {
    for (const Rank child : children_) {
        requests_.push_back(&engine_->send(transfer(child, kDownTag, subtree(child))));
    }
    phase_ = Phase::Spreading;
}

bool Barrier::phaseDone() {
    if (!std::ranges::all_of(requests_, isDone)) {
        return false;
    }
    for (Request* request : requests_) {
        engine_->release(*request);
    }
    requests_.clear();
    return true;
}

bool Barrier::advance() {
    while (phase_ != Phase::Draining) {
        if (!phaseDone()) {
            return false;
        }
        switch (phase_) {
        case Phase::Collecting: report(); break;
        case Phase::Reporting: spread(); break;
        default: phase_ = Phase::Draining;
        }
    }
    const std::int64_t total = totals_[engine_->rank()];
    if (!engine_->envelopeCounts().settleEpoch(total)) {
        return false;
    }
    engine_->recorder().record({.step = step_}, event::BarrierLeft{total});
    return true;
}

bool Barrier::cutOff() const {
    const auto open = std::ranges::find_if_not(requests_, isDone);
    return open != requests_.end() && (*open)->complete();
}

Rank Barrier::awaited() const {
    const auto open = std::ranges::find_if_not(requests_, isDone);
    return open != requests_.end() ? (*open)->transfer.peer : kAnySource;
}

} // namespace rankscope
