// A program's collective call, from its checked arguments to its completion.
#pragma once

#include "app/rank/mpi/point_to_point.h"

namespace rankscope::mpi {

/// Its owner sets the arguments, and then calls run() if it is blocking, and otherwise prepare() and start().
/// It must not be destroyed while it is under way.
class ProgramCollective : public CompoundRequest {
public:
    ProgramCollective(ProgramRank& rank, CommPointer comm, Collective kind, CollectiveForm form,
                      CollectiveStart how = CollectiveStart::Blocking);
    ~ProgramCollective() override;

    [[nodiscard]] CollectiveArguments& arguments() const { return call_->arguments; }
    /// The type stays alive for as long as the call needs it.
    TypedBuffer typed(const Data& data);
    /// The input or the output, once it is set, is a buffer that the program has passed at this address.
    void notePassed(const BlockBuffer& buffer, const void* address) {
        passed_[&buffer == &arguments().input ? 0 : 1] = addressOf(address);
    }
    /// Has the call combine its operands with a built-in operation, which the type must have.
    void combineWith(Arithmetic arithmetic, ReduceOp op) const;
    /// Or with the program's own.
    [[gnu::noinline]] void combineWith(std::function<void(void* in, void* inOut, int count)> function,
                                       bool commutes);

    [[gnu::noinline]] Outcome<> run();
    /// It announces the call.
    Outcome<> prepare();

    Outcome<> start() override;
    [[nodiscard]] bool complete() const override { return call_->request.complete(); }
    [[nodiscard]] bool isCollective() const override { return true; }
    void listOpen(std::vector<Request*>& open) const override;
    Outcome<> inspect(Completion* status) override;
    Outcome<> finish(Completion* status) override;
    void releaseBuffers() override { finishUse(use_); }
    Outcome<> cancel() override;

private:
    [[gnu::noinline]] void checkBuffers();
    /// `peers` are the neighbours that its blocks are for, if it has any.
    [[nodiscard]] std::vector<BufferPart> partsOf(const BlockBuffer& buffer, bool written,
                                                  std::span<const Rank> peers) const;

    ProgramRank* rank_;
    CommPointer comm_;
    CollectiveCall* call_;
    std::vector<TypePointer> types_;
    std::array<std::optional<Address>, 2> passed_; ///< the input and the output
    StepNumber madeAt_ = 0;                        ///< of a persistent call
    UsePointer use_;
};

/// Calls a program's own operation, which takes an int for the count.
void combineInPieces(const std::function<void(void*, void*, int)>& function, const TypedBuffer& in,
                     const TypedBuffer& inOut);

/// These two are parts of another call, which has been announced. The first gives all ranks' numbers, by
/// place.
Outcome<std::vector<std::int64_t>> shareNumbers(ProgramRank& rank, const CommPointer& comm,
                                                std::span<const std::int64_t> own);
Outcome<> awaitAllRanks(ProgramRank& rank, const CommPointer& comm);
/// Fails on all ranks if it has on any: with the rank's own error, or else with the class of the first.
Outcome<> agreeOn(ProgramRank& rank, const CommPointer& comm, Outcome<> own);

} // namespace rankscope::mpi
