#pragma once

// One start on one thread, for a solver that runs inside other people's kernels.

#include "kernel/method.hpp"
#include "kernel/small_space.hpp"

namespace rootsweep::kernel {

/// An unknown's range.
struct Span {
    double low;
    double high;
    bool log;
    bool periodic;
    double near_zero;  ///< A coordinate below this size converges by an absolute step.
};

/// Iterates `x` in place. `uniforms` are the values that depend on the parameters alone.
template <class Equations, template <class> class Method, class Scalar, class Real>
RS_INLINE Outcome iterate(Real* x, const Real* uniforms, const Span* spans, Settings<Scalar> settings) {
    using Space = SmallSpace<Equations, Scalar>;
    // A float resolves less of a range than a double does.
    constexpr double coarseness = sizeof(Scalar) < sizeof(double) ? 100 : 1;
    Array<Scalar, Space::uniform_count> own_uniforms{};
    for (int k = 0; k != Space::uniform_count; ++k) own_uniforms[k] = Scalar(uniforms[k]);
    Space space{own_uniforms.at, {}, {}};
    Array<Scale<Scalar>, Space::n> scales;
    auto point = space.point();
    each(space.unknowns, [&](int i) RS_LAMBDA {
        const Span& span = spans[i];
        scales[i] = {settings.tolerance * Scalar(coarseness * span.near_zero),
                     span.periodic ? -Limits<Scalar>::largest : Scalar(span.low),
                     span.periodic ? Limits<Scalar>::largest : Scalar(span.high)};
        point[i] = Scalar(x[i]);
    });
    settings.scales = scales.at;

    Method<Space> method(space);
    Progress<bool> progress{};
    for (int iteration = 0; iteration < settings.max_iterations && !progress.ended(); ++iteration) {
        progress = method.step(space, settings, point, iteration == 0);
    }
    const Outcome outcome =
        outcome_of(progress, space.unknowns, point, progress.broke ? residual_at(space, point) : Scalar(0));
    each(space.unknowns, [&](int i) RS_LAMBDA {
        const Real period = Real(spans[i].high - spans[i].low);
        x[i] = Real(point[i]);
        if (spans[i].periodic) x[i] -= period * library::floor((x[i] - Real(spans[i].low)) / period);
    });
    return outcome;
}

/// Searches in floats and finishes in doubles. Where floats break down, doubles begin again from the start.
template <class Equations, template <class> class Method>
RS_INLINE Outcome iterate_mixed(double* x, const double* uniforms, const Span* spans,
                                Settings<double> settings) {
    constexpr Fixed<Equations::unknowns> unknowns;
    double rough[Equations::unknowns];
    each(unknowns, [&](int i) RS_LAMBDA { rough[i] = x[i]; });
    const Settings<float> in_floats{nullptr, larger(float(settings.tolerance), 1e-4F),
                                    float(settings.relaxation), settings.max_iterations,
                                    settings.keep_in_box};
    const Outcome outcome = iterate<Equations, Method>(rough, uniforms, spans, in_floats);
    const bool usable = outcome == Outcome::root || outcome == Outcome::stalled || outcome == Outcome::limit;
    each(unknowns, [&](int i) RS_LAMBDA { x[i] = usable ? rough[i] : x[i]; });
    return iterate<Equations, Method>(x, uniforms, spans, settings);
}

}  // namespace rootsweep::kernel
