#pragma once

#include <complex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/problem.hpp"

namespace rootsweep {

/// The flow near a steady state: the solver's equations, with each total made the conserved sum itself. Its
/// graph begins with the problem's.
Problem local_flow(const Problem& problem);

/// The derivatives of `outputs` by the first unknowns, along `direction`.
std::vector<NodeId> derivative_along(Graph& graph, std::span<const NodeId> outputs,
                                     std::span<const NodeId> direction);

/// A vector q with J q = i omega M q, or with `is_left` one with q^T J = i omega q^T M, whose largest entry
/// is near 1. M picks each rate's unknown. Empty if it cannot be found. `flow` is a `local_flow`.
std::vector<std::complex<double>> eigenvector(const Problem& flow, std::span<const double> x,
                                              std::span<const double> parameters, double omega,
                                              bool is_left = false);

/// Tells what is born at Hopf points.
class HopfAnalyser {
public:
    explicit HopfAnalyser(const Problem& problem);

    /// The first Lyapunov coefficient, for an eigenvector of length 1. It is exactly 0 where rounding hides
    /// its sign. On a kink it is that of the lowest order, if one below the third decides, and otherwise
    /// absent.
    std::optional<double> operator()(std::span<const double> x, std::span<const double> parameters,
                                     double frequency) const;

private:
    Problem flow_;
    Tape second_;  // These have two and three directions after the unknowns.
    Tape third_;
};

/// "supercritical" for a negative coefficient: the cycle that is born is as stable as the steady state was.
/// Otherwise "subcritical", or "degenerate".
std::string_view criticality_of(double lyapunov_coefficient);

}  // namespace rootsweep
