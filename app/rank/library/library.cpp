#include "app/rank/library/library.h"

#include "app/rank/library/wrong_argument.h"
#include "core/events/finding_message.h"

namespace rankscope::mpi {

namespace {

[[noreturn, gnu::noinline]] void refuseOutOfTime(const Caller& caller, bool finalized) {
    endRun(caller, 1,
           fmt::format("called {} {}", caller.function, finalized ? "after MPI_Finalize" : "before MPI_Init"),
           ".", {.cause = LossCause::InvalidArgument});
}

[[gnu::noinline]] Library& makeLibrary() {
    return *new Library;
}

} // namespace

Library& library() {
    // Never destroyed, since a program may call MPI from its exit handlers.
    static Library& only = makeLibrary(); // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
    return only;
}

Outcome<CommPointer> Library::comm(MPI_Comm handle) {
    if (handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF) {
        return handle == MPI_COMM_WORLD ? world : self;
    }
    RS_ASSIGN(const CommPointer* const found, comms.at(handle));
    return *found;
}

Outcome<const Info*> Library::hints(MPI_Info handle) {
    static const Info kNone;
    if (handle == MPI_INFO_NULL || handle == MPI_INFO_ENV) {
        return &kNone;
    }
    RS_ASSIGN(const Info* const found, infos.at(handle));
    return found;
}

Outcome<const Group*> Library::group(MPI_Group handle) {
    static const Group kEmpty;
    if (handle == MPI_GROUP_EMPTY) {
        return &kEmpty;
    }
    RS_ASSIGN(const Group* const found, groups.at(handle));
    return found;
}

MPI_Group Library::handleFor(Group group) {
    return group.empty() ? MPI_GROUP_EMPTY : groups.add(std::move(group));
}

MPI_Comm Library::commWith(ContextId context) const {
    if (context == world->context || context == self->context) {
        return context == world->context ? MPI_COMM_WORLD : MPI_COMM_SELF;
    }
    return comms.search([context](const CommPointer& each) { return each->context == context; })
        .value_or(MPI_COMM_NULL);
}

Outcome<CommPointer> Library::split(const CommPointer& parent, int colour, int key, MPI_Comm* handle) {
    RS_TRY(give(handle, MPI_COMM_NULL));
    RS_ASSIGN(
        CommPointer made,
        commFactory->split(parent, colour != MPI_UNDEFINED ? std::optional(colour) : std::nullopt, key));
    if (made) {
        *handle = comms.add(made);
    }
    return made;
}

void endRun(const Caller& caller, int status, const std::string& deed, const std::string& reason,
            const event::RankLost& detail) {
    if (library().rank != nullptr) {
        library().rank->abort(status, deed, reason, detail);
    }
    std::ignore = std::fflush(nullptr);
    Caller whole = caller;
    whole.python = library().python ? library().python->current() : nullptr;
    ProgramRank::abortBeforeJoining(whole, {status, {}, deed, reason, detail});
    fmt::print(stderr, "The program {}{}\n", deed, reason);
    std::_Exit(status);
}

int raise(const Caller& caller, MPI_Comm comm, const MpiError& error) {
    Library& mpi = library();
    MPI_Comm handle = comm == MPI_COMM_NULL && error.context ? mpi.commWith(*error.context) : comm;
    if (!mpi.comm(handle)) {
        // MPI 4 has such errors go to MPI_COMM_SELF, and programs before it set the handler of
        // MPI_COMM_WORLD.
        handle = mpi.self && mpi.self->errorHandler != opaque(MPI_ERRORS_ARE_FATAL) ? MPI_COMM_SELF
                                                                                    : MPI_COMM_WORLD;
    }
    const CommPointer on = mpi.comm(handle).value_or(nullptr);
    return raiseWith(caller, on ? numberOf(on->errorHandler) : MPI_ERRORS_ARE_FATAL, handle, error);
}

int raiseWith(const Caller& caller, MPI_Errhandler handler, int object, const MpiError& error) {
    Library& mpi = library();
    int code = codeOf(error);
    if (handler == MPI_ERRORS_ARE_FATAL || handler == MPI_ERRORS_ABORT) {
        const LossCause cause = causeOf(error);
        const WrongArgument wrong =
            cause == LossCause::InvalidArgument ? findWrongArgument(mpi, caller, error) : WrongArgument();
        endRun(caller, mpi.outward(Kind::Error, classText(code).empty() ? MPI_ERR_OTHER : code),
               fmt::format("failed in {}", caller.function),
               fmt::format(": {} ({}).{}{}", error.what, className(code), wrong.sentence.empty() ? "" : " ",
                           wrong.sentence),
               {.cause = cause, .otherStep = wrong.step});
    }
    if (const UserHandler* own = mpi.handlers.find(handler)) {
        own->function(object, code, own->extra);
    }
    return code;
}

void warnOfReturned(const Caller& caller, const MpiError& error) {
    Library& mpi = library();
    MisuseLog* const log = mpi.rank->misuses();
    if (log == nullptr ||
        (causeOf(error) != LossCause::InvalidArgument && error.errorClass != ErrorClass::ReadOnly)) {
        return;
    }
    const StepNumber step = mpi.rank->site();
    log->report(step, {.finding = FindingKind::InvalidArgument, .harmless = true}, [&] {
        std::vector lines{fmt::format("Rank {}'s {} has returned {}.", mpi.rank->rank(),
                                      mpi.rank->places().call(step, {}), className(codeOf(error)))};
        if (const std::string wrong = findWrongArgument(mpi, caller, error).sentence; !wrong.empty()) {
            lines.push_back(wrong);
        }
        return MisuseText{findingMessage(
            fmt::format("A call on a file has failed: {}.", error.what), lines,
            "Mend the call. To have such errors end the run, set MPI_ERRORS_ARE_FATAL on MPI_FILE_NULL.")};
    });
}

void refuseCall(const Caller& caller) {
    const Entry entry(caller, true);
    endRun(caller, 1, fmt::format("called {}", caller.function),
           ", which Rankscope does not cover. The manual lists what it does.");
}

int refuseStatus(const Caller& caller) {
    return callAnyTime(
        caller, [](Library&) -> Outcome<> { return refuse(ErrorClass::Arg, "a status is NULL or ignored"); });
}

Entry::Entry(const Caller& caller, bool anyTime) : mpi(library()), call_{caller} {
    // Python's lock comes first, because a thread that holds it may be waiting for the library's.
    if (mpi.python) [[unlikely]] {
        caller.python = mpi.python->current();
    }
    const bool byFlag = mpi.lock.enter();
    call_.anyTime = anyTime;
    if (mpi.rank != nullptr) {
        outer_ = mpi.rank->enter(call_);
        if (!byFlag) [[unlikely]] {
            mpi.rank->noteThread(outer_);
        }
    }
    if (!anyTime && (mpi.rank == nullptr || mpi.finalized)) {
        refuseOutOfTime(caller, mpi.finalized);
    }
}

Entry::~Entry() {
    if (outer_ != nullptr) {
        mpi.rank->leave(outer_);
    }
    mpi.lock.leave();
}

} // namespace rankscope::mpi
