// A program's sends and receives, from their checked arguments to their completion.
#pragma once

#include "app/rank/mpi/checks/buffer_use.h"
#include "app/rank/mpi/communicator.h"
#include "app/rank/mpi/program_rank.h"

namespace rankscope::mpi {

enum class TransferKind : std::uint8_t { Receive, Standard, Buffered, Synchronous, Ready };

/// A send or receive whose arguments have been checked.
struct Operation {
    TransferKind kind = TransferKind::Receive;
    Data data;
    Rank peer = kNullRank;
    Tag tag = 0;
    CommPointer comm;
    MessageId claimed; ///< by a matched probe

    [[nodiscard]] Envelope pattern() const { return {comm->context, peer, tag}; }
    /// The step of a lab that is nearest to it.
    [[nodiscard]] Op op(bool blocking) const;
};

/// A standard send or a receive, of a basic type, with a peer that is no null process, on a rank that nothing
/// watches. It borrows what it points to.
struct PlainOperation {
    Origin origin{};
    std::int64_t count = 0;
    const TypePointer* type = nullptr;
    Rank peer = 0;
    Tag tag = 0;
    const CommPointer* comm = nullptr;

    [[nodiscard]] Segment segment() const { return {origin, count, *(*type)->program}; }
    [[nodiscard]] std::span<std::byte> bytes() const {
        return {segment().address(0), static_cast<std::size_t>(segment().size())};
    }
    [[nodiscard]] ContextId context() const { return (*comm)->context; }
    [[nodiscard]] Envelope pattern() const { return {context(), peer, tag}; }
};

/// What a status tells the program.
struct Completion {
    int source = kAnySource; ///< a place in the communicator, kNullRank or kAnySource
    Tag tag = kAnyTag;
    std::int64_t bytes = 0;
    bool cancelled = false;
    bool programsOwn = false; ///< the program has set the source, which then means whatever it likes
};

/// A request that is not one transfer. Its owner calls finish() or abandon() once.
class CompoundRequest : Pinned {
public:
    virtual ~CompoundRequest() = default;

    /// Of a persistent one. It announces the call.
    virtual Outcome<> start() { return {}; }
    [[nodiscard]] virtual bool complete() const = 0;
    [[nodiscard]] virtual bool isCollective() const { return false; }
    /// Adds the requests that keep it from being complete.
    virtual void listOpen(std::vector<Request*>& open) const = 0;
    /// What finish() will give. `status` may be null.
    virtual Outcome<> inspect(Completion* status) = 0;
    /// It must be complete.
    virtual Outcome<> finish(Completion* status) { return inspect(status); }
    /// The program has learnt that it is complete, and may use its buffers again.
    virtual void releaseBuffers() {}
    virtual Outcome<> cancel() { return {}; }
    /// It need not be complete for this.
    virtual Outcome<> abandon() { return {}; }
};

struct UserRequest {
    Operation operation;
    bool persistent = false;
    bool active = false;
    bool plain = false; ///< it is of a PlainOperation, and has only an operation, and `engine` or `sent`
    Request* engine = nullptr;           ///< null for a send that was complete from the start
    SentAtOnce sent;                     ///< of such a send, unless it was buffered
    std::optional<HeldRequest> buffered; ///< its copy's, which is also `engine` once it is to be cancelled
    std::unique_ptr<CompoundRequest> compound; ///< it then stands for all but the two flags
    UsePointer use;                            ///< while its buffers are checked
    StepNumber madeAt = 0;                     ///< of a persistent one, if it is checked

    [[nodiscard]] bool complete() const {
        return engine != nullptr ? engine->complete() : !compound || compound->complete();
    }
    /// See CompoundRequest.
    void listOpen(std::vector<Request*>& open) const;
    [[gnu::noinline]] void releaseBuffers();

    /// Leaves it good for a new operation.
    void recycle() {
        if (!plain) [[unlikely]] {
            clear();
            return;
        }
        // The rest of the operation is set anew, and its type lives for good.
        operation.comm = nullptr;
        active = plain = false;
        engine = nullptr;
        sent.id = 0;
    }
    [[gnu::noinline]] void clear() { *this = {}; }
};

/// Turns a status that has an error into a Refusal.
[[gnu::cold, gnu::noinline]] Refusal refusalOf(const Status& status, std::optional<ContextId> context = {});

/// Sets `target` unless that is null, and fails with the transfer's own error.
Outcome<> complete(const Comm& comm, const Status& status, Completion* target);

/// Wherever a function takes a Completion, that may be null.
class PointToPoint {
public:
    explicit PointToPoint(ProgramRank& rank) : rank_(&rank), runtime_(&rank.runtime()) {}

    /// Checks the buffers of a request that is about to start, if the program is checked. `sent` is the other
    /// half of an exchange, or null.
    [[gnu::noinline]] void check(UserRequest& request, const Operation* sent, bool pending);
    /// Starts the request. The call must have been announced. See Transfer::mayBatch.
    Outcome<> start(UserRequest& request, bool mayBatch = false);
    /// A non-blocking call: announces the request and starts it.
    Outcome<> begin(UserRequest& request);
    /// Waits for the request if it has to.
    [[gnu::noinline]] Outcome<> finish(UserRequest& request, Completion* status);
    /// A blocking call: announces the request, starts it and finishes it.
    Outcome<> carryOut(UserRequest& request, Completion* status);

    /// What finish() will give for a request that is complete.
    static Outcome<> inspect(const UserRequest& request, Completion* status);

    /// Sends the message if it can leave now, and needs no request. The id is zero if it did nothing.
    SentAtOnce sendAtOnce(const PlainOperation& send, StepNumber step);

    /// Takes the message if it is all there, and needs no request.
    std::optional<Completion> receiveAtOnce(const PlainOperation& receive, StepNumber step);

    /// carryOut() and begin() for a PlainOperation. `request` must be a new one.
    Outcome<> receive(const PlainOperation& receive, Completion* status);
    static void keepSent(const PlainOperation& send, const SentAtOnce& sent, UserRequest& request);
    void beginReceive(const PlainOperation& receive, StepNumber step, UserRequest& request);

    /// Waits for a plain request, and calls `give(its Completion)`. False if it has an error, which is left
    /// to finish().
    template <class Give>
    bool finishPlain(UserRequest& request, Give give) {
        Request* const own = request.engine;
        if (own == nullptr) {
            accountIfSent(request);
            give(Completion());
            return true;
        }
        rank_->await(*own);
        const Status& status = own->status;
        if (status.error != TransferError::None) [[unlikely]] {
            return false;
        }
        give(Completion{request.operation.comm->placeOf(status.source), status.tag, status.bytes,
                        status.cancelled});
        rank_->release(*own);
        return true;
    }

    /// The request must be active.
    Outcome<> cancel(UserRequest& request);
    /// The program has freed the request. Its transfer goes on.
    Outcome<> abandon(UserRequest& request);

    std::shared_ptr<AttachedBuffer> attached; ///< for the communicators that have none of their own

private:
    Outcome<> finish(Request& own, const Comm& comm, Completion* status);
    void accountIfSent(UserRequest& request);
    [[gnu::noinline]] Outcome<HeldRequest> sendBuffered(const Operation& send);
    [[gnu::noinline]] void await(const CompoundRequest& request);

    [[gnu::noinline]] Outcome<> finishBuffered(UserRequest& request, Completion* status);

    ProgramRank* rank_;
    RankRuntime* runtime_;
};

} // namespace rankscope::mpi
