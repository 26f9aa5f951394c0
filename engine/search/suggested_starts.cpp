#include "search/suggested_starts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "model/assumed_ranges.hpp"
#include "model/data.hpp"
#include "model/objective.hpp"
#include "model/simulation.hpp"
#include "numeric/linear_solver.hpp"

namespace rootsweep {
namespace {

constexpr double widest_decades = 12;

/// A size as a product of powers of the unknowns' sizes, by their positions. The logarithm of its constant
/// factor is at `constant`.
using Monomial = std::map<int, double>;
constexpr int constant = -1;

Monomial product(Monomial a, const Monomial& b, double power) {
    for (const auto& [position, exponent] : b) a[position] += power * exponent;
    return a;
}

double decades(Random& random, double low, double high) {
    return std::pow(10.0, std::lerp(low, high, random.share()));
}

int states_of(const Problem& problem) {
    const Objective* objective = problem.system().objective.get();
    return objective != nullptr && objective->simulation ? objective->simulation->states() : 0;
}

/// The rules that some tapes give at one choice of rows, as normal equations.
class Rules {
public:
    Rules(const Problem& problem, Random& random)
        : problem_(problem),
          random_(random),
          unknowns_(problem.unknown_count()),
          n_(unknowns_ + states_of(problem)),
          matrix_(n_),
          right_(n_),
          places_(n_, NAN) {
        constexpr double pull_to_one = 1e-8;  // It decides only the sizes that no rule does.
        matrix_.clear();
        for (int i = 0; i < n_; ++i) matrix_.at(i, i) = pull_to_one;
        x_ = random.points_in(search_box(problem), 1);
    }

    void add(Tape tape, const DataTable* table) {
        cells_ = table == nullptr ? 0 : static_cast<int>(table->columns.size());
        tape.outputs.resize(tape.steps.size());
        std::iota(tape.outputs.begin(), tape.outputs.end(), 0);
        values_ = values_at_a_row(tape, table);
        other_values_ = values_at_a_row(tape, table);
        sizes_.clear();
        is_known_.clear();
        for (const Node& step : tape.steps) {
            const bool is_known =
                std::ranges::all_of(step.args, [&](NodeId id) { return id == no_node || is_known_[id]; }) &&
                !is_open(step);
            sizes_.push_back(is_known ? Monomial{{constant, std::log(std::abs(values_[sizes_.size()]))}}
                                      : size_of(step, tape));
            is_known_.push_back(is_known);
        }
    }

    std::vector<double> sizes() {
        std::vector<double> sizes = right_;
        if (!matrix_.factor() || !matrix_.solve(sizes)) sizes.assign(n_, 0);
        for (double& size : sizes) size = std::clamp(std::exp(size), 1e-100, 1e100);
        return sizes;
    }
    const std::vector<double>& places() const { return places_; }

private:
    bool is_open(const Node& step) const {
        return step.op == Op::unknown &&
               (step.immediate < unknowns_ ? problem_.system().unknowns[step.immediate].range_is_assumed
                                           : step.immediate >= unknowns_ + cells_);
    }

    /// The sizes of a model's states are sought along with those of the unknowns.
    int position_of(const Node& step) const {
        return step.immediate - (step.immediate < unknowns_ ? 0 : cells_);
    }

    std::vector<double> values_at_a_row(const Tape& tape, const DataTable* table) {
        std::vector<double> inputs = x_;
        if (table != nullptr) {
            const std::size_t draw = random_.below(SIZE_MAX);
            for (const Column& column : table->columns)
                inputs.push_back(column.size() == 0 ? NAN : column[draw % column.size()]);
        }
        inputs.resize(inputs.size() + n_ - unknowns_, 1);
        Evaluator evaluate(tape);
        const std::span<const double> values = evaluate(inputs, problem_.parameter_values());
        return {values.begin(), values.end()};
    }

    /// Asks that the two be equal, and returns one of them. A zero or a missing value asks nothing.
    Monomial balance(const Monomial& a, const Monomial& b) {
        Monomial ratio = product(a, b, -1);
        const double gap = ratio[constant];
        if (!std::isfinite(gap)) return a.contains(constant) && !std::isfinite(a.at(constant)) ? b : a;
        ratio.erase(constant);
        const double weight = decades(random_, -3, 0);
        for (const auto& [row, exponent] : ratio) {
            right_[row] -= weight * exponent * gap;
            for (const auto& [column, other] : ratio) matrix_.at(row, column) += weight * exponent * other;
        }
        return random_.below(2) == 0 ? a : b;
    }

    /// The size of a place is how far the known side spreads over the rows.
    Monomial difference(NodeId known, NodeId unknown, int position, double sign) {
        const double spread = std::abs(values_[known] - other_values_[known]);
        places_[position] = sign * values_[known];
        Monomial size = spread > 0 ? Monomial{{constant, std::log(spread)}} : sizes_[known];
        balance(sizes_[unknown], size);
        return size;
    }

    Monomial size_of(const Node& step, const Tape& tape) {
        if (step.op == Op::unknown) return {{position_of(step), 1}};
        const auto [a, b, c] = step.args;
        // `K + x` mostly has K of the size of x, and only now and then near its negative.
        if (step.op == Op::subtract || (step.op == Op::add && random_.below(8) == 0)) {
            for (const auto& [known, unknown] : {std::pair(a, b), std::pair(b, a)}) {
                if (is_known_[known] && is_open(tape.steps[unknown]) &&
                    tape.steps[unknown].immediate < unknowns_)
                    return difference(known, unknown, tape.steps[unknown].immediate,
                                      step.op == Op::add ? -1 : 1);
            }
        }
        switch (step.op) {
            case Op::negate:
            case Op::abs:
            case Op::floor:
            case Op::where_defined:
            case Op::integral:
                return sizes_[a];
            case Op::add:
            case Op::subtract:
            case Op::hypot:
            case Op::min:
            case Op::max:
                return balance(sizes_[a], sizes_[b]);
            case Op::less:
            case Op::less_equal:
            case Op::equal:
            case Op::atan2:
                balance(sizes_[a], sizes_[b]);
                return {};
            case Op::select:
                return balance(sizes_[b], sizes_[c]);
            case Op::multiply:
            case Op::divide:
                return product(sizes_[a], sizes_[b], step.op == Op::divide ? -1 : 1);
            case Op::integer_power:
                return product({}, sizes_[a], step.immediate);
            case Op::sqrt:
            case Op::cbrt:
                return product({}, sizes_[a], step.op == Op::sqrt ? 0.5 : 1.0 / 3);
            case Op::pow:
                if (!is_known_[b]) balance(sizes_[b], {});
                return product({}, sizes_[a], is_known_[b] ? values_[b] : 1);
            case Op::log:
            case Op::log2:
            case Op::log10:
            case Op::sign:
                return {};
            default:
                for (const NodeId argument : step.args) {
                    if (argument != no_node) balance(sizes_[argument], {});
                }
                return {};
        }
    }

    const Problem& problem_;
    Random& random_;
    int unknowns_;
    int n_;
    int cells_ = 0;
    LinearSolver matrix_;
    std::vector<double> right_;
    std::vector<double> places_;
    std::vector<double> x_;  // Gives the unknowns that have a range a value.
    // The rest is by the steps of the tape in hand.
    std::vector<double> values_;
    std::vector<double> other_values_;  // At another row.
    std::vector<Monomial> sizes_;
    std::vector<bool> is_known_;  // It holds no unknown that lacks a range.
};

}  // namespace

SuggestedStarts::SuggestedStarts(const Problem& problem) : problem_(problem) {
    if (!has_assumed_range(problem.system())) return;
    std::vector<std::pair<const Tape*, const DataTable*>> tapes{{&problem.residuals(), nullptr},
                                                                {&problem.conditions(), nullptr}};
    if (const Objective* objective = problem.system().objective.get()) {
        for (const Summand& part : objective->summands) {
            if (part.table != no_table && !problem.data()) continue;
            const Simulation::Table* simulated = objective->simulation && part.table != no_table
                                                     ? &objective->simulation->tables[part.table]
                                                     : nullptr;
            tapes.emplace_back(
                simulated != nullptr && simulated->time >= 0 ? &simulated->balances : &part[Sum::value].tape,
                part.table == no_table ? nullptr : &problem.data()->tables[part.table]);
        }
        for (const Constraint& constraint : objective->constraints)
            tapes.emplace_back(&constraint.function[Sum::value].tape, nullptr);
    }
    std::size_t steps = 1;
    for (const auto& [tape, table] : tapes) steps += tape->steps.size();
    // The seed is fixed, so that the ranges depend on the problem alone.
    Random random(1);
    for (std::size_t left = std::clamp<std::size_t>(50'000 / steps, 3, 63); left > 0; --left) {
        Rules rules(problem, random);
        for (const auto& [tape, table] : tapes) rules.add(*tape, table);
        suggestions_.push_back({rules.sizes(), rules.places()});
    }
}

Points SuggestedStarts::draw(std::size_t count, Random& random) const {
    enum class Way { suggested, suggested_together, anywhere_together, mixed };
    constexpr Way ways[] = {Way::suggested,          Way::suggested,         Way::suggested,
                            Way::suggested_together, Way::anywhere_together, Way::mixed};
    const auto signed_share = [&] { return 2 * random.share() - 1; };
    Points points = random.points_in(search_box(problem_), count);
    const std::vector<Unknown>& unknowns = problem_.system().unknowns;
    for (std::size_t start = 0; start < count && !suggestions_.empty(); ++start) {
        const Suggestion& suggestion = suggestions_[random.below(suggestions_.size())];
        const Way way = ways[start % std::size(ways)];
        const double common =
            way == Way::anywhere_together ? decades(random, 0, widest_decades) : decades(random, 0, 2);
        for (std::size_t i = 0; i < unknowns.size(); ++i) {
            if (!unknowns[i].range_is_assumed) continue;
            double& x = points[start * unknowns.size() + i];
            const std::size_t choice = way == Way::mixed ? random.below(3) : 0;
            const double sign = random.below(4) == 0 ? -1 : 1;  // Most quantities are positive.
            if (way == Way::anywhere_together) {
                x = common * signed_share();
            } else if (choice > 0) {
                x = choice == 1 ? Range().high.value * signed_share()
                                : sign * decades(random, -widest_decades, widest_decades);
            } else if (std::isfinite(suggestion.places[i])) {
                x = suggestion.places[i] + signed_share() * suggestion.sizes[i] * decades(random, -3, 0);
            } else {
                x = suggestion.sizes[i] *
                    (way == Way::suggested ? sign * decades(random, -2, 2.5) : common * signed_share());
            }
        }
    }
    return points;
}

std::vector<Range> SuggestedStarts::ranges() const {
    std::vector<Range> ranges = problem_.ranges();
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        const Unknown& unknown = problem_.system().unknowns[i];
        if (!unknown.range_is_assumed) continue;
        std::vector<double> sizes;
        std::vector<double> places;
        for (const Suggestion& suggestion : suggestions_) {
            sizes.push_back(suggestion.sizes[i]);
            if (std::isfinite(suggestion.places[i])) places.push_back(suggestion.places[i]);
        }
        std::ranges::sort(sizes);
        const double size = sizes[sizes.size() / 2];
        Range& range = ranges[i] = {{0}, {0}};
        if (2 * places.size() > sizes.size()) {
            range = {{std::ranges::min(places) - size / 2}, {std::ranges::max(places) + size / 2}};
        } else {
            widen(range, -size / 2);
            widen(range, 4 * size);
        }
        if (const double guess = unknown.guess.value_or(range.low.value); guess != range.low.value)
            range = {{std::min(range.low.value, guess - size)}, {std::max(range.high.value, guess + size)}};
    }
    return ranges;
}

Problem with_suggested_ranges(const Problem& problem) {
    // A table with `by` has no columns until its groups are read, and they then suggest the ranges.
    const auto is_unread = [](const DataTable& table) { return table.columns.empty(); };
    if (!problem.data() || std::ranges::any_of(problem.data()->tables, is_unread)) return problem;
    return problem.with_ranges(SuggestedStarts(problem).ranges());
}

}  // namespace rootsweep
