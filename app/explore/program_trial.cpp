#include "app/explore/program_trial.h"

#include "app/explore/turn_search.h"
#include "app/launcher/live_run.h"
#include "core/analysis/wildcard_rivals.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

constexpr std::size_t kOutputKept = 1 << 20;
constexpr std::size_t kPrintedKept = 16 << 10;
constexpr std::size_t kLineQuoted = 80;

/// Fills in a trial. Its run calls it on one thread.
class TrialLog : Pinned {
public:
    TrialLog(ProgramTrial& trial, Rank ranks, bool sameOutput)
        : trial_(&trial), histories_(ranks), sends_(ranks), exclusiveLocks_(ranks), sameOutput_(sameOutput) {}

    void noteTurn(std::span<const Offer> offers, std::size_t chosen) {
        if (trial_->turns.size() == kTurnsSearched) {
            return;
        }
        const Offer& offer = offers[chosen];
        ProgramTrial::Turn& turn = trial_->turns.emplace_back(ProgramTrial::Turn{offer, {}, chosen == 0});
        std::ranges::copy_if(offers, std::back_inserter(turn.rivals),
                             std::bind_front(OfferRules::compete, offer));
        trial_->schedule.choices[offer.name] = offer.value;
        if (offer.misses) {
            trial_->schedule.choices[{offer.name.rank, ChoiceKind::Miss, offer.call}] = *offer.misses;
        }
    }

    void print(const Printed& printed) {
        ProgramTrial::Output& output = trial_->outputs[{printed.rank, printed.error}];
        output.start.append(printed.text, 0, kOutputKept - output.start.size());
        for (const char byte : printed.text) {
            output.hash = mixBits(output.hash + 1, static_cast<unsigned char>(byte));
        }
        trial_->printed.append(printed.text, 0, kPrintedKept - trial_->printed.size());
    }

    void take(const Event& event, const RunState& state) {
        rivals_.take(event, state);
        if (const std::optional<Act> act = Act::of(event)) {
            histories_[event.rank] = mixBits(histories_[event.rank] + event.rank + 1, act->arguments);
        }
        noteChoice(event, state);
        noteHeld(event);
        if (const std::string_view cause = trial_->timing.empty() ? timingIn(event, state.places) : "";
            !cause.empty()) {
            trial_->timing = fmt::format("{}, as in {}, depends on timing, which is only sampled.", cause,
                                         state.places.call(event.subject.step, "a call"));
        }
    }

    void finish() {
        for (ProgramTrial::Turn& turn : trial_->turns) {
            if (const auto wildcard = wildcards_.find(turn.offer.name); wildcard != wildcards_.end()) {
                turn.late = std::ranges::any_of(rivals_.rivalsOf(wildcard->second), [&](const auto& rival) {
                    return std::ranges::count(turn.rivals, rival.first, &Offer::value) == 0;
                });
            }
        }
        // A send that nobody waits for yet holds nothing up.
        for (const auto& [request, held] : held_) {
            const auto isElsewhere = [&, id = request](const ReportedPending& pending) {
                return pending.rank == id.source && pending.blocksStep != 0 && pending.request != id.request;
            };
            if (!held.sendIndex || std::ranges::none_of(trial_->report.pending, isElsewhere) ||
                isAwaited(request)) {
                trial_->held.push_back(held);
            }
        }
    }

private:
    [[nodiscard]] bool isAwaited(const MessageId& request) const {
        return std::ranges::any_of(trial_->report.pending, [&](const ReportedPending& pending) {
            return MessageId{pending.rank, pending.request} == request && pending.blocksStep != 0;
        });
    }

    void noteChoice(const Event& event, const RunState& state) {
        const auto* const choice = event.as<event::ChoiceMade>();
        if (const MessageView* const message =
                event.as<event::Matched>() != nullptr || event.as<event::Probed>() != nullptr
                    ? state.message(messageOf(event))
                    : nullptr) {
            sentAt_[event.rank] = message->send.step;
        }
        if (choice == nullptr || trial_->histories.size() == kTurnsSearched) {
            return;
        }
        const ChoiceName name{event.rank, choice->choice, choice->choiceNumber};
        ProgramTrial::Choice made{choice->chosen, event.subject.step, 0, trial_->made.size()};
        const auto peer = static_cast<Rank>(choice->chosen);
        if (name.kind == ChoiceKind::Match) {
            rivals_.watch(wildcards_[name] = {event.rank, event.subject.request}, peer, state);
            made.otherStep = sentAt_[event.rank];
        } else if (name.kind == ChoiceKind::Lock && state.ranks.contains(peer)) {
            made.otherStep = state.ranks.at(peer).step;
        }
        trial_->made.try_emplace(name, made);
        trial_->histories.push_back(std::reduce(histories_.begin(), histories_.end()));
    }

    void noteHeld(const Event& event) {
        const MessageId own{event.rank, event.subject.request};
        const Schedule& schedule = trial_->schedule;
        if (const auto* begun = event.as<event::RequestBegun>();
            begun != nullptr && begun->kind == RequestKind::Send) {
            if (begun->ofUser() && schedule.eager.contains({event.rank, sends_[event.rank]++})) {
                trial_->exempt.push_back({event.rank, event.subject.step, sends_[event.rank] - 1});
            }
            if (begun->ofUser() && begun->mode != SendMode::Synchronous) {
                choosing_.insert(own);
            }
        } else if (const auto* chosen = event.as<event::ProtocolChosen>();
                   chosen != nullptr && choosing_.erase(own) > 0) {
            if (chosen->reason == ProtocolReason::Schedule) {
                held_[own] = {event.rank, event.subject.step, sends_[event.rank] - 1};
            }
            trial_->hasLargeSends |=
                chosen->reason != ProtocolReason::Schedule && chosen->protocol == Protocol::Rendezvous;
        } else if (const auto* call = event.as<event::CollectiveBegun>();
                   call != nullptr && schedule.synchronizes && call->collective != Collective::Barrier) {
            const ProgramTrial::Held held{
                event.rank, event.subject.step, {}, {call->context, call->collectiveNumber}};
            if (!schedule.early.contains(held.call)) {
                held_[own] = held;
            } else if (call->position == 0) {
                trial_->exempt.push_back(held);
            }
        } else if (event.as<event::RequestCompleted>() != nullptr ||
                   event.as<event::CollectiveEnded>() != nullptr) {
            held_.erase(own);
        }
    }

    std::string_view timingIn(const Event& event, const Places& places) {
        if (const auto* lock = event.as<event::LockChanged>();
            lock != nullptr && lock->exclusive && lock->change != LockChange::Queued) {
            exclusiveLocks_[lock->peer] += lock->change == LockChange::Granted ? 1 : -1;
        } else if (const auto* access = event.as<event::AccessBegun>();
                   access != nullptr && isAtomic(access->access) && exclusiveLocks_[event.rank] == 0) {
            // A sum of floating-point numbers depends on their order too, but only the output would show
            // that.
            return fetches(access->access) || access->reduce == ReduceOp::Replace || sameOutput_
                       ? "The order of atomic accesses"
                       : "";
        } else if (const auto* begun = event.as<event::StepBegun>()) {
            if (event.subject.thread != 0) {
                return "The order of the calls of threads";
            }
            if (begun->op == Op::Cancel) {
                return "Whether a cancel succeeds";
            }
            const CallSite* const site = begun->op == Op::File ? places.site(event.subject.step) : nullptr;
            return site != nullptr && site->function.ends_with("_shared")
                       ? "The order at a shared file pointer"
                       : "";
        }
        const auto* const send = event.as<event::RequestBegun>();
        return send != nullptr && send->mode == SendMode::Ready ? "Whether a ready send comes too early" : "";
    }

    ProgramTrial* trial_;
    WildcardRivals rivals_;
    std::map<ChoiceName, MessageId> wildcards_;
    std::map<Rank, StepNumber> sentAt_; ///< of the message of its latest match
    std::set<MessageId> choosing_;      ///< standard sends that have no protocol yet
    std::map<MessageId, ProgramTrial::Held> held_;
    /// These three are by rank.
    std::vector<std::uint64_t> histories_;
    std::vector<std::int64_t> sends_;
    std::vector<std::int64_t> exclusiveLocks_;
    bool sameOutput_;
};

/// The line of `text` that has this offset.
std::string lineAround(const std::string& text, std::size_t offset) {
    if (offset >= kOutputKept) {
        return fmt::format("a difference after the first {}", formatBytes(kOutputKept));
    }
    const std::size_t start = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
    const std::size_t from = std::max(start + kLineQuoted / 2, offset) - kLineQuoted / 2;
    return start == text.size()
               ? "no more"
               : inQuotes(text.substr(from, std::min(text.find('\n', from) - from, kLineQuoted)));
}

} // namespace

std::string ProgramTrial::phraseOf(const ChoiceName& name) const {
    const auto choice = made.find(name);
    if (choice == made.end()) {
        return {};
    }
    const auto [value, step, otherStep, order] = choice->second;
    const std::string other = otherStep == 0
                                  ? ""
                                  : fmt::format(name.kind == ChoiceKind::Lock ? fmt::runtime(" at {}")
                                                                              : fmt::runtime(", sent at {}"),
                                                report.places.name(otherStep));
    return fmt::format("Rank {}'s {}{}", name.rank, choicePhrase(name.kind, value, step, report.places),
                       other);
}

void ProgramTrial::compareOutput(const ProgramTrial& first) {
    std::map<std::pair<Rank, bool>, std::array<Output, 2>> both;
    for (const auto& [stream, output] : first.outputs) {
        both[stream][0] = output;
    }
    for (const auto& [stream, output] : outputs) {
        both[stream][1] = output;
    }
    for (const auto& [stream, pair] : report.ok ? both : decltype(both)()) {
        const auto& [expected, found] = pair;
        if (expected.hash != found.hash) {
            const auto offset = static_cast<std::size_t>(
                std::ranges::mismatch(expected.start, found.start).in1 - expected.start.begin());
            report.failures.push_back({0, stream.first, std::string(Failure::kOutput),
                                       lineAround(expected.start, offset), lineAround(found.start, offset)});
            report.verdict = Verdict::Failed;
            report.ok = false;
        }
    }
}

Result<ProgramTrial> tryProgram(const RunDescription& run, const ExploreOptions& options,
                                const Schedule& schedule, const Arbiter& arbiter,
                                const std::function<bool()>& interrupted) {
    ProgramTrial trial{schedule};
    trial.schedule.arrivals = Schedule::Policy::Forced;
    TrialLog log(trial, run.ranks(), options.sameOutput);
    RunOptions own = options.program;
    own.mode = Mode::Live;
    own.schedule = trial.schedule.text();
    own.detail = detailFor(run, DetailLevel::Calls);
    own.report = options.report;
    own.placement.launcher = Launcher::Local;
    own.recordTo.reset();
    own.wireTo.reset();
    own.keepLast.reset();
    own.needsRecording = own.paused = own.sharesInput = false;
    own.warn = [](const Error&) {}; // the report has the stall
    own.print = std::bind_front(&TrialLog::print, &log);
    own.observer = std::bind_front(&TrialLog::take, &log);
    own.arbiter = [&](std::span<const Offer> offers) {
        const std::optional<std::size_t> chosen = arbiter ? arbiter(offers) : 0;
        if (chosen) {
            log.noteTurn(offers, *chosen);
        }
        return chosen;
    };
    RS_ASSIGN(const std::unique_ptr<Run> live, startLiveRun(run, own));
    const Result<Report>* report = nullptr;
    while ((report = live->report(std::chrono::milliseconds(20))) == nullptr) {
        if (interrupted()) {
            live->stop();
        }
    }
    RS_ASSIGN(trial.report, *report);
    trial.info = live->info();
    log.finish();
    return trial;
}

} // namespace rankscope
