#pragma once

#include "numeric/curve.hpp"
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
class ExtendedSystem {
public:
    /// Through the event of this type at `seed`.
    ExtendedSystem(const Problem& problem, const ParameterAxis& first, const ParameterAxis& second,
                   EventType type, const CurveVertex& seed);

    Curve& curve() { return *curve_; }
    /// Absent where the curve is not regular.
    std::optional<CurvePoint> start(int direction);
    /// Without the Lyapunov coefficient.
    CurveVertex vertex(const Scaled& u) const;
    bool is_frequency(const Curve::Barrier& barrier) const;

private:
    int n_;
    bool is_hopf_;
    std::optional<Curve> curve_;
    Scaled seed_;
};

}  // namespace rootsweep
