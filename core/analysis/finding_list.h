// Collects findings. The same fault in the same place is kept once, and counted.
#pragma once

#include "core/events/finding.h"
#include "core/events/vocabulary.h"

#include <algorithm>
#include <map>

namespace rankscope {

class FindingList {
public:
    /// Two numbers that tell one fault of a kind from another, such as the steps of a send and a receive.
    using Place = std::pair<std::int64_t, std::int64_t>;

    /// `describe` gives the Finding but for its kind. Of those in one place, that of the lowest `rank` is
    /// told, so that the words do not depend on which rank was faster.
    template <class Describe>
    void add(FindingKind kind, Place place, Rank rank, Describe describe) {
        if (!entries_.contains({kind, place}) && ++counts_[kind] > kMostOfAKind) {
            return;
        }
        Entry& entry = entries_[{kind, place}];
        if (entry.times++ == 0 || rank < entry.rank) {
            entry.rank = rank;
            Finding& finding = entry.finding = describe();
            finding.kind = kind;
            std::ranges::sort(finding.ranks);
            finding.ranks.erase(std::ranges::unique(finding.ranks).begin(), finding.ranks.end());
        }
    }

    /// In the order of the kinds, and so the worst first.
    [[nodiscard]] std::vector<Finding> all() const {
        std::vector<Finding> findings;
        for (const auto& [key, entry] : entries_) {
            findings.push_back(entry.finding);
            // Races are looked for among the latest wildcards only, so their count would be too low.
            if (entry.times > 1 && key.first != FindingKind::Race) {
                findings.back().message += " This happened " + std::to_string(entry.times) + " times.";
            }
        }
        return findings;
    }

private:
    /// More of them tell nothing new.
    static constexpr std::int64_t kMostOfAKind = 100;

    struct Entry {
        Finding finding;
        Rank rank = 0;
        std::int64_t times = 0;
    };

    std::map<std::pair<FindingKind, Place>, Entry> entries_;
    std::map<FindingKind, std::int64_t> counts_;
};

} // namespace rankscope
