#pragma once

#include "numeric/problem_curve.hpp"
#include "study/bifurcation_curves.hpp"

namespace rootsweep {

/// The equations whose solutions, as two parameters vary, are the folds or the Hopf points of a square
/// system:
///
///     fold:  f = 0,  J v = 0,  |v| = 1
///     Hopf:  f = 0,  J v = M w,  J w = -k M v,  |v| = 1,  c . v = 0
///
/// v and w are in units of the ranges, M picks each rate's unknown, c is fixed, and k is the square of the
/// frequency (Roose and Hlavacek 1985). This form stays regular where k reaches 0.
class ExtendedSystem : public ProblemCurve {
public:
    /// Through the event of this type at `seed`.
    ExtendedSystem(const Problem& problem, const ParameterAxis& first, const ParameterAxis& second,
                   EventType type, const CurveVertex& seed);

    /// Absent where the curve is not regular.
    std::optional<CurvePoint> from_seed(int direction);
    /// Without the Lyapunov coefficient.
    CurveVertex vertex(const Scaled& u) const;
    /// The values of all the problem's parameters.
    std::span<const double> parameters_at(const CurveVertex& vertex);
    bool is_frequency(const Barrier& barrier) const {
        return is_hopf_ && barrier.end && barrier.position == 3 * states_;
    }
    /// v and w may come back from a loop with their signs changed.
    Scaled nearest_copy(Scaled u, const Scaled& target) const override;

private:
    int states_;  // The problem's own unknowns.
    bool is_hopf_;
    std::array<int, 2> varied_;
    std::vector<double> values_;
    Scaled seed_;
};

}  // namespace rootsweep
