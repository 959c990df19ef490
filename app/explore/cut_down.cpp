#include "app/explore/cut_down.h"

#include <fmt/format.h>

#include <deque>
#include <ranges>

namespace rankscope {
namespace {

/// Of the runs that only serve to explain.
constexpr int kMostRunsForReason = 24;
constexpr std::size_t kHeldTold = 4;

/// Each takes one part out of a schedule.
using Removal = std::function<void(Schedule&)>;

std::vector<Removal> removalsOf(const Schedule& schedule) {
    std::vector<Removal> removals;
    if (schedule.synchronizes) {
        removals.emplace_back([](Schedule& cut) {
            cut.synchronizes = false;
            cut.early.clear();
        });
    }
    if (schedule.rendezvous != Schedule::Policy::AsUsual) {
        removals.emplace_back([](Schedule& cut) {
            cut.rendezvous = Schedule::Policy::AsUsual;
            cut.eager.clear();
        });
    }
    for (const auto& choice : schedule.choices) {
        removals.emplace_back([name = choice.first](Schedule& cut) { cut.choices.erase(name); });
    }
    return removals;
}

class Cutter {
public:
    Cutter(ProgramTrial failing, const TrialMaker& make, const std::function<bool()>& mayGoOn)
        : make_(&make), mayGoOn_(&mayGoOn), cut_{failing.schedule, std::move(failing)} {}

    Result<CutDown> run() {
        RS_ASSIGN(const bool again, adoptIfItFails(cut_.schedule));
        cut_.repeats = again || !cut_.whole;
        if (again) {
            RS_TRY(removeParts());
            RS_TRY(findDecidingTurn());
            RS_TRY(findBuffered());
        }
        tell();
        return std::move(cut_);
    }

private:
    [[nodiscard]] bool failsAlike(const ProgramTrial& trial) const {
        const Report& wanted = cut_.trial.report;
        return !trial.report.ok && trial.report.departure.empty() && trial.report.verdict == wanted.verdict &&
               trial.report.failingFinding == wanted.failingFinding &&
               trial.report.exitStatus == wanted.exitStatus;
    }

    /// Nothing if there is no more time.
    Result<std::optional<ProgramTrial>> attempt(const Schedule& schedule) {
        cut_.whole = cut_.whole && (*mayGoOn_)();
        if (!cut_.whole) {
            return std::nullopt;
        }
        RS_ASSIGN(ProgramTrial trial, (*make_)(schedule));
        cut_.whole = trial.ended() || !trial.report.departure.empty();
        return cut_.whole ? std::optional(std::move(trial)) : std::nullopt;
    }

    Result<bool> adoptIfItFails(Schedule schedule) {
        RS_ASSIGN(std::optional<ProgramTrial> trial, attempt(schedule));
        if (!trial || !failsAlike(*trial)) {
            return false;
        }
        cut_.schedule = std::move(schedule);
        cut_.trial = std::move(*trial);
        return true;
    }

    /// Takes out all, then halves, then quarters, and so on. Single parts are tried until none can go.
    Result<> removeParts() {
        std::vector<Removal> removals = removalsOf(cut_.schedule);
        for (std::size_t size = removals.size(); size > 0 && cut_.whole;) {
            bool any = false;
            for (std::size_t end = removals.size(); end > 0; end -= std::min(size, end)) {
                const std::span part = std::span(removals).first(end).last(std::min(size, end));
                Schedule smaller = cut_.schedule;
                std::ranges::for_each(part, [&](const Removal& remove) { remove(smaller); });
                RS_ASSIGN(const bool fails, adoptIfItFails(std::move(smaller)));
                if (fails) {
                    removals.erase(removals.begin() + static_cast<std::ptrdiff_t>(end - part.size()),
                                   removals.begin() + static_cast<std::ptrdiff_t>(end));
                }
                any = any || fails;
            }
            const std::size_t next = size == 1 && any ? 1 : size / 2;
            size = std::min(next, removals.size());
        }
        return {};
    }

    /// If the usual choices fail, one matters if another in its place does not.
    Result<> findDecidingTurn() {
        Schedule other = cut_.trial.schedule;
        int runs = 0;
        for (const ProgramTrial::Turn& turn :
             std::views::reverse(removalsOf(cut_.schedule).empty() ? std::span(cut_.trial.turns)
                                                                   : std::span<ProgramTrial::Turn>())) {
            other.choices.erase(turn.offer.name);
            other.choices.erase({turn.offer.name.rank, ChoiceKind::Miss, turn.offer.call});
            for (auto rival = turn.rivals.begin(); rival != turn.rivals.end() && runs < kMostRunsForReason;
                 ++rival, ++runs) {
                Schedule flipped = other;
                flipped.choices[rival->name] = rival->value;
                RS_ASSIGN(const std::optional<ProgramTrial> trial, attempt(flipped));
                if (trial && trial->report.ok) {
                    cut_.schedule.choices[turn.offer.name] = turn.offer.value;
                    return {};
                }
            }
        }
        return {};
    }

    /// The choices may be within reach only because a send is buffered, or a collective does not synchronize.
    Result<> findBuffered() {
        if (cut_.schedule.choices.empty() || cut_.schedule.rendezvous != Schedule::Policy::AsUsual ||
            cut_.schedule.synchronizes) {
            exempt_ = cut_.trial;
            return {};
        }
        std::deque<Schedule> queue{
            {.rendezvous = Schedule::Policy::Forced, .choices = cut_.schedule.choices, .synchronizes = true}};
        for (int runs = 0; !queue.empty() && runs < kMostRunsForReason && !exempt_;
             ++runs, queue.pop_front()) {
            RS_ASSIGN(std::optional<ProgramTrial> trial, attempt(queue.front()));
            if (trial && trial->ended()) {
                exempt_ = std::move(trial);
            } else if (trial) {
                std::ranges::move(withOneLetGo(*trial, queue.front()), std::back_inserter(queue));
            }
        }
        return {};
    }

    void tellHeld(const ProgramTrial& trial, std::span<const ProgramTrial::Held> all, const char* ofSend,
                  const char* ofCall) {
        for (const ProgramTrial::Held& held : all.first(std::min(all.size(), kHeldTold))) {
            cut_.sentences.push_back(fmt::format("Rank {}'s {} {}.", held.rank,
                                                 trial.report.places.call(held.step, "call"),
                                                 held.sendIndex ? ofSend : ofCall));
        }
    }

    void tell() {
        const ProgramTrial& trial = cut_.trial;
        if (exempt_) {
            tellHeld(*exempt_, exempt_->exempt, "is buffered", "does not synchronize");
        }
        std::map<std::size_t, ChoiceName> inOrder;
        for (const auto& [name, choice] : trial.made) {
            if (cut_.schedule.choices.contains(name)) {
                inOrder[choice.order] = name;
            }
        }
        for (const auto& [order, name] : inOrder) {
            const bool numbered = name.kind != ChoiceKind::Miss;
            const std::string_view noun = name.kind == ChoiceKind::Match ? "wildcard" : nameOf(name.kind);
            cut_.sentences.push_back(
                trial.phraseOf(name) +
                (numbered ? fmt::format(". It is rank {}'s {} {}.", name.rank, ordinalText(name.number), noun)
                          : "."));
            cut_.deciding = name;
        }
        tellHeld(trial, trial.held, "is not buffered", "waits for all ranks");
        if (trial.held.empty() &&
            (cut_.schedule.synchronizes || cut_.schedule.rendezvous != Schedule::Policy::AsUsual)) {
            cut_.sentences.emplace_back(cut_.schedule.synchronizes ? "Collectives wait for all ranks."
                                                                   : "Sends are not buffered.");
        }
    }

    const TrialMaker* make_;
    const std::function<bool()>* mayGoOn_;
    CutDown cut_;
    std::optional<ProgramTrial> exempt_; ///< a run that lets go only what the choices need
};

} // namespace

Result<CutDown> cutDown(ProgramTrial failing, const TrialMaker& make, const std::function<bool()>& mayGoOn) {
    return Cutter(std::move(failing), make, mayGoOn).run();
}

std::vector<Schedule> withOneLetGo(const ProgramTrial& trial, const Schedule& schedule) {
    std::vector<Schedule> others;
    std::set<CallNumber> calls;
    for (const ProgramTrial::Held& held : trial.held) {
        if (held.sendIndex) {
            others.emplace_back(schedule).eager.emplace(held.rank, *held.sendIndex);
        } else if (calls.insert(held.call).second) {
            others.emplace_back(schedule).early.insert(held.call);
        }
    }
    return others;
}

} // namespace rankscope
