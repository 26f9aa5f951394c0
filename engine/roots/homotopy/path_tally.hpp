#pragma once

#include <cstdint>

namespace rootsweep {

/// What became of the paths of a homotopy.
struct PathTally {
    std::uint64_t count = 0;
    std::uint64_t regular = 0;  ///< Each ended at a simple root of its own, real or not.
    std::uint64_t singular =
        0;  ///< At a multiple root, on a curve of solutions, or where doubles cannot tell.
    std::uint64_t diverged = 0;
    bool is_polyhedral = false;  ///< Their count is the mixed volume, and not the product of the degrees.

    std::uint64_t lost() const { return count - regular - singular - diverged; }

    /// As far as tracking can tell, the regular ends are all the roots. That is no proof.
    bool accounts_for_all() const { return count > 0 && regular + diverged == count; }
};

}  // namespace rootsweep
