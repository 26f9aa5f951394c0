// AIC = -2 log L + 2k and BIC = -2 log L + k log n, with every constant of the likelihood L. Where the noise
// is estimated, -2 log L = n (log(2 pi rss / n) + 1), and k counts the noise as one more unknown.

#include "minima/goodness.hpp"

#include <bit>
#include <boost/math/special_functions/gamma.hpp>
#include <map>
#include <numbers>

#include "base/errors.hpp"
#include "minima/fit_errors.hpp"
#include "minima/intervals.hpp"
#include "model/data.hpp"
#include "model/simulation.hpp"

namespace rootsweep {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;
/// Equally good minima are known far better than this, and different ones differ by far more.
constexpr double same_value_share = 1e-6;

/// West's update of a weighted mean and of the squares about it.
struct Scatter {
    double weight = 0;
    double mean = 0;
    double squares = 0;

    void add(double value, double own_weight) {
        const double gap = value - mean;
        weight += own_weight;
        mean += gap * (own_weight / weight);
        squares += own_weight * gap * (value - mean);
    }
};

/// SplitMix64's finish. Projects keep its results, so it must not change.
std::uint64_t digest_of(std::uint64_t seed, double value) {
    std::uint64_t bits = seed + std::bit_cast<std::uint64_t>(value + 0.0) + 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

/// -2 log L of a count under a mean that equals it, from which the deviance is measured.
double saturated_poisson(double count) {
    if (!(count > 0 && count < 1e300)) return count == 0 ? 0 : NAN;
    using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    return 2 * (boost::math::lgamma(count + 1, Policy()) + count - count * std::log(count));
}

/// Beside data, a line with no table is a prior, and no part of R².
bool is_prior(const Objective& objective, const FitLine& line) {
    return line.table == no_table && !objective.sources.empty();
}

std::vector<double> sorted_sizes(std::vector<double> x) {
    for (double& value : x) value = std::abs(value);
    std::ranges::sort(x);
    return x;
}

/// Of the orders of one fit, that with the fewest negative values comes first, and then the ascending one.
bool is_plainer(const Minimum& one, const Minimum& other) {
    const auto negatives = [](const Minimum& minimum) {
        return std::ranges::count_if(minimum.x, [](double value) { return value < 0; });
    };
    return std::tuple(one.status, negatives(one), one.x) <
           std::tuple(other.status, negatives(other), other.x);
}

}  // namespace

FitFigures::FitFigures(const System& system) : objective_(*system.objective) {
    for (const FitLine& line : objective_.lines) {
        const NodeId filter = line.table == no_table ? no_node : objective_.sources[line.table].filter;
        const auto or_left = [&](NodeId node) { return node == no_node ? line.left : node; };
        observes_ = observes_ && !uses_unknowns(objective_, system.graph, line.left);
        observed_.push_back(make_tape(
            system.graph, std::array{line.left, or_left(line.sigma), or_left(filter), or_left(line.weight)}));
    }
    std::vector<NodeId> values;
    for (const Shown& shown : system.shown) values.insert(values.end(), {shown.real, shown.imaginary});
    std::erase(values, no_node);
    if (values.empty()) return;
    Graph graph = system.graph;
    std::vector<NodeId> unknowns(objective_.unknowns);
    for (int i = 0; i < objective_.unknowns; ++i) unknowns[i] = graph.unknown(i);
    try {
        slopes_ = jacobian(graph, values, unknowns);
    } catch (const InputError&) {
        return;  // The fit stands, and its `show` values have no errors.
    }
    shown_ = values.size();
    values.clear();
    for (const JacobianEntry& slope : slopes_) values.push_back(slope.node);
    slope_values_ = make_tape(graph, values);
}

Baseline FitFigures::baseline_of(const Problem& problem, std::span<const double> x, std::size_t fit) const {
    Baseline baseline;
    Scatter of_single_values;
    const DataTable one_row{.rows = 1};
    for (std::size_t at = 0; at < objective_.lines.size(); ++at) {
        const FitLine& line = objective_.lines[at];
        const DataTable& table = line.table == no_table ? one_row : problem.data()->tables[line.table];
        const bool has_filter = line.table != no_table && objective_.sources[line.table].filter != no_node;
        Scatter own;
        Scatter& scatter = objective_.sources.empty() ? of_single_values : own;
        Evaluator evaluate(observed_[at]);
        std::vector<double> inputs(x.begin(), x.end());
        // Noise that follows a state has no value in rows that lack their states.
        const std::size_t added = objective_.simulation ? objective_.simulation->added_cells() : 0;
        inputs.resize(objective_.unknowns + table.columns.size() + added, NAN);
        const std::span<double> cells = std::span(inputs).subspan(objective_.unknowns, table.columns.size());
        const std::size_t first = table.first_row(fit);
        for (std::size_t row = first; row < table.first_row(fit + 1); ++row) {
            for (std::size_t k = 0; k < cells.size(); ++k)
                cells[k] = table.columns[k][table.columns[k].is_shared ? row - first : row];
            if (std::ranges::any_of(cells, [](double cell) { return std::isnan(cell); })) continue;
            const std::span<const double> parts = evaluate(inputs, problem.parameter_values());
            if (has_filter && parts[2] == 0) continue;
            if (!line.has_residual()) {
                const std::size_t own_cells =
                    line.table == no_table ? 0 : objective_.sources[line.table].names.size();
                for (const double cell : cells.first(own_cells)) baseline.sample += digest_of(0, cell);
                continue;
            }
            const bool has_sigma = line.sigma != no_node || line.weight != no_node;
            const double sigma = line.weight != no_node ? 1 / std::sqrt(parts[3]) : has_sigma ? parts[1] : 1;
            if (std::isinf(sigma)) continue;
            scatter.add(parts[0], 1 / (sigma * sigma));
            if (has_sigma)
                baseline.constant += std::log((line.sigma != no_node ? two_pi : 1) * sigma * sigma);
            if (line.loss == Loss::poisson) baseline.constant += saturated_poisson(parts[0]);
            const int noise = 2 * static_cast<int>(line.loss) + static_cast<int>(line.states_noise());
            baseline.sample += digest_of(digest_of(noise, line.loss == Loss::normal ? 1 : sigma), parts[0]);
        }
        if (!is_prior(objective_, line)) baseline.total_squares += own.squares;
    }
    baseline.total_squares += of_single_values.squares;
    if (!observes_) baseline.total_squares = NAN;
    // So few bits are exact in any reader of JSON.
    baseline.sample = std::isnan(baseline.total_squares) ? 0 : (baseline.sample >> 12) | 1;
    return baseline;
}

Goodness FitFigures::goodness_of(const Problem& problem, const Baseline& baseline,
                                 const Minimum& minimum) const {
    Goodness goodness{.is_least_squares = objective_.is_least_squares, .sample = baseline.sample};
    double rss_of_data = minimum.rss;
    for (const FitLine& line : objective_.lines) {
        if (!is_prior(objective_, line) || !line.has_residual()) continue;
        Evaluator evaluate(line.curve);
        const std::span<const double> parts = evaluate(minimum.x, problem.parameter_values());
        rss_of_data -= std::pow((parts[0] - parts[1]) / parts[2], 2);
    }
    if (baseline.total_squares > 0)
        goodness.r_squared = 1 - std::max(rss_of_data, 0.0) / baseline.total_squares;

    // Neither Huber's loss nor a sum of lines with and without stated noise is a likelihood.
    if (is_robust(objective_) || objective_.mixes_errors || minimum.points == 0) return goodness;
    const auto n = static_cast<double>(minimum.points);
    const double k = n - static_cast<double>(minimum.dof) + (objective_.scales_errors ? 1 : 0);
    const double misfit =
        objective_.is_likelihood
            ? 2 * minimum.value
            : baseline.constant +
                  (objective_.scales_errors ? n * (std::log(two_pi * minimum.rss / n) + 1) : minimum.value);
    if (!std::isfinite(misfit) || (objective_.scales_errors && minimum.dof <= 0)) return goodness;
    goodness.aic = misfit + 2 * k;
    goodness.bic = misfit + k * std::log(n);
    if (n > k + 1) goodness.aicc = goodness.aic + 2 * k * (k + 1) / (n - k - 1);
    return goodness;
}

void FitFigures::add_shown_errors(const Problem& problem, Minimum& minimum) const {
    if (shown_ == 0 || minimum.covariance.empty()) return;
    Evaluator evaluate(slope_values_);
    const std::span<const double> values = evaluate(minimum.x, problem.parameter_values());
    std::vector<std::vector<Slope>> slopes(shown_);
    for (std::size_t at = 0; at < slopes_.size(); ++at)
        slopes[slopes_[at].row].push_back({slopes_[at].column, values[at]});
    minimum.shown_errors.assign(shown_, NAN);
    minimum.intervals.shown.assign(shown_, {NAN, NAN});
    for (std::size_t row = 0; row < shown_; ++row) {
        double variance = 0;
        for (const auto& [i, by_i] : slopes[row]) {
            for (const auto& [j, by_j] : slopes[row])
                variance += by_i * by_j * minimum.covariance[i * minimum.x.size() + j];
        }
        if (!std::isfinite(variance + minimum.shown[row])) continue;
        minimum.shown_errors[row] = std::sqrt(std::max(variance, 0.0));
        minimum.intervals.shown[row] = shown_interval(problem, minimum, row, slopes[row]);
    }
}

void FitFigures::complete(const Problem& problem, std::span<Minimum> minima) const {
    Baseline baseline;
    for (Minimum& minimum : minima) {
        if (&minimum == minima.data() || fits_noise(objective_)) baseline = baseline_of(problem, minimum.x);
        minimum.goodness = goodness_of(problem, baseline, minimum);
        add_shown_errors(problem, minimum);
    }
}

void mark_permutations(std::span<Minimum> minima) {
    const auto is_same = [](double a, double b) {
        return std::abs(a - b) <= same_value_share * std::max(a, b);
    };
    std::map<int, std::vector<double>> distinct;  // Among those that are equally good, by their positions.
    for (int at = 0; at < std::ssize(minima); ++at) {
        Minimum& minimum = minima[at];
        if (minimum.twin_of < 0) distinct.clear();
        std::vector<double> sizes = sorted_sizes(minimum.x);
        const auto first = std::ranges::find_if(distinct, [&](const auto& other) {
            // Neighbours far from zero agree in size too, but have exchanged nothing.
            const auto is_near = [&](double a, double b) {
                return a * b >= 0 && is_same(std::abs(a), std::abs(b));
            };
            return std::ranges::equal(sizes, other.second, is_same) &&
                   !std::ranges::equal(minimum.x, minima[other.first].x, is_near);
        });
        if (first == distinct.end()) {
            distinct[at] = std::move(sizes);
            continue;
        }
        if (Minimum& leader = minima[first->first]; is_plainer(minimum, leader)) {
            std::swap(minimum, leader);
            std::swap(minimum.twin_of, leader.twin_of);
        }
        minimum.permutation_of = first->first;
    }
}

}  // namespace rootsweep
