#pragma once

// The threads that work on one box: a single one, or with RS_SHARED_BOXES a warp.
//
// All members run the same code and read the same values, so they take the same turns. They write only inside
// `each_shared` and `alone`, which the whole team enters and leaves together: nothing relies on lockstep.

#include "kernel/interval/arithmetic.hpp"
#include "kernel/loops.hpp"

namespace rootsweep::interval {

#if defined(RS_SHARED_BOXES)
using Team = kernel::Shared;
inline constexpr bool shares_boxes = true;
#else
using Team = kernel::Rolled;
inline constexpr bool shares_boxes = false;
#endif

/// Deals the turns of a loop to the members. No turn may read what another writes.
template <class Body>
RS_INLINE void each_shared(int count, const Body& body) {
    kernel::each(Team{count}, body);
}

/// One member runs `body`.
template <class Body>
RS_INLINE void alone(const Body& body) {
    each_shared(1, [&](int) RS_LAMBDA { body(); });
}

/// One member runs `test`, and all learn its answer.
template <class Test>
RS_INLINE bool holds_alone(const Test& test) {
    return kernel::all(Team{1}, [&](int) RS_LAMBDA { return test(); });
}

/// Combines the members' own values.
template <class Value, class Combine>
RS_INLINE Value pooled(Value own, const Combine& combine) {
    return kernel::agree(Team{1}, own, combine);
}

/// The position of the highest score above `least`, or -1.
template <class Score>
RS_INLINE int highest_above(double least, int count, const Score& score) {
    int position = -1;
    each_shared(count, [&](int index) RS_LAMBDA {
        position = score(index) > least ? index : position;
        least = greater(least, score(index));
    });
    const double highest = pooled(least, [](double a, double b) RS_LAMBDA { return greater(a, b); });
    return pooled(least == highest ? position : -1, [](int a, int b) RS_LAMBDA { return a > b ? a : b; });
}

}  // namespace rootsweep::interval
