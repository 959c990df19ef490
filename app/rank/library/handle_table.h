// The objects of one kind that a program holds handles to.
#pragma once

#include "app/rank/library/arguments.h"
#include "app/rank/mpi/program_rank.h"
#include "core/base/fifo.h"

#include <memory>
#include <vector>

namespace rankscope::mpi {

/// What is known of a handle while the program is checked. A step is zero if there was no such call.
struct HandleHistory {
    const char* noun = "";
    bool live = false;
    StepNumber madeAt = 0;
    StepNumber freedAt = 0;
    StepNumber lastFreeAt = 0; ///< of any handle of the kind
};

/// A handle is its kind in the top 6 bits, as in MPICH, and an index. An object never moves.
template <class Object>
class HandleTable {
public:
    /// `errorClass` and `noun` are for refusing a handle.
    HandleTable(std::uint32_t kind, ErrorClass errorClass, const char* noun)
        : kind_(kind), errorClass_(errorClass), noun_(noun) {}

    /// From now on it notes the calls that make and free handles, and gives a freed handle out again only
    /// much later, so that a stale copy is noticed.
    void keepHistory(ProgramRank& rank) { rank_ = &rank; }
    /// Zero unless it keeps a history.
    [[nodiscard]] StepNumber stepOfCall() const { return rank_ != nullptr ? rank_->site() : 0; }

    [[nodiscard]] HandleHistory historyOf(int handle) const {
        const std::uint32_t index = static_cast<std::uint32_t>(handle) - kind_;
        HandleHistory history{.noun = noun_, .lastFreeAt = lastFreeAt_};
        if (index < slots_.size()) {
            history.live = slots_[index]->used;
            (history.live ? history.madeAt : history.freedAt) = slots_[index]->step;
        }
        return history;
    }

    /// How many live objects that `counts` accepts each step has made.
    template <class Counts>
    [[nodiscard]] std::map<StepNumber, std::int64_t> countByStep(Counts counts) const {
        std::map<StepNumber, std::int64_t> found;
        for (const std::unique_ptr<Slot>& slot : slots_) {
            if (slot->used && slot->step != 0 && counts(slot->object)) {
                ++found[slot->step];
            }
        }
        return found;
    }

    [[nodiscard]] const char* noun() const { return noun_; }

    int add(Object object) {
        const auto [handle, place] = make();
        *place = std::move(object);
        return handle;
    }

    /// The handle of a default object, to be filled where it lies.
    std::pair<int, Object*> make() {
        if (free_ == nullptr) [[unlikely]] {
            grow();
        }
        Slot& slot = *std::exchange(free_, free_->nextFree);
        slot.used = true;
        if (rank_ != nullptr) [[unlikely]] {
            noteMade(slot);
        }
        return {slot.handle, &slot.object};
    }

    /// Returns null if no object has this handle.
    Object* find(int handle) {
        const std::uint32_t index = static_cast<std::uint32_t>(handle) - kind_;
        return index < size_ && slots_[index]->used ? &slots_[index]->object : nullptr;
    }

    Outcome<Object*> at(int handle) {
        if (Object* object = find(handle)) {
            return object;
        }
        return refuseHandle(handle);
    }

    /// The handle of the first object that `wanted` accepts. It looks at all.
    template <class Wanted>
    [[nodiscard]] std::optional<int> search(Wanted wanted) const {
        const auto found = std::ranges::find_if(
            slots_, [&](const auto& slot) { return slot->used && wanted(slot->object); });
        return found != slots_.end() ? std::optional(static_cast<int>(kind_ + (found - slots_.begin())))
                                     : std::nullopt;
    }

    /// The handle must be one of an object.
    void remove(int handle) { release(*slots_[static_cast<std::uint32_t>(handle) - kind_]); }

    /// Removes the object of the handle if `done(object)`. False if it has not, or there is none.
    template <class Done>
    bool removeIf(int handle, Done done) {
        const std::uint32_t index = static_cast<std::uint32_t>(handle) - kind_;
        Slot* const slot = index < size_ ? slots_[index].get() : nullptr;
        if (slot == nullptr || !slot->used || !done(slot->object)) {
            return false;
        }
        release(*slot);
        return true;
    }

    /// Removes the object, and sets the program's variable `*handle` to `null`.
    Outcome<> free(int* handle, int null) {
        RS_TRY(need(handle));
        RS_TRY(at(*handle));
        remove(std::exchange(*handle, null));
        return {};
    }

private:
    struct Slot {
        Object object{};
        bool used = false;
        int handle = 0;
        Slot* nextFree = nullptr;
        StepNumber step = 0; ///< that has made the object, or freed the last
    };

    [[nodiscard, gnu::cold, gnu::noinline]] Refusal refuseHandle(int handle) const {
        return blaming({handle}, refuse(errorClass_, "{:#x} is no {}: it is null, freed, or was never made",
                                        static_cast<std::uint32_t>(handle), noun_));
    }

    void release(Slot& slot) {
        if constexpr (requires { slot.object.recycle(); }) {
            slot.object.recycle();
        } else {
            std::destroy_at(&slot.object);
            std::construct_at(&slot.object);
        }
        slot.used = false;
        if (rank_ != nullptr) [[unlikely]] {
            noteFreed(slot);
        } else {
            slot.nextFree = std::exchange(free_, &slot);
        }
    }

    [[gnu::noinline]] void noteMade(Slot& slot) { slot.step = rank_->site(); }

    [[gnu::noinline]] void noteFreed(Slot& slot) {
        constexpr std::size_t kResting = 64;
        lastFreeAt_ = slot.step = rank_->site();
        resting_.push(&slot);
        if (resting_.size() > kResting) {
            resting_.front()->nextFree = std::exchange(free_, resting_.front());
            resting_.pop();
        }
    }

    [[gnu::noinline]] void grow() {
        free_ = slots_.emplace_back(std::make_unique<Slot>()).get();
        free_->handle = static_cast<int>(kind_ + size_++);
    }

    std::uint32_t kind_;
    ErrorClass errorClass_;
    const char* noun_;
    std::vector<std::unique_ptr<Slot>> slots_;
    std::uint32_t size_ = 0; ///< of slots_, which takes two loads to tell
    Slot* free_ = nullptr;
    ProgramRank* rank_ = nullptr;
    Fifo<Slot*> resting_; ///< freed, and not to be given out yet
    StepNumber lastFreeAt_ = 0;
};

} // namespace rankscope::mpi
