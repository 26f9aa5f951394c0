#pragma once

// Gauss-Jordan elimination on a matrix that is dealt out to a block's registers.
//
// Passing each pivot's row between the threads sets the speed, so a thread holds a tile of several rows, and
// uses each value that it reads for all of them. Rows above the pivot are eliminated too, since their threads
// would be idle.
//
// Searching for a pivot costs as much as using it. So the rows are first taken in the order that served this
// start last, and each multiplier is checked. Only if one is unsafe is the system solved again with partial
// pivoting, which leaves a new order.

#include "kernel/lu.hpp"
#include "kernel/tape_format.hpp"

#if RS_GPU

namespace rootsweep::kernel {

template <class Real>
RS_INLINE Real from_lane(Real value, int lane) {
    return __shfl_sync(whole_warp, value, lane);
}

template <class Real>
RS_INLINE ComplexOf<Real> from_lane(ComplexOf<Real> value, int lane) {
    return {from_lane(value.re, lane), from_lane(value.im, lane)};
}

/// `Parts` threads share a row, and take its columns in turn. Each has `Rows` rows and `Slots` columns.
template <class Number, int Warps, int Parts, int Rows, int Slots>
class Tiles {
public:
    /// `entry(row, slot, part)` must be zero beyond n rows and columns. `reorderings` counts the orders that
    /// this start has had, after the natural one.
    template <class Entry>
    RS_INLINE void solve(int n, const Entry& entry, const Number* b, Number* x, int& reorderings) {
        if (reorderings < most_reorderings) {
            load(n, entry, b, reorderings > 0);
            if (solve_in_order(n, x)) return;
            ++reorderings;
        }
        load(n, entry, b, false);
        solve_with_pivoting(n, x);
    }

private:
    static constexpr int waiting = -1;
    static constexpr int bands_a_warp = warp_size / Parts;
    static constexpr int bands = Warps * bands_a_warp;
    static_assert(bands % Parts == 0, "the pivots of one slot lie in one row of the tiles");
    /// Keeps each part's stretch aligned for wide loads.
    static constexpr int row_bytes = ((Slots + 1) * sizeof(Number) + 15) / 16 * 16;
    /// Where the zeros keep moving, as at kinks, no order lasts.
    static constexpr int most_reorderings = 4;
    /// A random matrix of 128 rows exceeds it once in some hundreds, and a float keeps half its digits.
    static constexpr float largest_multiplier =
        sizeof(ScalarOf<Number>) == sizeof(double) ? 0x1p16F : 0x1p12F;

    static RS_INLINE int part() { return warp_lane() / bands_a_warp; }
    static RS_INLINE int band_in_warp() { return warp_lane() % bands_a_warp; }
    /// The value of the thread that has the same rows in the part `owner`.
    static RS_INLINE Number from_part(Number value, int owner) {
        return from_lane(value, owner * bands_a_warp + band_in_warp());
    }
    static RS_INLINE int band() {
        return (Warps > 1 ? int(threadIdx.x / warp_size) * bands_a_warp : 0) + band_in_warp();
    }
    static RS_INLINE int row_of(int r) { return r * bands + band(); }
    /// There are two copies, so that one can be written while the other is still being read.
    static RS_INLINE Number* pivot_row(int part, int copy = 0) {
        __shared__ __align__(16) char memory[2 * Parts * row_bytes];
        return static_cast<Number*>(__builtin_assume_aligned(memory + (copy * Parts + part) * row_bytes, 16));
    }
    /// The row of each column's pivot.
    static RS_INLINE unsigned char* order() {
        __shared__ unsigned char rows[Rows * bands];
        return rows;
    }

    template <class Entry>
    RS_INLINE void load(int n, const Entry& entry, const Number* b, bool is_reordered) {
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) {
            const bool exists = row_of(r) < n;
            const int row = is_reordered && exists ? order()[row_of(r)] : row_of(r);
            RS_UNROLL
            for (int s = 0; s < Slots; ++s) tile_[r][s] = entry(row, s, part());
            tile_[r][Slots] = exists ? b[row] : Number(0);
        }
    }

    RS_INLINE void publish(int r, int s, Number* row) const {
        RS_UNROLL
        for (int j = 0; j <= Slots; ++j) {
            if (j >= s) row[j] = tile_[r][j];
        }
    }

    /// Takes multiples of the pivot's row from all rows, from slot `s` on.
    RS_INLINE void subtract(int s, const Number (&multipliers)[Rows], const Number* published) {
        RS_UNROLL
        for (int j = 0; j <= Slots; ++j) {
            if (j < s) continue;
            const Number above = published[j];
            RS_UNROLL
            for (int r = 0; r < Rows; ++r) tile_[r][j] = less_product(tile_[r][j], multipliers[r], above);
        }
    }

    /// False if a multiplier was unsafe.
    RS_INLINE bool solve_in_order(int n, Number* x) {
        bool is_safe = true;
        RS_UNROLL
        for (int s = 0; s < Slots; ++s) {
            RS_ROLLED
            for (int owner = 0; owner < Parts; ++owner) {
                if (s + 1 < Slots || s * Parts + owner < n) is_safe &= eliminate_in_order(s, owner);
            }
        }
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) {
            if (part() == band() % Parts && row_of(r) < n) x[row_of(r)] = tile_[r][Slots] * inverses_[r];
        }
        return all_in_group(is_safe);
    }

    /// Clears the column in slot `s` of the part `owner`, with its diagonal entry.
    RS_INLINE bool eliminate_in_order(int s, int owner) {
        const int pivot_r = s * Parts / bands;
        const bool has_pivot_row = band() == s * Parts % bands + owner;
        Number* published = pivot_row(part(), (s * Parts + owner) % 2);
        if (has_pivot_row) publish(pivot_r, s, published);
        wait_for_group();
        const Number inverse = reciprocal(published[s]);  // Only the owner's is used.
        Number multipliers[Rows];
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) multipliers[r] = from_part(tile_[r][s] * inverse, owner);
        if (has_pivot_row) {
            multipliers[pivot_r] = Number(0);
            inverses_[pivot_r] = inverse;
        }
        bool is_safe = true;
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) {
            if (r >= pivot_r) is_safe &= magnitude(multipliers[r]) <= largest_multiplier;
        }
        subtract(s, multipliers, published);
        return is_safe;
    }

    /// Rows never move: a pivot is only marked.
    RS_INLINE void solve_with_pivoting(int n, Number* x) {
        int own_column[Rows];
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) own_column[r] = row_of(r) < n ? waiting : n;
        RS_UNROLL
        for (int s = 0; s < Slots; ++s) {
            RS_ROLLED
            for (int owner = 0; owner < Parts && s * Parts + owner < n; ++owner)
                eliminate_with_pivoting(s, owner, own_column);
        }
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) {
            if (part() != 0 || own_column[r] >= n) continue;
            x[own_column[r]] = tile_[r][Slots] * inverses_[r];
            order()[own_column[r]] = static_cast<unsigned char>(row_of(r));
        }
        wait_for_group();
    }

    /// Also waits until the last pivot's row has been read.
    static RS_INLINE int choose_pivot(u32 key) {
        key = largest_in_warp(key);
        __shared__ u32 keys[Warps];
        if (Warps > 1 && warp_lane() == 0) keys[threadIdx.x / warp_size] = key;
        wait_for_group();
        return int((Warps > 1 ? largest_in_warp(keys[warp_lane() % Warps]) : key) % most_rows);
    }

    RS_INLINE void eliminate_with_pivoting(int s, int owner, int (&own_column)[Rows]) {
        Number column[Rows];
        u32 key = 0;
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) {
            column[r] = from_part(tile_[r][s], owner);
            if (part() == owner && own_column[r] == waiting)
                key = max(key, pivot_key(tile_[r][s], row_of(r)) + most_rows);
        }
        const int pivot = choose_pivot(key);
        Number* published = pivot_row(part());
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) {
            if (row_of(r) == pivot) publish(r, s, published);
        }
        wait_for_group();
        const Number inverse = reciprocal(pivot_row(owner)[s]);
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) {
            column[r] = column[r] * inverse;
            if (row_of(r) != pivot) continue;
            column[r] = Number(0);
            inverses_[r] = inverse;
            own_column[r] = s * Parts + owner;
        }
        subtract(s, column, published);
    }

    Number tile_[Rows][Slots + 1];  // The last is the right-hand side.
    Number inverses_[Rows];         // Of each row's pivot.
};

/// A matrix whose entries are terms of a routine, at their `place_in_tiles`.
template <class Real>
struct TermMatrix {
    const Routine<Real>& routine;
    const Real* workspace;
};

/// Of a complex system it reads only the columns of the real parts.
template <bool IsComplex, int Warps, int Parts, int Rows, int Slots>
struct TileSolver {
    /// Solves a x = b.
    template <class Matrix, class Real>
    static RS_INLINE void solve(int n, const Matrix& a, const Real* b, Real* x, int& reorderings) {
        if constexpr (IsComplex) {
            using Number = ComplexOf<Real>;
            Tiles<Number, Warps, Parts, Rows, Slots> tiles;
            tiles.solve(
                n / 2,
                [&](int i, int slot, int part) {
                    return Number(entry(a, n, i, slot, part, 0), entry(a, n, i, slot, part, 1));
                },
                reinterpret_cast<const Number*>(b), reinterpret_cast<Number*>(x), reorderings);
        } else {
            Tiles<Real, Warps, Parts, Rows, Slots> tiles;
            tiles.solve(
                n, [&](int i, int slot, int part) { return entry(a, n, i, slot, part, 0); }, b, x,
                reorderings);
        }
    }

private:
    static constexpr int halves = IsComplex ? 2 : 1;

    template <class Real>
    static RS_INLINE Real entry(MatrixView<Real> a, int n, int i, int slot, int part, int half) {
        const int j = slot * Parts + part;
        return halves * i < n && halves * j < n ? a(halves * i + half, halves * j) : Real(0);
    }

    template <class Real>
    static RS_INLINE Real entry(const TermMatrix<Real>& a, int /*n*/, int i, int slot, int part, int half) {
        constexpr int height = Rows * Warps * warp_size / Parts;
        // In two steps, so that all slots share one address.
        const int first = halves * place_in_tiles(i, 0, part, Parts, height);
        const int later = halves * place_in_tiles(0, slot, 0, Parts, height) + half;
        return (a.routine.weights + first)[later] * a.workspace[(a.routine.sources + first)[later]];
    }
};

}  // namespace rootsweep::kernel

#endif
