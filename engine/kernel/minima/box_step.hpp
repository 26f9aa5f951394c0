#pragma once

#include "kernel/minima/matrix_store.hpp"
#include "kernel/settings.hpp"

namespace rootsweep::kernel {

/// L D L^T of a packed symmetric matrix. An unknown that is held, or that depends on those before it, is left
/// out, and is zero in every solution.
template <class Model>
struct Factors {
    using Scalar = typename Model::Scalar;
    using Point = Array<Scalar, Model::capacity>;
    using Team = typename MatrixOwners<Model>::Team;

    MatrixOf<Model> lower{MatrixSlot::factors};  ///< L D.
    Point inverse_pivots;

    /// False where the matrix is clearly indefinite.
    template <class Count, class IsHeld>
    RS_INLINE bool factor(Count n, const Scalar* matrix, const Point& diagonal, const IsHeld& is_held) {
        constexpr Scalar rounding = 8 * Limits<Scalar>::epsilon;
        bool is_convex = true;
        each_in_team<Team>(0, n, [&](int i) RS_LAMBDA {
            each(n, [&](int j) RS_LAMBDA {
                if (j <= i) lower[packed(i, j)] = j == i ? diagonal[i] : matrix[packed(i, j)];
            });
        });
        each(n, [&](int k) RS_LAMBDA {
            const Scalar pivot = lower[packed(k, k)];
            is_convex = is_convex && (is_held(k) || pivot >= -1024 * rounding * diagonal[k]);
            inverse_pivots[k] = !is_held(k) && pivot > rounding * diagonal[k] ? 1 / pivot : 0;
            each_in_team<Team>(k + 1, n, [&](int j) RS_LAMBDA {
                const Scalar multiplier = lower[packed(j, k)] * inverse_pivots[k];
                each(j, n, [&](int i) RS_LAMBDA { lower[packed(i, j)] -= lower[packed(i, k)] * multiplier; });
            });
        });
        return is_convex;
    }

    template <class Count>
    RS_INLINE void solve(Count n, Point& right) const {
        each(n, [&](int k) RS_LAMBDA {
            right[k] *= inverse_pivots[k];
            each(k + 1, n, [&](int i) RS_LAMBDA { right[i] -= lower[packed(i, k)] * right[k]; });
        });
        each(n, [&](int from_end) RS_LAMBDA {
            const int k = n - 1 - from_end;
            Scalar later = 0;
            each(k + 1, n, [&](int i) RS_LAMBDA { later += lower[packed(i, k)] * right[i]; });
            right[k] -= later * inverse_pivots[k];
        });
    }
};

/// Lowers a quadratic model between two limits for each unknown. It goes towards the minimum until an unknown
/// meets its limit, holds that one there, and goes on with the others.
template <class Model>
struct BoxStep {
    using Scalar = typename Model::Scalar;
    using Point = Array<Scalar, Model::capacity>;

    const Model& model;
    Point low;
    Point high;
    Point diagonal;  ///< In place of the expansion's own.
    Point move;

    RS_INLINE explicit BoxStep(const Model& of) : model(of) {}

    /// Sets `move`, and returns the decrease of the expansion; -1 where the damped one has no minimum.
    RS_INLINE Scalar solve(const Scalar* expansion) {
        const auto n = model.count();
        const Scalar* gradient = expansion + 1;
        const Scalar* matrix = gradient + n;
        Array<bool, Model::capacity> is_held;
        each(n, [&](int i) RS_LAMBDA {
            move[i] = 0;
            is_held[i] = (low[i] >= 0 && gradient[i] >= 0) || (high[i] <= 0 && gradient[i] <= 0);
        });
        Point slope;
        each(n, [&](int i) RS_LAMBDA { slope[i] = gradient[i]; });
        RS_ROLLED
        for (int pass = 0; pass < n; ++pass) {
            Factors<Model> factors;
            if (!factors.factor(n, matrix, diagonal, [&](int i) RS_LAMBDA { return is_held[i]; })) return -1;
            Point rest = slope;
            factors.solve(n, rest);
            Scalar share = 1;
            int blocked = -1;
            each(n, [&](int i) RS_LAMBDA {
                const Scalar room = move[i] - (rest[i] > 0 ? low[i] : high[i]);
                if (!(magnitude(room) < share * magnitude(rest[i]))) return;
                share = magnitude(room / rest[i]);
                blocked = i;
            });
            each(n, [&](int i) RS_LAMBDA {
                move[i] = i != blocked ? move[i] - share * rest[i] : rest[i] > 0 ? low[i] : high[i];
                is_held[i] = is_held[i] || i == blocked;
                slope[i] *= 1 - share;  // True of the unknowns that were free, and no other matters.
            });
            if (blocked < 0) break;
        }
        const Scalar decrease = -sum(n, [&](int i) RS_LAMBDA {
            Scalar across = matrix[packed(i, i)] * move[i] / 2;
            each(i + 1, n, [&](int j) RS_LAMBDA { across += matrix[packed(j, i)] * move[j]; });
            return move[i] * (gradient[i] + across);
        });
        return decrease < 0 ? 0 : decrease;
    }
};

}  // namespace rootsweep::kernel
