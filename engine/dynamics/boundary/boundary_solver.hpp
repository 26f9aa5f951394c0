#pragma once

#include "dynamics/boundary/boundary_equations.hpp"
#include "kernel/outcome.hpp"
#include "numeric/mesh_curve.hpp"

namespace rootsweep {

/// Where a start led.
struct BoundarySolution {
    Outcome outcome =
        Outcome::limit;  ///< `root` for a solution whose error is known to be small, wherever it lies.
    Piecewise profile;
    Root root;
};

/// Newton's method on the collocation, on meshes that adapt until the solution is resolved. Its error is then
/// estimated by halving every interval. `effort` scales the work after which a start is given up. The
/// equations have no level.
BoundarySolution finish_solution(const BoundaryEquations& equations, Piecewise start, double effort,
                                 const Stop& stop);

/// The same from where Newton's method leads on the start's own mesh, while the `known` solutions repel it.
BoundarySolution finish_another_solution(const BoundaryEquations& equations, Piecewise start,
                                         std::span<const Piecewise> known, double effort, const Stop& stop);

/// Of the collocation's Jacobian at a solution, with each interval halved so often. 0 if it is singular.
int determinant_sign(const BoundaryEquations& equations, const Piecewise& solution, int halvings);

/// The solutions as the equations' level varies.
class BoundaryCurve : public MeshCurve {
public:
    BoundaryCurve(const BoundaryEquations& equations, const Range& levels);

    /// From a solution at one value, towards higher (+1) or lower (-1) ones.
    static Seed seed_from(Piecewise solution, double value, int direction);

private:
    Piecewise scales_for(const Piecewise& solution) override { return equations_.scales_for(solution, true); }
    std::vector<double> begin_leg(const Seed& seed) override;

    BoundaryEquations equations_;
};

/// Begins with all rates a millionth of their size, where the problem is nearly linear, and follows that
/// solution as they grow. A thin layer then forms step by step, and the mesh with it. The curve may fold
/// back, so `take` gets each solution at which they have their true size, for as long as it returns true.
void solve_by_growing_rates(const BoundaryEquations& equations,
                            const std::function<bool(BoundarySolution)>& take, const Stop& stop);

}  // namespace rootsweep
