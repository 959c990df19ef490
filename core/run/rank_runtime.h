// What a rank does around its engine, whatever drives it: a lab's interpreter or a program's MPI calls. It
// begins steps and operations, tells of waits, and keeps the rank's outcome for the report. Like the engine
// it never blocks: the owner of the links waits, in LiveRank or in the simulator.
#pragma once

#include "core/events/places.h"
#include "core/run/collective_call.h"
#include "core/run/rma/windows.h"

namespace rankscope {

/// Identifies a send that left at once, without a Request. The id is zero if the send needs a Request.
struct SentAtOnce {
    RequestId id = 0;
    std::int64_t sendIndex = 0;
    StepNumber step = 0;
};

/// Whether the report lists an operation that has finished.
enum class Listed : std::uint8_t { WhileThereIsRoom, Always };

/// The step in which a rank or one of its threads is blocked, and the requests that it waits for.
struct BlockedOn {
    StepNumber step = 0;
    Op op = Op::Wait;
    std::span<Request* const> requests;
};

class RankRuntime : Pinned {
public:
    /// The engine must outlive it. The report has room for `listedOperations` of this rank.
    RankRuntime(Engine& engine, std::int64_t listedOperations);

    [[nodiscard]] Engine& engine() const { return *engine_; }

    /// Records the step. Sends that wait for a batch are written, unless the step only begins an operation or
    /// is the rank's own work.
    /// `describe` gives the event, if one is needed.
    template <class Describe>
    void beginStep(StepNumber step, Op op, Describe describe) {
        if (engine_->watched()) {
            recordStep(step, describe());
        }
        if (!isNonBlocking(op) && op != Op::Compute) {
            engine_->flush();
        }
    }

    /// A rank's sends are numbered from 0, and send() and sendAtOnce() give each its index.
    [[nodiscard]] std::int64_t nextSendIndex() const { return sendIndex_; }

    Request& send(Transfer transfer) {
        transfer.sendIndex = sendIndex_++;
        return engine_->send(transfer);
    }
    Request& receive(const Transfer& transfer, const MessageId& claimed = {}) {
        return engine_->receive(transfer, claimed);
    }
    Request& probe(const Transfer& transfer) { return engine_->probe(transfer); }

    /// See Engine::sendAtOnce(). A send that has gone must be given to account() or to cancel().
    SentAtOnce sendAtOnce(StepNumber step, Rank dest, Tag tag, ContextId context, ByteView payload);
    /// See Engine::receiveAtOnce(). A receive that has succeeded is accounted for.
    std::optional<Status> receiveAtOnce(StepNumber step, const Envelope& pattern,
                                        std::span<std::byte> buffer);

    void cancel(Request& request) { engine_->cancel(request); }
    /// Gives the send a request, whose status tells later whether the cancel has worked.
    Request& cancel(const SentAtOnce& sent, Transfer transfer);

    /// A call whose arguments are to be set. It is valid until it is given to free().
    CollectiveCall& newCollective() { return callPool_.acquire(); }
    /// See CollectiveCall::prepare().
    [[nodiscard]] bool prepare(CollectiveCall& call, StepNumber step) { return call.prepare(host_, step); }
    /// False if it would share its tags with a call that is still open, and whose number differs by a
    /// multiple of CollectiveTag::kNumbers.
    [[nodiscard]] bool canStart(const CollectiveCall& call) const;
    /// Starts a call that has been prepared. Its request is then waited for like any other.
    void start(CollectiveCall& call, StepNumber step);
    /// The call must be complete. It counts for the report unless that is of a later pass.
    void release(CollectiveCall& call, bool counts = true);
    void free(CollectiveCall& call) { callPool_.release(call); }
    /// Whoever makes the engine progress calls this afterwards. True if any call has gone on; what a blocked
    /// step waits for has then to be recorded again.
    bool advanceCalls() {
        const bool collectives = !running_.empty() && advanceRunning();
        return advanceWindows() || collectives;
    }
    /// The part of that which runs none of a program's own code.
    bool advanceWindows() { return windows_ && windows_->advance(); }

    /// Comes before the rank's first window.
    Windows& enableWindows(RmaTypes types) {
        return *(windows_ = std::make_unique<Windows>(*engine_, std::move(types)));
    }
    /// Null before that.
    [[nodiscard]] Windows* windows() const { return windows_.get(); }

    /// The matches and locks that wait for a turn. The engine must have an Interference.
    [[nodiscard]] std::vector<Offer> offers() const;

    /// Those that have not been released. A collective is one, whatever it has under way.
    [[nodiscard]] std::int64_t openRequests() const;

    /// Collectives count theirs, and a lab adds its own messages.
    Work& work() { return host_.work; }
    /// See CollectiveHost::stepwise.
    void workStepwise() { host_.stepwise = true; }

    /// Records that the step cannot go on until one of the requests is complete.
    void recordBlocked(StepNumber step, std::span<Request* const> requests) const;

    /// The request must be complete.
    [[nodiscard]] OperationResult resultOf(const Request& request) const;
    [[nodiscard]] bool hasRoom() const { return hasRoom_; }

    /// Counts a complete operation for the report.
    void account(const Request& request, Listed listing, std::optional<std::uint32_t> crc32 = {});
    void account(const SentAtOnce& sent, Rank dest, Tag tag, std::int64_t bytes);
    void release(Request& request) { engine_->release(request); }

    /// For the data of a lab's access, which its origin counts.
    void countReceived(std::int64_t bytes) { outcome_.receivedBytes += bytes; }

    /// Only the first kFailuresKept are reported.
    void fail(Failure failure);

    /// Forgets the operations that have been counted, since the report is of a lab's last pass.
    void beginPass();
    void notePassTime(std::int64_t nanoseconds) { outcome_.passNanoseconds.push_back(nanoseconds); }

    /// The rank has done its last step, and has never waited for `unwaited` of its requests.
    void finish(std::int64_t unwaited);
    [[nodiscard]] bool finished() const { return outcome_.finished; }

    /// What has happened so far, with each request that is not complete as pending.
    [[nodiscard]] RankOutcome outcome(std::span<const BlockedOn> blocked, const Places& places) const;

private:
    [[gnu::noinline]] void recordStep(StepNumber step, const event::StepBegun& begun);
    [[gnu::noinline]] void list(const OperationResult& operation);
    [[gnu::noinline]] void list(const Request& request, std::optional<std::uint32_t> crc32);
    [[gnu::noinline]] bool advanceRunning();
    /// The transfer that the request of a collective or a window waits for, or else the request itself.
    [[nodiscard]] const Request* blocking(const Request* request) const;

    Engine* engine_;
    std::int64_t room_;
    bool hasRoom_;
    std::int64_t sendIndex_ = 0;
    RankOutcome outcome_;

    CollectiveHost host_;
    Pool<CollectiveCall> callPool_;
    std::vector<CollectiveCall*> running_; ///< oldest first
    std::int64_t advancedAt_ = -1;         ///< the engine's completions when they last had nothing to do
    std::int64_t unreleasedCalls_ = 0;
    std::int64_t collectiveRoom_;
    std::unique_ptr<Windows> windows_;
};

} // namespace rankscope
