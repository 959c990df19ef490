// The program's buffers that one operation has, for as long as it has them.
#pragma once

#include "app/rank/mpi/checks/memory_object.h"
#include "app/rank/mpi/checks/snapshot.h"
#include "app/rank/mpi/types.h"
#include "core/engine/request.h"

#include <map>
#include <memory_resource>

namespace rankscope::mpi {

class BufferChecker;
class BufferUse;

/// What a call reads or writes of one of its arguments. A collective's may have one for each peer.
struct BufferPart {
    Data data;
    bool written = false;
};

struct BufferArgument {
    const char* name = "buffer"; ///< as a sentence has it
    Address base = 0;            ///< the pointer that the program has passed
    std::span<const BufferPart> parts;
    bool byAddresses = false; ///< its displacements count bytes, and so may lead to other variables
    bool isRoom = false;      ///< for a message, which may be shorter
};

struct Region;

/// By the size's number of bits, and then by the first address.
using RegionMap = std::pmr::multimap<std::pair<int, Address>, Region*>;

struct Region : BufferPart {
    const char* name = "";
    MemoryObject object;
    /// These two leave out what lies beyond the object.
    std::int64_t bytes = 0;
    AddressRange hull;
    BufferUse* use = nullptr;
    std::optional<RegionMap::iterator> indexed;
    Snapshot snapshot;
    bool partlyWatched = false;

    [[nodiscard]] Address origin() const { return static_cast<Address>(data.origin); }
};

class BufferUse : public MatchObserver {
public:
    void matched(std::int64_t bytes) override;
    /// For the Pool.
    void recycle() {
        regions.clear();
        request = nullptr;
        landed.reset();
        pending = ofWindow = oversized = unsafe = told = fresh = false;
        looks = 0;
    }

    BufferChecker* checker = nullptr;
    StepNumber step = 0;
    StepNumber madeAt = 0; ///< of a persistent request
    std::vector<Region> regions;
    /// The receive or collective that writes them. Whoever starts it sets this, and finishes the use before
    /// releasing it.
    const Request* request = nullptr;
    std::optional<std::int64_t> landed; ///< the bytes that are or will be written, once that has begun
    bool pending = false;               ///< it lasts beyond its call
    bool ofWindow = false;              ///< it is an access that has no request
    bool oversized = false; ///< a receive reaches outside its object, and its message is not known yet
    bool unsafe = false;    ///< the operation must not start
    bool told = false;      ///< it has had its buffer_in_use
    bool fresh = false;     ///< its call has not returned yet
    int looks = 0;          ///< at its buffers while data arrives
    ListNode<BufferUse> live;
    ListNode<BufferUse> unsettled;
};

/// Ends a use without a last look, as for a request that is freed.
struct EndUse {
    void operator()(BufferUse* use) const;
};
using UsePointer = std::unique_ptr<BufferUse, EndUse>;

/// Has the last look at the buffers, which are the program's again. `use` may be null, and is so afterwards.
[[gnu::noinline]] void finishUse(UsePointer& use);

} // namespace rankscope::mpi
