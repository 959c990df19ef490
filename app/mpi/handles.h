// The objects of one kind that a program holds handles to.
#pragma once

#include "app/mpi/errors.h"

#include <deque>
#include <vector>

namespace rankscope::mpi {

/// A handle is its kind in the top 6 bits, as in MPICH, and an index. An object never moves.
template <class Object>
class Handles {
public:
    /// `code` and `noun` are for refusing a handle.
    Handles(std::uint32_t kind, int code, const char* noun) : kind_(kind), code_(code), noun_(noun) {}

    int add(Object object) {
        if (free_.empty()) {
            free_.push_back(static_cast<std::uint32_t>(slots_.size()));
            slots_.emplace_back();
        }
        const std::uint32_t index = free_.back();
        free_.pop_back();
        slots_[index].emplace(std::move(object));
        return static_cast<int>(kind_ + index);
    }

    Outcome<Object*> at(int handle) {
        const std::uint32_t index = static_cast<std::uint32_t>(handle) - kind_;
        if (index < slots_.size() && slots_[index]) {
            return &*slots_[index];
        }
        return refuse(code_, "{:#x} is no {}: it is null, freed, or was never made",
                      static_cast<std::uint32_t>(handle), noun_);
    }

    /// The handle must be one of an object.
    void remove(int handle) {
        free_.push_back(static_cast<std::uint32_t>(handle) - kind_);
        slots_[free_.back()].reset();
    }

    /// For a program's own variable, which gets `null`.
    Outcome<> free(int* handle, int null) {
        RS_TRY(need(handle));
        RS_TRY(at(*handle));
        remove(std::exchange(*handle, null));
        return {};
    }

private:
    std::uint32_t kind_;
    int code_;
    const char* noun_;
    std::deque<std::optional<Object>> slots_;
    std::vector<std::uint32_t> free_;
};

} // namespace rankscope::mpi
