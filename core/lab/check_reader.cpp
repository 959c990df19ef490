#include "core/lab/step_reader.h"
#include "core/lab/value_reader.h"

#include <fmt/format.h>

namespace rankscope {
namespace {

constexpr auto kCheckKeys =
    std::to_array<std::string_view>({"text", "filter", "output", "measure", "per", "rank", "from", "to",
                                     "at_most", "at_least", "equals", "hint"});

enum class Per : std::uint8_t { Run, Rank };
RS_ENUM_NAMES(Per, "run", "rank")

RunCheck::Unit unitOf(const EventField& field) {
    if (field.name == "time" || field.name == "duration") {
        return RunCheck::Unit::Time;
    }
    return field.name.ends_with("bytes") || field.name == "length" ? RunCheck::Unit::Size
                                                                   : RunCheck::Unit::Plain;
}

class CheckReader {
public:
    CheckReader(const TomlValue& table, Numbers& numbers, const Topology& topology)
        : table_(table), numbers_(&numbers), topology_(&topology), check_{.offset = table.offset()} {}

    Result<RunCheck> read() {
        RS_TRY(table_.requireKeys(kCheckKeys));
        RS_TRY(readKey(table_, "hint", check_.hint, asString));
        RS_TRY(readRanks());
        RS_TRY(table_.find("output") ? readOutput() : readEvents());
        RS_TRY(readBounds());
        check_.text = usualText();
        RS_TRY(readKey(table_, "text", check_.text, asString));
        return check_;
    }

private:
    [[nodiscard]] TomlValue at(std::string_view key) const { return table_.find(key).value_or(table_); }

    [[nodiscard]] std::string usualText() const {
        if (check_.output) {
            return "It prints " + inQuotes(*check_.output);
        }
        std::string measured = check_.measure == RunCheck::Measure::Payload ? "The bytes" : "The number";
        if (check_.field != nullptr) {
            measured = fmt::format("The largest {}", check_.field->name);
        }
        return fmt::format("{} of {}{}: {}", measured,
                           check_.filter.text().empty() ? "all events" : check_.filter.text(),
                           check_.perRank ? ", on each rank" : "", check_.boundsText());
    }

    Result<> readRanks() {
        Per per = Per::Run;
        RS_TRY(readKey(table_, "per", per, asChoice<Per>("value of per")));
        check_.perRank = per == Per::Rank;
        RS_TRY(readKey(table_, "rank", check_.ranks, asRanks(topology_->ranks, *numbers_)));
        if (check_.ranks && !check_.ranks->lowest()) {
            return at("rank").error("this names no rank", "Name one, or take it out.");
        }
        return {};
    }

    Result<> readOutput() {
        for (const std::string_view key : {"filter", "measure", "from", "to"}) {
            if (table_.find(key)) {
                return badInput(fmt::format("'{}' does not apply to a check of the output", key),
                                "Make two checks of it.", at(key).keyOffset());
            }
        }
        RS_ASSIGN(std::string line, at("output").string());
        line.erase(line.find_last_not_of(" \t\r\n") + 1);
        if (line.empty() || line.find('\n') != std::string::npos) {
            return at("output").error("output must be one line", "Give each line a check of its own.");
        }
        check_.output = std::move(line);
        return {};
    }

    Result<> readMeasure() {
        std::string measure = "count";
        RS_TRY(readKey(table_, "measure", measure, asString));
        measure = lowerCase(measure);
        std::erase(measure, ' ');
        if (measure == "bytes") {
            check_.measure = RunCheck::Measure::Payload;
            check_.unit = RunCheck::Unit::Size;
        } else if (constexpr std::string_view kMax = "max:"; measure.starts_with(kMax)) {
            check_.measure = RunCheck::Measure::Max;
            check_.field = findEventField(measure.substr(kMax.size()));
            if (check_.field == nullptr || check_.field->sitePart != SitePart::None ||
                !check_.field->takesNumbers()) {
                return at("measure").error(inQuotes(measure.substr(kMax.size())) +
                                               " is not a numeric field of events",
                                           "Name one that filters take, such as time, round or bytes.");
            }
            check_.unit = unitOf(*check_.field);
        } else if (measure != "count") {
            return at("measure").error("unknown measure " + inQuotes(measure),
                                       "Use count, bytes, or max:FIELD such as max:time.");
        }
        return {};
    }

    [[nodiscard]] bool canCount(std::size_t kind) const {
        const auto has = [kind](const EventField* field) { return field->byKind[kind].has_value(); };
        return check_.filter.admitsKind(kind) && (check_.field == nullptr || has(check_.field)) &&
               (check_.measure != RunCheck::Measure::Payload || payloadOf(sampleOf(kind))) &&
               (!check_.from || has(findEventField("source"))) && (!check_.to || has(findEventField("dest")));
    }

    Result<> readEvents() {
        RS_TRY(readKey(table_, "filter", check_.filter, asFilter));
        RS_TRY(readMeasure());
        if (!table_.find("filter") && check_.measure != RunCheck::Measure::Max) {
            return table_.error("this check needs 'filter' or 'output'",
                                "Add one, like filter = \"event == matched\".");
        }
        for (const auto& [key, peer] : {std::pair("from", &check_.from), std::pair("to", &check_.to)}) {
            RS_TRY(readKey(table_, key, *peer, asPeer(*topology_, *numbers_)));
            if (*peer && (*peer)->kind == Peer::Kind::LastSource) {
                return at(key).error("a check has no last source",
                                     "Name a rank, or a neighbour such as \"rank-1\".");
            }
        }
        for (std::size_t kind = 0; kind < kEventKinds; ++kind) {
            check_.kinds[kind] = canCount(kind);
        }
        if (check_.kinds.none()) {
            return at("filter").error(
                "no kind of event has all the fields that this check looks at, so it would measure nothing",
                "rankscope-cli show --json lists the fields of each event.");
        }
        return {};
    }

    Result<> readBounds() {
        const auto asBound = [this](const TomlValue& value) {
            return check_.unit == RunCheck::Unit::Time
                       ? asTime(*numbers_)(value)
                       : asInteger(*numbers_, check_.field != nullptr
                                                  ? std::numeric_limits<std::int64_t>::min()
                                                  : std::int64_t{0})(value);
        };
        RS_TRY(readKey(table_, "at_least", check_.atLeast, asBound));
        RS_TRY(readKey(table_, "at_most", check_.atMost, asBound));
        if (table_.find("equals") && (check_.atLeast || check_.atMost)) {
            return at("equals").error("'equals' leaves no room for another bound",
                                      "Keep either it, or at_least and at_most.");
        }
        RS_TRY(readKey(table_, "equals", check_.atLeast, asBound));
        RS_TRY(readKey(table_, "equals", check_.atMost, asBound));
        if (!check_.atLeast && !check_.atMost) {
            if (!check_.output) {
                return table_.error("this check needs 'at_most', 'at_least' or 'equals'",
                                    "Add one, like at_most = 4.");
            }
            check_.atLeast = 1;
        }
        if (check_.atLeast && check_.atMost && check_.atLeast > check_.atMost) {
            return at("at_least")
                .error("at_least is above at_most, so this check could never hold", "Swap them.");
        }
        return {};
    }

    TomlValue table_;
    Numbers* numbers_;
    const Topology* topology_;
    RunCheck check_;
};

} // namespace

Result<> readChecks(const std::optional<TomlValue>& tables, Numbers& numbers, Lab& lab) {
    for (const TomlValue& table : tables ? tables->items() : std::vector<TomlValue>{}) {
        if (std::ssize(lab.checks) == limits::kChecks) {
            return table.error(fmt::format("there are more than the limit of {} checks", limits::kChecks),
                               "With per = \"rank\", one check covers all ranks.");
        }
        RS_ASSIGN(lab.checks.emplace_back(), CheckReader(table, numbers, lab.settings.topology).read());
    }
    return {};
}

} // namespace rankscope
