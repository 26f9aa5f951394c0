#pragma once

#include "kernel/interval/propagation.hpp"

namespace rootsweep::interval {

/// Cuts one unknown's range into slices, and drops those at either end that propagation refutes. The box
/// becomes the hull of what propagation leaves of the first slice, the last, and all between, which narrows
/// the other unknowns too (3BCID; Trombettoni and Chabert, 2007).
///
/// Along a chain of equations, such as a discretised boundary problem, one thin slice pins down every other
/// unknown, where a relaxation over the whole box says nothing.
///
/// A team tries all slices at once, one for each member, and keeps the hull of what is left of them.
class Shaver {
public:
    RS_INLINE explicit Shaver(const Workspace& work) : work_(work) {}

#if defined(RS_SHARED_BOXES)
    /// False when the box holds no root.
    RS_INLINE bool shave(int unknown) {
        const int member = kernel::warp_lane();
        Workspace own = work_;
        own.cells = {&work_.cells[work_.layout.members + member], warp_lanes};
        Shaver slice(own);
        slice.begin_from(box());
        slice.survives(unknown, member, member + 1);
        each_shared(2 * unknowns(), [&](int at) { original()[at] = box()[at]; });
        for (int index = 0; index < unknowns(); ++index) {
            const Interval left = slice.survivors().get(index);
            const Interval all{pooled(left.low, [](double a, double b) { return lesser(a, b); }),
                               pooled(left.high, [](double a, double b) { return greater(a, b); })};
            alone([&] { box().set(index, all); });
        }
        return !is_empty(box().get(unknown));
    }
#else
    /// False when the box holds no root.
    RS_INLINE bool shave(int unknown) {
        begin_from(box());
        int first = 0;
        int end = slices;
        // One call of `survives` in one loop keeps the kernel short.
        enum { from_below, from_above, between, done };
        for (int stage = from_below; stage != done && first < end;) {
            const int low = stage == from_above ? end - 1 : first;
            const int high = stage == from_below ? first + 1 : end;
            if (stage == from_below) ++first;
            if (stage == from_above) --end;
            if (survives(unknown, low, high) || stage == between) ++stage;
        }
        for (int at = 0; at < 2 * unknowns(); ++at) box()[at] = survivors()[at];
        return !is_empty(box().get(unknown));
    }
#endif

    /// The share of its width that the last `shave` took from each unknown, added up.
    RS_INLINE double gain() const {
        return shrinkage_since(original());
    }

private:
    static constexpr int slices = shares_boxes ? warp_lanes : 8;
    /// Propagation is repeated while it takes this much, as `gain` counts.
    static constexpr double worthwhile_gain = 0.1;

    RS_INLINE int unknowns() const {
        return work_.sizes.unknowns;
    }
    /// A team waits for its slowest member, and a launch for its slowest team.
    RS_INLINE int most_passes() const {
        return shares_boxes ? 8 : 2 * unknowns();
    }
    RS_INLINE Cells box() const {
        return work_.ranges();
    }
    RS_INLINE Cells original() const {
        return work_.cells + work_.layout.shaving;
    }
    RS_INLINE Cells survivors() const {
        return original() + 2 * unknowns();
    }
    RS_INLINE Cells previous() const {
        return original() + 4 * unknowns();
    }

    RS_INLINE void begin_from(Cells source) {
        for (int at = 0; at < 2 * unknowns(); ++at) original()[at] = source[at];
        for (int index = 0; index < unknowns(); ++index) survivors().set(index, nothing());
    }

    RS_INLINE double shrinkage_since(Cells earlier) const {
        double total = 0;
        for (int index = 0; index < unknowns(); ++index) {
            const double was = width(earlier.get(index));
            if (was > 0 && was <= largest) total += 1 - width(box().get(index)) / was;
        }
        return total;
    }

    /// Not inlined, so that neighbouring slices get the same rounding of their cut, and leave no gap.
    static RS_NOINLINE double cut(Interval x, int number) {
        const double share = static_cast<double>(number) / slices;
        return lesser(greater(x.low, (1 - share) * x.low + share * x.high), x.high);
    }

    RS_INLINE bool survives(int unknown, int low, int high) {
        for (int at = 0; at < 2 * unknowns(); ++at) box()[at] = original()[at];
        const Interval x = original().get(unknown);
        box().set(unknown, {lesser(cut(x, low), cut(x, high)), greater(cut(x, low), cut(x, high))});
        int passes = 0;
        do {
            for (int at = 0; at < 2 * unknowns(); ++at) previous()[at] = box()[at];
            if (!propagate(work_)) return false;
        } while (shrinkage_since(previous()) > worthwhile_gain && ++passes < most_passes());
        for (int index = 0; index < unknowns(); ++index)
            survivors().set(index, hull(survivors().get(index), box().get(index)));
        return true;
    }

    const Workspace& work_;
};

}  // namespace rootsweep::interval
