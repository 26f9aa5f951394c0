#include "sweep/options.hpp"

#include <cmath>

#include "base/errors.hpp"

namespace rootsweep {
namespace {

constexpr std::string_view backend_names[] = {"auto", "cuda", "cpu"};
constexpr std::string_view method_names[] = {"auto", "newton", "damped", "hybrid",
                                             "lm",   "halley", "flow",   "custom"};
constexpr std::string_view precision_names[] = {"auto", "double", "single", "mixed"};
constexpr std::string_view sampler_names[] = {"auto", "sobol", "random", "grid"};
constexpr std::string_view outcome_names[] = {"root",     "outside", "stalled", "diverged",
                                              "singular", "domain",  "limit"};
constexpr std::string_view status_names[] = {"certified", "singular", "unverified", "numerical"};
constexpr std::string_view ending_names[] = {"finished", "time_limit", "interrupted", "table_full"};

void require(bool holds, const char* message) {
    if (!holds) throw InputError(message);
}

}  // namespace

// clang-format off
template <> std::span<const std::string_view> names_of<Backend>() { return backend_names; }
template <> std::span<const std::string_view> names_of<Method>() { return method_names; }
template <> std::span<const std::string_view> names_of<Precision>() { return precision_names; }
template <> std::span<const std::string_view> names_of<Sampler>() { return sampler_names; }
template <> std::span<const std::string_view> names_of<Outcome>() { return outcome_names; }
template <> std::span<const std::string_view> names_of<Status>() { return status_names; }
template <> std::span<const std::string_view> names_of<Ending>() { return ending_names; }
// clang-format on

std::string_view phrase_of(Outcome outcome) {
    constexpr std::string_view phrases[outcome_count] = {"reached a root",
                                                         "converged to a point that breaks a condition",
                                                         "stalled at a point that is no root",
                                                         "diverged",
                                                         "met a singular Jacobian",
                                                         "left the domain of the equations",
                                                         "ran out of iterations"};
    return phrases[static_cast<std::size_t>(outcome)];
}

void Options::validate() const {
    const double tolerance = iteration.tolerance.value_or(0.5);
    require(tolerance > 0 && tolerance < 1,
            "the tolerance is relative, and must lie between 0 and 1, such as 1e-8");
    require(iteration.max_iterations >= 1 && iteration.max_iterations <= 65'535,
            "the iteration limit must be from 1 to 65,535");
    require(iteration.relaxation > 0 && iteration.relaxation <= 1000,
            "the relaxation factor must be above 0 and at most 1,000; 1 is Newton's own step");
    require(std::abs(iteration.until.value_or(1)) < 1e300, "the end of the time must be a finite number");
    require(starts.value_or(0) <= 1'000'000'000'000'000, "the number of starts must be at most 1e15");
    require(time_limit.value_or(1) > 0, "the time limit must be a positive number of seconds");
    require(device.threads >= 0 && device.threads <= 4096,
            "the number of threads must be from 1 to 4,096, or 0 for all cores");
    require(device.ordinal >= 0, "devices are numbered from 0");
}

}  // namespace rootsweep
