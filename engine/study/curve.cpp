#include "study/curve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numeric/periodic.hpp"

namespace rootsweep {
namespace {

constexpr int most_newton_steps = 12;
constexpr double least_cosine_of_turn = 0.99;
constexpr double box_slack = 1e-11;

double largest(std::span<const double> vector) {
    double size = 0;
    for (const double entry : vector) size = std::max(size, std::abs(entry));
    return size;
}

/// A Newton step this short leaves only rounding error behind.
double negligible_step(std::span<const double> u) {
    return 1e-11 + 1e-13 * largest(u);
}

void normalise(std::vector<double>& vector) {
    const double size = largest(vector);
    for (double& entry : vector) entry /= size;
    const double length = std::sqrt(dot(vector, vector));
    for (double& entry : vector) entry /= length;
}

/// The residuals, then the entries, to which it adds those of the parameter.
Tape tape_with_parameter(const Problem& problem, int parameter, std::vector<JacobianEntry>& entries) {
    Graph graph = problem.system().graph;
    std::vector<NodeId> outputs;
    for (const Equation& equation : problem.system().equations) outputs.push_back(equation.residual);
    const NodeId input = graph.parameter(parameter);
    for (const JacobianEntry& entry : jacobian(graph, outputs, {&input, 1})) {
        entries.push_back({entry.row, problem.unknown_count(), entry.node});
    }
    for (const JacobianEntry& entry : entries) outputs.push_back(entry.node);
    return make_tape(graph, outputs);
}

}  // namespace

double dot(std::span<const double> a, std::span<const double> b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double distance(std::span<const double> a, std::span<const double> b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
    return std::sqrt(sum);
}

Scaled between(const Scaled& a, const Scaled& b, double share) {
    Scaled u = a;
    for (std::size_t i = 0; i < u.size(); ++i) u[i] += share * (b[i] - a[i]);
    return u;
}

Curve::Curve(const Problem& problem, const ParameterAxis& axis)
    : problem_(&problem),
      size_(problem.unknown_count()),
      parameter_(axis.parameter),
      ranges_(search_box(problem)),
      entries_(problem.jacobian()),
      tape_(tape_with_parameter(problem, axis.parameter, entries_)),
      evaluate_(tape_),
      conditions_(problem.conditions()),
      stability_(problem),
      solver_(size_ + 1),
      along_parameter_(size_ + 1),
      x_(size_),
      parameters_(problem.parameter_values().begin(), problem.parameter_values().end()) {
    along_parameter_.back() = 1;
    ranges_.push_back(axis.range);
    for (const Axis& range : ranges_) {
        const double length = range.log ? std::log(range.high) - std::log(range.low) : range.high - range.low;
        lengths_.push_back(length > 0 ? length : 1);
    }
}

double Curve::scale(int coordinate, double x) const {
    return (ranges_[coordinate].log ? std::log(x) : x) / lengths_[coordinate];
}

double Curve::unscale(int coordinate, double u) const {
    return ranges_[coordinate].log ? std::exp(u * lengths_[coordinate]) : u * lengths_[coordinate];
}

Scaled Curve::scaled(std::span<const double> x, double value) const {
    Scaled u(size_ + 1);
    for (int i = 0; i <= size_; ++i) u[i] = scale(i, i < size_ ? x[i] : value);
    return u;
}

std::vector<double> Curve::unknowns(const Scaled& u) const {
    std::vector<double> x(size_);
    for (int i = 0; i < size_; ++i) x[i] = wrapped(problem_->system().unknowns[i], unscale(i, u[i]));
    return x;
}

double Curve::separation(const Scaled& a, const Scaled& b) const {
    double sum = 0;
    for (int i = 0; i <= size_; ++i) {
        const bool periodic = i < size_ && problem_->system().unknowns[i].periodic;
        const double gap = periodic ? std::remainder(a[i] - b[i], 1.0) : a[i] - b[i];
        sum += gap * gap;
    }
    return std::sqrt(sum);
}

bool Curve::contains(const Scaled& u) {
    for (int i = 0; i <= size_; ++i) {
        if (i < size_ && problem_->system().unknowns[i].periodic) continue;
        if (u[i] < scale(i, ranges_[i].low) - box_slack || u[i] > scale(i, ranges_[i].high) + box_slack)
            return false;
    }
    load(u);
    return std::ranges::all_of(conditions_(unknowns(u), parameters_),
                               [](double truth) { return truth == 1; });
}

void Curve::load(const Scaled& u) {
    for (int i = 0; i < size_; ++i) x_[i] = unscale(i, u[i]);
    parameters_[parameter_] = unscale(size_, u[size_]);
}

void Curve::evaluate(const Scaled& u) {
    load(u);
    const std::span<const double> outputs = evaluate_(x_, parameters_);
    residuals_.assign(outputs.begin(), outputs.begin() + size_);
    slopes_.assign(outputs.begin() + size_, outputs.end());
    for (std::size_t k = 0; k < entries_.size(); ++k) {
        const int column = entries_[k].column;
        slopes_[k] *= lengths_[column];
        if (ranges_[column].log) slopes_[k] *= column < size_ ? x_[column] : parameters_[parameter_];
    }
}

bool Curve::factor(const Scaled& normal) {
    solver_.clear();
    for (std::size_t k = 0; k < entries_.size(); ++k)
        solver_.at(entries_[k].row, entries_[k].column) = slopes_[k];
    for (int column = 0; column <= size_; ++column) solver_.at(size_, column) = normal[column];
    return solver_.factor();
}

/// Moves `u` onto the curve, within the plane through it that is square to `normal`.
bool Curve::correct(Scaled& u, const Scaled& normal) {
    double last_size = HUGE_VAL;
    for (int iteration = 0; iteration < most_newton_steps; ++iteration) {
        evaluate(u);
        std::vector<double>& step = residuals_;
        step.push_back(0);
        if (!factor(normal) || !solver_.solve(step)) return false;
        for (int i = 0; i <= size_; ++i) u[i] -= step[i];
        const double size = largest(step);
        if (size <= negligible_step(u)) return true;
        if (size > 0.75 * last_size) return false;
        last_size = size;
    }
    return false;
}

std::optional<CurvePoint> Curve::describe(Scaled u, const Scaled& heading) {
    evaluate(u);
    CurvePoint point{.u = std::move(u), .tangent = along_parameter_};
    if (!factor(heading) || !solver_.solve(point.tangent)) return std::nullopt;
    normalise(point.tangent);
    point.orientation = solver_.determinant_sign();
    point.log2_determinant = solver_.log2_determinant();
    point.spectrum = stability_(x_, parameters_, Status::certified);
    return point;
}

std::optional<CurvePoint> Curve::start(Scaled u, int direction) {
    Scaled heading = along_parameter_;
    heading.back() = direction;
    return describe(std::move(u), heading);
}

std::optional<CurvePoint> Curve::advance(const CurvePoint& from, double length, Bend bend) {
    Scaled predicted = from.u;
    for (int i = 0; i <= size_; ++i) predicted[i] += length * from.tangent[i];
    Scaled u = predicted;
    const double leeway = (bend == Bend::smooth ? 0.1 : 100) * length + negligible_step(u);
    if (!correct(u, from.tangent) || distance(u, predicted) > leeway) return std::nullopt;
    std::optional<CurvePoint> point = describe(std::move(u), from.tangent);
    if (point && bend == Bend::smooth && dot(point->tangent, from.tangent) < least_cosine_of_turn)
        return std::nullopt;
    return point;
}

std::optional<Scaled> Curve::at_level(Scaled a, Scaled b, double level) {
    // Beside a turning point the chord is a poor guess, from which Newton's method finds another branch.
    constexpr int most_halvings = 40;
    Scaled chord(size_ + 1);
    for (int halving = 0; halving < most_halvings; ++halving) {
        for (int i = 0; i <= size_; ++i) chord[i] = b[i] - a[i];
        Scaled middle = between(a, b, 0.5);
        if (!correct(middle, chord)) break;
        const bool is_straight = std::abs((middle.back() - a.back()) / chord.back() - 0.5) < 0.05;
        ((middle.back() - level) * chord.back() < 0 ? a : b) = std::move(middle);
        if (is_straight) break;
    }
    Scaled u = between(a, b, (level - a.back()) / (b.back() - a.back()));
    u.back() = level;
    return correct(u, along_parameter_) ? std::optional(std::move(u)) : std::nullopt;
}

/// One step of inverse iteration on the transpose, which is all but singular.
std::vector<double> Curve::left_null_vector(const CurvePoint& near) {
    evaluate(near.u);
    solver_.clear();
    for (std::size_t k = 0; k < entries_.size(); ++k)
        solver_.at(entries_[k].column, entries_[k].row) = slopes_[k];
    std::vector<double> vector(size_ + 1);
    for (int i = 0; i <= size_; ++i) {
        solver_.at(i, size_) = near.tangent[i];
        vector[i] = std::sin(1.0 + i * i);  // Unlikely to be square to anything.
    }
    if (!solver_.factor() || !solver_.solve(vector)) return {};
    vector.pop_back();
    normalise(vector);
    return vector;
}

/// The state is (u, psi, mu), and the equations are F + mu w = 0, F_u' psi = 0 and w . psi = 1.
std::vector<double> Curve::moore_residual(const std::vector<double>& state,
                                          const std::vector<double>& weights) {
    evaluate(state);
    const std::span<const double> psi(state.data() + size_ + 1, size_);
    std::vector<double> residual(state.size());
    for (int i = 0; i < size_; ++i) residual[i] = residuals_[i] + state.back() * weights[i];
    for (std::size_t k = 0; k < entries_.size(); ++k) {
        residual[size_ + entries_[k].column] += slopes_[k] * psi[entries_[k].row];
    }
    residual.back() = dot(psi, weights) - 1;
    return residual;
}

std::optional<Curve::Crossing> Curve::find_crossing(const CurvePoint& near) {
    constexpr double nudge = 1e-8;
    constexpr double widest_gap = 1e-7;  // Rounding alone opens one of about the root of the precision.
    const std::vector<double> weights = left_null_vector(near);
    if (weights.empty()) return std::nullopt;
    std::vector<double> state = near.u;
    state.insert(state.end(), weights.begin(), weights.end());
    state.push_back(0);

    const int count = static_cast<int>(state.size());
    LinearSolver solver(count);
    for (int iteration = 0; iteration < most_newton_steps; ++iteration) {
        // Differences in the matrix slow the convergence a little, but the residual is exact.
        std::vector<double> step = moore_residual(state, weights);
        double curvature = 0;
        for (int column = 0; column + 1 < count; ++column) {
            std::vector<double> beside = state;
            beside[column] += nudge;
            const std::vector<double> other = moore_residual(beside, weights);
            for (int row = 0; row < count; ++row) {
                const double slope = (other[row] - step[row]) / (beside[column] - state[column]);
                solver.at(row, column) = slope;
                if (column <= size_ && row >= size_) curvature = std::max(curvature, std::abs(slope));
            }
        }
        for (int row = 0; row < count; ++row) solver.at(row, count - 1) = row < size_ ? weights[row] : 0;
        if (!solver.factor() || !solver.solve(step)) return std::nullopt;
        for (int i = 0; i < count; ++i) state[i] -= step[i];

        const Scaled u(state.begin(), state.begin() + size_ + 1);
        if (iteration > 1 && largest({step.data(), u.size()}) <= negligible_step(u)) {
            const double gap = std::sqrt(std::abs(state.back()) / curvature);
            return Crossing{u, gap <= widest_gap * std::max(0.1, largest(u))};
        }
    }
    return std::nullopt;
}

}  // namespace rootsweep
