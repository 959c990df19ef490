// Converts the arguments of an exported function to the library's. An output is a temporary that the library
// writes to. It passes on what was written when the call's expression ends, and leaves the program's variable
// alone otherwise.
#pragma once

#include "app/rank/library/signatures.h"
#include "core/base/pinned.h"

#include <algorithm>
#include <array>
#include <climits>
#include <memory>
#include <span>
#include <vector>

namespace rankscope::mpi {

/// No output of the library has this value.
inline constexpr int kUnwritten = INT_MIN;

/// A few items need no allocation.
template <class Item>
class Temporaries : Pinned { // NOLINT(cppcoreguidelines-pro-type-member-init): their owner sets them
public:
    explicit Temporaries(int count) { // NOLINT(cppcoreguidelines-pro-type-member-init): likewise
        items = {count > std::ssize(few_) ? allocate(count) : few_.data(),
                 static_cast<std::size_t>(std::max(count, 0))};
    }

    std::span<Item> items;

private:
    [[gnu::noinline]] Item* allocate(int count) {
        return (many_ = std::make_unique<std::vector<Item>>(count))->data();
    }

    std::array<Item, 64> few_;
    std::unique_ptr<std::vector<Item>> many_;
};

inline AttributeValue attributeOf(void* pointer) {
    return {reinterpret_cast<std::intptr_t>(pointer), false};
}

inline AttributeTarget attributeTargetOf(void* pointer) {
    return {.pointer = static_cast<void**>(pointer)};
}

/// Fortran passes an integer by reference.
template <std::integral Number>
AttributeValue attributeOf(Number* number) {
    return {*number, true};
}

inline AttributeTarget attributeTargetOf(MPI_Aint* number) {
    return {.number = number};
}

inline AttributeTarget attributeTargetOf(int* number) {
    return {.oldNumber = number};
}

// NOLINTBEGIN(google-explicit-constructor): the temporaries convert to the library's parameters
template <class Dialect>
struct Arguments {
    using Handle = Dialect::Handle;
    static constexpr const Interface& kInterface = Dialect::kInterface;

    [[gnu::always_inline]] static int code(int error) {
        return error == MPI_SUCCESS ? MPI_SUCCESS : codeOfError(error);
    }
    [[gnu::noinline]] static int codeOfError(int error) {
        return static_cast<int>(Dialect::outward(Kind::Error, error));
    }

    template <Kind kind, class Outer>
    class Variable : Pinned {
    public:
        Variable(Outer* target, bool read)
            : target_(target),
              before_(read && target != nullptr ? Dialect::inward(kind, *target) : kUnwritten) {}
        ~Variable() {
            if (value_ != before_) {
                *target_ = static_cast<Outer>(Dialect::outward(kind, value_));
            }
        }
        operator int*() { return target_ != nullptr ? &value_ : nullptr; }

    private:
        Outer* target_;
        int before_;
        int value_ = before_;
    };

    template <Kind kind, class Outer>
    static auto output(Outer* target, bool read = false) {
        if constexpr (Dialect::translates(kind)) {
            return Variable<kind, Outer>(target, read);
        } else {
            return target;
        }
    }

    template <Kind kind, class Outer>
    static auto update(Outer* target) {
        return output<kind>(target, true);
    }

    template <Kind kind, class Outer>
    static List<int> list(const Outer* items) {
        return {items, [](const void* all, std::int64_t index) {
                    return Dialect::inward(kind, static_cast<const Outer*>(all)[index]);
                }};
    }

    template <Kind kind, class Outer>
    static ListTarget listTarget(Outer* items) {
        return {items, [](void* all, std::int64_t index, int value) {
                    static_cast<Outer*>(all)[index] = static_cast<Outer>(Dialect::outward(kind, value));
                }};
    }

    template <class Int>
    static Weights<Int> weights(Int* items) {
        return {items, Dialect::isUnweighted(items)};
    }

    class Requests {
    public:
        [[gnu::always_inline]] Requests(Handle* targets, int count)
            : targets_(targets), own_(targets != nullptr ? count : 0) {
            const auto null = static_cast<Handle>(Dialect::outward(Kind::Request, MPI_REQUEST_NULL));
            for (std::size_t index = 0; index < own_.items.size(); ++index) {
                own_.items[index] = targets[index] == null ? MPI_REQUEST_NULL
                                                           : Dialect::inward(Kind::Request, targets[index]);
            }
        }
        ~Requests() {
            const auto null = static_cast<Handle>(Dialect::outward(Kind::Request, MPI_REQUEST_NULL));
            for (std::size_t index = 0; index < own_.items.size(); ++index) {
                if (own_.items[index] == MPI_REQUEST_NULL && targets_[index] != null) {
                    targets_[index] = null;
                }
            }
        }
        operator MPI_Request*() { return targets_ != nullptr ? own_.items.data() : nullptr; }

    private:
        Handle* targets_;
        Temporaries<MPI_Request> own_;
    };

    static auto requests(Handle* targets, [[maybe_unused]] int count) {
        if constexpr (Dialect::kNative) {
            return targets;
        } else {
            return Requests(targets, count);
        }
    }

    /// The ints of a status that is not MPICH's. Programs see only the first three.
    enum StatusField : std::uint8_t { Source, Tag, Error, Cancelled, BytesLow, BytesHigh };

    static MPI_Status statusFrom(const int* outer) {
        const unsigned high =
            static_cast<unsigned>(outer[BytesHigh]) << 1U | (outer[Cancelled] != 0 ? 1U : 0U);
        return {outer[BytesLow], static_cast<int>(high), Dialect::inward(Kind::Rank, outer[Source]),
                Dialect::inward(Kind::Tag, outer[Tag]), Dialect::inward(Kind::Error, outer[Error])};
    }

    [[gnu::always_inline]] static void giveStatus(const MPI_Status& status, int* outer) {
        // Only the special ranks and tags, which are negative, differ between the interfaces.
        if (const int source = status.MPI_SOURCE; source != kUnwritten) {
            outer[Source] = source >= 0 ? source : static_cast<int>(Dialect::outward(Kind::Rank, source));
        }
        if (const int tag = status.MPI_TAG; tag != kUnwritten) {
            outer[Tag] = tag >= 0 ? tag : static_cast<int>(Dialect::outward(Kind::Tag, tag));
        }
        if (status.MPI_ERROR != kUnwritten) {
            outer[Error] = code(status.MPI_ERROR);
        }
        if (const int high = status.count_hi_and_cancelled; high != kUnwritten) {
            outer[Cancelled] = high & 1;
            outer[BytesLow] = status.count_lo;
            outer[BytesHigh] = static_cast<int>(static_cast<unsigned>(high) >> 1U);
        }
    }

    /// `Int` is const if the library only reads them.
    template <class Int>
    class Statuses {
    public:
        Statuses(Int* targets, int count, bool read)
            : targets_(targets), own_(Dialect::ignores(targets) ? 0 : count) {
            for (std::size_t index = 0; index < own_.items.size(); ++index) {
                own_.items[index] = read ? statusFrom(targets + index * Dialect::kStatusSize)
                                         : MPI_Status{0, kUnwritten, kUnwritten, kUnwritten, kUnwritten};
            }
        }
        ~Statuses() {
            if constexpr (!std::is_const_v<Int>) {
                for (std::size_t index = 0; index < own_.items.size(); ++index) {
                    giveStatus(own_.items[index], targets_ + index * Dialect::kStatusSize);
                }
            }
        }
        operator MPI_Status*() { return Dialect::ignores(targets_) ? MPI_STATUS_IGNORE : own_.items.data(); }

    private:
        Int* targets_;
        Temporaries<MPI_Status> own_;
    };

    template <class Int>
    static auto statuses(Int* targets, [[maybe_unused]] int count, [[maybe_unused]] bool read) {
        if constexpr (Dialect::kNative) {
            return Dialect::ignores(targets) ? MPI_STATUS_IGNORE
                                             : reinterpret_cast<MPI_Status*>(const_cast<int*>(targets));
        } else {
            return Statuses<Int>(targets, count, read);
        }
    }

    /// A status has the same layout in every language.
    static int copyStatus(const Caller& caller, const int* from, int* to) {
        if (from == nullptr || to == nullptr || Dialect::ignores(from) || Dialect::ignores(to)) {
            return code(refuseStatus(caller));
        }
        std::copy_n(from, Dialect::kStatusSize, to);
        return MPI_SUCCESS;
    }

    /// Where the address of a detached buffer goes.
    struct Detached {
        Detached(void* given, bool wanted) : target(wanted ? given : static_cast<void*>(&unused)) {}
        operator void*() const { return target; }

        void* unused = nullptr;
        void* target;
    };

    /// The room for a text, and then its length. C counts the terminator.
    class Room : Pinned {
    public:
        explicit Room(int* target) : target_(target), before_(target != nullptr ? *target : 0) {
            value_ = before_ += before_ > 0 && before_ < INT_MAX ? kTerminator : 0;
        }
        ~Room() {
            if (value_ != before_) {
                *target_ = value_ - kTerminator;
            }
        }
        operator int*() { return target_ != nullptr ? &value_ : nullptr; }

    private:
        static constexpr int kTerminator = Dialect::kFortran ? 1 : 0;

        int* target_;
        int before_;
        int value_ = 0;
    };
};
// NOLINTEND(google-explicit-constructor)

} // namespace rankscope::mpi
