// Newton's method on large systems for the CPU. It needs no compiler: the equations and their elimination are
// data.

#include "kernel/lanes.hpp"

#include "backend/cpu_program.hpp"
#include "kernel/sparse/sweep.hpp"
#include "sweep/plan.hpp"
#include "sweep/wide_kernels.hpp"

namespace rootsweep {
namespace {

void solve_sparsely(const void* untyped) {
    if (const WideKernels* wide = wide_kernels()) return wide->solve_sparsely(untyped);
    using Real = kernel::Lanes<double, 1>;
    static_assert(Real::count <= kernel::most_sparse_lanes);
    kernel::sweep_sparse<Real>(*static_cast<const kernel::Arguments<double>*>(untyped));
}

}  // namespace

std::shared_ptr<const Program> builtin_sparse() {
    return std::make_shared<CpuProgram>(solve_sparsely);
}

}  // namespace rootsweep
