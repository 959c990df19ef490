#include "core/lab/lab_editor.h"
#include "core/lab/step_reader.h"
#include "core/lab/value_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace rankscope {
namespace {

constexpr std::int64_t kLongestFault = std::int64_t{3600} * 1'000'000'000;

constexpr auto kFaultKeys = std::to_array<std::string_view>({"kind", "rank", "peer", "step", "packet"});

constexpr auto kSiteKeys = std::to_array<std::string_view>({"call", "line", "nth"});

struct KindRule {
    std::vector<std::string_view> keys; ///< besides those of every fault
    std::string_view example;           ///< of the first key, if that is required
};

KindRule ruleFor(FaultKind kind) {
    switch (kind) {
    case FaultKind::Cap: return {{"bytes", "side"}, "7"};
    case FaultKind::Delay: return {{"time"}, R"("5 ms")"};
    case FaultKind::Stall: return {{"time"}};
    case FaultKind::RefuseSrbuf: return {{"count"}};
    case FaultKind::Corrupt: return {{"field", "value"}, R"("length")"};
    default: return {};
    }
}

Result<const HeaderField*> asHeaderField(const TomlValue& value) {
    RS_ASSIGN(const std::string name, value.string());
    std::vector<std::string_view> names;
    for (const HeaderField& field : headerFields()) {
        if (equalIgnoringCase(field.name, name)) {
            return &field;
        }
        names.push_back(field.name);
    }
    return locatedAt<const HeaderField*>(value.offset(), unknownName("header field", name, names));
}

class FaultReader {
public:
    FaultReader(const TomlValue& table, Numbers& numbers, const Lab& lab)
        : table_(table), numbers_(&numbers), lab_(&lab), fault_{.offset = table.offset()} {}

    Result<Fault> read() {
        RS_TRY(readKind());
        RS_TRY(readSite());
        RS_TRY(readPlace());
        RS_TRY(readPacket());
        RS_TRY(readAmounts());
        return fault_;
    }

private:
    Result<> readKind() {
        RS_TRY(table_.entries());
        const std::optional<TomlValue> kind = table_.find("kind");
        if (!kind) {
            return table_.error("this fault needs 'kind'",
                                fmt::format("Use one of: {}.", fmt::join(kNames<FaultKind>, ", ")));
        }
        RS_ASSIGN(fault_.kind, kind->choice<FaultKind>("kind of fault"));
        auto [keys, example] = ruleFor(fault_.kind);
        keys.insert(keys.end(), kFaultKeys.begin(), kFaultKeys.end());
        if (ofProgram()) {
            keys.insert(keys.end(), kSiteKeys.begin(), kSiteKeys.end());
        }
        for (const std::string_view end : {"from", "to"}) {
            if (const std::optional<TomlValue> value = table_.find(end)) {
                return badInput(fmt::format("unknown key '{}'", end),
                                "A fault strikes on 'rank', and on its link to 'peer'.", value->keyOffset());
            }
        }
        RS_TRY(table_.requireKeys(keys));
        if (!example.empty() && !table_.find(keys.front())) {
            return table_.error(fmt::format("a {} fault needs '{}'", nameOf(fault_.kind), keys.front()),
                                fmt::format("Add it, like {} = {}.", keys.front(), example));
        }
        return {};
    }

    [[nodiscard]] bool ofProgram() const { return lab_->steps.empty(); }

    Result<> readSite() {
        if (const std::optional<TomlValue> step = table_.find("step"); step && ofProgram()) {
            return step->error("a program has no steps",
                               R"(Place the fault like call = "MPI_Send" or line = "halo.c:41".)");
        }
        if (std::ranges::none_of(kSiteKeys,
                                 [this](std::string_view key) { return table_.find(key).has_value(); })) {
            return {};
        }
        Fault::Site& site = fault_.site.emplace(Fault::Site());
        RS_TRY(readKey(table_, "call", site.call, asString));
        if (!site.call.empty() && !lowerCase(site.call).starts_with("mpi_")) {
            site.call = "MPI_" + site.call;
        }
        RS_TRY(readKey(table_, "nth", site.nth, asInteger<std::int64_t>(*numbers_, 1)));
        const std::optional<TomlValue> line = table_.find("line");
        const std::string_view text = line ? line->node().value_or(std::string_view()) : "";
        const std::size_t colon = text.rfind(':');
        if (!line || colon == std::string_view::npos) {
            return readKey(table_, "line", site.line, asInteger<std::int32_t>(*numbers_, 1));
        }
        site.file = text.substr(0, colon);
        const char* const end = std::to_address(text.end());
        return std::from_chars(text.substr(colon + 1).data(), end, site.line).ptr == end && site.line > 0
                   ? Result<>()
                   : line->error("this is no line", R"(Write it like 41 or "halo.c:41".)");
    }

    Result<> readPlace() {
        RS_TRY(readKey(table_, "step", fault_.step,
                       asInteger<StepNumber>(*numbers_, 1, static_cast<StepNumber>(lab_->steps.size()))));
        if (fault_.step != 0) {
            fault_.ranks = lab_->step(fault_.step).ranks;
        } else {
            RS_TRY(fault_.ranks.add({"all"}, lab_->ranks(), *numbers_));
        }
        const RankSet possible = fault_.ranks;
        RS_TRY(readKey(table_, "rank", fault_.ranks, asRanks(lab_->ranks(), *numbers_)));
        const std::vector<Rank> ranks = fault_.ranks.members();
        if (fault_.step != 0 &&
            std::ranges::none_of(ranks, [&](Rank rank) { return possible.contains(rank); })) {
            return table_.error(fmt::format("this fault would never strike: step {} is for {}", fault_.step,
                                            possible.text(lab_->ranks())),
                                "Name a step that its rank runs, or leave 'rank' out.");
        }
        RS_TRY(readKey(table_, "peer", fault_.peer, asPeer(lab_->settings.topology, *numbers_)));
        const bool ownRank =
            fault_.peer.kind == Peer::Kind::Fixed && fault_.ranks.only() == fault_.peer.value;
        if (ownRank || fault_.peer.kind == Peer::Kind::LastSource) {
            return table_.find("peer").value_or(table_).error("this peer names no link",
                                                              "Name another rank, or leave it out for all.");
        }
        return {};
    }

    Result<> readPacket() {
        // A corruption waits for the next header.
        fault_.packet = fault_.kind == FaultKind::Corrupt ? 1 : 0;
        const std::optional<TomlValue> packet = table_.find("packet");
        if (!packet || !isWord(packet->node().value_or(std::string_view()))) {
            return readKey(table_, "packet", fault_.packet, asInteger<std::int64_t>(*numbers_, 1));
        }
        RS_ASSIGN(const PacketType type, packet->choice<PacketType>("packet type"));
        if (type == PacketType::Invalid || isHandshake(type) || isRdmaOperation(type)) {
            return packet->error(fmt::format("a fault cannot strike at {}", nameOf(type)),
                                 "Name a packet that goes over an open connection, such as EAGER.");
        }
        fault_.packet = 1;
        fault_.packetType = type;
        return {};
    }

    Result<> readAmounts() {
        const auto asCount = asInteger<std::int64_t>(*numbers_, 1);
        RS_TRY(readKey(table_, "bytes", fault_.amount, asCount));
        RS_TRY(readKey(table_, "count", fault_.amount, asCount));
        RS_TRY(readKey(table_, "time", fault_.amount, asTime(*numbers_, kLongestFault)));
        if (const std::optional<TomlValue> time = table_.find("time"); time && fault_.amount == 0) {
            return time->error("a fault's time cannot be 0", "A stall without a time lasts for good.");
        }
        RS_TRY(readKey(table_, "side", fault_.side, asChoice<Side>("side")));
        RS_TRY(readKey(table_, "field", fault_.field, asHeaderField));
        if (fault_.field == nullptr) {
            return {};
        }
        fault_.amount = static_cast<std::int64_t>(fault_.field->offset);
        const std::int64_t values = std::int64_t{1} << std::min<std::size_t>(8 * fault_.field->size, 62);
        return readKey(table_, "value", fault_.value,
                       asInteger<std::int64_t>(*numbers_, -values / 2, values - 1));
    }

    TomlValue table_;
    Numbers* numbers_;
    const Lab* lab_;
    Fault fault_;
};

} // namespace

bool faultTakes(FaultKind kind, std::string_view key) {
    return std::ranges::count(kFaultKeys, key) + std::ranges::count(ruleFor(kind).keys, key) > 0;
}

Assignments usualKeysOf(FaultKind kind) {
    Assignments keys{{"kind", std::string(nameOf(kind))}};
    // A stall without a time is a deadlock.
    if (const KindRule rule = ruleFor(kind == FaultKind::Stall ? FaultKind::Delay : kind);
        !rule.example.empty()) {
        keys.emplace_back(rule.keys.front(), split(rule.example, "\"").front());
    }
    return keys;
}

Result<> readFaults(const std::optional<TomlValue>& tables, Numbers& numbers, Lab& lab) {
    for (const TomlValue& table : tables ? tables->items() : std::vector<TomlValue>{}) {
        if (std::ssize(lab.settings.faults) == limits::kFaults) {
            return table.error(fmt::format("there are more than the limit of {} faults", limits::kFaults),
                               "One fault can name many ranks.");
        }
        RS_ASSIGN(Fault fault, FaultReader(table, numbers, lab).read());
        fault.number = std::ssize(lab.settings.faults) + 1;
        lab.settings.faults.push_back(std::move(fault));
    }
    return {};
}

} // namespace rankscope
