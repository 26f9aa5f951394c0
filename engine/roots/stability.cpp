#include "roots/stability.hpp"

#include <fmt/core.h>
#include <Eigen/LU>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"
#include "codegen/switches.hpp"
#include "model/events.hpp"
#include "numeric/eigenvalues.hpp"
#include "numeric/newton.hpp"
#include "numeric/rightmost_eigenvalues.hpp"

namespace rootsweep {
namespace {

using Complex = std::complex<double>;

/// With x' = f(x, y) and 0 = g(x, y), the flow's Jacobian is f_x - f_y g_y^-1 g_x.
Eigenvalues reduced_eigenvalues(const std::vector<double>& jacobian, int size, int rates) {
    const Eigen::Map<const Eigen::MatrixXd> whole(jacobian.data(), size, size);
    const int others = size - rates;
    const Eigen::PartialPivLU<Eigen::MatrixXd> g_y(whole.bottomRightCorner(others, others));
    if ((g_y.matrixLU().diagonal().array() == 0).any()) return {};
    Eigen::MatrixXd reduced = whole.topLeftCorner(rates, rates);
    for (int column = 0; column < rates; ++column) {
        const Eigen::VectorXd response = g_y.solve(Eigen::VectorXd(whole.col(column).tail(others)));
        reduced.col(column) -= whole.topRightCorner(rates, others).lazyProduct(response);
    }
    return reduced.allFinite()
               ? signed_eigenvalues_of({reduced.data(), static_cast<std::size_t>(reduced.size())}, rates)
               : Eigenvalues{};
}

bool has_rates(const System& system) {
    return std::ranges::any_of(system.equations, [](const Equation& e) { return e.rate_of.has_value(); });
}

Stability classify(const Eigenvalues& sorted) {
    if (sorted.front().real() < 0) return Stability::stable;
    if (sorted.front().real() == 0) return Stability::marginal;
    return sorted.back().real() < 0 ? Stability::saddle : Stability::unstable;
}

}  // namespace

std::string_view name_of(Stability stability) {
    constexpr std::array<std::string_view, 4> names{"stable", "unstable", "saddle", "marginal"};
    return names[static_cast<std::size_t>(stability)];
}

int Spectrum::unstable_count() const {
    return static_cast<int>(
        std::ranges::count_if(eigenvalues, [](Complex value) { return value.real() > 0; }));
}

bool Spectrum::is_focus() const {
    const auto is_complex = [](Complex value) { return value.imag() != 0; };
    if (stability == Stability::saddle) return std::ranges::any_of(eigenvalues, is_complex);
    return is_complex(
        std::ranges::min(eigenvalues, {}, [](Complex value) { return std::abs(value.real()); }));
}

std::string Spectrum::description() const {
    if (stability == Stability::marginal) return "marginal";
    if (stability == Stability::saddle) return is_focus() ? "saddle-focus" : "saddle";
    return fmt::format("{} {}", name_of(stability), shape());
}

std::string Spectrum::eigenvalue_text(int digits) const {
    std::string text;
    for (const Complex value : eigenvalues) {
        if (value.imag() < 0) continue;
        text += fmt::format("{}{:.{}g}", text.empty() ? "" : ", ", value.real(), digits);
        if (value.imag() > 0) text += fmt::format(" ± {:.{}g}i", value.imag(), digits);
    }
    return unlisted > 0 ? text + ", …" : text;
}

std::string_view phrase_of(NoStability reason) {
    constexpr std::array<std::string_view, 6> phrases{
        "",
        "the Jacobian is undefined or infinite there",
        "the algebraic equations do not determine their unknowns there",
        "it lies on a kink whose sides disagree",
        "its eigenvalues could not be computed closely enough to tell their signs",
        "the rates jump there"};
    return phrases[static_cast<std::size_t>(reason)];
}

bool depends_on_time(const System& system) {
    if (!system.time) return false;
    std::vector<NodeId> residuals;
    for (const Equation& equation : system.equations_as_written()) residuals.push_back(equation.residual);
    return uses_time(system, residuals);
}

bool has_dynamics(const System& system) {
    return has_rates(system) && why_no_dynamics(system).empty();
}

std::string why_no_dynamics(const System& system) {
    if (!has_rates(system)) return {};
    if (depends_on_time(system)) {
        return "the rates change with time, so their roots at one moment are no steady states. --method flow "
               "follows them";
    }
    return why_no_flow(system);
}

std::string why_no_flow(const System& system) {
    if (!has_rates(system)) return "the text has no rate, such as x' = 1 - x";
    const std::size_t equations = system.equations.size();
    const std::size_t unknowns = system.unknowns.size();
    if (equations != unknowns) {
        return fmt::format("there {} {} for {}, and a flow needs one for each{}",
                           equations == 1 ? "is" : "are", counted(equations, "equation"),
                           counted(unknowns, "unknown"),
                           equations < unknowns ? ""
                                                : ". A total may be added only for a weighted sum of "
                                                  "unknowns that the rates conserve");
    }
    if (!system.written_equations.empty() && !system.conserved.empty() && !system.conserved.front().total)
        return "the totals cannot be told from the algebraic equations. Write each total in unknowns that "
               "have rates";
    return {};
}

StabilityAnalyser::StabilityAnalyser(const Problem& problem, Time time)
    : problem_(&problem), linearization_(problem) {
    if (time == Time::frozen ? !why_no_flow(problem.system()).empty() : !has_dynamics(problem.system()))
        return;
    const int size = problem.unknown_count();
    if (has_jumps(problem.system())) residuals_.emplace(problem.residuals());
    row_of_.assign(size, -1);
    column_of_.assign(size, -1);
    for (int row = 0; row < size; ++row) {
        if (const auto unknown = problem.system().equations[row].rate_of) {
            row_of_[row] = column_of_[*unknown] = rates_++;
        }
    }
    for (std::vector<int>* places : {&row_of_, &column_of_}) {
        int next = rates_;
        for (int& place : *places) place = place < 0 ? next++ : place;
    }
    std::vector<NodeId> weights;
    for (const ConservedQuantity& quantity : problem.system().conserved) {
        for (const auto& [unknown, weight] : quantity.weights) {
            if (quantity.total) weights.push_back(weight);
        }
    }
    if (weights.empty()) return;
    weight_tape_ = std::make_shared<const Tape>(make_tape(problem.system().graph, weights));
    weights_.emplace(*weight_tape_);
}

/// Across a jump, a residual changes as much over a short way as over a long one, and by more than its slopes
/// explain.
bool StabilityAnalyser::is_on_jump(std::span<const double> x, std::span<const double> parameters) {
    constexpr double short_way = 1e-13;  // Against each coordinate's size and range.
    constexpr double long_way = 1e-10;
    std::vector<double> direction = generic_direction(x.size(), 0);
    for (std::size_t i = 0; i < x.size(); ++i) {
        const Range& range = problem_->system().unknowns[i].range;
        direction[i] *= std::abs(x[i]) + (range.log ? 0 : range.width());
    }
    linearization_.evaluate(x, parameters);
    const std::span<const double> here = linearization_.residuals();
    std::vector<double> explained(here.size());
    linearization_.for_each_slope([&](int row, int column, double slope) {
        explained[row] += long_way * std::abs(slope * direction[column]);
    });
    const auto changes = [&](double way) {
        std::vector<double> point(x.begin(), x.end());
        for (std::size_t i = 0; i < x.size(); ++i) point[i] += way * direction[i];
        std::vector<double> sizes;
        for (const double value : (*residuals_)(point, parameters))
            sizes.push_back(std::abs(value - here[sizes.size()]));
        return sizes;
    };
    for (const double side : {-1.0, 1.0}) {
        const std::vector<double> near = changes(side * short_way);
        const std::vector<double> far = changes(side * long_way);
        for (std::size_t row = 0; row < here.size(); ++row) {
            if (2 * near[row] > far[row] && near[row] > explained[row]) return true;
        }
    }
    return false;
}

/// In the order of `jacobian_`.
template <class Visit>
void StabilityAnalyser::for_each_slope(std::span<const double> x, std::span<const double> parameters,
                                       const Visit& visit) {
    // The flow keeps the conserved sums fixed, whatever equations the text uses to choose their totals.
    std::vector<bool> is_total(weights_ ? row_of_.size() : 0);
    if (weights_) {
        const double* weight = (*weights_)(x, parameters).data();
        for (const ConservedQuantity& quantity : problem_->system().conserved) {
            is_total[*quantity.total] = true;
            for (const auto& [unknown, node] : quantity.weights)
                visit(row_of_[*quantity.total], column_of_[unknown], *weight++);
        }
    }
    linearization_.evaluate(x, parameters);
    linearization_.for_each_slope([&](int row, int column, double slope) {
        if (!weights_ || !is_total[row]) visit(row_of_[row], column_of_[column], slope);
    });
}

/// Absent where the Jacobian is not finite.
std::optional<Eigenvalues> StabilityAnalyser::eigenvalues_at(std::span<const double> x,
                                                             std::span<const double> parameters) {
    const int size = problem_->unknown_count();
    if (!problem_->system().is_large) {
        jacobian_.assign(row_of_.size() * size, 0.0);
        for_each_slope(x, parameters,
                       [&](int row, int column, double slope) { jacobian_[column * size + row] = slope; });
        if (!std::isfinite(largest_magnitude(jacobian_))) return std::nullopt;
        return rates_ == size ? signed_eigenvalues_of(jacobian_, size)
                              : reduced_eigenvalues(jacobian_, size, rates_);
    }
    SparseFlow flow{.rates = rates_, .size = size};
    double sum = 0;
    for_each_slope(x, parameters, [&](int row, int column, double slope) {
        flow.entries.push_back({row, column, slope});
        sum += slope;
    });
    if (!std::isfinite(sum)) return std::nullopt;
    return rightmost_eigenvalues(flow);
}

std::optional<Spectrum> StabilityAnalyser::linearise(std::span<const double> x,
                                                     std::span<const double> parameters, bool singular) {
    reason_ = NoStability::no_jacobian;
    std::optional<Eigenvalues> found = eigenvalues_at(x, parameters);
    if (!found) return std::nullopt;
    Eigenvalues values = *std::move(found);
    const bool may_be_undetermined = rates_ < problem_->unknown_count() && !problem_->system().is_large;
    const auto is_finite = [](Complex value) { return std::isfinite(value.real() + value.imag()); };
    reason_ =
        may_be_undetermined && values.empty() ? NoStability::not_determined : NoStability::no_eigenvalues;
    if (values.empty() || !std::ranges::all_of(values, is_finite)) return std::nullopt;
    reason_ = NoStability::none;
    if (singular) {
        // At the true root the smallest eigenvalue is zero, whatever it is at the nearest double.
        const auto modulus = [](Complex value) { return std::abs(value); };
        const double least = modulus(std::ranges::min(values, {}, modulus));
        for (Complex& value : values) value = modulus(value) <= 2 * least ? 0 : value;
    }
    std::ranges::sort(values, std::greater{},
                      [](Complex value) { return std::pair(value.real(), value.imag()); });
    const int unlisted = rates_ - static_cast<int>(values.size());
    return Spectrum{classify(values), std::move(values), unlisted};
}

std::optional<Spectrum> StabilityAnalyser::operator()(std::span<const double> x,
                                                      std::span<const double> parameters, Status status) {
    if (rates_ == 0) return std::nullopt;
    if (residuals_ && is_on_jump(x, parameters)) {
        reason_ = NoStability::jump;
        return std::nullopt;
    }
    std::optional<Spectrum> spectrum = linearise(x, parameters, status == Status::singular);
    if (!spectrum || status != Status::unverified || problem_->system().is_large) return spectrum;

    // The root may sit on a kink, where the Jacobian speaks for one side only.
    std::vector<double> beside(x.begin(), x.end());
    for (std::size_t unknown = 0; unknown < x.size(); ++unknown) {
        for (const double side : {-1.0, 1.0}) {
            beside[unknown] = x[unknown] + side * std::max(1e-12 * std::abs(x[unknown]), 1e-100);
            const std::optional<Spectrum> other = linearise(beside, parameters, false);
            const bool disagrees = other && other->stability != spectrum->stability;
            reason_ = disagrees ? NoStability::kink : NoStability::none;
            if (disagrees) return std::nullopt;
        }
        beside[unknown] = x[unknown];
    }
    return spectrum;
}

}  // namespace rootsweep
