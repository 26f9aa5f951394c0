#pragma once

#include "kernel/interval/arguments.hpp"
#include "kernel/interval/team.hpp"

// One worker's memory.

namespace rootsweep::interval {

/// The threads of a warp interleave the cells that are their own, so that it reads each in one transaction.
inline constexpr int warp_lanes = 32;
inline constexpr int widest_pack = 4;

#if RS_GPU
inline constexpr int cell_stride = warp_lanes;
inline constexpr int pack_size = 1;
using Pack = double;
#else
inline constexpr int cell_stride = 1;
#if defined(__AVX__)
inline constexpr int pack_size = widest_pack;
#else
inline constexpr int pack_size = 2;
#endif
using Pack [[gnu::vector_size(8 * pack_size), gnu::aligned(8)]] = double;
#endif

RS_INLINE Pack pack_absolute(Pack x) {
    return x > -x ? x : -x;
}

/// Over all the members of the team.
RS_INLINE double pack_total(Pack x) {
#if RS_GPU
    return pooled(x, [](double a, double b) { return a + b; });
#else
    double total = x[0];
    for (int lane = 1; lane < pack_size; ++lane) total += x[lane];
    return total;
#endif
}

/// `body` gets the first cell of each pack.
template <class Body>
RS_INLINE void each_pack(int cells, const Body& body) {
    each_shared(cells / pack_size, [&](int pack) RS_LAMBDA { body(pack * pack_size); });
}

struct Cells {
    double* first;
#if defined(RS_SHARED_BOXES)
    int stride = 1;
#else
    static constexpr int stride = cell_stride;
#endif

    RS_INLINE double& operator[](int index) const {
        return first[index * stride];
    }
    RS_INLINE Cells operator+(int offset) const {
        Cells later = *this;
        later.first += offset * stride;
        return later;
    }
    RS_INLINE Pack& pack(int index) const {
        return *reinterpret_cast<Pack*>(&(*this)[index]);
    }
    RS_INLINE Interval get(int index) const {
        return {(*this)[2 * index], (*this)[2 * index + 1]};
    }
    RS_INLINE void set(int index, Interval value) const {
        (*this)[2 * index] = value.low;
        (*this)[2 * index + 1] = value.high;
    }
};

/// Where each array starts among a worker's cells.
struct Layout {
    int form_size = 0;    ///< A coefficient for each unknown, padded to whole packs.
    int column_size = 0;  ///< A row for each equation and one for the objective, padded likewise.
    int ranges = 0, images = 0, partial_sums = 0, before = 0, shaving = 0, members = 0, stack = 0;
    int forms = 0, notes = 0, tableau = 0, row_notes = 0, column_notes = 0, quadratic = 0;
    int cells = 0;

    static constexpr int notes_of_a_step = 8;
    static constexpr int notes_of_a_row = 5;
    static constexpr int notes_of_a_column = 8;

    RS_INLINE Layout(const Sizes& sizes, int pack)
        : form_size((sizes.unknowns + pack - 1) / pack * pack),
          column_size((sizes.equations + pack) / pack * pack) {
        ranges = take(2 * sizes.steps);
        images = take(2 * sizes.steps);
        partial_sums = take(2 * sizes.terms);
        before = take(2 * sizes.unknowns);
        shaving = take(6 * sizes.unknowns);
        // Each member of a team shaves in its own copy of the arrays so far.
        members = take(sizes.is_shared ? warp_lanes * cells : 0);
        stack = take(sizes.stack * record_size(sizes.unknowns));
        if (!sizes.relaxes) return;
        forms = take(sizes.steps * form_size);
        notes = take(sizes.steps * notes_of_a_step);
        tableau = take((sizes.unknowns + 1) * column_size);
        row_notes = take(notes_of_a_row * column_size);
        column_notes = take(notes_of_a_column * form_size);
        quadratic = take(sizes.value_steps > 0 ? sizes.unknowns * (sizes.unknowns + 4) : 0);
    }

private:
    /// Whole cache lines, so that packs are aligned and workers share none.
    RS_INLINE int take(int count) {
        const int start = cells;
        cells += (count + 7) / 8 * 8;
        return start;
    }
};

struct Workspace {
    Sizes sizes;
    Layout layout;
    const Step* steps;
    const Term* terms;
    const int* outputs;
    Cells cells;

    /// Each step's values at the roots in the box. The first entries are the box itself.
    RS_INLINE Cells ranges() const { return cells + layout.ranges; }
    /// Each step's values over the box before any narrowing; unbounded where it may not be continuous.
    RS_INLINE Cells images() const { return cells + layout.images; }
    RS_INLINE Cells form(int step) const { return cells + (layout.forms + step * layout.form_size); }
    RS_INLINE Cells notes(int step) const { return cells + (layout.notes + step * Layout::notes_of_a_step); }

    /// The same memory, for a box in which the gradient says nothing.
    RS_INLINE Workspace without_slopes() const {
        Workspace part = *this;
        if (sizes.slopes == 0) return part;
        part.sizes.steps = sizes.value_steps;
        part.sizes.equations -= sizes.slopes;
        part.sizes.slopes = 0;
        part.outputs += sizes.slopes;
        return part;
    }

    /// False when nothing is left.
    RS_INLINE bool restrict_to(int step, Interval allowed) const {
        const Interval range = intersect(ranges().get(step), allowed);
        ranges().set(step, range);
        return !is_empty(range);
    }
};

}  // namespace rootsweep::interval
