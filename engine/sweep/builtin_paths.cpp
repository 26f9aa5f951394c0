// The path tracker for the CPU. It never needs a compiler: polynomials are data, and the program carries
// their kernel for each width of SIMD.

#include "backend/cpu_program.hpp"
#include "kernel/lanes.hpp"
#include "kernel/paths/sweep.hpp"
#include "numeric/linearization.hpp"
#include "sweep/plan.hpp"
#include "sweep/wide_kernels.hpp"

namespace rootsweep {
namespace {

/// f(x) = blend(t) shift, for any analytic equations.
class ShiftedEquations {
public:
    using Real = double;
    using Complex = kernel::ComplexOf<double>;

    ShiftedEquations(const kernel::PathPlan& plan, kernel::Strided<double>& /*memory*/)
        : plan_(plan),
          linearization_(*static_cast<const Problem*>(plan.problem)),
          point_(2 * static_cast<std::size_t>(plan.unknowns)),
          blend_(plan.rules, 0) {}

    static double begin(int /*lane*/, kernel::u64 /*path*/) { return 1; }
    void set_time(double time) { blend_ = {plan_.rules, time}; }

    void linearize(kernel::Strided<double> x, const kernel::NewtonSystem<double>& system,
                   bool /*wants_rate*/) {
        const int n = plan_.unknowns;
        for (int j = 0; j < n; ++j) {
            point_[2 * j] = x[j].re;
            point_[2 * j + 1] = x[j].im;
        }
        linearization_.evaluate(point_);
        const std::span<const double> f = linearization_.residuals();
        for (int i = 0; i < n; ++i) {
            const Complex shift = kernel::in_all_lanes<double>(plan_.shifts[i]);
            for (int j = 0; j < n; ++j) system.row(i)[j] = {};
            system.row(i)[n] = Complex(f[2 * i], f[2 * i + 1]) - blend_.value * shift;
            system.row(i)[n + 1] = -(blend_.rate * shift);
        }
        // The derivative by the real part is the complex one.
        linearization_.for_each_slope([&](int row, int column, double slope) {
            if (column % 2 != 0) return;
            Complex& entry = system.row(row / 2)[column / 2];
            entry = entry + (row % 2 == 0 ? Complex(slope, 0) : Complex(0, slope)) * x[column / 2];
        });
    }

private:
    const kernel::PathPlan& plan_;
    Linearization linearization_;
    std::vector<double> point_;
    kernel::Blend<double> blend_;
};

void track_paths(const void* untyped) {
    const auto& arguments = *static_cast<const kernel::Arguments<double>*>(untyped);
    if (arguments.paths.term_count == 0) return kernel::sweep_paths<ShiftedEquations>(arguments);
    if (const WideKernels* wide = wide_kernels()) return wide->track_paths(untyped);
    kernel::sweep_paths<kernel::PolynomialHomotopy<kernel::Lanes<double, 1>>>(arguments);
}

}  // namespace

std::shared_ptr<const Program> builtin_tracker() {
    return std::make_shared<CpuProgram>(track_paths);
}

}  // namespace rootsweep
