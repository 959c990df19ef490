#include "core/run/tuning_keys.h"

#include "core/base/overloaded.h"
#include "core/collective/catalogue.h"
#include "core/events/recorder.h"

#include <fmt/format.h>

#include <algorithm>

namespace rankscope {
namespace {

constexpr std::int64_t kTiB = 1024 * kGiB;
constexpr std::int64_t kMostTokens = 65535;

constexpr auto kKeys = std::to_array<TuningKey>({
    {"preset", &Tuning::preset, "The defaults that the other keys start from"},
    {"eager", &Tuning::eager, "Off makes every send a rendezvous"},
    {"eager_limit", &Tuning::eagerLimit, "The largest message that is sent without asking first", 0, kTiB,
     true},
    {"iov_limit", &Tuning::iovLimit, "The most blocks that one IOV load holds", 1, 1024},
    {"iov_density_min", &Tuning::iovDensityMin, "Blocks that are smaller on average go through the SRBuf", 0,
     kTiB, true},
    {"srbuf_size", &Tuning::srbufSize, "The size of the buffer that sparse data is packed into", 64, kGiB,
     true},
    {"unexpected_limit", &Tuning::unexpectedLimit, "The most unexpected eager data that one rank holds", 0,
     kTiB, true},
    {"packet_size", &Tuning::packetSize, "The largest packet, fragment or eager buffer", 256, 16 * kMiB, true,
     true},
    {"send_tokens", &Tuning::sendTokens, "Packets that a rank may have under way", 1, kMostTokens, false,
     true},
    {"recv_tokens", &Tuning::recvTokens, "Packets that a peer may send unanswered", 1, kMostTokens, false,
     true},
    {"single_copy", &Tuning::singleCopy, "Whether a lone long message is read from its sender's memory", 0, 0,
     false, true},
    {"ib_device", &Tuning::ibDevice, "auto, software, or the name of a verbs device", 0, 0, false, true},
    {"kept_payload", &Tuning::keptPayload, "How much of each packet's payload is recorded", 0, kMostKeptBytes,
     true},
    {"bcast_algorithm", Collective::Bcast, "The algorithm of a broadcast"},
    {"reduce_algorithm", Collective::Reduce, "The algorithm of a reduce"},
    {"gather_algorithm", Collective::Gather, "The algorithm of a gather"},
    {"scatter_algorithm", Collective::Scatter, "The algorithm of a scatter"},
    {"allreduce_algorithm", Collective::Allreduce, "The algorithm of an allreduce"},
    {"allgather_algorithm", Collective::Allgather, "The algorithm of an allgather"},
    {"alltoall_algorithm", Collective::Alltoall, "The algorithm of an alltoall"},
    {"reduce_scatter_algorithm", Collective::ReduceScatter, "The algorithm of a reduce_scatter"},
    {"scan_algorithm", Collective::Scan, "The algorithm of a scan"},
    {"exscan_algorithm", Collective::Exscan, "The algorithm of an exscan"},
    {"barrier_algorithm", Collective::Barrier, "The algorithm of a program's barrier, and of ibarrier"},
});

} // namespace

std::span<const TuningKey> tuningKeys() {
    return kKeys;
}

Result<const TuningKey*> findTuningKey(std::string_view name) {
    if (const auto* key = std::ranges::find(kKeys, name, &TuningKey::name); key != kKeys.end()) {
        return key;
    }
    std::array<std::string_view, kKeys.size()> names;
    std::ranges::transform(kKeys, names.begin(), &TuningKey::name);
    return unknownName("tuning key", name, names);
}

TuningValue TuningKey::value(const Tuning& tuning) const {
    return std::visit(
        Overloaded{
            [&](Preset Tuning::* field) { return TuningValue(std::string(nameOf(tuning.*field))); },
            [&](SingleCopy Tuning::* field) { return TuningValue(std::string(nameOf(tuning.*field))); },
            [&](Collective kind) { return TuningValue(std::string(nameOf(tuning.algorithmOf(kind)))); },
            [&](auto field) { return TuningValue(tuning.*field); }},
        member);
}

std::vector<std::string_view> TuningKey::choices() const {
    std::vector<std::string_view> names;
    if (const auto* kind = std::get_if<Collective>(&member)) {
        names = {nameOf(Algorithm::Classic), nameOf(Algorithm::Auto)};
        std::ranges::transform(algorithmsOf(*kind), std::back_inserter(names), nameOf<Algorithm>);
    } else if (std::holds_alternative<Preset Tuning::*>(member)) {
        names.assign(kNames<Preset>.begin(), kNames<Preset>.end());
    } else if (std::holds_alternative<SingleCopy Tuning::*>(member)) {
        names.assign(kNames<SingleCopy>.begin(), kNames<SingleCopy>.end());
    }
    return names;
}

std::string TuningKey::text(const Tuning& tuning) const {
    return std::visit(
        Overloaded{[&](std::int64_t number) { return isSize ? formatBytes(number) : std::to_string(number); },
                   [](const auto& other) { return fmt::format("{}", other); }},
        value(tuning));
}

Result<> TuningKey::set(Tuning& tuning, const SourceText& written, Numbers& numbers) const {
    const SourceText source = numbers.withWord(written);
    const Overloaded parse{
        [&](std::int64_t Tuning::*) { return integerWithin(name, source, numbers, least, most); },
        [&](bool Tuning::*) { return parseSwitch(source); },
        [&](std::string Tuning::*) {
            const std::string word = lowerCase(source.text); // but a device's name is the system's
            return Result<std::string>(word == "auto" || word == "software" ? word : source.text);
        },
        [&](Preset Tuning::*) { return locatedAt(source.offset, parseEnum<Preset>(source.text, name)); },
        [&](SingleCopy Tuning::*) -> Result<SingleCopy> {
            if (const Result<bool> on = parseSwitch(source)) {
                return *on ? SingleCopy::On : SingleCopy::Off;
            }
            return locatedAt(source.offset, parseEnum<SingleCopy>(source.text, name));
        },
    };
    return std::visit(Overloaded{[&](Collective kind) -> Result<> {
                                     RS_ASSIGN(tuning.algorithms.at(static_cast<std::size_t>(kind)),
                                               locatedAt(source.offset, parseAlgorithm(kind, source.text)));
                                     return {};
                                 },
                                 [&](auto field) -> Result<> {
                                     RS_ASSIGN(tuning.*field, parse(field));
                                     return {};
                                 }},
                      member);
}

Result<bool> parseSwitch(const SourceText& source) {
    const std::string word = lowerCase(source.text);
    const bool on = word == "true" || word == "on" || word == "yes";
    if (on || word == "false" || word == "off" || word == "no") {
        return on;
    }
    return badInput(inQuotes(source.text) + " is neither true nor false", "Write true or false.",
                    source.offset);
}

Result<std::int64_t> integerWithin(std::string_view name, const SourceText& source, Numbers& numbers,
                                   std::int64_t least, std::int64_t most) {
    RS_ASSIGN(const std::int64_t value, numbers.integer(source));
    if (value < least || value > most) {
        return badInput(fmt::format("{} cannot be {}", name, value),
                        value < least ? fmt::format("It must be at least {}.", least)
                                      : fmt::format("The limit is {}.", most),
                        source.offset);
    }
    return value;
}

} // namespace rankscope
