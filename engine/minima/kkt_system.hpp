#pragma once

#include <vector>

#include "minima/sums.hpp"

namespace rootsweep {

/// An end of a range, or a constraint, on which a point lies. Its function is positive inside.
struct ActiveConstraint {
    enum class Kind { low, high, inequality, equation };

    Kind kind = Kind::low;
    int position = 0;  ///< Of the unknown, or of the constraint.

    bool is_bound() const { return kind <= Kind::high; }
    bool operator==(const ActiveConstraint&) const = default;
};

/// The expansion of the edge's function at a point, or over a box.
std::optional<RealVector> expand(const Summation& sums, ActiveConstraint edge, const RealVector& x,
                                 Arithmetic arithmetic);
std::optional<IntervalVector> expand(const Summation& sums, ActiveConstraint edge, const IntervalVector& box,
                                     Arithmetic arithmetic);

/// Solves the linear system of a Newton step along edges, W s - A^T m = a and A s = b, where the rows of A
/// are the edges' gradients. It factors W + A^T R A for weights R so large that the edges are as good as
/// rigid. That matrix is positive definite just where W is so along the edges (Finsler 1936).
class KktSystem {
public:
    /// `matrix` is W, packed. An unknown is left out where its pivot is not above its entry of
    /// `least_pivots`.
    KktSystem(std::span<const Real> matrix, std::vector<RealVector> gradients, std::span<const double> sizes,
              std::span<const double> least_pivots);

    /// From (a, b) to (s, m).
    RealVector solve(const RealVector& right) const;
    /// A column of the inverse.
    RealVector column(int position) const;
    /// The direction in which the matrix is flat, for an unknown that was left out.
    RealVector flat_direction(int unknown) const;

    const std::vector<char>& left_out() const { return left_out_; }
    /// Some pivot was far below minus its least.
    bool is_indefinite() const { return is_indefinite_; }
    /// log2 of the product of the pivots that were not left out.
    double log_determinant() const;
    const RealVector& weights() const { return weights_; }

private:
    void substitute(RealVector& s) const;

    int n_;
    std::vector<RealVector> gradients_;
    RealVector weights_;
    RealVector stiff_;  // W + A^T R A.
    RealVector lower_;  // Its L D.
    std::vector<char> left_out_;
    bool is_indefinite_ = false;
};

}  // namespace rootsweep
