#include "core/base/checked.h"
#include "core/lab/step_reader.h"

#include <fmt/core.h>

#include <set>

namespace rankscope {
namespace {

/// Counts of steps and sends are then safe to add up anywhere.
Result<> checkLength(const Lab& lab) {
    Checked total;
    lab.forEachStep([&](const Step&, std::int64_t times) { total = total + Checked(times) * lab.passes(); });
    if (!total.valid()) {
        return badInput("repeat and iterations come to more than the limit of 2^60 steps", "Lower them.");
    }
    return {};
}

Result<> checkBarriers(const Lab& lab) {
    std::vector<std::int64_t> entered(lab.ranks());
    const Step* partial = nullptr;
    lab.forEachStep([&](const Step& step, std::int64_t times) {
        if (step.op != Op::Barrier) {
            return;
        }
        const std::vector<Rank> members = step.ranks.members();
        for (const Rank rank : members) {
            entered[rank] += times;
        }
        partial = std::ssize(members) < lab.ranks() ? &step : partial;
    });
    const auto [fewest, most] = std::ranges::minmax_element(entered);
    if (partial != nullptr && *fewest != *most) {
        return badInput(fmt::format("a barrier is for all ranks, but rank {} enters {} and rank {} enters {}",
                                    most - entered.begin(), *most, fewest - entered.begin(), *fewest),
                        "Write rank = \"all\".", partial->offset);
    }
    return {};
}

/// A name may be given after the wait that uses it, since a group or a pass comes round again.
Result<> checkNames(const Lab& lab) {
    std::vector<bool> given(lab.requestNames.size());
    std::vector<std::string_view> known;
    for (const Step& step : lab.steps) {
        if (step.name && !given[*step.name]) {
            given[*step.name] = true;
            known.push_back(lab.requestNames[*step.name]);
        }
    }
    for (const Step& step : lab.steps) {
        for (const std::size_t name : step.forNames) {
            if (!given[name]) {
                ErrorValue unknown = unknownName("request name", lab.requestNames[name], known);
                if (known.empty()) {
                    unknown.value().hint = "Give an isend, issend or irecv that name.";
                }
                return locatedAt<void>(step.offset, unknown);
            }
        }
    }
    return {};
}

/// A name belongs to the rank that gives it.
Result<> checkNamesReachTheirRanks(const Lab& lab) {
    std::vector<std::set<Rank>> givenOn(lab.requestNames.size());
    for (const Step& step : lab.steps) {
        if (step.name) {
            const std::vector<Rank> ranks = step.ranks.members();
            givenOn[*step.name].insert(ranks.begin(), ranks.end());
        }
    }
    for (const Step& step : lab.steps) {
        for (const std::size_t name : step.forNames) {
            const std::vector<Rank> ranks = step.ranks.members();
            if (!ranks.empty() && !givenOn[name].empty() &&
                std::ranges::none_of(ranks, [&](Rank rank) { return givenOn[name].contains(rank); })) {
                return badInput(
                    fmt::format("{} has no request named {}", step.ranks.text(lab.ranks()),
                                inQuotes(lab.requestNames[name])),
                    fmt::format("Rank {} has. Check the rank of this step.", *givenOn[name].begin()),
                    step.offset);
            }
        }
    }
    return {};
}

Result<> checkSources(const Lab& lab) {
    const auto usesSource = [](const Step& step) {
        return step.to.kind == Peer::Kind::LastSource || step.from.kind == Peer::Kind::LastSource;
    };
    if (std::ranges::none_of(lab.steps, usesSource)) {
        return {};
    }
    std::vector<bool> hasReceived(lab.ranks());
    for (const Step& step : lab.steps) {
        for (const Rank rank : step.ranks.members()) {
            if (usesSource(step) && !hasReceived[rank]) {
                return badInput(
                    fmt::format("\"source\" has no meaning yet on rank {}", rank),
                    "It is the sender of the rank's last receive or probe. Put one before this step.",
                    step.offset);
            }
            hasReceived[rank] = hasReceived[rank] || receivesOrProbes(step.op);
        }
    }
    return {};
}

} // namespace

Result<> checkScript(const Lab& lab) {
    RS_TRY(checkLength(lab));
    RS_TRY(checkBarriers(lab));
    RS_TRY(checkNames(lab));
    RS_TRY(checkNamesReachTheirRanks(lab));
    return checkSources(lab);
}

} // namespace rankscope
