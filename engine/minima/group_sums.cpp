#include "minima/group_sums.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "kernel/minima/layout.hpp"
#include "minima/stationary.hpp"
#include "model/data.hpp"
#include "sweep/simulator.hpp"

namespace rootsweep {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using kernel::packed;

/// Of a matrix whose diagonal is about 1. Normal equations in doubles keep some three digits at this
/// eigenvalue.
constexpr double least_eigenvalue = 1e-12;

/// The pseudo-inverse, and a basis of the null space.
std::pair<MatrixXd, MatrixXd> inverse_and_flats(const MatrixXd& matrix) {
    if (matrix.size() == 0) return {matrix, matrix};
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(matrix);
    const Eigen::Index kept = (solver.eigenvalues().array() > least_eigenvalue).count();
    const MatrixXd vectors = solver.eigenvectors().rightCols(kept);
    return {vectors * solver.eigenvalues().tail(kept).cwiseInverse().asDiagonal() * vectors.transpose(),
            solver.eigenvectors().leftCols(matrix.rows() - kept)};
}

/// The value, gradient and matrix in the first `n` unknowns, from the sums for `all`.
Quadratic unpacked(const std::vector<double>& sums, Sum sum, int n, int all) {
    const bool is_expansion = sum == Sum::descent;
    const int matrix = is_expansion ? 1 + all : kernel::Statistic::information;
    Quadratic part(n);
    part.value = sums[is_expansion ? 0 : kernel::Statistic::scatter];
    for (int i = 0; i < n; ++i) {
        if (is_expansion) part.gradient[i] = sums[1 + i];
        for (int j = 0; j < n; ++j) part.matrix(i, j) = sums[matrix + packed(i, j)];
    }
    part.sizes = part.matrix.diagonal().cwiseAbs();
    if (std::isfinite(part.value) && part.gradient.allFinite() && part.matrix.allFinite()) return part;
    part = Quadratic(n);
    part.value = HUGE_VAL;
    return part;
}

std::pair<System, System> split(const Problem& problem) {
    std::vector<bool> is_grouped;
    for (const DataTable& table : problem.data()->tables)
        is_grouped.push_back(!std::ranges::all_of(table.columns, &Column::is_shared));
    return split_by_groups(problem.system(), is_grouped);
}

}  // namespace

ConfinedInverse::ConfinedInverse(const MatrixXd& matrix, const VectorXd& sizes, const MatrixXd& edges)
    : scales(sizes.unaryExpr([](double size) { return size > 0 ? 1 / std::sqrt(size) : 1.0; })) {
    const Eigen::Index n = matrix.rows();
    MatrixXd free = scales.asDiagonal();
    onto_edges = MatrixXd::Zero(n, edges.rows());
    if (edges.rows() > 0 && n > 0) {
        const MatrixXd scaled = edges * free;
        const VectorXd lengths = scaled.rowwise().norm();
        const MatrixXd to_unit =
            lengths.unaryExpr([](double length) { return length > 0 ? 1 / length : 0.0; }).asDiagonal();
        const MatrixXd normals = to_unit * scaled;
        const auto [across, along] = inverse_and_flats(normals.transpose() * normals);
        onto_edges = free * across * normals.transpose() * to_unit;
        free = free * along;
    }
    const auto [within, level] = inverse_and_flats(free.transpose() * matrix * free);
    inverse = free * within * free.transpose();
    flats = free * level;
}

Quadratic::Quadratic(int shared)
    : gradient(VectorXd::Zero(shared)), matrix(MatrixXd::Zero(shared, shared)), sizes(gradient) {}

void Quadratic::add(const Quadratic& other, double factor) {
    value += factor * other.value;
    gradient += factor * other.gradient;
    matrix += factor * other.matrix;
    sizes += other.sizes;
}

MatrixXd edges_at(const Problem& problem, std::span<const double> x, int first, int end, int held) {
    const Summation sums(problem, 1);
    const int n = problem.unknown_count();
    std::vector<VectorXd> gradients;
    if (held >= first && held < end) gradients.emplace_back(VectorXd::Unit(n, held));
    const std::optional<Stationary> point = placed(sums, x);
    for (const ActiveConstraint edge : point ? point->active_set : std::vector<ActiveConstraint>()) {
        if (!edge.is_bound()) {
            const std::vector<double> expansion =
                sums.in_doubles(sums.constraint(edge.position), Sum::exact, x);
            gradients.emplace_back(Eigen::Map<const VectorXd>(&expansion[1], n));
        } else if (edge.position >= first && edge.position < end) {
            gradients.emplace_back(VectorXd::Unit(n, edge.position));
        }
    }
    MatrixXd rows(gradients.size(), n);
    for (Eigen::Index k = 0; k < rows.rows(); ++k) rows.row(k) = gradients[k];
    return rows;
}

VectorXd with_least_effects(VectorXd diagonal, const Problem& problem, std::span<const double> x, int first,
                            double loss) {
    // With the least eigenvalue, an unknown is idle if a move by its size changes the loss by a rounding
    // error.
    constexpr double visible_share = 1e-4;
    for (int i = 0; i < diagonal.size(); ++i) {
        const Range& range = problem.system().unknowns[first + i].range;
        const double size = std::max(std::abs(x[first + i]), range.log ? 0 : range.width());
        diagonal[i] = std::max(diagonal[i], visible_share * std::abs(loss) / (size * size));
    }
    return diagonal;
}

GroupSums::GroupSums(const Problem& problem, int threads)
    : groups_(problem), common_(problem), shared_(problem.system().objective->shared), threads_(threads) {
    auto [of_groups, of_all] = split(problem);
    groups_ = Problem(std::move(of_groups)).with_parameters(problem.parameters());
    common_ = Problem(std::move(of_all)).with_parameters(problem.parameters());
    take_data(problem.data());
}

void GroupSums::take_data(std::shared_ptr<const Data> data) {
    singles_.clear();
    for (std::size_t group = 0; group < data->fits; ++group) {
        Data view = part_of(*data, group, 1);
        view.fits = 0;
        for (DataTable& table : view.tables) {
            if (!table.starts.empty()) table.rows = std::exchange(table.starts, {}).back();
        }
        singles_.push_back(groups_.with_data(std::make_shared<const Data>(std::move(view))));
    }
    groups_ = groups_.with_data(std::move(data));
    common_ = common_.with_data(singles_.front().data());
}

GroupSums GroupSums::with_data(std::shared_ptr<const Data> data) const {
    GroupSums other(groups_, common_, shared_, threads_);
    other.take_data(std::move(data));
    return other;
}

GroupSums GroupSums::alone(std::size_t group, Quadratic rest, std::span<const double> centre) const {
    GroupSums one = with_data(std::make_shared<const Data>(part_of(*groups_.data(), group, 1)));
    one.rest_ = std::move(rest);
    one.centre_ = Eigen::Map<const VectorXd>(centre.data(), shared_);
    return one;
}

GroupSums GroupSums::with_states_at(std::span<const double> point, double tolerance) const {
    GroupSums simulated = *this;
    parallel_for(count(), threads_, [&](std::size_t group) {
        simulated.singles_[group] =
            with_states(singles_[group], x_of(point, group), Slopes::wanted, tolerance);
    });
    simulated.common_ = with_states(common_, x_of(point, 0), Slopes::wanted, tolerance);
    return simulated;
}

double GroupSums::size_of(double loss, std::size_t groups) const {
    const Objective& objective = *groups_.system().objective;
    // The errors of an integration add up over the points, wherever a likelihood has its zero.
    return is_simulated() && objective.is_likelihood
               ? static_cast<double>(groups * groups_.data()->rows()) / 2
               : objective.size_of(loss);
}

std::vector<double> GroupSums::x_of(std::span<const double> point, std::size_t group) const {
    std::vector<double> x(point.begin(), point.begin() + shared_);
    std::ranges::copy(point.subspan(offset(group), own()), back_inserter(x));
    return x;
}

Eliminated GroupSums::eliminate(std::span<const double> point, std::size_t group, Sum sum, int held,
                                std::span<const double> given, bool is_confined) const {
    const int n = groups_.unknown_count();
    const Problem& problem = singles_[group];
    const Summation sums(problem, 1);
    const std::vector<double> x = x_of(point, group);
    std::vector<double> totals = given.empty() ? sums.in_doubles(sums.objective().summands, sum, x)
                                               : std::vector(given.begin(), given.end());
    const Quadratic whole = unpacked(totals, sum, n, n);
    const bool holds_own =
        held >= static_cast<int>(offset(group)) && held < static_cast<int>(offset(group + 1));
    const MatrixXd edges =
        is_confined ? edges_at(problem, x, shared_, n, holds_own ? unknown_at(held) : -1) : MatrixXd(0, n);
    const MatrixXd block = whole.matrix.bottomRightCorner(own(), own());
    const double loss = std::isfinite(whole.value) ? whole.value : 0;
    ConfinedInverse inverse(block, with_least_effects(whole.sizes.tail(own()), problem, x, shared_, loss),
                            edges.rightCols(own()));
    // A move of the shared unknowns takes the own ones along the edges, and then to their best.
    MatrixXd following = -inverse.onto_edges * edges.leftCols(shared_);
    following -= inverse.inverse * (whole.matrix.bottomLeftCorner(own(), shared_) + block * following);
    MatrixXd lift(n, shared_);
    lift.topRows(shared_).setIdentity();
    lift.bottomRows(own()) = following;
    // The descent of the own unknowns has ended just short of their best, which this gradient allows for.
    const VectorXd gradient =
        whole.gradient - whole.matrix.rightCols(own()) * (inverse.inverse * whole.gradient.tail(own()));
    Quadratic reduced(shared_);
    reduced.value = !given.empty() || is_feasible(sums, x) ? whole.value : HUGE_VAL;
    reduced.gradient = lift.transpose() * gradient;
    reduced.matrix = lift.transpose() * whole.matrix * lift;
    reduced.sizes = lift.cwiseAbs2().transpose() * whole.sizes;
    return {std::move(reduced), std::move(inverse), std::move(following), std::move(totals)};
}

Quadratic GroupSums::common_part(std::span<const double> point, Sum sum, std::vector<double>* sums) const {
    if (rest_) {
        const VectorXd move = Eigen::Map<const VectorXd>(point.data(), shared_) - centre_;
        Quadratic part = *rest_;
        part.gradient += part.matrix * move;
        part.value += move.dot(rest_->gradient + part.gradient) / 2;
        return part;
    }
    const Summation once(common_, threads_);
    if (once.objective().summands.empty()) return Quadratic(shared_);
    const std::vector<double> totals = once.in_doubles(once.objective().summands, sum, x_of(point, 0));
    if (sums != nullptr) *sums = totals;
    return unpacked(totals, sum, shared_, common_.unknown_count());
}

Quadratic GroupSums::reduce(std::span<const double> point, int held, std::vector<double>* values,
                            std::span<const double> expansions) const {
    // Blocks do not depend on the threads, so neither does the rounding.
    constexpr std::size_t most_blocks = 256;
    std::vector<Quadratic> parts(std::min(count(), most_blocks), Quadratic(shared_));
    if (values != nullptr) values->resize(count());
    const std::size_t width = expansions.size() / count();
    parallel_for(parts.size(), threads_, [&](std::size_t block) {
        for (std::size_t group = block; group < count(); group += parts.size()) {
            const Quadratic part =
                eliminate(point, group, Sum::descent, held, expansions.subspan(group * width, width)).reduced;
            parts[block].add(part);
            if (values != nullptr) (*values)[group] = part.value;
        }
    });
    Quadratic total = common_part(point, Sum::descent);
    for (const Quadratic& part : parts) total.add(part);
    return total;
}

}  // namespace rootsweep
