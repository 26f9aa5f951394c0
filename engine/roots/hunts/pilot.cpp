#include "roots/hunts/pilot.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/linearization.hpp"

namespace rootsweep {
namespace {

/// A method serves if it takes one start in so many to a root.
constexpr std::uint64_t most_starts_a_success = 16;
constexpr int patience_factor = 8;

/// Far from the roots of a polynomial of high degree or of an exponential, each of Newton's steps divides the
/// residual by about e, and that may go on for hundreds. A start that wanders gains nothing on average.
bool many_ran_out_on_their_way(Explorer& explorer, const Points& starts, const Iteration& newton) {
    constexpr double least_bits_a_step = 0.5;
    const Problem& problem = explorer.problem();
    const std::size_t n = explorer.unknown_count();
    Evaluator residuals(problem.residuals());
    const auto bits_at = [&](const Points& points, std::size_t k) {
        return std::log2(
            largest_magnitude(residuals(std::span(points).subspan(k * n, n), problem.parameter_values())));
    };
    const Ends ends = explorer.run(problem, starts, newton);
    std::size_t on_their_way = 0;
    for (std::size_t k = 0; k < ends.fates.size(); ++k) {
        if (ends.fates[k].outcome == Outcome::limit &&
            bits_at(starts, k) - bits_at(ends.endpoints, k) > least_bits_a_step * newton.max_iterations)
            ++on_their_way;
    }
    return 4 * on_their_way > ends.fates.size();
}

}  // namespace

/// Plain Newton is several times cheaper for each start than any safeguarded method, and its wild steps
/// explore well. So it is kept unless it hardly ever reaches a root.
Iteration choose_iteration(Explorer& explorer, Iteration wanted) {
    const Iteration bold = explorer.iteration(Method::newton);
    const Iteration safe = explorer.iteration(Method::damped);
    wanted.method = bold.method;
    if (bold.method == safe.method) return wanted;
    const std::size_t count = std::clamp<std::size_t>(explorer.affordable(1) / 4, 8, 256);
    const Points starts = explorer.uniform_points(count);
    const auto successes = [&](const Iteration& iteration) {
        return explorer.sweep_from(starts, iteration).outcomes[static_cast<std::size_t>(Outcome::root)];
    };
    const std::uint64_t bold_successes = successes(bold);
    if (most_starts_a_success * bold_successes >= count) return wanted;
    if (wanted.max_iterations == Iteration().max_iterations &&
        many_ran_out_on_their_way(explorer, starts, bold)) {
        Iteration patient = bold;
        patient.max_iterations *= patience_factor;
        if (most_starts_a_success * successes(patient) >= count) {
            wanted.max_iterations = patient.max_iterations;
            explorer.allow_iterations(patient.max_iterations);
            return wanted;
        }
    }
    if (successes(safe) < 8 * bold_successes + 4) return wanted;
    wanted.method = safe.method;
    wanted.keep_in_box = safe.keep_in_box;
    return wanted;
}

}  // namespace rootsweep
