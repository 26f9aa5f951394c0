#include "roots/digits.hpp"

#include <cmath>

#include "arithmetic/interval_evaluator.hpp"
#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "roots/judge/refine.hpp"

namespace rootsweep {
namespace {

constexpr double bits_per_digit = 3.3219280948873623;
constexpr Bits most_precision_for_digits = 1 << 17;

/// The root to at least `bits` bits of each coordinate that is not zero, or as near to that as can be had.
IntervalVector sharpened(const Problem& problem, const Root& root, double bits) {
    RefineOptions options = RefineOptions::near(problem, root.x, {});
    const RealVector start = root.precise ? root.precise->limit.x : to_reals(root.x, 53);
    double smallest = 0;
    for (std::size_t i = 0; i < start.size(); ++i) {
        if (!start[i].is_zero())
            smallest = std::min(smallest, start[i].log2() - std::log2(options.scales[i]));
    }
    options.goal = bits - smallest + 64;
    options.resolves_zeros = false;
    options.most_precision = most_precision_for_digits;
    if (root.precise && root.precise->limit.accuracy >= options.goal - 32) return root.precise->limit.box;

    try {
        checkpoint();
        if (std::optional<Limit> limit = locate(problem, start, options); limit && limit->holds)
            return limit->box;
    } catch (const Cancelled&) {
        // What is known already must do.
    }
    if (root.precise) return root.precise->limit.box;
    IntervalVector box;
    for (std::size_t i = 0; i < root.x.size(); ++i) {
        box.emplace_back(root.enclosure.empty() ? Bounds{root.x[i], root.x[i]} : root.enclosure[i], 53);
    }
    return box;
}

/// As "%#g" would write it, but in every locale.
std::string decimal(const Real& value, int digits) {
    mpfr_exp_t point = 0;
    char* const raw = mpfr_get_str(nullptr, &point, 10, digits, value, MPFR_RNDN);
    const std::string sign = raw[0] == '-' ? "-" : "";
    std::string text = raw + sign.size();
    mpfr_free_str(raw);
    if (point > digits || point < -3) {
        if (digits > 1) text.insert(1, ".");
        return sign + text + "e" + std::to_string(point - 1);
    }
    if (point <= 0) return sign + "0." + std::string(-point, '0') + text;
    if (point < digits) text.insert(point, ".");
    return sign + text;
}

}  // namespace

std::vector<std::string> root_digits(const Problem& problem, const Root& root, int digits) {
    if (digits < 1 || digits > most_digits) throw InputError("the number of digits must be from 1 to 1,000");
    std::vector<std::string> texts;
    const double bits = std::max(128.0, digits * bits_per_digit);
    IntervalVector box = sharpened(problem, root, bits);
    IntervalEvaluator constants(problem.constants(), problem.parameters(), static_cast<Bits>(2 * bits));
    constants.evaluate(Box());
    for (std::size_t k = 0; problem.system().unfolded && k < constants.size(); ++k)
        box.insert(box.begin() + problem.system().constants[k].unknown, constants[k].range);
    for (const Interval& range : box) {
        const Real value = range.middle();
        const double known = (value.log2() - range.width().log2()) / bits_per_digit - 1;
        texts.push_back(
            range.contains(0) ? "0" : decimal(value, static_cast<int>(std::clamp<double>(known, 1, digits))));
    }
    return texts;
}

ShownValues::ShownValues(const Problem& problem, double tolerance)
    : problem_(problem),
      tolerance_(tolerance),
      tape_(&problem.shown()),
      in_doubles_(*tape_),
      in_intervals_(*tape_) {}

bool ShownValues::is_tight(const Root& root) {
    // Outward rounding leaves about this much around an exact zero.
    constexpr double dust = 1e-250;
    if (root.enclosure.empty()) return false;
    return std::ranges::all_of(in_intervals_(root.enclosure, problem_.bounds()), [&](const auto& value) {
        if (is_empty(value.range)) return true;
        const double size = contains(value.range, 0.0) ? dust : 0;
        return value.grade == interval::Grade::continuous && is_bounded(value.range) &&
               width(value.range) <= tolerance_ * std::max(size, magnitude(value.range));
    });
}

std::span<const double> ShownValues::at(std::span<const double> x) {
    const System& system = problem_.base().system();
    if (!system.boundary) return in_doubles_(x, problem_.values());
    std::vector<double> point(x.begin(), x.end());
    point.resize(system.unknowns.size() + system.boundary->placed.size(), NAN);
    return in_doubles_(point, problem_.values());
}

std::span<const double> ShownValues::at(const Root& root) try {
    if (tape_->outputs.empty()) return {};
    if (root.profile) {
        std::vector<double> point = root.x;
        point.insert(point.end(), root.profile->placed.begin(), root.profile->placed.end());
        return at(point);
    }
    const System& system = problem_.base().system();
    if (system.is_large || system.boundary || is_tight(root)) return at(root.x);
    const IntervalVector box = sharpened(problem_.exact(), root, 128);
    checkpoint();
    IntervalEvaluator precise(*tape_, problem_.exact().parameters(),
                              std::max<Bits>(256, box.front().precision()), EdgeRule::assume_equal);
    precise.evaluate(box);
    values_.clear();
    for (std::size_t k = 0; k < precise.size(); ++k) {
        const DecoratedInterval& value = precise[k];
        values_.push_back(value.empty ? NAN : value.may_be_zero() ? 0 : value.range.middle().to_double());
    }
    return values_;
} catch (const Cancelled&) {
    return at(root.x);
}

}  // namespace rootsweep
