#include "study/quick_proof.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/periodic.hpp"

namespace rootsweep {
namespace {

using interval::Enclosure;
using interval::Interval;
using interval::point;

// Shares of a coordinate's size. They steer the search for a proof, and decide nothing.
constexpr double converged_step = 1e-9;
constexpr double longest_near_step = 1e-2;
constexpr double suspect_step = 1e-4;
constexpr double roomy_radius = 1e-8;
constexpr double sharp_width = 1e-11;
constexpr double few_roundings = 0x1p-48;
constexpr double least_radius = 1e-280;

bool all_continuous(std::span<const Enclosure> values) {
    return std::ranges::all_of(values, [](const Enclosure& value) {
        return value.grade == interval::Grade::continuous && is_bounded(value.range) &&
               !is_empty(value.range);
    });
}

bool overlap(Bounds a, Bounds b) {
    return a.low <= b.high && b.low <= a.high;
}

/// Then its shortest decimal, of 15 digits at most, is the double itself.
bool is_short_binary_fraction(double value) {
    return std::abs(value) < 1e5 && 1024 * value == std::trunc(1024 * value);
}

}  // namespace

QuickProof::QuickProof(const Problem& problem, bool ignore_box)
    : problem_(&problem),
      ignore_box_(ignore_box),
      size_(problem.unknown_count()),
      parameters_(problem.parameter_values().begin(), problem.parameter_values().end()),
      parameter_bounds_(bounds_of(problem.parameters())),
      linearization_(problem.linearization()),
      residuals_(problem.residuals()),
      interval_linearization_(problem.linearization()),
      interval_residuals_(problem.residuals()),
      interval_conditions_(problem.conditions()),
      solver_(size_),
      step_(size_),
      offsets_(size_),
      row_(size_),
      radii_(size_),
      box_(size_),
      image_(size_) {
    for (const Unknown& unknown : problem.system().unknowns) {
        lows_.push_back(bounds_of(unknown.range.low));
        highs_.push_back(bounds_of(unknown.range.high));
        floors_.push_back(unknown.range.log ? least_radius : 1e-2 * unknown.range.width() + least_radius);
    }
}

void QuickProof::set_parameter(int position, double value, bool as_decimal) {
    parameters_[position] = value;
    const Interval range =
        as_decimal && !is_short_binary_fraction(value) ? interval::outward(value, value) : point(value);
    parameter_bounds_[position] = {range.low, range.high};
}

/// Leaves the step in `step_` and returns its relative length, which is infinite where there is none.
double QuickProof::newton_step(std::span<const double> x) {
    if (problem_->equation_count() != size_) return HUGE_VAL;
    const std::span<const double> values = linearization_(x, parameters_);
    std::copy_n(values.begin(), size_, step_.begin());
    solver_.clear();
    const double* slope = values.data() + size_;
    for (const JacobianEntry& entry : problem_->jacobian()) solver_.at(entry.row, entry.column) = *slope++;
    if (!solver_.factor() || !solver_.solve(step_)) return HUGE_VAL;
    double length = 0;
    for (int i = 0; i < size_; ++i)
        length = std::max(length, std::abs(step_[i]) / (std::abs(x[i]) + floors_[i]));
    return length;
}

bool QuickProof::polish(std::vector<double>& x, Reach reach) {
    const int most_steps = reach == Reach::near ? 6 : 16;
    for (int iteration = 0; iteration < most_steps; ++iteration) {
        const double length = newton_step(x);
        if (std::isinf(length) || (reach == Reach::near && length > longest_near_step)) return false;
        for (int i = 0; i < size_; ++i) x[i] = wrapped(problem_->system().unknowns[i], x[i] - step_[i]);
        if (length <= converged_step) return true;
    }
    return false;
}

bool QuickProof::seems_near_root(std::span<const double> x) {
    const std::span<const double> residuals = residuals_(x, parameters_);
    return std::ranges::count(residuals, 0.0) == std::ssize(residuals) || newton_step(x) <= suspect_step;
}

bool QuickProof::invert() {
    inverse_.assign(static_cast<std::size_t>(size_) * size_, 0.0);
    for (int column = 0; column < size_; ++column) {
        const std::span<double> vector = std::span(inverse_).subspan(column * size_, size_);
        vector[column] = 1;
        if (!solver_.solve(vector)) return false;
    }
    return true;
}

/// Encloses Newton's step, -C f(x).
bool QuickProof::find_offsets(std::span<const double> x) {
    for (int i = 0; i < size_; ++i) box_[i] = {x[i], x[i]};
    const std::span<const Enclosure> residuals = interval_residuals_(box_, parameter_bounds_);
    for (int i = 0; i < size_; ++i) {
        offsets_[i] = point(0);
        for (int k = 0; k < size_; ++k)
            offsets_[i] = offsets_[i] - point(inverse_[k * size_ + i]) * residuals[k].range;
    }
    return all_continuous(residuals);
}

/// Whether x - C f(x) + (I - C J(X)) (X - x) lies inside the box X of `radii_`. Then X holds exactly one
/// root, which is in `image_`.
bool QuickProof::contracts(std::span<const double> x) {
    for (int i = 0; i < size_; ++i) box_[i] = {x[i] - radii_[i], x[i] + radii_[i]};
    const std::span<const Enclosure> values = interval_linearization_(box_, parameter_bounds_);
    if (!all_continuous(values)) {
        image_ = box_;
        return false;
    }
    bool inside = true;
    for (int i = 0; i < size_; ++i) {
        std::ranges::fill(row_, point(0));
        row_[i] = point(1);
        const Enclosure* slope = values.data() + size_;
        for (const JacobianEntry& entry : problem_->jacobian()) {
            const double weight = inverse_[entry.row * size_ + i];
            if (weight != 0) row_[entry.column] = row_[entry.column] - point(weight) * slope->range;
            ++slope;
        }
        Interval offset = offsets_[i];
        for (int j = 0; j < size_; ++j) offset = offset + row_[j] * (as_interval(box_[j]) - point(x[j]));
        const Interval image = point(x[i]) + offset;
        image_[i] = {image.low, image.high};
        inside = inside && image.low > box_[i].low && image.high < box_[i].high;
    }
    return inside;
}

/// Starts from the least box that could do, and inflates it (Rump 1983).
bool QuickProof::contracts_tightly(std::span<const double> x) {
    constexpr int attempts = 3;
    for (int i = 0; i < size_; ++i)
        radii_[i] = 2 * magnitude(offsets_[i]) + few_roundings * std::abs(x[i]) + least_radius;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        if (contracts(x)) return true;
        for (int i = 0; i < size_; ++i)
            radii_[i] = std::max(radii_[i], 2 * reach(as_interval(image_[i]), x[i]));
    }
    return false;
}

/// Whether `image_` gives each coordinate nearly to the last digit, and its side of the box's edge.
bool QuickProof::is_sharp(std::span<const double> x) const {
    double largest = 0;
    for (const double coordinate : x) largest = std::max(largest, std::abs(coordinate));
    for (int i = 0; i < size_; ++i) {
        const bool holds_zero = overlap(image_[i], {0, 0});
        double widest = holds_zero ? 1e-2 * sharp_width * largest : sharp_width * std::abs(x[i]);
        const bool has_edges = !ignore_box_ && !problem_->system().unknowns[i].periodic;
        if (has_edges && (overlap(image_[i], lows_[i]) || overlap(image_[i], highs_[i]))) {
            widest = few_roundings * (holds_zero ? few_roundings * largest : std::abs(x[i]));
        }
        if (image_[i].high - image_[i].low > widest + 1e3 * least_radius) return false;
    }
    return true;
}

QuickProof::Result QuickProof::place(PointRoot& root) {
    for (int i = 0; i < size_ && !ignore_box_; ++i) {
        if (problem_->system().unknowns[i].periodic) continue;
        if (!overlap(image_[i], {lows_[i].low, highs_[i].high})) return Result::outside;
        root.on_boundary = root.on_boundary || overlap(image_[i], lows_[i]) || overlap(image_[i], highs_[i]);
    }
    for (const Enclosure& truth : interval_conditions_(image_, parameter_bounds_)) {
        if (truth.range.high < 1) return Result::outside;
        if (truth.range.low < 1 || truth.grade == interval::Grade::maybe_undefined) return Result::undecided;
    }
    return Result::root;
}

QuickProof::Result QuickProof::certify(std::span<const double> x, PointRoot& root) {
    if (!invert() || !find_offsets(x)) return Result::undecided;
    // A roomy box first: the other starts that found this root have ended in it.
    for (int i = 0; i < size_; ++i) radii_[i] = roomy_radius * (std::abs(x[i]) + floors_[i]);
    const bool is_roomy = contracts(x);
    if (!is_roomy && !contracts_tightly(x)) return Result::undecided;
    unique_radii_ = radii_;

    root.x.assign(x.begin(), x.end());
    bool moved = false;
    for (int i = 0; i < size_; ++i) {
        if (x[i] == 0 || !overlap(image_[i], {0, 0})) continue;
        root.x[i] = 0;
        moved = true;
    }
    if (!is_sharp(root.x)) {
        if ((moved && !find_offsets(root.x)) || !contracts_tightly(root.x)) return Result::undecided;
        for (int i = 0; i < size_; ++i) {
            const Interval image = as_interval(image_[i]);
            if (reach(image, x[i]) >= unique_radii_[i]) return Result::undecided;
            if (!contains(image, root.x[i])) root.x[i] = middle(image);
        }
        if (!is_sharp(root.x)) return Result::undecided;
    }

    for (int i = 0; i < size_; ++i) root.x[i] = std::clamp(root.x[i], image_[i].low, image_[i].high);
    root.status = Status::certified;
    root.enclosure = image_;
    for (const double residual : residuals_(root.x, parameters_))
        root.residual = std::max(root.residual, std::abs(residual));
    return place(root);
}

}  // namespace rootsweep
