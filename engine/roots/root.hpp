#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "arithmetic/bounds.hpp"
#include "sweep/options.hpp"

namespace rootsweep {

struct PreciseRoot;

/// The whole solution of a boundary-value problem.
struct BoundaryProfile {
    std::vector<double> places;  ///< Ascending, from end to end, and close enough together to be drawn.
    std::vector<double> values;  ///< Of all the unknowns, place after place.
    std::vector<double> placed;  ///< The values of `BoundaryProblem::placed`.
    /// An estimate, from halving the mesh: the largest error of a state at a mesh point, against its size.
    double error = 0;
    int intervals = 0;
};

struct Root {
    int id = 0;  ///< The order of discovery in its table. Pictures are labelled with it.
    std::vector<double> x;
    Status status = Status::unverified;
    double residual = 0;              ///< The largest |f| at `x`.
    double condition = 0;             ///< Of the Jacobian, in the maximum norm; infinite at a singular root.
    int rank = 0;                     ///< Of the Jacobian.
    std::optional<int> multiplicity;  ///< For one unknown, real or complex.
    bool on_boundary = false;
    /// It is `unverified` only because nothing tells on which side of an edge of the box, or of a condition,
    /// it lies.
    bool undecided_edge = false;
    Box enclosure;  ///< Certified roots: it holds the root.
    /// Certified roots: it holds the enclosure and no other root. Empty when the next root is too close for
    /// doubles to part them.
    Box unique_in;
    /// It is `unverified` because an integral could only be estimated.
    bool rests_on_estimate = false;
    std::uint64_t hits = 0;
    std::shared_ptr<const PreciseRoot> precise;      ///< Kept for a root that doubles were not enough for.
    std::shared_ptr<const BoundaryProfile> profile;  ///< Of a boundary-value problem.
};

/// All the evidence of curves or surfaces of solutions of one dimension.
struct SolutionSet {
    int dimension = 1;
    std::vector<std::vector<double>> samples;
    std::uint64_t hits = 0;
};

}  // namespace rootsweep
