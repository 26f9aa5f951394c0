#pragma once

// Gauss-Jordan elimination with partial pivoting, on a matrix that is dealt out to a block's registers.
//
// Rows never move: a pivot is only marked, and its row is published through shared memory. That traffic sets
// the speed, so a thread holds a tile of several rows, and uses each value that it reads for all of them.
// Rows above the pivot are eliminated too, since their threads would be idle.

#include "kernel/lu.hpp"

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
    /// `entry(i, j)` is asked only for i and j below n.
    template <class Entry>
    static RS_INLINE void solve(int n, const Entry& entry, const Number* b, Number* x) {
        Number tile[Rows][Slots + 1];  // The last is the right-hand side.
        Number own_inverse[Rows];
        int own_column[Rows];
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) {
            const bool exists = row_of(r) < n;
            RS_UNROLL
            for (int s = 0; s < Slots; ++s)
                tile[r][s] =
                    exists && s * Parts + part() < n ? entry(row_of(r), s * Parts + part()) : Number(0);
            tile[r][Slots] = exists ? b[row_of(r)] : Number(0);
            own_column[r] = exists ? waiting : n;
        }
        RS_UNROLL
        for (int s = 0; s < Slots; ++s) {
            RS_ROLLED
            for (int owner = 0; owner < Parts && s * Parts + owner < n; ++owner)
                eliminate(s, owner, tile, own_inverse, own_column);
        }
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) {
            if (part() == 0 && own_column[r] < n) x[own_column[r]] = tile[r][Slots] * own_inverse[r];
        }
        wait_for_group();
    }

private:
    static constexpr int waiting = -1;
    static constexpr int bands_a_warp = warp_size / Parts;
    /// Keeps each part's stretch aligned for wide loads.
    static constexpr int row_bytes = ((Slots + 1) * sizeof(Number) + 15) / 16 * 16;

    static RS_INLINE int part() { return warp_lane() / bands_a_warp; }
    static RS_INLINE int row_of(int r) {
        return (r * Warps + int(threadIdx.x / warp_size)) * bands_a_warp + warp_lane() % bands_a_warp;
    }
    static RS_INLINE Number* pivot_row(int part) {
        __shared__ __align__(16) char memory[Parts * row_bytes];
        return static_cast<Number*>(__builtin_assume_aligned(memory + part * row_bytes, 16));
    }

    /// Also waits until the last pivot's row has been read.
    static RS_INLINE int choose_pivot(u32 key) {
        key = largest_in_warp(key);
        __shared__ u32 keys[Warps];
        if (Warps > 1 && warp_lane() == 0) keys[threadIdx.x / warp_size] = key;
        wait_for_group();
        return int((Warps > 1 ? largest_in_warp(keys[warp_lane() % Warps]) : key) % most_rows);
    }

    /// Clears the column in slot `s` of the part `owner`.
    static RS_INLINE void eliminate(int s, int owner, Number (&tile)[Rows][Slots + 1],
                                    Number (&own_inverse)[Rows], int (&own_column)[Rows]) {
        Number column[Rows];
        u32 key = 0;
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) {
            column[r] = from_lane(tile[r][s], owner * bands_a_warp + warp_lane() % bands_a_warp);
            if (part() == owner && own_column[r] == waiting)
                key = max(key, pivot_key(tile[r][s], row_of(r)) + most_rows);
        }
        const int pivot = choose_pivot(key);
        Number* published = pivot_row(part());
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) {
            if (row_of(r) != pivot) continue;
            RS_UNROLL
            for (int j = 0; j <= Slots; ++j) {
                if (j >= s) published[j] = tile[r][j];
            }
        }
        wait_for_group();
        const Number inverse = reciprocal(pivot_row(owner)[s]);
        RS_UNROLL
        for (int r = 0; r < Rows; ++r) {
            column[r] = column[r] * inverse;
            if (row_of(r) != pivot) continue;
            column[r] = Number(0);
            own_inverse[r] = inverse;
            own_column[r] = s * Parts + owner;
        }
        RS_UNROLL
        for (int j = 0; j <= Slots; ++j) {
            if (j < s) continue;
            const Number above = published[j];
            RS_UNROLL
            for (int r = 0; r < Rows; ++r) tile[r][j] = less_product(tile[r][j], column[r], above);
        }
    }
};

/// Solves a x = b. Of a complex system it reads only the columns of the real parts.
template <class Shape, class Real>
RS_INLINE void lu_solve_in_tiles(int n, MatrixView<Real> a, const Real* b, Real* x) {
    if constexpr (Shape::is_complex) {
        using Number = ComplexOf<Real>;
        Tiles<Number, Shape::warps, Shape::parts, Shape::rows, Shape::slots>::solve(
            n / 2, [&](int i, int j) { return Number(a(2 * i, 2 * j), a(2 * i + 1, 2 * j)); },
            reinterpret_cast<const Number*>(b), reinterpret_cast<Number*>(x));
    } else {
        Tiles<Real, Shape::warps, Shape::parts, Shape::rows, Shape::slots>::solve(n, a, b, x);
    }
}

template <bool IsComplex, int Warps, int Parts, int Rows, int Slots>
struct TileShape {
    static constexpr bool is_complex = IsComplex;
    static constexpr int warps = Warps;
    static constexpr int parts = Parts;
    static constexpr int rows = Rows;
    static constexpr int slots = Slots;
};

}  // namespace rootsweep::kernel

#endif
