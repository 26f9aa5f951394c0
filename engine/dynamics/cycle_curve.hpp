#pragma once

#include "dynamics/dynamical_system.hpp"
#include "numeric/eigenvalues.hpp"
#include "numeric/mesh_curve.hpp"

namespace rootsweep {

struct CyclePoint : CurvePoint {
    Eigenvalues multipliers;  ///< As `floquet_multipliers` gives them.
};

/// The cycles of a flow as one parameter varies: solutions of x' = T f(x) with x(1) = x(0), whose constants
/// are the period T and the parameter. A shift in time is ruled out by the integral of (x - r) . r' being
/// zero, where r is the cycle at which the leg began (Doedel 1981).
class CycleCurve : public MeshCurve {
public:
    /// What holds along a whole branch.
    struct Frame {
        std::vector<double> turns;  ///< x(1) - x(0): whole periods of an angle that goes round.
        double zoom = 1;            ///< Below this share of the ranges, a cycle counts as small.
    };

    /// The parts of each step with which multipliers are good enough to place an event.
    static constexpr int fine_parts = 3;

    /// The flow has no time, no events and no jumps.
    CycleCurve(const DynamicalSystem& flow, int parameter, const Range& levels);

    void set_frame(Frame frame) { frame_ = std::move(frame); }
    const Frame& frame() const { return frame_; }
    /// A length for each state, on the present leg.
    std::span<const double> units() const { return units_; }

    /// Adds the multipliers. Absent if they cannot be found.
    std::optional<CyclePoint> described(CurvePoint point, int parts = 1);
    /// As a Bracket needs it, with the multipliers to more digits.
    std::optional<CyclePoint> advance(const CyclePoint& from, double length, Stretch stretch);
    /// The cycle that has this level, on a step that does not turn back, or just before it. Absent if it
    /// cannot be found.
    std::optional<CyclePoint> point_at(const CurvePoint& from, const CurvePoint& to, double level);

    /// A small cycle beside a Hopf point, which has this eigenvector, such that none of the levels lies
    /// between. It sets the frame.
    std::optional<Seed> seed_at_hopf(std::span<const double> x, double value, double frequency,
                                     std::span<const std::complex<double>> eigenvector,
                                     std::span<const double> levels);
    /// The cycle through x that has about this period, heading for higher values. It sets the frame.
    std::optional<Seed> seed_through(const DynamicalSystem& flow, std::span<const double> x, double period,
                                     double value);
    /// The cycle run twice, or the first half of one that is that.
    Seed doubled(const Seed& seed) const;
    Seed halved(const Piecewise& cycle) const;

private:
    Piecewise scales_for(const Piecewise& cycle) override;
    std::vector<double> begin_leg(const Seed& seed) override;
    std::vector<double> units_for(const Piecewise& cycle) const;
    void state_conditions(const Piecewise& x, std::span<double> residuals, std::span<double> rows) const;
    const Unknown& unknown(int i) const { return collocation_.rates().system().unknowns[i]; }

    Frame frame_;
    std::vector<bool> may_be_amount_;
    std::vector<double> units_;
    Piecewise reference_;
    std::vector<double> phase_row_;
};

}  // namespace rootsweep
