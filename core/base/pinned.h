#pragma once

namespace rankscope {

/// A base for objects that others point at, and for interfaces: they are neither copied nor moved.
class Pinned {
public:
    Pinned(const Pinned&) = delete;
    Pinned(Pinned&&) = delete;
    Pinned& operator=(const Pinned&) = delete;
    Pinned& operator=(Pinned&&) = delete;

protected:
    Pinned() = default;
    ~Pinned() = default;
};

} // namespace rankscope
