// Owns a rank's requests. Every change of state goes through here, so every one is an event.
#pragma once

#include "core/base/flat_map.h"
#include "core/base/pool.h"
#include "core/engine/request.h"
#include "core/events/recorder.h"

#include <functional>

namespace rankscope {

class Requests : Pinned {
public:
    explicit Requests(Recorder recorder) : recorder_(recorder) {}

    Request& begin(RequestKind kind, const Transfer& transfer);

    /// These two are for a rank that makes no events. The caller sets the transfer.
    Request& beginUnwatched(RequestKind kind) { return acquire(takeId(), kind); }
    void completeUnwatched(Request& request) {
        request.state = RequestState::Complete;
        ++completions_;
    }
    /// An operation that is over within one call needs no request, and takes only an id.
    [[nodiscard]] RequestId nextId() const { return lastId_ + 1; }
    RequestId takeId() { return ++lastId_; }

    /// Gives such an operation its request after all.
    Request& revive(RequestId id, RequestKind kind, const Transfer& transfer);

    void move(Request& request, RequestState state);
    void complete(Request& request);
    void completeCancelled(Request& request);
    void completeWithLostPeer(Request& request);
    void release(Request& request);

    /// Lets find() return a request whose id will come back in an answer. Most requests get no answer, and
    /// stay out of the table.
    [[gnu::noinline]] void makeFindable(Request& request) {
        request.findable = true;
        byId_[request.id] = &request;
    }

    /// Looks up an id that came off the wire. Returns null unless such a request is open and findable.
    Request* find(RequestId id, RequestKind kind);

    /// Grows with each completion, so a waiter can tell that there is nothing new to look at.
    [[nodiscard]] std::int64_t completions() const { return completions_; }
    void countCompletion() { ++completions_; }

    [[nodiscard]] std::int64_t open() const { return open_; }

    /// Visits the requests, oldest first.
    void forEachIncomplete(const std::function<void(Request&)>& visit);

private:
    Request& acquire(RequestId id, RequestKind kind) {
        Request& request = pool_.acquire();
        request.id = id;
        request.kind = kind;
        request.open = true;
        ++open_;
        return request;
    }

    [[gnu::noinline]] void forget(const Request& request) { byId_.erase(request.id); }

    Recorder recorder_;
    Pool<Request> pool_;
    std::int64_t open_ = 0;
    FlatMap<RequestId, Request*> byId_;
    RequestId lastId_ = 0;
    std::int64_t completions_ = 0;
};

} // namespace rankscope
