#include "minima/intervals.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace rootsweep {
namespace {

/// A symmetric interval misleads if an end should be this many times as far from the estimate, or as near.
constexpr double misleading_ratio = 2;
/// Its rise in F would then be off by the square of that. A lower ratio is reason enough to look.
constexpr double doubtful_rise_ratio = 2.5;
/// An error below this share of the estimate is rounding, as in a fit to exact data.
constexpr double least_relative_error = 1e-9;

Bounds symmetric(double value, double error, double quantile) {
    return {value - quantile * error, value + quantile * error};
}

bool is_about(double value, double expected, double ratio) {
    return value <= ratio * expected && ratio * value >= expected;
}

/// Whether the `sound` interval of `value` tells much the same as the `plain` one.
bool agrees(Bounds plain, Bounds sound, double value) {
    const auto holds_zero = [](Bounds ends) { return ends.low < 0 && ends.high > 0; };
    return is_about(value - sound.low, value - plain.low, misleading_ratio) &&
           is_about(sound.high - value, plain.high - value, misleading_ratio) &&
           holds_zero(plain) == holds_zero(sound);
}

bool is_in_box(const System& system, std::span<const double> x) {
    for (std::size_t i = 0; i < x.size(); ++i) {
        if (system.unknowns[i].clamped(x[i]) != x[i]) return false;
    }
    return true;
}

/// The likeliest point at which a function with these slopes is `errors` of its own `error` from the
/// estimate.
std::vector<double> moved_by(const Minimum& minimum, std::span<const Slope> slopes, double error,
                             double errors) {
    std::vector<double> x = minimum.x;
    for (std::size_t i = 0; i < x.size(); ++i) {
        for (const auto& [j, slope] : slopes) {
            const double covariance = minimum.covariance[i * x.size() + j];
            if (!std::isnan(covariance)) x[i] += errors * covariance * slope / error;
        }
    }
    return x;
}

}  // namespace

std::string listed_briefly(const std::vector<std::string>& names) {
    constexpr std::size_t most_named = 6;
    if (names.size() > most_named)
        return fmt::format("{} and {} more", fmt::join(std::span(names).first(most_named - 1), ", "),
                           names.size() - most_named + 1);
    if (names.size() == 1) return names.front();
    return fmt::format("{} and {}", fmt::join(std::span(names).first(names.size() - 1), ", "), names.back());
}

bool leaves_range(const System& system, const Minimum& minimum, std::size_t unknown) {
    const Bounds ends = symmetric(minimum.x[unknown], minimum.errors[unknown], minimum.quantile_of(unknown));
    const Unknown& declared = system.unknowns[unknown];
    return declared.clamped(ends.low) > ends.low || declared.clamped(ends.high) < ends.high;
}

void choose_intervals(const System& system, Minimum& minimum) {
    Intervals& intervals = minimum.intervals;
    intervals.unknowns.clear();
    intervals.profiled.clear();
    for (std::size_t i = 0; i < minimum.x.size(); ++i) {
        Bounds& ends = intervals.unknowns.emplace_back(
            symmetric(minimum.x[i], minimum.errors[i], minimum.quantile_of(i)));
        const bool has_error = minimum.errors[i] > least_relative_error * std::abs(minimum.x[i]);
        // Along the edge of a condition such as k < 2 there is next to no error, though the data allow less.
        if (!has_error && minimum.on_boundary && minimum.errors[i] > 0) ends = {NAN, NAN};
        if (!has_error) continue;
        const Bounds sound = minimum.profiles.empty() ? Bounds{NAN, NAN} : minimum.profiles[i].interval;
        // In a linear unknown the loss is a parabola, which the end of the range only cuts off.
        const bool is_linear = system.objective->is_linear[i] != 0;
        const bool is_outside = !is_linear && leaves_range(system, minimum, i);
        if (std::isnan(sound.low) || std::isnan(sound.high)) {
            if (is_outside) ends = {NAN, NAN};
            continue;
        }
        const Unknown& unknown = system.unknowns[i];
        const auto uncut = [&](double end, double plain) {
            return is_linear && std::isinf(end) && unknown.clamped(plain) != plain ? plain : end;
        };
        if (!is_outside &&
            agrees(ends, {uncut(sound.low, ends.low), uncut(sound.high, ends.high)}, minimum.x[i]))
            continue;
        ends = sound;
        intervals.profiled.push_back(static_cast<int>(i));
    }
}

bool is_far_from_quadratic(const Summation& sums, const Minimum& minimum, double depth) {
    const System& system = sums.problem().system();
    for (int i = 0; i < std::ssize(minimum.errors); ++i) {
        if (!(minimum.errors[i] > least_relative_error * std::abs(minimum.x[i]))) continue;
        for (const double errors : {-minimum.quantile, minimum.quantile}) {
            const std::vector<double> x =
                moved_by(minimum, std::array{Slope{i, 1}}, minimum.errors[i], errors);
            if (!is_in_box(system, x) ||
                !is_about(sums.value(x) - depth, minimum.intervals.rise, doubtful_rise_ratio))
                return true;
        }
    }
    return false;
}

Bounds shown_interval(const Problem& problem, const Minimum& minimum, std::size_t row,
                      std::span<const Slope> slopes) {
    constexpr int steps = 32;
    const double value = minimum.shown[row];
    const double error = minimum.shown_errors[row];
    double quantile = minimum.quantile;
    for (const Slope& slope : slopes) quantile = std::max(quantile, minimum.quantile_of(slope.unknown));
    const Bounds plain = symmetric(value, error, quantile);
    if (!(error > least_relative_error * std::abs(value))) return plain;
    const bool are_all_plain = std::ranges::all_of(slopes, [&](const Slope& slope) {
        const int i = slope.unknown;
        return std::ranges::count(minimum.intervals.profiled, i) == 0 &&
               !std::isnan(minimum.intervals.unknowns[i].low);
    });
    if (!are_all_plain && slopes.size() > 1) return {NAN, NAN};
    Evaluator evaluate(problem.shown());
    // The value at the point to which the unknowns' intervals reach. There is none beyond a pole or a turn.
    const auto end_towards = [&](double side) -> double {
        std::vector<double> far = minimum.x;
        if (are_all_plain) {
            far = moved_by(minimum, slopes, error, side * quantile);
        } else {
            const Bounds ends = minimum.intervals.unknowns[slopes[0].unknown];
            const double end = far[slopes[0].unknown] = side * slopes[0].value > 0 ? ends.high : ends.low;
            if (!std::isfinite(end)) return side * std::abs(end);
        }
        double last = value;
        std::vector<double> x = far;
        for (int step = 1; step <= steps; ++step) {
            for (std::size_t i = 0; i < x.size(); ++i)
                x[i] = std::lerp(minimum.x[i], far[i], 1.0 * step / steps);
            const double next = evaluate(x, problem.parameter_values())[row];
            if (!(side * (next - last) >= 0)) return side * HUGE_VAL;
            last = next;
        }
        return last;
    };
    const Bounds sound{end_towards(-1), end_towards(1)};
    return are_all_plain && agrees(plain, sound, value) ? plain : sound;
}

std::string about_intervals(const Minimum& minimum, std::span<const std::string> names,
                            bool has_all_profiles) {
    std::vector<std::string> open[3];  // Below, above, and both.
    std::vector<std::string> limited;
    std::vector<std::string> profiled;
    std::vector<std::string> missing;
    for (int i = 0; i < std::ssize(minimum.intervals.unknowns); ++i) {
        const bool is_profiled = std::ranges::binary_search(minimum.intervals.profiled, i);
        if (is_profiled) profiled.push_back(names[i]);
        if (std::isnan(minimum.intervals.unknowns[i].low) && std::isfinite(minimum.quantile) &&
            minimum.errors[i] > least_relative_error * std::abs(minimum.x[i]))
            missing.push_back(names[i]);
        if (minimum.profiles.empty() || !(is_profiled || has_all_profiles)) continue;
        const Profile& profile = minimum.profiles[i];
        const int sides =
            (std::isinf(profile.interval.low) ? 1 : 0) + (std::isinf(profile.interval.high) ? 2 : 0);
        if (sides > 0) open[sides - 1].push_back(names[i]);
        if (const int other = std::ranges::max(profile.limited_by); other >= 0)
            limited.push_back(fmt::format("{} (by {})", names[i], names[other]));
    }
    std::string text;
    for (int sides = 0; const char* words : {"from below", "from above", "on either side"}) {
        if (const auto& some = open[sides++]; !some.empty())
            text += fmt::format(" The data do not bound {} {}.", listed_briefly(some), words);
    }
    if (!limited.empty())
        text += fmt::format(" Another unknown's range, and not the data alone, ends the interval of {}.",
                            listed_briefly(limited));
    if (!profiled.empty())
        text +=
            fmt::format(" For {} the standard error misleads, so the interval is the profile likelihood's.",
                        listed_briefly(profiled));
    if (!missing.empty())
        text += fmt::format(
            " For {} the standard error reaches beyond the range, so it gives no interval: --profile does.",
            listed_briefly(missing));
    return text;
}

}  // namespace rootsweep
