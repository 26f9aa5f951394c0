#include "sweep/settings.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "sweep/watch.hpp"

namespace rootsweep {

double tolerance_of(const Iteration& iteration, bool single_precision) {
    constexpr double for_doubles = 1e-8;
    constexpr double for_floats = 1e-4;
    // A mixed search cannot meet a tolerance meant for the doubles that finish it.
    if (single_precision && iteration.precision == Precision::mixed)
        return std::max(for_floats, iteration.tolerance.value_or(0));
    return iteration.tolerance.value_or(single_precision ? for_floats : for_doubles);
}

std::vector<kernel::Scale<double>> scales_of(const Problem& problem, const Iteration& iteration,
                                             bool single_precision) {
    // A coordinate counts as zero below this share of its range, which keeps the test free of units.
    const double small_share = single_precision ? 1e-2 : 1e-4;
    std::vector<kernel::Scale<double>> scales;
    for (const Unknown& unknown : problem.system().unknowns) {
        const double low = unknown.range.low.value;
        const double high = unknown.range.high.value;
        const double size = unknown.range.log ? std::min(std::abs(low), std::abs(high)) : high - low;
        const double overhang = unknown.is_bounded() ? 0 : HUGE_VAL;
        scales.push_back({tolerance_of(iteration, single_precision) * small_share * size, low - overhang,
                          high + overhang});
    }
    return scales;
}

Iteration with_method_chosen(Iteration iteration, const Problem& problem, Method square_method) {
    if (iteration.method == Method::automatic) {
        iteration.method = problem.equation_count() == problem.unknown_count() ? square_method : Method::lm;
    }
    return iteration;
}

Iteration with_name_resolved(Iteration iteration, const System& system) {
    const std::vector<NamedIteration>& own = system.iterations;
    const std::string wanted = method_name(iteration);
    auto found = std::ranges::find(own, wanted, &NamedIteration::name);
    if (found == own.end()) {
        found = std::ranges::find(own, lower_case(wanted),
                                  [](const NamedIteration& one) { return lower_case(one.name); });
    }
    const bool lacks_unnamed = wanted == name_of(Method::custom) && system.next.empty() && !own.empty();
    if (lacks_unnamed && own.size() == 1) found = own.begin();
    if (found != own.end()) {
        iteration.method = Method::custom;
        iteration.name = found->name;
    } else if (lacks_unnamed || !iteration.name.empty()) {
        std::vector<std::string_view> names;
        if (!lacks_unnamed) names.assign(names_of<Method>().begin(), names_of<Method>().end());
        for (const NamedIteration& one : own) names.emplace_back(one.name);
        if (lacks_unnamed)
            throw InputError("say which of the text's iterations to use: " + list_of_choices(names));
        position_among(names, wanted);
    }
    return iteration;
}

KernelChoice kernel_choice(const Job& job) {
    const Iteration& iteration = job.iteration;
    if (job.watch != nullptr)
        return {iteration.method,
                iteration.precision == Precision::mixed,
                iteration.name,
                {},
                job.watch->is_stiff ? Watching::stiff_orbits : Watching::orbits};
    if (iteration.method == Method::flow)
        throw InputError("--method flow is for solve, basins, trace and the scan of one parameter");
    const bool in_floats =
        iteration.precision == Precision::single || iteration.precision == Precision::mixed;
    return {iteration.method,  in_floats,    iteration.name,          job.starts.parameters,
            Watching::nothing, job.descends, job.homotopy != nullptr, job.sparse.has_value()};
}

}  // namespace rootsweep
