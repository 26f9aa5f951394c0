#pragma once

#include "kernel/large_space.hpp"
#include "kernel/methods/flow.hpp"
#include "numeric/linearization.hpp"
#include "numeric/sparse_solver.hpp"

// Lets the kernels' stiff integrator step a large system on the host, with sparse factors in place of its
// matrix.

namespace rootsweep {

/// The problem must outlive it.
struct SparseJacobian {
    explicit SparseJacobian(const Problem& moving) : linearization(moving), solver(moving.unknown_count()) {}

    Linearization linearization;
    SparseSolver<double> solver;
};

struct SparseSpace : kernel::LargeSpace<double> {
    /// The factors are the solver's, so they take no room.
    static Jacobian square_matrix() { return {nullptr, 0}; }

    SparseJacobian* sparse;
};

template <>
template <class Matrix>
void kernel::RosenbrockBy<SparseSpace, kernel::Rodas>::invert_shifted(const SparseSpace& space,
                                                                      const Settings<double>& settings,
                                                                      const Point& x, const Real& shift,
                                                                      Point& f, Matrix& /*inverse*/) {
    auto& [linearization, solver] = *space.sparse;
    linearization.evaluate({x, static_cast<std::size_t>(space.unknowns)});
    std::ranges::copy(linearization.residuals(), f);
    solver.clear();
    linearization.for_each_slope(
        [&own = solver](int row, int column, double slope) { own.add(row, column, -slope); });
    for (int i = 0; i < space.unknowns; ++i) solver.add(i, i, settings.watch.axes[i].mass * shift);
    solver.factor();
}

template <>
template <class Matrix>
void kernel::RosenbrockBy<SparseSpace, kernel::Rodas>::apply(const SparseSpace& space, Matrix& /*matrix*/,
                                                             const Point& vector, Point& product) {
    std::copy_n(vector, space.unknowns, product);
    if (!space.sparse->solver.solve({product, static_cast<std::size_t>(space.unknowns)})) product[0] = NAN;
}

}  // namespace rootsweep
