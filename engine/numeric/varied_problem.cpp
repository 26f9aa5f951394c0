#include "numeric/varied_problem.hpp"

#include <fmt/core.h>

#include <cmath>

#include "arithmetic/box_evaluator.hpp"

namespace rootsweep {

VariedProblem::VariedProblem(const Problem& problem)
    : base_(problem),
      values_(problem.parameter_values().begin(), problem.parameter_values().end()),
      bounds_(bounds_of(problem.parameters())),
      meanings_(values_.size()) {}

void VariedProblem::set_parameters(std::span<const int> varied, std::span<const double> values,
                                   bool as_decimals) {
    for (std::size_t k = 0; k < varied.size(); ++k) {
        const double value = values_[varied[k]] = values[k];
        // Such a fraction has 15 digits at most, so its shortest decimal is the double itself.
        const bool is_binary =
            !as_decimals || (std::abs(value) < 1e5 && 1024 * value == std::trunc(1024 * value));
        const interval::Interval range = is_binary ? interval::point(value) : interval::outward(value, value);
        bounds_[varied[k]] = {range.low, range.high};
        meanings_[varied[k]] = is_binary ? Meaning::binary : Meaning::decimal;
    }
    exact_.reset();
}

const Problem& VariedProblem::exact() {
    if (exact_) return *exact_;
    std::vector<Number> numbers = base_.parameters();
    for (std::size_t k = 0; k < numbers.size(); ++k) {
        if (meanings_[k] == Meaning::binary) numbers[k] = {values_[k]};
        if (meanings_[k] == Meaning::decimal)
            numbers[k] = Number::from_decimal(fmt::format("{}", values_[k]));
    }
    return exact_.emplace(base_.with_parameters(std::move(numbers)));
}

}  // namespace rootsweep
