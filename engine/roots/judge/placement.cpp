#include "roots/judge/placement.hpp"

#include <cmath>

#include "arithmetic/interval_evaluator.hpp"
#include "expr/algebra.hpp"

namespace rootsweep {

Box box_around(std::span<const double> x, double radius, std::span<const double> scales) {
    Box box(x.size());
    for (std::size_t i = 0; i < x.size(); ++i)
        box[i] = {x[i] - radius * scales[i], x[i] + radius * scales[i]};
    return box;
}

Placement place(const Problem& problem, const IntervalVector& root, bool ignore_box) {
    const Bits precision = root.front().precision();
    const auto truths = enclose(problem.conditions(), problem.parameters(), root, EdgeRule::assume_equal);
    const auto fails = [](const DecoratedInterval& truth) { return truth.empty || truth.may_be_zero(); };
    if (std::ranges::any_of(truths, fails)) return Placement::outside;
    Placement placement = Placement::inside;
    for (std::size_t i = 0; i < root.size() && !ignore_box; ++i) {
        const Unknown& unknown = problem.system().unknowns[i];
        if (unknown.periodic) continue;
        const Interval low = enclose(unknown.range.low, precision);
        const Interval high = enclose(unknown.range.high, precision);
        if (root[i].below(low) || high.below(root[i])) return Placement::outside;
        if (root[i].meets(low) || root[i].meets(high)) placement = Placement::on_boundary;
    }
    return placement;
}

Placer::Placer(const Problem& problem)
    : problem_(problem),
      conditions_(problem.conditions()),
      residuals_(problem.residuals()),
      pins_(problem.unknown_count()) {
    for (const Unknown& unknown : problem.system().unknowns) {
        lows_.push_back(bounds_of(unknown.range.low));
        highs_.push_back(bounds_of(unknown.range.high));
    }
}

std::optional<Placement> Placer::operator()(const Box& root, std::span<const Bounds> parameters,
                                            bool ignore_box) {
    bool decided = true;
    bool on_boundary = false;
    for (std::size_t i = 0; i < root.size() && !ignore_box; ++i) {
        const bool is_on_edge = &root == &face_ && (pins_[i] == Pin::low || pins_[i] == Pin::high);
        on_boundary = on_boundary || is_on_edge;
        if (is_on_edge || problem_.system().unknowns[i].periodic) continue;
        if (root[i].high < lows_[i].low || root[i].low > highs_[i].high) return Placement::outside;
        decided = decided && root[i].low > lows_[i].high && root[i].high < highs_[i].low;
    }
    for (const interval::Enclosure& truth : conditions_(root, parameters)) {
        if (!contains(truth.range, 1.0)) return Placement::outside;
        decided = decided && is_finite(truth) && truth.range.low == 1;
    }
    if (!decided) return std::nullopt;
    return on_boundary ? Placement::on_boundary : Placement::inside;
}

bool Placer::breaks_a_condition(std::span<const double> x, double radius,
                                std::span<const Bounds> parameters) {
    if (problem_.system().conditions.empty()) return false;
    return (*this)(box_around(x, radius, scales_at(problem_, x)), parameters, true) == Placement::outside;
}

std::vector<bool> Placer::vanishing_equations() const {
    Algebra algebra;
    std::vector<bool> vanishes;
    const auto on_face = [&](const Node& input) {
        const Pin pin = input.op == Op::unknown ? pins_[input.immediate] : Pin::none;
        if (pin == Pin::none) return algebra.atom(input);
        const Range& range = problem_.system().unknowns[input.immediate].range;
        return pin == Pin::zero ? Form{} : algebra.form_of(pin == Pin::low ? range.low : range.high);
    };
    for (const Form& form : algebra.forms_of(problem_.residuals(), on_face)) vanishes.push_back(form.empty());
    return vanishes;
}

/// Let k equations g vanish all over a face that fixes k coordinates at c. At the root, 0 = g(x, y) - g(c, y)
/// = A (x - c) for some A of slopes. The slopes of g along y may be zero, and Krawczyk's test has shown that
/// every matrix of slopes is regular, so A is. Hence x = c.
bool Placer::holds_root(std::span<const Bounds> parameters) {
    const std::ptrdiff_t wanted = std::ssize(pins_) - std::ranges::count(pins_, Pin::none);
    if (wanted == 0) return false;
    const std::span<const interval::Enclosure> at_root = residuals_(face_, parameters);
    const auto is_zero = [](const interval::Enclosure& value) {
        return value.range.low == 0 && value.range.high == 0;
    };
    if (std::ranges::count_if(at_root, is_zero) >= wanted) return true;
    const std::vector<interval::Enclosure> values(at_root.begin(), at_root.end());
    // Algebra is dear, so first a point elsewhere on the face must leave enough equations that may vanish.
    Box elsewhere = face_;
    const std::vector<double> shares = generic_direction(face_.size(), 0);
    for (std::size_t i = 0; i < face_.size(); ++i) {
        if (pins_[i] == Pin::none) elsewhere[i].low = elsewhere[i].high = face_[i].low * (1 + shares[i] / 64);
    }
    const std::span<const interval::Enclosure> there = residuals_(elsewhere, parameters);
    int possible = 0;
    for (std::size_t row = 0; row < values.size(); ++row)
        possible +=
            is_zero(values[row]) || is_empty(there[row].range) || contains(there[row].range, 0.0) ? 1 : 0;
    if (possible < wanted) return false;
    const auto [known, is_new] = vanishing_.try_emplace(pins_);
    if (is_new) known->second = vanishing_equations();
    int found = 0;
    for (std::size_t row = 0; row < values.size(); ++row)
        found += known->second[row] || is_zero(values[row]) ? 1 : 0;
    return found >= wanted;
}

std::optional<Placement> Placer::on_face(Root& root, std::span<const Bounds> parameters, bool ignore_box) {
    for (const bool with_zeros : {true, false}) {
        face_ = root.enclosure;
        for (std::size_t i = 0; i < face_.size(); ++i) {
            pins_[i] = Pin::none;
            const auto offer = [&](Pin pin, Bounds value) {
                const bool meets = value.low <= root.enclosure[i].high && root.enclosure[i].low <= value.high;
                if (!meets || value.low < root.unique_in[i].low || value.high > root.unique_in[i].high)
                    return;
                pins_[i] = pin;
                face_[i] = value;
            };
            if (with_zeros) offer(Pin::zero, {0, 0});
            if (ignore_box || problem_.system().unknowns[i].periodic) continue;
            offer(Pin::high, highs_[i]);
            offer(Pin::low, lows_[i]);
        }
        if (!holds_root(parameters)) continue;
        for (std::size_t i = 0; i < face_.size(); ++i) {
            const Range& range = problem_.system().unknowns[i].range;
            if (pins_[i] != Pin::none)
                root.x[i] = pins_[i] == Pin::zero ? 0 : (pins_[i] == Pin::low ? range.low : range.high).value;
        }
        return (*this)(face_, parameters, ignore_box);
    }
    std::ranges::fill(pins_, Pin::none);
    return std::nullopt;
}

void record_placement(Placement placement, Root& root) {
    root.undecided_edge = placement == Placement::undecided;
    root.on_boundary = placement == Placement::on_boundary;
    root.status = root.undecided_edge ? Status::unverified : Status::certified;
}

}  // namespace rootsweep
