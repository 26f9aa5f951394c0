// What makes a simple root `certified`. Krawczyk's test (numeric/krawczyk.hpp) needs two things at a point x,
// with C the inverse of the Jacobian J there:
//
//     the correction  C f(x),       whose rounding errors set how small the enclosure can be, and
//     the spread      |I - C J(X)|  over a box X around x, which sets how large that box can be.
//
// The spread is always bounded in intervals of doubles. The correction is too at first, and then in more
// digits if the enclosure is too wide to be placed or to give the last digit. C needs no rigour: a poor one
// only fails the test. So does every other heuristic here, and a failure leaves the point to the ladder's
// next rung.

#include "roots/judge/regular.hpp"

#include "base/interruption.hpp"
#include "numeric/periodic.hpp"
#include "roots/judge/edges.hpp"

namespace rootsweep {
namespace {

/// The widest uniqueness box that is tried, against the scales.
constexpr double widest_radius = 0x1p-9;
/// Against a coordinate. A narrower box holds too few doubles.
constexpr double narrowest_radius = 0x1p-42;
/// The enclosure is at most this share of the box, on which `same_root` relies.
constexpr double largest_enclosure = 1.0 / 64;
constexpr Bits residual_precision = 128;
/// The test with an inverse takes memory and time for the square of this.
constexpr int most_inverted = 2000;

bool holds_zero(Bounds range) {
    return range.low <= 0 && range.high >= 0;
}

}  // namespace

bool has_one_unknown(const System& system) {
    return system.unknowns.size() == 1 ||
           (system.unknowns.size() == 2 && system.unknowns.front().part == Part::real);
}

RegularJudge::RegularJudge(const Problem& problem)
    : problem_(problem),
      n_(problem.unknown_count()),
      varied_(problem),
      polisher_(problem),
      residuals_(problem.residuals()),
      residual_ranges_(problem.residuals()),
      slope_ranges_(problem.linearization()),
      placer_(problem),
      test_(problem, {}),
      point_(n_),
      radii_(n_),
      box_(n_),
      correction_(n_),
      largest_error_(n_) {}

void RegularJudge::set_parameters(std::span<const int> varied, std::span<const double> values,
                                  bool as_decimals) {
    varied_.set_parameters(varied, values, as_decimals);
    long_residuals_.reset();
    precise_residuals_.reset();
    refining_residuals_.reset();
    if (problem_.system().is_large) polisher_.sparse_solver().forget_pivots();
}

bool RegularJudge::polish(std::vector<double>& x, double reach) {
    if (!polisher_.polish(x, varied_.values(), reach)) return false;
    wrap_periodic(problem_, x);
    return true;
}

bool RegularJudge::seems_near_root(std::span<const double> x) {
    return largest_magnitude(residuals_(x, varied_.values())) == 0 ||
           polisher_.step_from(x, varied_.values()).scaled <= 1e-4;
}

std::optional<Judgement> RegularJudge::certify(std::span<const double> polished,
                                               const JudgeOptions& options) {
    Judgement judgement{.root = {.rank = n_}};
    Root& root = judgement.root;
    x_.assign(polished.begin(), polished.end());
    std::optional<Placement> placement = climb(root, options);
    if (placement && move_into_period(problem_, x_ = root.x)) {
        placement = polisher_.polish(x_, varied_.values(), usual_reach) ? climb(root, options) : std::nullopt;
    }
    if (!placement) return problem_.system().is_large ? accept_numerically(options) : std::nullopt;
    judgement.kind = placement == Placement::outside ? Judgement::Kind::outside : Judgement::Kind::root;
    record_placement(*placement, root);
    root.residual = largest_magnitude(residuals_(root.x, varied_.values()));
    if (has_one_unknown(problem_.system())) root.multiplicity = 1;
    return judgement;
}

std::optional<Judgement> RegularJudge::adopt(const ProvedRoot& proved, const JudgeOptions& options) {
    Judgement judgement{.root = {.x = {proved.x.begin(), proved.x.end()},
                                 .residual = proved.residual,
                                 .rank = n_,
                                 .enclosure = Box(n_),
                                 .unique_in = Box(n_)}};
    Root& root = judgement.root;
    for (int i = 0; i < n_; ++i) {
        const double x = proved.x[i];
        if (wrapped(problem_.system().unknowns[i], x) != x) return std::nullopt;
        root.enclosure[i] = {interval::below(x - proved.errors[i]), interval::above(x + proved.errors[i])};
        root.unique_in[i] = {interval::above(x - proved.radii[i]), interval::below(x + proved.radii[i])};
    }
    const std::optional<Placement> placement = placer_(root.enclosure, varied_.bounds(), options.ignore_box);
    if (!placement) return std::nullopt;
    judgement.kind = placement == Placement::outside ? Judgement::Kind::outside : Judgement::Kind::root;
    record_placement(*placement, root);
    return judgement;
}

std::optional<Placement> RegularJudge::climb(Root& root, const JudgeOptions& options) {
    if (!problem_.system().is_large) return climb_with_inverse(root, options);
    const bool may_invert = n_ <= most_inverted;
    std::optional<Placement> placement;
    if (may_invert && options.to_last_digit) placement = climb_with_inverse(root, options);
    if (!placement) placement = climb_with_factors(root, options);
    if (may_invert && !options.to_last_digit &&
        placement.value_or(Placement::undecided) == Placement::undecided) {
        Root sharper = root;
        if (const auto better = climb_with_inverse(sharper, options))
            std::tie(root, placement) = std::tie(sharper, better);
    }
    return placement;
}

std::optional<Placement> RegularJudge::climb_with_factors(Root& root, const JudgeOptions& options) {
    const SparseSolver<double>& solver = polisher_.sparse_solver();
    for (int i = 0; i < n_; ++i) point_[i] = {x_[i], x_[i]};
    if (!sparse_test_.find_correction(solver, residual_ranges_(point_, varied_.bounds())))
        return std::nullopt;
    // The box is no wider than it must be, or than it takes to recognise the root again.
    for (const double least : {0x1p-30, 0x1p-44}) {
        for (int i = 0; i < n_; ++i) {
            const double radius =
                std::max(least * polisher_.scales()[i], 4 / largest_enclosure * sparse_test_.correction()[i]);
            if (!(radius <= widest_radius * polisher_.scales()[i])) return std::nullopt;
            box_[i] = {x_[i] - radius, x_[i] + radius};
            largest_error_[i] = largest_enclosure * std::min(x_[i] - box_[i].low, box_[i].high - x_[i]);
        }
        if (!sparse_test_.contracts(solver, slope_ranges_(box_, varied_.bounds()), largest_error_)) continue;
        root.x = x_;
        root.unique_in = box_;
        root.enclosure.resize(n_);
        for (int i = 0; i < n_; ++i)
            root.enclosure[i] = {interval::below(x_[i] - sparse_test_.error()[i]),
                                 interval::above(x_[i] + sparse_test_.error()[i])};
        if (options.to_last_digit) root.condition = polisher_.estimate_condition();
        if (const auto placement = placer_(root.enclosure, varied_.bounds(), options.ignore_box))
            return placement;
        return placer_.on_face(root, varied_.bounds(), options.ignore_box).value_or(Placement::undecided);
    }
    return std::nullopt;
}

/// Newton's steps are short beside a pole too, so each residual must also be able to vanish close by.
std::optional<Judgement> RegularJudge::accept_numerically(const JudgeOptions& options) {
    constexpr double close_by = 1e-10;
    const Box box = box_around(x_, close_by, polisher_.scales());
    for (const interval::Enclosure& residual : residual_ranges_(box, varied_.bounds())) {
        if (!is_bounded(residual.range) || !contains(residual.range, 0.0)) return std::nullopt;
    }
    const bool is_outside = placer_(box, varied_.bounds(), options.ignore_box) == Placement::outside;
    return Judgement{.kind = is_outside ? Judgement::Kind::outside : Judgement::Kind::root,
                     .root = {.x = x_,
                              .status = Status::numerical,
                              .residual = largest_magnitude(residuals_(x_, varied_.values())),
                              .condition = polisher_.estimate_condition(),
                              .rank = n_}};
}

std::optional<Placement> RegularJudge::climb_with_inverse(Root& root, const JudgeOptions& options) {
    root.condition = polisher_.invert(test_.inverse());
    const bool has_box = correct_in_doubles() && find_box();
    if (const auto placement = has_box ? place_in_doubles(root, options) : std::nullopt) return placement;
    // The better correction has moved x, so the test must pass again.
    if (!correct_precisely() || !((has_box && contracts()) || find_box())) return std::nullopt;
    return place_to_last_digit(root, options);
}

/// Doubles suffice for a root that is outside, and for a sharp one whose last digit is not wanted.
std::optional<Placement> RegularJudge::place_in_doubles(Root& root, const JudgeOptions& options) {
    std::optional<Placement> placement = enclose(root, options);
    if (placement == Placement::outside) return placement;
    if (options.to_last_digit) return std::nullopt;
    // A coordinate that may be zero is tried as exactly zero, where the residual often has no rounding error.
    bool moved = false;
    for (int i = 0; i < n_; ++i) {
        if (holds_zero(root.enclosure[i])) moved = std::exchange(x_[i], 0) != 0 || moved;
    }
    if (moved) placement = correct_in_doubles() && contracts() ? enclose(root, options) : std::nullopt;
    for (int i = 0; i < n_; ++i) root.x[i] = std::clamp(x_[i], root.enclosure[i].low, root.enclosure[i].high);
    if (!placement) placement = placer_.on_face(root, varied_.bounds(), options.ignore_box);
    return is_sharp(root) ? placement : std::nullopt;
}

/// An enclosure across a range's end or around zero is settled by an exact root there, or else in MPFR.
std::optional<Placement> RegularJudge::place_to_last_digit(Root& root, const JudgeOptions& options) {
    std::optional<Placement> placement = enclose(root, options);
    if (placement == Placement::outside || (placement && is_resolved(root, false))) return placement;
    if (const auto exact = placer_.on_face(root, varied_.bounds(), options.ignore_box)) placement = exact;
    if (placement == Placement::outside || (placement && is_resolved(root, true))) return placement;
    return problem_.system().is_large ? placement.value_or(Placement::undecided)
                                      : sharpen(root, placement, options);
}

bool RegularJudge::correct_in_doubles() {
    for (int i = 0; i < n_; ++i) point_[i] = {x_[i], x_[i]};
    return test_.find_correction(residual_ranges_(point_, varied_.bounds()));
}

/// False unless the correction is known to well beyond each coordinate's last digit.
bool RegularJudge::correct_in_double_doubles() {
    if (!long_residuals_) long_residuals_.emplace(problem_.residuals(), varied_.exact().parameters());
    const std::span<const interval::Enclosure> residuals = (*long_residuals_)(x_);
    if (residuals.empty() || !test_.find_correction(residuals)) return false;
    for (int i = 0; i < n_; ++i) {
        const MidRadius step = test_.correction()[i];
        if (step.radius > 0x1p-64 * std::max(std::abs(x_[i]), 0x1p-10 * polisher_.scales()[i])) return false;
    }
    return true;
}

bool RegularJudge::correct_in_mpfi() {
    if (!precise_residuals_)
        precise_residuals_.emplace(problem_.residuals(), varied_.exact().parameters(), residual_precision);
    for (int i = 0; i < n_; ++i) point_[i] = {x_[i], x_[i]};
    precise_residuals_->evaluate(point_);
    return test_.find_correction(*precise_residuals_);
}

/// Moves x until its correction is down to a few last places.
bool RegularJudge::correct_precisely() {
    for (int round = 0; round < 4; ++round) {
        if (!correct_in_double_doubles() && !correct_in_mpfi()) return false;
        bool settled = true;
        for (int i = 0; i < n_; ++i) {
            const double size = std::max(std::abs(x_[i]), 0x1p-4 * polisher_.scales()[i]);
            settled = settled && std::abs(test_.correction()[i].middle) <= 0x1p-44 * size;
        }
        if (settled) return true;
        for (int i = 0; i < n_; ++i) x_[i] -= test_.correction()[i].middle;
    }
    return false;
}

bool RegularJudge::contracts() {
    for (int i = 0; i < n_; ++i) {
        correction_[i] =
            MidRadius::bound(std::abs(test_.correction()[i].middle) + test_.correction()[i].radius, n_);
        largest_error_[i] = largest_enclosure * std::min(x_[i] - box_[i].low, box_[i].high - x_[i]);
    }
    return test_.contracts(correction_, largest_error_);
}

/// Narrows the box until the test passes.
bool RegularJudge::find_box() {
    for (int i = 0; i < n_; ++i) radii_[i] = widest_radius * polisher_.scales()[i];
    double last_factor = HUGE_VAL;
    for (int attempt = 0; attempt < 10; ++attempt) {
        for (int i = 0; i < n_; ++i) {
            if (!(radii_[i] >= narrowest_radius * std::abs(x_[i]))) return false;
            box_[i] = {x_[i] - radii_[i], x_[i] + radii_[i]};
        }
        const bool continuous = test_.find_spread(slope_ranges_(box_, varied_.bounds()));
        if (continuous && contracts()) return true;
        const double factor = continuous ? growth() : HUGE_VAL;
        if (attempt == 0 && factor > 32 && narrow_small_unknowns()) continue;
        // Across a pole or many periods, the spread says nothing of how much too wide the box is.
        const bool blind = !(factor <= 0.75 * last_factor) || !continuous;
        for (double& radius : radii_) radius *= blind ? 0x1p-5 : std::clamp(0.4 / factor, 0x1p-10, 0.5);
        last_factor = factor;
    }
    return false;
}

/// The spread's spectral radius by the power method. It grows in proportion to the box.
double RegularJudge::growth() const {
    std::vector<double> v = radii_;
    for (int pass = 0; pass < 4; ++pass) {
        const double largest = largest_magnitude(v);
        std::vector<double> image(n_);
        for (int j = 0; j < n_; ++j) {
            for (int i = 0; i < n_; ++i) image[i] += test_.spread()[j * n_ + i] * (v[j] / largest);
        }
        v = std::move(image);
    }
    return largest_magnitude(v);
}

/// A concentration of 1e-14 needs a radius in proportion to itself, and the others need not pay for that.
bool RegularJudge::narrow_small_unknowns() {
    bool narrowed = false;
    for (int i = 0; i < n_; ++i) {
        const double relative = widest_radius * std::abs(x_[i]);
        const MidRadius step = test_.correction()[i];
        if (relative > radii_[i] / 16 || relative <= 0x1p20 * (std::abs(step.middle) + step.radius)) continue;
        radii_[i] = relative;
        narrowed = true;
    }
    return narrowed;
}

/// Writes down what the test has proved, and places it.
std::optional<Placement> RegularJudge::enclose(Root& root, const JudgeOptions& options) {
    root.x.resize(n_);
    root.enclosure.resize(n_);
    root.unique_in = box_;
    for (int i = 0; i < n_; ++i) {
        const MidRadius step = test_.correction()[i];
        const double radius = MidRadius::bound(test_.error()[i] + step.radius, n_);
        root.x[i] = x_[i] - step.middle + 0.0;
        root.enclosure[i] = {std::nextafter(x_[i] - interval::above(step.middle + radius), -HUGE_VAL),
                             std::nextafter(x_[i] - interval::below(step.middle - radius), HUGE_VAL)};
    }
    return placer_(root.enclosure, varied_.bounds(), options.ignore_box);
}

/// Whether each coordinate is known to eleven digits, or to be zero to thirteen of the largest.
bool RegularJudge::is_sharp(const Root& root) const {
    const double largest = largest_magnitude(root.x);
    for (int i = 0; i < n_; ++i) {
        const double widest = holds_zero(root.enclosure[i])
                                  ? 1e-13 * largest + 0x1p-800 * polisher_.scales()[i]
                                  : 1e-11 * std::abs(root.x[i]);
        if (root.enclosure[i].high - root.enclosure[i].low > widest) return false;
    }
    return true;
}

/// Whether each coordinate is known for its own size, and not only beside the others.
bool RegularJudge::is_resolved(const Root& root, bool tried_face) const {
    for (int i = 0; i < n_; ++i) {
        const bool is_exact =
            (root.x[i] == 0 && test_.correction()[i].radius == 0) || (tried_face && placer_.is_exact(i));
        if (root.enclosure[i].high - root.enclosure[i].low > 0x1p-30 * std::abs(root.x[i]) && !is_exact)
            return false;
    }
    return true;
}

/// Iterative refinement: the residuals in MPFI, and the inverse in doubles. Each round gains the digits that
/// the inverse has, at a tenth of the cost of Newton's step. False if that is too slow.
bool RegularJudge::refine_with_inverse(Root& root) {
    constexpr Bits precision = 320;
    constexpr double log2_goal = -256;
    constexpr double log2_zero = log2_goal + 16;
    constexpr double least_bits_a_round = 16;
    if (!refining_residuals_)
        refining_residuals_.emplace(problem_.residuals(), varied_.exact().parameters(), precision);
    IntervalEvaluator& residuals = *refining_residuals_;
    const std::span<const double> scales = polisher_.scales();
    // Otherwise a residual that matters could underflow a double.
    if (!(largest_magnitude(test_.inverse()) < 0x1p600 * std::ranges::min(scales))) return false;
    RealVector x = to_reals(root.x, precision);
    std::vector<double> step(n_);
    std::vector<double> blur(n_);
    for (double last = 0; last > log2_goal;) {
        residuals.evaluate(x);
        std::ranges::fill(step, 0);
        std::ranges::fill(blur, 0);
        for (int row = 0; row < n_; ++row) {
            if (!is_finite(residuals[row])) return false;
            const double middle = residuals[row].range.middle().to_double();
            const double width = residuals[row].range.width().to_double();
            for (int i = 0; i < n_; ++i) {
                step[i] += test_.inverse()[row * n_ + i] * middle;
                blur[i] += std::abs(test_.inverse()[row * n_ + i]) * width;
            }
        }
        double size = -HUGE_VAL;
        for (int i = 0; i < n_; ++i) {
            if (!(blur[i] < std::exp2(log2_goal) * scales[i]) || !std::isfinite(step[i])) return false;
            size = std::max(size, std::log2(std::abs(step[i]) / scales[i]));
            mpfr_sub_d(x[i], x[i], step[i], MPFR_RNDN);
        }
        if (size > last - least_bits_a_round && size > log2_goal) return false;
        last = size;
    }
    std::vector<double> rounded = to_doubles(x);
    for (int i = 0; i < n_; ++i) {
        if (std::abs(rounded[i]) < std::exp2(log2_zero) * scales[i]) rounded[i] = 0;
        if (rounded[i] < root.enclosure[i].low || rounded[i] > root.enclosure[i].high) return false;
    }
    root.x = std::move(rounded);
    return true;
}

std::optional<Placement> RegularJudge::sharpen(Root& root, std::optional<Placement> placement,
                                               const JudgeOptions& options) try {
    const Interruptible interruptible(options.stop);
    RefineOptions precise = RefineOptions::near(problem_, root.x, options.stop);
    if (n_ > 4) precise.goal = 128;
    if (n_ > 4 && placement && problem_.residuals().loops.empty() && refine_with_inverse(root))
        return placement;
    const std::optional<Limit> limit = refine(varied_.exact(), to_reals(root.x, 53), precise);
    if (!limit) return std::nullopt;
    root.x = to_doubles(limit->x);
    for (int i = 0; i < n_; ++i) {
        if (root.x[i] < root.enclosure[i].low || root.x[i] > root.enclosure[i].high) return std::nullopt;
    }
    if (placement) return placement;
    Certificate certificate;
    for (const Bounds& side : root.enclosure) certificate.enclosure.emplace_back(side, 53);
    for (const Bounds& side : root.unique_in) certificate.unique_in.emplace_back(side, 53);
    placement = place_with_proof(varied_.exact(), *limit, certificate, options);
    return options.stop.due() ? std::nullopt : placement;
} catch (const Cancelled&) {
    return std::nullopt;
}

}  // namespace rootsweep
