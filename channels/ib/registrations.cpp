#include "channels/ib/registrations.h"

#include <algorithm>

namespace rankscope {
namespace {

constexpr std::int64_t kMostCachedBytes = std::int64_t{512} << 20;
constexpr std::size_t kMostCachedRegions = 256;

} // namespace

void Registration::tell(RegionChange change, const Subject& subject) {
    announced_ = true;
    told_.change = change;
    recorder_.record(subject, told_);
}

void Registration::end() {
    if (region_ && announced_) {
        tell(RegionChange::Deregistered, {});
    }
    region_.reset();
}

Result<Lease> Registrations::make(std::span<std::byte> memory, verbs::Access access, RegionUse use,
                                  bool cached) {
    Result<std::unique_ptr<verbs::Region>> region = device_->registerMemory(memory, access);
    if (!region && !cache_.empty()) {
        trim(0, 0);
        region = device_->registerMemory(memory, access);
    }
    if (!region) {
        return ErrorValue(std::move(region.error()));
    }
    return std::make_shared<Registration>(
        std::move(*region), memory.data(), recorder_,
        event::RegionChanged{.use = use, .bytes = std::ssize(memory), .cached = cached});
}

Result<Lease> Registrations::acquire(std::span<std::byte> memory, verbs::Access access, RegionUse use,
                                     bool lasting, const Subject& subject) {
    const std::tuple key(memory.data(), memory.size(), access);
    if (const auto known = cache_.find(key); known != cache_.end()) {
        known->second.lastUse = ++uses_;
        known->second.lease->tell(RegionChange::Reused, subject);
        return known->second.lease;
    }
    const std::int64_t roomForOthers = kMostCachedBytes - std::ssize(memory);
    if (lasting && roomForOthers >= 0) {
        trim(roomForOthers, kMostCachedRegions - 1);
    }
    const bool cached = lasting && cache_.size() < kMostCachedRegions && cachedBytes_ <= roomForOthers;
    RS_ASSIGN(Lease lease, make(memory, access, use, cached));
    lease->tell(RegionChange::Registered, subject);
    if (cached) {
        cache_[key] = {lease, ++uses_};
        cachedBytes_ += lease->bytes();
    }
    return lease;
}

void Registrations::forget(ByteView memory) {
    auto entry = cache_.lower_bound({memory.data(), 0, verbs::Access::LocalRead});
    while (entry != cache_.end() && std::less()(std::get<0>(entry->first), std::to_address(memory.end()))) {
        cachedBytes_ -= entry->second.lease->bytes();
        entry->second.lease->end();
        entry = cache_.erase(entry);
    }
}

void Registrations::trim(std::int64_t bytes, std::size_t count) {
    const auto age = [](const auto& entry) {
        return std::pair(entry.second.lease.use_count() > 1, entry.second.lastUse);
    };
    while (!cache_.empty() && (cachedBytes_ > bytes || cache_.size() > count)) {
        const auto oldest = std::ranges::min_element(cache_, {}, age);
        if (oldest->second.lease.use_count() > 1) {
            return;
        }
        cachedBytes_ -= oldest->second.lease->bytes();
        cache_.erase(oldest);
    }
}

} // namespace rankscope
