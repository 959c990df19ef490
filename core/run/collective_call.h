// One rank's part in a collective call: it carries out a plan with the engine's own messages. It never
// blocks, so blocking, non-blocking and persistent calls differ only in who waits for its request.
#pragma once

#include "core/collective/catalogue.h"
#include "core/engine/engine.h"
#include "core/run/block_buffer.h"
#include "core/run/outcome.h"

namespace rankscope {

/// The ranks that make collective calls together.
struct CollectiveGroup {
    /// `self` must be one of `ranks`. See PlanShape for `sideSize`.
    CollectiveGroup(std::vector<Rank> ranks, Rank self, ContextId own, Rank sideSize = 0);

    [[nodiscard]] Rank size() const { return static_cast<Rank>(members.size()); }

    std::vector<Rank> members; ///< by place
    std::vector<RankRun> runs; ///< the same, or none if they follow the first without a gap
    Rank place;
    Rank firstSide;
    ContextId context;
    std::int64_t calls = 0;
    bool numbered = true; ///< false if it borrows the context of a communicator that has other ranks too
    std::optional<Tag> usersTag; ///< keeps such calls of several threads apart
};

/// Sets `inOut` to `in` op `inOut`. The two have the same type and count.
using ReduceFunction = std::function<void(const TypedBuffer& in, const TypedBuffer& inOut)>;

/// It borrows all that it points to, until the call is released.
struct CollectiveArguments {
    Collective kind = Collective::Barrier;
    CollectiveForm form =
        CollectiveForm::Plain; ///< ForCommunicator takes both groups of an intercommunicator as one
    CollectiveStart start = CollectiveStart::Blocking;
    std::optional<Algorithm> algorithm; ///< in place of the tuning key
    CollectiveGroup* group = nullptr;
    Rank root = kNullRank;
    const Neighbors* neighbors = nullptr;

    /// A bcast has only an output. A buffer has a block for each peer where MPI's has, and so has the input
    /// of a reduce_scatter. In place, the input is the output or the rank's own block of it.
    BlockBuffer input;
    BlockBuffer output;
    bool inPlace = false;
    ReduceOp reduce = ReduceOp::None;
    ReduceFunction combine;

    TypedBuffer packed; ///< only its type counts, which is `byte`
};

/// What a rank has done itself, for a simulation to charge it.
struct Work {
    std::int64_t messages = 0; ///< sent or received
    std::int64_t copiedBytes = 0;
    std::int64_t reducedBytes = 0;

    friend bool operator==(const Work&, const Work&) = default;
};

/// What the calls of one rank share.
struct CollectiveHost {
    Engine* engine = nullptr;
    Work work;
    bool stepwise = false; ///< a call pauses after each piece of work, so that time can pass
    std::int64_t sends = 0;

    /// By Collective, so that a program which takes turns with several kinds does not plan each call anew.
    std::array<Plan, kNames<Collective>.size()> sparePlans;
};

class CollectiveCall : Pinned {
public:
    /// Comes once, when `arguments` are set. It numbers the call and makes its plan. False if there is no
    /// memory.
    [[nodiscard, gnu::noinline]] bool prepare(CollectiveHost& host, StepNumber step);
    /// A persistent call may start again once it is complete.
    void start(StepNumber step);
    /// The part of start() that touches no buffer, for a call that must not go on.
    void announce(StepNumber step);
    /// Goes as far as it can. True if it has done anything.
    [[gnu::noinline]] bool advance();
    /// For the Pool.
    void recycle();

    /// The transfer that it waits for, or null.
    [[nodiscard]] Request* awaited() const;
    [[nodiscard]] std::int64_t openTransfers() const {
        return std::ssize(open_) - static_cast<std::int64_t>(finished_);
    }
    /// All calls that are open at once need different ones.
    [[nodiscard]] Tag tag() const { return tag_; }
    [[nodiscard]] std::int64_t number() const { return number_; }
    [[nodiscard]] CollectiveResult result() const;
    /// What the rank gets, however much the algorithm has moved for that.
    [[nodiscard]] std::int64_t resultBytes() const {
        const bool has = arguments.kind == Collective::Bcast && arguments.root == arguments.group->place;
        return arguments.output && !has ? arguments.output.bytes() : 0;
    }

    CollectiveArguments arguments;
    /// Stands for the whole call. Its status has the bytes received, and the first error with the rank that
    /// caused it.
    Request request;

private:
    struct Open {
        Request* request = nullptr;
        const Action* staged = nullptr; ///< of a receive that has to be unpacked
        Buffer staging;
    };

    /// Ends the plan with the rounds of a dissemination barrier.
    [[gnu::noinline]] void synchronizeIfAsked(const RankSchedule& schedule);
    [[gnu::noinline]] void findPlan(const PlanShape& shape);
    [[gnu::noinline]] bool cutSpaces();
    bool bindSpaces();
    [[gnu::noinline]] bool bindPackedTemp();
    bool reserve(std::size_t scratch, std::int64_t bytes);
    [[nodiscard]] const BlockBuffer& space(const Blocks& blocks) const {
        return *spaces_[static_cast<std::size_t>(blocks.space)];
    }
    [[nodiscard]] TypedBuffer joined(const Blocks& blocks) const {
        return space(blocks).joined(blocks.first, blocks.count).value_or(arguments.packed);
    }
    [[nodiscard]] TypedBuffer asBytes(std::span<std::byte> memory) const {
        return {originOf(memory.data()), std::ssize(memory), arguments.packed.program, arguments.packed.type};
    }

    void transfer(const Action& action);
    [[gnu::noinline]] Buffer stage(const Action& action);
    /// Between the action's blocks and their packed form.
    [[gnu::noinline]] void copyStaged(const Action& action, std::span<std::byte> staging);
    /// False if one is not complete yet.
    bool finishTransfers();
    void countReceived(std::int64_t bytes, std::int64_t expected, Rank sender);
    void copy(const TypedBuffer& from, const TypedBuffer& to);
    void fail(TransferError error, Rank cause);
    void end();
    [[gnu::noinline]] void recordIfEnded(std::int32_t round) const;
    [[gnu::noinline]] void recordBegun(CollectiveStart how) const;

    CollectiveHost* host_ = nullptr;
    Plan plan_;

    Algorithm wanted_ = Algorithm::Classic;
    AlgorithmReason reason_ = AlgorithmReason::Named;
    std::int64_t number_ = 0;
    std::int64_t starts_ = 0;
    Tag tag_ = 0;

    std::array<const BlockBuffer*, 4> spaces_{}; ///< by Space: the arguments, or else of ownSpaces_
    std::array<BlockBuffer, 4> ownSpaces_;
    std::array<Buffer, 2> scratch_;
    bool packsWhole_ = false; ///< a bcast that cuts its data into bytes works on a packed copy

    std::size_t next_ = 0;
    std::vector<Open> open_;
    std::size_t finished_ = 0; ///< of those
    std::int64_t messages_ = 0;
    std::int64_t sentBytes_ = 0;
};

} // namespace rankscope
