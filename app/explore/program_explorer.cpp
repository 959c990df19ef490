// Buffering only adds to the matches that are possible, so their orders are searched with the usual
// protocols. Where a run has relied on buffering, its choices are then tried again with as little of that as
// they allow.
#include "app/explore/cut_down.h"
#include "app/explore/explore.h"
#include "app/explore/explorer.h"
#include "app/explore/turn_search.h"
#include "core/report/report_text.h"

#include <fmt/format.h>

#include <deque>
#include <random>

namespace rankscope {
namespace {

using Clock = std::chrono::steady_clock;

/// After so long, no further run is begun to cut a schedule down.
constexpr std::chrono::seconds kCutDownWithin{30};
/// A test in a loop with other calls is made to miss so often in a row. Such a loop may have no end.
constexpr std::size_t kMostMissesBetweenCalls = 8;
constexpr const char* kDoesNotRepeat = "The program does not repeat itself";

class ProgramExplorer final : public Explorer {
public:
    ProgramExplorer(const RunDescription& run, const ExploreOptions& options)
        : Explorer(options), run_(&run) {
        if (!run.settings().faults.empty()) {
            timing_ = "Where a fault strikes depends on timing, which is only sampled.";
        }
    }

private:
    using Search = TurnSearch<Offer, OfferRules>;

    [[nodiscard]] std::string shortfall() const override {
        if (!repeats_) {
            return fmt::format("{}: under the same choices it has made other calls. It may depend on the "
                               "time, on chance or on a file.",
                               kDoesNotRepeat);
        }
        if (missesRanOut_) {
            return fmt::format(
                "A test in a loop with other calls is made to find nothing only {} times in a row.",
                kMostMissesBetweenCalls);
        }
        if (tooDeep_) {
            return fmt::format("Only the first {} choices of a run are varied.", kTurnsSearched);
        }
        return timing_.empty() && hasLargeSends_ && hasLateRivals_
                   ? "Sends above eager_limit are never buffered, which may keep a message from coming "
                     "sooner. Raise it with --set."
                   : timing_;
    }

    [[nodiscard]] std::string leftOut() const override {
        const std::string protocols =
            variesProtocols_ ? "" : "Buffering was not varied, since a rule hides needs_buffering.";
        return polls_ ? protocols + (protocols.empty() ? "" : " ") +
                            "Runs that differ only in how often a test finds nothing count as one."
                      : protocols;
    }

    Result<ProgramTrial> make(const Schedule& schedule, const Arbiter& arbiter = {}) {
        RS_ASSIGN(ProgramTrial trial,
                  tryProgram(*run_, options(), schedule, arbiter, [this] { return interrupted(); }));
        if (first_ && options().sameOutput) {
            trial.compareOutput(*first_);
        }
        return trial;
    }

    void judgeTrial(const ProgramTrial& trial, std::vector<std::string> path) {
        if (!found().run || (trial.ended() && !trial.report.ok)) {
            found().run = {trial.report, trial.info, trial.printed};
        }
        if (!trial.ended()) {
            countRun();
            return;
        }
        TriedSchedule tried{std::move(path), {}, options().seed};
        for (const ProgramTrial::Turn& turn : trial.turns) {
            if (!turn.rivals.empty() && tried.path.size() < TriedSchedule::kLongestPath) {
                tried.path.push_back(fmt::format("Rank {}'s {}", turn.offer.name.rank,
                                                 choicePhrase(turn.offer.name.kind, turn.offer.value,
                                                              turn.offer.step, trial.report.places)));
            }
            tried.deciding = !turn.rivals.empty() && (!turn.usual || tried.deciding.empty())
                                 ? filterFor(turn.offer.name)
                                 : tried.deciding;
            polls_ = polls_ || turn.offer.misses || turn.offer.findsNothing();
        }
        timing_ = timing_.empty() ? trial.timing : timing_;
        hasLargeSends_ = hasLargeSends_ || trial.hasLargeSends;
        variesProtocols_ = variesProtocols_ && !trial.report.hidden.contains(FindingKind::NeedsBuffering);
        judge(trial.report, trial.schedule, std::move(tried));
        if (!first_) {
            first_ = trial;
            found().schedule = failed() ? found().schedule : Schedule{.arrivals = Schedule::Policy::Forced};
        }
        if (failed()) {
            failing_ = trial;
        }
    }

    std::optional<std::size_t> giveTurn(Search& search, std::span<const Offer> offers) {
        // The test that was made to miss has only been repeated, so this run would be like the one in which
        // it succeeded.
        if (std::ranges::count(offers, Offer::Standing::Repeated, &Offer::standing) > 0) {
            return std::nullopt;
        }
        std::vector<Offer> allowed;
        std::ranges::remove_copy_if(offers, std::back_inserter(allowed), [this](const Offer& offer) {
            return offer.findsNothing() && offer.standing == Offer::Standing::Usual &&
                   missedBefore_[{offer.name.rank, offer.step}].size() >= kMostMissesBetweenCalls;
        });
        missesRanOut_ = missesRanOut_ || allowed.size() < offers.size();
        const std::optional<std::size_t> chosen = search.choose(allowed);
        tooDeep_ = tooDeep_ || (search.pastDepth() && offers.size() > 1);
        if (!chosen) {
            return std::nullopt;
        }
        const Offer& offer = allowed[*chosen];
        if (offer.findsNothing()) {
            missedBefore_[{offer.name.rank, offer.step}].insert(offer.name.number);
        } else {
            missedBefore_.erase({offer.name.rank, offer.step});
        }
        return std::ranges::find_if(offers, std::bind_front(OfferRules::same, offer)) - offers.begin();
    }

    Result<> goSystematically() override {
        const OfferRules rules{};
        Search search(rules);
        std::vector<std::uint64_t> shared; // the histories that the next run has to repeat
        for (bool more = true; more && mayGoOn();) {
            missedBefore_.clear();
            RS_ASSIGN(const ProgramTrial trial,
                      make({}, [&](std::span<const Offer> offers) { return giveTurn(search, offers); }));
            judgeTrial(trial, {});
            repeats_ = interrupted() || (!search.diverged() &&
                                         std::ranges::mismatch(shared, trial.histories).in1 == shared.end());
            for (std::size_t turn = 0; turn < trial.turns.size(); ++turn) {
                if (trial.turns[turn].late || trial.turns[turn].offer.standing == Offer::Standing::Open) {
                    search.wantAllAt(turn);
                    hasLateRivals_ = true;
                }
            }
            // The likeliest to fail comes early, whatever the bound.
            if (trial.ended() && variesProtocols_ && reliedOnBuffering(trial.report) && mayGoOn()) {
                RS_TRY(tryUnbuffered({.rendezvous = Schedule::Policy::Forced,
                                      .choices = trial.schedule.choices,
                                      .synchronizes = true}));
            }
            more = repeats_ && search.advance();
            shared = trial.histories;
            // The turn that differs has the same history too, unless it is a test, which may record its
            // choice later.
            const std::size_t turn = search.sharedTurns();
            const bool ofTest = turn >= trial.turns.size() || trial.turns[turn].offer.misses ||
                                trial.turns[turn].offer.findsNothing();
            shared.resize(std::min(shared.size(), turn + (ofTest ? 0 : 1)));
        }
        for (; !unbuffered_.empty() && repeats_ && mayGoOn(); unbuffered_.pop_front()) {
            RS_TRY(tryUnbuffered(unbuffered_.front()));
        }
        // A single run has nothing to be compared with.
        if (options().sameOutput && found().coverage.systematic == 1 && mayGoOn()) {
            RS_ASSIGN(const ProgramTrial again, make({}));
            judgeTrial(again, {"The same again"});
        }
        found().coverage.repeats = repeats_;
        return {};
    }

    static bool reliedOnBuffering(const Report& report) {
        return report.reliedOnBuffering ||
               std::ranges::count(report.findings, FindingKind::UnreceivedMessage, &Finding::kind) > 0;
    }

    Result<> tryUnbuffered(const Schedule& schedule) {
        RS_ASSIGN(const ProgramTrial trial, make(schedule));
        judgeTrial(trial, {"With as little buffering as the choices allow", schedule.text()});
        for (Schedule& other :
             trial.report.departure.empty() ? std::vector<Schedule>() : withOneLetGo(trial, schedule)) {
            if (queued_.insert(other.text()).second) {
                unbuffered_.push_back(std::move(other));
            }
        }
        return {};
    }

    Result<> tryAtRandom(std::uint64_t number) override {
        std::mt19937_64 random(options().seed + number);
        std::size_t turns = 0;
        const bool buffers = !variesProtocols_ || number % 3 != 0;
        const Schedule schedule{.rendezvous = buffers ? Schedule::Policy::AsUsual : Schedule::Policy::Forced,
                                .synchronizes = !buffers};
        // Only the choices of those turns are kept for a replay.
        RS_ASSIGN(const ProgramTrial trial, make(schedule, [&](std::span<const Offer> offers) {
                      return std::optional<std::size_t>(++turns <= kTurnsSearched ? random() % offers.size()
                                                                                  : 0);
                  }));
        judgeTrial(trial, {"At random"});
        return {};
    }

    Result<> explainFailure() override {
        const Clock::time_point deadline = Clock::now() + kCutDownWithin;
        RS_ASSIGN(CutDown cut,
                  cutDown(
                      std::move(failing_), [this](const Schedule& schedule) { return make(schedule); },
                      [&] { return !interrupted() && Clock::now() < deadline; }));
        Exploration& own = found();
        const bool ofOutput =
            std::ranges::count(cut.trial.report.failures, Failure::kOutput, &Failure::field) > 0;
        own.coverage.repeats = repeats_ && cut.repeats && (!ofOutput || !cut.sentences.empty());
        if (!own.coverage.repeats) {
            own.coverage.remark = fmt::format(
                "{}: the same choices have given another result. A replay may not fail.", kDoesNotRepeat);
        } else if (!cut.whole) {
            own.coverage.remark = "There was no time to cut its schedule down in full.";
        } else if (cut.sentences.empty()) {
            own.coverage.remark =
                "It does so under the usual choices, and no single other one was found to avoid that.";
        } else if (ofOutput) {
            own.coverage.remark = "A replay prints the other output, and has nothing to compare it with.";
        }
        if (!cut.trial.held.empty()) {
            own.sightings.erase(FindingKind::NeedsBuffering); // it is this very failure
        }
        own.coverage.choices = own.coverage.repeats ? cut.sentences : std::vector<std::string>();
        own.schedule = cut.schedule;
        own.run = {cut.trial.report, cut.trial.info, cut.trial.printed};
        own.failing = {own.coverage.choices, problemOf(cut.trial.report), options().seed, cut.schedule.text(),
                       cut.deciding ? filterFor(*cut.deciding) : ""};
        own.run->info.schedule = own.failing->schedule;
        return {};
    }

    const RunDescription* run_;
    std::optional<ProgramTrial> first_;
    ProgramTrial failing_;
    std::deque<Schedule> unbuffered_; ///< that are yet to be tried
    std::set<std::string> queued_;
    /// In the present run, the calls before which a test has missed since it last succeeded.
    std::map<std::pair<Rank, StepNumber>, std::set<std::int64_t>> missedBefore_;
    bool missesRanOut_ = false;
    std::string timing_;
    bool variesProtocols_ = true;
    bool repeats_ = true;
    bool tooDeep_ = false;
    bool polls_ = false;
    bool hasLargeSends_ = false;
    bool hasLateRivals_ = false;
};

} // namespace

Result<Exploration> exploreProgram(const RunDescription& run, const ExploreOptions& options) {
    const RunOptions& each = options.program;
    if (!each.placement.hosts.empty() || !run.settings().hosts.empty() ||
        each.placement.launcher.value_or(Launcher::Local) != Launcher::Local) {
        return badInput("a program is explored on this machine only",
                        "Leave out the hosts. A schedule can be replayed on them.");
    }
    if (each.replay || each.debugged) {
        return badInput("--replay and --debug are for a single run", "Leave them out, or use mpirun.");
    }
    return ProgramExplorer(run, options).run();
}

} // namespace rankscope
