#pragma once

// What `simulate` needs, from generated code (codegen/simulation_text.hpp).

#include "kernel/simulation/bundle.hpp"
#include "kernel/simulation/course.hpp"
#include "kernel/small_space.hpp"

namespace rootsweep::kernel {

template <class Equations, class Rates, class Number>
struct GeneratedCourseSpace : SmallSpace<Equations, Number> {
    static constexpr bool is_for_course = true;

    using Real = Number;
    using Point = Array<Real, Equations::unknowns>;
    using Sizes = Array<double, Equations::unknowns>;
    using Factors = Array<Real, Rates::factors>;

    double* floors;

    static RS_INLINE constexpr bool has_algebraic() { return Rates::has_algebraic; }
    static RS_INLINE constexpr bool has_switches() { return Equations::has_switches; }
    static RS_INLINE constexpr bool has_events() { return Equations::has_events; }
    static RS_INLINE constexpr bool has_clock() { return Rates::has_clock; }
    static RS_INLINE constexpr bool has_roots() { return Rates::has_roots; }
    static RS_INLINE constexpr double mass(int i) { return Rates::mass(i); }

    // These are left unset: on the CPU they are in memory, and clearing them would slow each step.
    RS_INLINE Point point() const {
        Point point;
        return point;
    }
    RS_INLINE Factors square_matrix() const {
        Factors factors;
        return factors;
    }
    RS_INLINE Sizes sizes() const { return {}; }

    RS_INLINE_ON_GPU void residuals(const Point& __restrict x, Point& __restrict f) const {
        Equations::residuals(x.at, this->uniforms, f.at);
    }
    RS_INLINE_ON_GPU void factor(const Point& __restrict x, const Real& shift, Point& __restrict f,
                                 Factors& __restrict factors) const {
        Array<Real, Equations::entries> jacobian;
        Equations::linearize(x.at, this->uniforms, f.at, jacobian.at);
        Rates::factor(jacobian.at, shift, factors.at);
    }
    RS_INLINE_ON_GPU void solve(const Factors& __restrict factors, const Point& __restrict right,
                                Point& __restrict solution) const {
        Rates::solve(factors.at, right.at, solution.at);
    }
};

template <class Equations, class Rates>
struct GeneratedCourse {
    using Real = Bundle<team_size_for(Rates::dynamic, RS_GPU ? Rates::unknowns : 0)>;
    using Space = GeneratedCourseSpace<Equations, Rates, Real>;

    const double* text_uniforms;

    static RS_INLINE constexpr int dynamic() { return Rates::dynamic; }
    static RS_INLINE constexpr int columns() { return Rates::columns; }
    static RS_INLINE constexpr int observed() { return Rates::observed; }
    static RS_INLINE constexpr bool has_forcings() { return Rates::has_forcings; }
    static RS_INLINE constexpr bool starts_steady() { return Rates::starts_steady; }

    RS_INLINE Array<Real, Rates::inputs> inputs() const {
        Array<Real, Rates::inputs> values;
        Rates::parameters(text_uniforms, values.at + dynamic() + columns() + 1);
        return values;
    }
    RS_INLINE Array<Real, Equations::uniforms> uniforms() const { return {}; }
    RS_INLINE typename Space::Sizes floors() const { return {}; }
    RS_INLINE Space space(const Real* uniforms, double* floors) const { return {{uniforms}, floors}; }

    RS_INLINE_ON_GPU void prepare(const Real* inputs, Real* uniforms, typename Space::Point& x) const {
        Rates::prepare(inputs, uniforms, x.at);
    }
    template <class Visit>
    RS_INLINE void each_observed(const typename Space::Point& x, const Visit& visit) const {
        Rates::each_observed(x.at, visit);
    }
};

}  // namespace rootsweep::kernel
