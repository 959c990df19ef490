// What a recording says about its run, before the first event and after the last.
#pragma once

#include "core/datatype/type_program.h"
#include "core/events/finding.h"

#include <map>

namespace rankscope {

/// Names, and their values as a lab would write them.
using NamedTexts = std::map<std::string, std::string>;

/// Views take memory for each rank, so a file that claims more is refused.
inline constexpr Rank kMostRecordedRanks = 1 << 20;

struct RunInfo {
    std::string version;        ///< of the program that made the run
    std::int64_t startedAt = 0; ///< nanoseconds since 1970; events count from here. Zero if simulated.
    std::string labText;        ///< empty if the events come from a capture
    Rank ranks = 0;
    std::string channel;
    std::string link;
    std::string mode;
    std::uint64_t seed = 0;
    NamedTexts params;
    NamedTexts tuning;
    NamedTexts namedTypes;
    std::vector<std::string> types; ///< by TypeId, as expressions over `params` and `namedTypes`
    std::string device;             ///< on ib: "software", or the name of a real one

    std::string schedule; ///< of a simulation, as --schedule takes it
    RS_FIELDS(version, startedAt, labText, ranks, channel, link, mode, seed, params, tuning, namedTypes,
              types, device, schedule)

    /// Its events are only the packets of a capture.
    [[nodiscard]] bool isCapture() const { return labText.empty(); }
};

struct RunEnd {
    std::string verdict;
    std::vector<std::string> failures; ///< a sentence for each
    std::vector<Finding> findings;

    RS_FIELDS(verdict, failures, findings)
};

/// The run's types, by TypeId.
Result<std::vector<TypeProgram>> compileTypes(const RunInfo& info);

} // namespace rankscope
