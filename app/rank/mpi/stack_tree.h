// Tells the stacks of a program's calls apart, in about a nanosecond for each frame.
//
// The stacks that have been seen form a tree, with the calls to MPI at its roots. Each frame there has the
// rule by which its caller is found, which is looked up once. A later call only rereads the return addresses
// where those rules say. The rules of frames whose size varies go by the frame pointer, so no stale address
// is ever read.
#pragma once

#include "app/rank/caller.h"
#include "app/rank/mpi/frame_rule.h"
#include "core/base/flat_map.h"
#include "core/base/pinned.h"
#include "core/events/vocabulary.h"

#include <deque>

namespace rankscope::mpi {

struct KnownVariables;

class StackTree : Pinned {
public:
    /// A stack ends here, at the C library, or where its binary does not tell how to go on.
    static constexpr int kMostFrames = 64;
    /// Once the stacks add up to so many frames, a new stack counts as its innermost frame alone.
    static constexpr std::size_t kMostFramesOfAll = 100'000;

    struct Node {
        FrameRule rule;
        StepNumber step = 0;               ///< of the stack that ends here, for the tree's owner to set
        const void* lastAddress = nullptr; ///< to which it returned last time
        Node* lastCaller = nullptr;
        std::int64_t fixedSize = 0; ///< of the frame, once it has a last caller; zero if it varies

        const void* address = nullptr;
        const Node* callee = nullptr;
        int depth = 0;
        const KnownVariables* variables = nullptr; ///< of its function, for the owner to set too
    };

    /// The outermost frame of the call's stack.
    Node& find(const Caller& caller) {
        // Most frames have a fixed size, and return to where they did last time.
        const auto& [key, root] = recentRoots_[slotOf(caller)];
        if (key == Key{caller.function, caller.address}) [[likely]] {
            const auto* stack = static_cast<const std::byte*>(caller.stack);
            Node* node = root;
            for (; node->fixedSize != 0; node = node->lastCaller) {
                stack += node->fixedSize;
                if (pointerAt(stack - sizeof(void*)) != node->lastAddress) [[unlikely]] {
                    break;
                }
            }
            if (node->rule.base == FrameRule::Base::Unknown) [[likely]] {
                return *node;
            }
        }
        return findByRules(caller);
    }

    /// The same. It calls `visit(node, stack pointer, frame pointer, the caller's stack pointer)` for each
    /// frame whose end is known, from the innermost on.
    template <class Visit>
    Node& walk(const Caller& caller, Visit visit) {
        auto& [key, root] = recentRoots_[slotOf(caller)];
        if (key != Key{caller.function, caller.address}) [[unlikely]] {
            key = {caller.function, caller.address};
            root = nodeFor(key, nullptr);
        }
        const auto* stack = static_cast<const std::byte*>(caller.stack);
        const auto* frame = static_cast<const std::byte*>(caller.frame);
        Node* node = root;
        while (node->rule.base != FrameRule::Base::Unknown) {
            const std::pair own(stack, frame);
            if (!unwind(node->rule, stack, frame)) {
                break;
            }
            visit(*node, own.first, own.second, stack);
            if (const void* const address = pointerAt(stack - sizeof(void*)); address != node->lastAddress)
                [[unlikely]] {
                Node* const next = nodeFor({node, address}, node);
                if (next == nullptr) {
                    return *root;
                }
                node->lastAddress = address;
                node->lastCaller = next;
                node->fixedSize = node->rule.base == FrameRule::Base::Stack ? node->rule.offset : 0;
            }
            if (node->lastCaller == nullptr) {
                break;
            }
            node = node->lastCaller;
        }
        return *node;
    }

    void clear();

    /// The return addresses, innermost first.
    static std::vector<const void*> addressesOf(const Node& outermost);

private:
    /// A return address, with the MPI function or the node that returns to it.
    struct Key {
        const void* from;
        const void* address;

        friend bool operator==(const Key&, const Key&) = default;
        friend std::uint64_t hashOf(const Key& key) {
            return mixBits(reinterpret_cast<std::uintptr_t>(key.from),
                           reinterpret_cast<std::uintptr_t>(key.address));
        }
    };

    static std::uint8_t slotOf(const Caller& caller) {
        return static_cast<std::uint8_t>(reinterpret_cast<std::uintptr_t>(caller.address));
    }

    [[gnu::noinline]] Node& findByRules(const Caller& caller) {
        return walk(caller, [](Node&, const std::byte*, const std::byte*, const std::byte*) {});
    }

    static const std::byte* pointerAt(const std::byte* place) {
        return *reinterpret_cast<const std::byte* const*>(place);
    }

    /// Moves both pointers to the caller's. False if the program has written over its frame pointer.
    static bool unwind(const FrameRule& rule, const std::byte*& stack, const std::byte*& frame) {
        constexpr std::uintptr_t kLargestFrame = std::uintptr_t{1} << 32U;
        if (rule.base == FrameRule::Base::Stack) [[likely]] {
            stack += rule.offset;
        } else if (reinterpret_cast<std::uintptr_t>(frame) - reinterpret_cast<std::uintptr_t>(stack) >
                   kLargestFrame) {
            return false;
        } else if (rule.base == FrameRule::Base::Frame) {
            stack = frame + rule.offset;
        } else {
            stack = pointerAt(frame + rule.offset);
            frame = pointerAt(frame);
            return true;
        }
        frame = rule.framePointerAt != 0 ? pointerAt(stack + rule.framePointerAt) : frame;
        return true;
    }

    /// Null if it is new, is no root, and the tree is full.
    [[gnu::noinline]] Node* nodeFor(const Key& key, const Node* callee);

    std::deque<Node> nodes_;
    std::size_t frames_ = 0;
    FlatMap<Key, Node*> byKey_;
    /// Some of the roots, by the last byte of the address.
    std::array<std::pair<Key, Node*>, 256> recentRoots_{};
};

} // namespace rankscope::mpi
