#include "core/profile/blame.h"

#include <algorithm>
#include <ranges>

namespace rankscope {
namespace {

/// An entry is kept until it is so many times as old as it is long, or for so many entries.
constexpr std::int64_t kLifetime = 32;

std::int64_t scaled(std::int64_t value, std::int64_t part, std::int64_t whole) {
    return part == whole ? value
                         : static_cast<std::int64_t>(static_cast<double>(value) * static_cast<double>(part) /
                                                     static_cast<double>(whole));
}

std::int64_t timeWithin(const RecentPast::Entry& entry, std::int64_t from, std::int64_t to) {
    const std::int64_t overlap = std::min(entry.to, to) - std::max(entry.from, from);
    return overlap > 0 ? scaled(entry.part.time, overlap, entry.to - entry.from) : 0;
}

std::int64_t totalOf(std::span<const ActivityTime> parts) {
    std::int64_t total = 0;
    for (const ActivityTime& part : parts) {
        total += part.time;
    }
    return total;
}

/// Leaves one entry for each activity.
void merge(std::vector<ActivityTime>& parts) {
    std::ranges::sort(parts, {}, &ActivityTime::activity);
    std::size_t kept = 0;
    for (const ActivityTime& part : parts) {
        if (kept > 0 && parts[kept - 1].activity == part.activity) {
            parts[kept - 1].time += part.time;
        } else {
            parts[kept++] = part;
        }
    }
    parts.resize(kept);
}

} // namespace

void RecentPast::add(const Entry& entry) {
    if (entries_.size() >= pruneAt_) {
        const auto recent = entries_.end() - std::min<std::int64_t>(std::ssize(entries_), kLifetime);
        entries_.erase(std::remove_if(entries_.begin(), recent,
                                      [&](const Entry& old) {
                                          return old.part.time < (entry.to - old.to) / kLifetime + 1;
                                      }),
                       recent);
        pruneAt_ = 2 * entries_.size() + kLifetime;
    }
    entries_.push_back(entry);
}

std::span<const RecentPast::Entry> RecentPast::since(std::int64_t time) const {
    const auto last = std::ranges::find_if(std::views::reverse(entries_),
                                           [time](const Entry& entry) { return entry.to <= time; });
    return {last.base(), entries_.end()};
}

std::span<const ActivityTime> Blame::causesOf(const Wait& wait, const RecentPast& own, const RecentPast& late,
                                              std::span<const Activity> activities) {
    causes_.clear();
    passedOn_.clear();
    spent_.clear();
    // The two were in step, too, when the late rank last waited for the other.
    std::int64_t since = wait.inStepSince;
    for (const RecentPast::Entry& entry : late.since(wait.inStepSince)) {
        since = entry.awaited == wait.rank && entry.to <= wait.from ? entry.to : since;
    }
    for (const RecentPast::Entry& entry : late.since(since)) {
        const std::int64_t time = timeWithin(entry, since, wait.to);
        // No rank is to blame for its own wait.
        if (time > 0 && activities[entry.part.activity].rank != wait.rank) {
            (entry.isWait() ? passedOn_ : spent_).push_back({entry.part.activity, time});
        }
    }
    merge(spent_);
    excess_ = spent_;
    ownByPlace_.resize(std::max(ownByPlace_.size(), activities.size()));
    const std::span<const RecentPast::Entry> ownPast = own.since(since);
    for (const RecentPast::Entry& entry : ownPast) {
        ownByPlace_[activities[entry.part.activity].place] +=
            entry.isWait() ? 0 : timeWithin(entry, since, wait.from);
    }
    for (ActivityTime& part : excess_) {
        part.time = std::max<std::int64_t>(part.time - ownByPlace_[activities[part.activity].place], 0);
    }
    for (const RecentPast::Entry& entry : ownPast) {
        ownByPlace_[activities[entry.part.activity].place] = 0;
    }

    inherited_ = std::clamp<std::int64_t>(totalOf(passedOn_), 0, wait.to - wait.from);
    divide(inherited_, passedOn_);
    if (const std::int64_t rest = wait.to - wait.from - inherited_;
        rest > 0 && !divide(rest, excess_) && !divide(rest, spent_)) {
        causes_.push_back({wait.lastActivity, rest});
    }
    merge(causes_);
    std::ranges::sort(causes_, std::greater(), &ActivityTime::time);
    return causes_;
}

bool Blame::divide(std::int64_t time, std::span<const ActivityTime> candidates) {
    std::int64_t weight = totalOf(candidates);
    if (weight <= 0) {
        return false;
    }
    for (const ActivityTime& candidate : candidates) {
        if (const std::int64_t share = candidate.time > 0 ? scaled(time, candidate.time, weight) : 0;
            share > 0) {
            causes_.push_back({candidate.activity, share});
            time -= share;
        }
        weight -= candidate.time;
    }
    return true;
}

} // namespace rankscope
