// What a launcher and its ranks say to each other. A rank calls and says Hello, gets its Setup, says Ready,
// and gets Start. At the end it gets Conclude, sends its outcome, and stays until it gets Release or the
// launcher hangs up.
#pragma once

#include "app/rank/control/variables.h"
#include "channels/links/verbs/device_choice.h"
#include "core/engine/channel.h"
#include "core/engine/rank_schedule.h"
#include "core/wire/bodies.h"
#include "core/workload/run_description.h"

namespace rankscope::control {

/// Nanoseconds on a clock that never jumps, and that all processes of a machine share.
inline std::int64_t now() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// How a rank, or a host's daemon, finds its launcher. It travels in the environment, which other users
/// cannot read, or through ssh's input.
struct Invitation {
    static constexpr const char* kVariable = "RANKSCOPE_INVITATION";

    Endpoint launcher;
    Rank rank = 0;
    Secret secret{};
    std::vector<std::uint32_t> launcherAddresses; ///< for a daemon to choose from, if `launcher` has none

    RS_FIELDS(launcher, rank, secret, launcherAddresses)

    [[nodiscard]] std::string text() const;
    static Result<Invitation> fromText(std::string_view digits);
    static Result<Invitation> fromEnvironment();
};

// From a rank.

struct Hello {
    Secret secret{};
    Rank rank = 0;
    std::string version;
    RS_FIELDS(secret, rank, version)
};

struct Ready {
    Endpoint endpoint; ///< where it listens on a network
    Endpoint nearby;   ///< and for ranks that share memory with it
    RS_FIELDS(endpoint, nearby)
};

/// The launcher looks at the rings of events now and then. This asks it to look now.
struct EventsReady {};

enum class RankState : std::uint8_t {
    Busy,    ///< running, sleeping, computing or held
    Blocked, ///< only a packet can help it on
    Finished,
    Waiting, ///< in a call, but it has other threads that may yet make one
};

/// What a test or probe looks for.
struct PollTarget {
    RequestId request = 0; ///< the first that is not complete
    std::optional<Envelope> pattern;
    RS_FIELDS(request, pattern)
};

/// The tests and probes of a program's rank that have found nothing.
struct FailedPollTotals {
    std::int64_t count = 0;
    std::int64_t fromPython = 0; ///< a part of the count
    std::int64_t inside = 0;     ///< the nanoseconds spent in them, but for those yielded
    std::int64_t yielded = 0;    ///< the nanoseconds for which they left the core to other processes
    StepNumber step = 0;         ///< of a recent one, like the target
    PollTarget target;
    RS_FIELDS(count, fromPython, inside, yielded, step, target)
};

/// The answer to a Poll. All events before `time` are in the ring.
struct Status {
    std::int64_t round = 0;
    std::int64_t time = 0;
    RankState state = RankState::Busy;
    Traffic traffic;
    std::int64_t stepsDone = 0;
    std::int64_t moves = 0; ///< grows whenever bytes move, also those of a packet that is not whole yet
    bool counts = true;     ///< otherwise it only tells the time, and the launcher asks again
    FailedPollTotals polls;
    std::int64_t cpuTime = 0;     ///< of all its threads, in nanoseconds
    std::int32_t freeThreads = 0; ///< those others, if it is Waiting
    std::vector<Offer> offers;    ///< of a rank that takes turns, and is not busy
    RS_FIELDS(round, time, state, traffic, stepsDone, moves, counts, polls, cpuTime, freeThreads, offers)
};

/// A rank that takes turns has stopped being busy since it was last polled.
struct Resting {
    bool urgent = false; ///< it has offers, or has finished
    RS_FIELDS(urgent)
};

struct Concluded {
    RankOutcome outcome;
    std::int64_t recordingWait = 0;
    RS_FIELDS(outcome, recordingWait)
};

/// The answer to AskOutcome.
struct OutcomeSoFar {
    RankOutcome outcome;
    RS_FIELDS(outcome)
};

struct Fault {
    ErrorKind kind = ErrorKind::Failure;
    std::string message;
    std::string hint;
    RS_FIELDS(kind, message, hint)

    static Fault of(const Error& error) { return {error.kind, error.message, error.hint}; }
    /// With `who` before its message.
    [[nodiscard]] ErrorValue from(const std::string& who) const {
        return ErrorValue(Error{kind, who + ": " + message, hint});
    }
};

/// The rank's last event matches the breakpoint, and it holds itself.
struct Hit {
    std::int64_t serial = 0; ///< of the Allow
    RS_FIELDS(serial)
};

/// Lies within an instruction.
struct CodeAddress {
    std::string module;       ///< the path of the program or library; empty if it lies in none
    std::uint64_t offset = 0; ///< as its debug information counts
    RS_FIELDS(module, offset)
};

/// A program's rank asks for the step of a call, or the id of a type, when it meets one that it does not
/// know. The answer is a Number, as it is to a CommunicatorName and a GridNote.
struct NameCall {
    std::string function;
    std::vector<CodeAddress> stack; ///< innermost first
    Stack known; ///< the frames that follow those, by file and line: Python's, or a declaration
    RS_FIELDS(function, stack, known)
};

/// The answer is Variables.
struct AskVariables {
    CodeAddress address;
    bool ofData = false;        ///< it is the address of static data, and not of a call
    std::int64_t fileBytes = 0; ///< of the module, since the launcher's host may have another build
    RS_FIELDS(address, ofData, fileBytes)
};

/// A fatal signal is about to end a program's rank.
struct Crash {
    event::RankLost detail;
    std::vector<CodeAddress> stack; ///< innermost first, up to an entry whose offset is zero
    RS_FIELDS(detail, stack)
};

struct NameType {
    std::string expression;
    RS_FIELDS(expression)
};

/// A program's rank ends the run. "Rank 1 <deed> at <the call's place><reason>" says why.
struct Abort {
    std::int32_t status = 0;
    NameCall call;
    std::string deed;
    std::string reason;
    event::RankLost detail;
    RS_FIELDS(status, call, deed, reason, detail)
};

using FromRank = std::variant<Hello, Ready, EventsReady, Status, Concluded, Fault, Hit, NameCall, NameType,
                              Abort, OutcomeSoFar, CommunicatorName, Crash, GridNote, AskVariables, Resting>;

// From the launcher.

/// What the run's channel runs over.
struct LinkPlan {
    bool overTcp = false;       ///< where shared memory would do
    verbs::DeviceChoice device; ///< for ib
    RS_FIELDS(overTcp, device)
};

struct Setup {
    RunSource source;
    LinkPlan links;
    /// Takes the rank's ring, which begins with its Hello. There is none if the run is not traced.
    std::optional<Endpoint> events;
    DetailLevel detail = DetailLevel::Full;
    CheckLevel check = CheckLevel::Off;
    bool bindToCore = false;
    std::int64_t keptOperations = 0;
    bool crowded = false;             ///< the host's ranks outnumber its cores
    std::uint32_t address = 0;        ///< to listen at for TCP
    std::vector<std::int32_t> hostOf; ///< by rank
    bool scheduled = false;           ///< the rank gets a RankSchedule before the Start
    RS_FIELDS(source, links, events, detail, check, bindToCore, keptOperations, crowded, address, hostOf,
              scheduled)
};

struct Start {
    std::int64_t origin = 0; ///< the now() that event times count from
    std::vector<Ready> ranks;
    RS_FIELDS(origin, ranks)
};

/// The rank may make so many more events, and is then held before the next. Nothing means no limit.
struct Allow {
    std::optional<std::int64_t> events;
    std::optional<std::string> breakpoint; ///< a filter that ends the allowance
    bool internal = false;                 ///< on a barrier's events too
    std::int64_t serial = 0;
    RS_FIELDS(events, breakpoint, internal, serial)
};

struct Poll {
    std::int64_t round = 0;
    RS_FIELDS(round)
};

struct Conclude {
    Verdict ending = Verdict::Stopped; ///< only if it is `passed` may a program go on after MPI_Finalize
    RS_FIELDS(ending)
};

/// A program's rank may go on after MPI_Finalize. It keeps its connection, for an Abort.
struct Release {};

/// A signal is about to come, which a program may not survive.
struct AskOutcome {};

struct Number {
    std::int32_t value = 0;
    std::optional<CallSite> site; ///< of a step, for breakpoints
    Stack stack;                  ///< of that site
    RS_FIELDS(value, site, stack)
};

/// A rank may never have had a connection to this one, or one that is silent and still open.
struct Lost {
    Rank rank = 0;
    RS_FIELDS(rank)
};

/// The rank's offer gets the turn.
struct Turn {
    Offer offer;
    RS_FIELDS(offer)
};

using FromLauncher = std::variant<Setup, Start, Allow, Poll, Conclude, Number, Lost, AskOutcome, Variables,
                                  Release, RankSchedule, Turn>;

} // namespace rankscope::control
