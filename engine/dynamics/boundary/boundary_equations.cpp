#include "dynamics/boundary/boundary_equations.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "base/errors.hpp"
#include "expr/term.hpp"
#include "numeric/rewrite.hpp"
#include "sweep/job.hpp"

namespace rootsweep {
namespace {

/// A state that is nowhere larger than this share of the size that it should have is rounding error around
/// zero.
constexpr double dust_share = 1e-13;

bool is_only_rounding(const Bounds& values, double size) {
    return std::max(-values.low, values.high) <= dust_share * size;
}

std::vector<int> states_first(const System& system) {
    std::vector<int> order;
    for (const Equation& rate : system.boundary->rates) order.push_back(*rate.rate_of);
    std::ranges::sort(order);
    for (int i = 0; i < std::ssize(system.unknowns); ++i) {
        if (std::ranges::count(order, i) == 0) order.push_back(i);
    }
    return order;
}

std::vector<int> inverse_of(const std::vector<int>& order) {
    std::vector<int> inverse(order.size());
    for (int k = 0; k < std::ssize(order); ++k) inverse[order[k]] = k;
    return inverse;
}

/// Moves each unknown to `moved(position)`, and makes the varied parameter the unknown at `level`.
void renumber(System& system, int varied, int level, const std::function<int(int)>& moved) {
    rewrite(system, [&](NodeId, const Node& node) {
        if (node.op == Op::parameter && node.immediate == varied) return system.graph.unknown(level);
        return node.op == Op::unknown ? system.graph.unknown(moved(node.immediate)) : no_node;
    });
}

Problem rates_problem(const Problem& problem, int varied, const std::vector<int>& order) {
    const System& text = problem.system();
    const BoundaryProblem& boundary = *text.boundary;
    const std::vector<int> slots = inverse_of(order);
    const int size = problem.unknown_count();
    const int place = varied == BoundaryEquations::no_level ? size : size + 1;
    System system{.graph = text.graph, .parameters = text.parameters};
    Graph& graph = system.graph;
    for (const int position : order) system.unknowns.push_back(text.unknowns[position]);
    system.unknowns.resize(place + 1, {.range = {{0}, {1}}});
    for (int slot = 0; slot <= place; ++slot)
        system.equations.push_back({graph.number(slot == place ? 1 : 0), slot});
    const Term left(graph, boundary.left);
    const Term length = Term(graph, boundary.right) - left;
    const Term factor =
        varied == BoundaryEquations::strength ? length * Term(graph, graph.unknown(size)) : length;
    for (const Equation& rate : boundary.rates)
        system.equations[slots[*rate.rate_of]].residual = (factor * Term(graph, rate.residual)).id();
    const NodeId time = (left + length * Term(graph, graph.unknown(place))).id();
    rewrite(system, [&](NodeId, const Node& node) {
        return text.time && node.op == Op::parameter && node.immediate == text.time->parameter ? time
                                                                                               : no_node;
    });
    renumber(system, varied, size,
             [&](int position) { return position < size ? slots[position] : position; });
    return Problem(std::move(system)).with_parameters(problem.parameters());
}

Problem conditions_problem(const Problem& problem, int varied, const std::vector<int>& slots) {
    const System& text = problem.system();
    const int size = problem.unknown_count();
    const int own = size - static_cast<int>(text.boundary->rates.size());
    const int constants = varied == BoundaryEquations::no_level ? own : own + 1;
    System system{.graph = text.graph, .parameters = text.parameters, .equations = text.boundary->conditions};
    system.unknowns.resize(constants + text.boundary->placed.size());
    renumber(system, varied, own, [&](int position) {
        return position < size ? slots[position] - (size - own) : position - size + constants;
    });
    return Problem(std::move(system)).with_parameters(problem.parameters());
}

}  // namespace

struct BoundaryEquations::Tapes {
    Tape ends;
    Tape shares;
    Tape restrictions;
    Tape starts;  ///< By the slot. NaN where the text has no formula.
};

BoundaryEquations::BoundaryEquations(const Problem& problem, int varied)
    : problem_(problem),
      varied_(varied),
      states_(static_cast<int>(problem.system().boundary->rates.size())),
      order_(states_first(problem.system())),
      slots_(inverse_of(order_)),
      rates_(rates_problem(problem, varied, order_)),
      conditions_(conditions_problem(problem, varied, slots_)),
      derivatives_(states_, -1) {
    const System& system = problem.system();
    const BoundaryProblem& boundary = *system.boundary;
    Graph graph = system.graph;
    std::vector<NodeId> shares;
    for (const PlacedState& placed : boundary.placed) {
        const auto is_varied = [&](NodeId id) {
            return graph[id].op == Op::parameter && graph[id].immediate == varied;
        };
        if (std::ranges::any_of(graph.reachable({&shares.emplace_back(placed.share), 1}), is_varied))
            throw InputError(fmt::format(
                "'{}' moves {} against the ends of the interval, which a scan cannot follow. Scale the "
                "interval to a fixed one, or use batch",
                system.parameters[varied].name, placed.name));
    }
    std::vector<NodeId> restrictions;
    for (const Equation& restriction : boundary.restrictions) restrictions.push_back(restriction.residual);
    std::vector<NodeId> starts;
    const NodeId undefined = graph.apply(Op::sqrt, graph.number(-1));
    for (const int position : order_)
        starts.push_back(system.start[position] == no_node ? undefined : system.start[position]);
    tapes_ = std::make_shared<const Tapes>(Tapes{make_tape(graph, std::array{boundary.left, boundary.right}),
                                                 make_tape(graph, shares), make_tape(graph, restrictions),
                                                 make_tape(graph, starts)});
    for (const Equation& rate : boundary.rates) {
        const Node& node = graph[rate.residual];
        if (node.op == Op::unknown && slots_[node.immediate] < states_)
            derivatives_[slots_[*rate.rate_of]] = slots_[node.immediate];
    }
    read_parameters();
}

BoundaryEquations BoundaryEquations::with_parameters(const std::vector<Number>& values) const {
    BoundaryEquations other = *this;
    for (Problem* const problem : {&other.problem_, &other.rates_, &other.conditions_})
        *problem = problem->with_parameters(values);
    other.read_parameters();
    return other;
}

void BoundaryEquations::read_parameters() {
    constexpr double rounding = 1e-14;
    Evaluator evaluate(tapes_->shares);
    shares_.clear();
    const auto [left, right] = ends_at(starting_guess(problem_), problem_.parameter_values());
    const Graph& graph = problem_.system().graph;
    const BoundaryProblem& boundary = *problem_.system().boundary;
    is_sound_ =
        right > left || graph.depends_on_unknowns(boundary.left) || graph.depends_on_unknowns(boundary.right);
    for (const double share : evaluate({}, problem_.parameter_values())) {
        is_sound_ = is_sound_ && share >= -rounding && share <= 1 + rounding;
        shares_.push_back(share > 1 - rounding ? 1 : share > rounding ? share : 0);
    }
    find_pins();
    find_sizes();
}

void BoundaryEquations::find_pins() {
    for (auto& pins : pins_) pins.assign(size(), std::nullopt);
    const int constants = conditions_.unknown_count() - static_cast<int>(shares_.size());
    Linearization linearization(conditions_);
    linearization.evaluate(std::vector<double>(conditions_.unknown_count()));
    const std::vector<JacobianEntry>& entries = conditions_.jacobian();
    std::size_t k = 0;
    linearization.for_each_slope([&](int row, int column, double slope) {
        const bool is_linear = !conditions_.system().graph.depends_on_unknowns(entries[k++].node);
        const double value = 0 - linearization.residuals()[row] / slope;
        if (column < constants || !is_linear || !std::isfinite(value) ||
            std::ranges::count(entries, row, &JacobianEntry::row) > 1)
            return;
        const double share = shares_[column - constants];
        if (share == 0 || share == 1)
            pins_[static_cast<int>(share)]
                 [slots_[problem_.system().boundary->placed[column - constants].state]] = value;
    });
}

void BoundaryEquations::find_sizes() {
    const auto [left, right] = ends_at(starting_guess(problem_), problem_.parameter_values());
    sizes_.clear();
    for (int slot = 0; slot < size(); ++slot) {
        const Unknown& own = unknown(slot);
        const double given = std::max({std::abs(own.guess.value_or(0)), std::abs(pins_[0][slot].value_or(0)),
                                       std::abs(pins_[1][slot].value_or(0))});
        sizes_.push_back(own.range_is_assumed ? given
                         : own.range.log      ? std::sqrt(own.range.low.value * own.range.high.value)
                                              : own.range.width());
    }
    spread_to_derivatives(sizes_, right - left);
    std::vector<double> driven = driven_sizes();
    spread_to_derivatives(driven, right - left);
    for (int slot = 0; slot < size(); ++slot) {
        if (sizes_[slot] > 0) continue;
        sizes_[slot] = 1;
        spread_to_derivatives(sizes_, right - left);
    }
    least_sizes_.clear();
    for (int slot = 0; slot < size(); ++slot)
        least_sizes_.push_back(driven[slot] > 0 ? std::min(driven[slot], sizes_[slot]) : sizes_[slot]);
}

/// A derivative's size follows from its state's, and the other way round. 0 is a size that is not known.
void BoundaryEquations::spread_to_derivatives(std::vector<double>& sizes, double length) const {
    for (int round = 0; round < states_ && length > 0; ++round) {
        for (int slot = 0; slot < states_; ++slot) {
            const int rate = derivatives_[slot];
            if (rate >= 0 && sizes[rate] == 0) sizes[rate] = sizes[slot] / length;
            if (rate >= 0 && sizes[slot] == 0) sizes[slot] = sizes[rate] * length;
        }
    }
}

/// The known sizes, and for the other states those to which the conditions or the rates drive them from zero.
std::vector<double> BoundaryEquations::driven_sizes() const {
    std::vector<double> x = sizes_;
    const auto offer = [&](int slot, double size) {
        if (x[slot] == 0 && std::isfinite(size)) x[slot] = std::abs(size);
    };
    const int constants = conditions_.unknown_count() - static_cast<int>(shares_.size());
    Linearization linearization(conditions_);
    linearization.evaluate(std::vector<double>(conditions_.unknown_count()));
    linearization.for_each_slope([&](int row, int column, double slope) {
        if (column >= constants)
            offer(slots_[problem_.system().boundary->placed[column - constants].state],
                  linearization.residuals()[row] / slope);
    });
    if (varied_ != no_level) x.push_back(varied_ == strength ? 1 : problem_.parameter_values()[varied_]);
    x.push_back(std::numbers::inv_pi);  // A place at which no usual load vanishes.
    Evaluator evaluate(rates_.residuals());
    for (int round = 0; round < states_; ++round) {
        const std::span<const double> rates = evaluate(x, rates_.parameter_values());
        for (int slot = 0; slot < states_; ++slot) offer(slot, rates[slot]);
    }
    x.resize(size());
    return x;
}

std::pair<double, double> BoundaryEquations::ends_at(std::span<const double> point,
                                                     std::span<const double> parameters) const {
    Evaluator evaluate(tapes_->ends);
    const std::span<const double> ends = evaluate(point, parameters);
    return {ends[0], ends[1]};
}

std::vector<double> BoundaryEquations::parameters_at(const Piecewise& solution) const {
    std::vector<double> values(problem_.parameter_values().begin(), problem_.parameter_values().end());
    if (varied_ >= 0) values[varied_] = solution.x.back();
    return values;
}

std::vector<double> BoundaryEquations::inner_places() const {
    std::vector<double> places = shares_;
    std::ranges::sort(places);
    places.erase(std::unique(places.begin(), places.end(), [](double a, double b) { return b - a < 1e-12; }),
                 places.end());
    std::erase_if(places, [](double share) { return share == 0 || share == 1; });
    return places;
}

Collocation::Conditions BoundaryEquations::conditions() const {
    struct Own {
        explicit Own(BoundaryEquations copy) : equations(std::move(copy)) {}

        BoundaryEquations equations;
        Linearization linearization{equations.conditions_};
    };
    return [own = std::make_shared<Own>(*this)](const Piecewise& x, std::span<double> residuals,
                                                std::span<double> rows) {
        // Each place is a mesh point.
        std::vector<std::size_t> sources;
        for (std::size_t k = x.x.size() - x.constants().size(); k < x.x.size(); ++k) sources.push_back(k);
        for (const double* share = own->equations.shares_.data();
             const PlacedState& placed : own->equations.problem_.system().boundary->placed) {
            const std::size_t point =
                std::ranges::lower_bound(x.mesh, *share == 1 ? 1 : *share * (1 - 1e-12)) - x.mesh.begin();
            sources.push_back(point * Piecewise::nodes_per_interval * x.states +
                              own->equations.slots_[placed.state]);
            ++share;
        }
        std::vector<double> inputs;
        inputs.reserve(sources.size());
        for (const std::size_t source : sources) inputs.push_back(x.x[source]);
        own->linearization.evaluate(inputs);
        std::ranges::copy(own->linearization.residuals(), residuals.begin());
        own->linearization.for_each_slope(
            [&](int row, int column, double slope) { rows[row * x.x.size() + sources[column]] += slope; });
    };
}

Piecewise BoundaryEquations::start(int intervals, const std::function<double(int, double)>& shape) const {
    const std::vector<double> guess = starting_guess(problem_);
    std::vector<double> parameters(problem_.parameter_values().begin(), problem_.parameter_values().end());
    const std::pair<double, double> ends = ends_at(guess, parameters);
    Evaluator formulas(tapes_->starts);
    std::vector<double> constants;
    for (int slot = states_; slot < size(); ++slot) {
        const double written = formulas(guess, parameters)[slot];
        constants.push_back(std::isnan(written) ? guess[order_[slot]] : written);
    }
    std::vector<bool> is_given(states_);
    const std::vector<double> mesh =
        equidistributed(std::array{0.0, 1.0}, std::array{0.0}, {1, intervals, intervals, inner_places()});
    Piecewise made = Piecewise::from(states_, mesh, constants, [&](double place, std::span<double> values) {
        if (const auto& time = problem_.system().time)
            parameters[time->parameter] = std::lerp(ends.first, ends.second, place);
        const std::span<const double> written = formulas(guess, parameters);
        for (int slot = 0; slot < states_; ++slot) {
            const double level = pins_[0][slot].value_or(pins_[1][slot].value_or(guess[order_[slot]]));
            const double line = std::lerp(level, pins_[1][slot].value_or(level), place);
            is_given[slot] = std::isfinite(written[slot]) || unknown(slot).guess;
            values[slot] =
                (std::isfinite(written[slot]) ? written[slot] : unknown(slot).guess.value_or(line)) +
                (shape ? shape(slot, place) : 0);
        }
    });
    for (int slot = 0; slot < states_ && ends.second > ends.first; ++slot) {
        const int rate = derivatives_[slot];
        if (rate <= slot || is_given[rate] || (pins_[0][rate] && pins_[1][rate])) continue;
        // A line that nothing tilts says nothing of its slope.
        if (!shape && !is_given[slot] && (pins_[0][rate] || pins_[1][rate])) continue;
        const Piecewise slopes = made.slopes();
        for (int k = 0; k < made.nodes(); ++k)
            made.x[k * states_ + rate] = slopes.node(k)[slot] / (ends.second - ends.first);
    }
    return made;
}

Piecewise BoundaryEquations::scales_for(const Piecewise& solution, bool is_for_errors) const {
    constexpr double share_of_offset = 1e-4;
    constexpr double floor_of_constant = 1e-3;
    Piecewise scales = solution;
    const std::vector<double> means = solution.means(true);
    const Box ranges = solution.ranges();
    for (int i = 0; i < states_; ++i) {
        const bool is_dust = is_only_rounding(ranges[i], least_sizes_[i]);
        for (int k = 0; k < solution.nodes(); ++k) {
            double& scale = scales.x[k * states_ + i];
            const double local = std::abs(scale) + means[i];
            scale = is_dust ? sizes_[i]
                    : is_for_errors
                        ? std::min(local, ranges[i].high - ranges[i].low + share_of_offset * local)
                        : local;
        }
    }
    for (int slot = states_; double& scale : scales.constants()) {
        const bool is_relative = slot < size() && unknown(slot).range.log;
        scale = std::abs(scale) +
                (is_relative ? DBL_MIN : floor_of_constant * (slot < size() ? sizes_[slot] : 1));
        ++slot;
    }
    return scales;
}

std::vector<double> BoundaryEquations::point_of(const Piecewise& solution) const {
    const Box ranges = solution.ranges();
    const auto value_at = [&](int slot, double share) {
        if (share == 0 || share == 1) {
            if (const std::optional<double> pin = pins_[static_cast<int>(share)][slot]) return *pin;
        }
        const double value = solution.at(share)[slot];
        return is_only_rounding(ranges[slot], least_sizes_[slot]) ? 0 : value;
    };
    std::vector<double> point;
    for (const int slot : slots_)
        point.push_back(slot < states_ ? value_at(slot, 0) : solution.constants()[slot - states_]);
    for (const double* share = shares_.data(); const PlacedState& placed : problem_.system().boundary->placed)
        point.push_back(value_at(slots_[placed.state], *share++));
    return point;
}

BoundaryProfile BoundaryEquations::profile_of(const Piecewise& solution) const {
    constexpr int fewest_places = 200;
    std::vector<double> point = point_of(solution);
    const auto [left, right] = ends_at(point, parameters_at(solution));
    BoundaryProfile profile{.placed = {point.begin() + size(), point.end()},
                            .intervals = solution.intervals()};
    point.resize(size());
    const Box ranges = solution.ranges();
    const int parts = 1 + fewest_places / solution.intervals();
    for (int k = 0; k <= parts * solution.intervals(); ++k) {
        const double place =
            solution.mesh[k / parts] + (k % parts == 0 ? 0 : solution.width(k / parts) * (k % parts) / parts);
        const std::vector<double> values = solution.at(place);
        for (int slot = 0; slot < states_ && k > 0; ++slot)
            point[order_[slot]] = is_only_rounding(ranges[slot], least_sizes_[slot]) ? 0 : values[slot];
        profile.places.push_back(std::lerp(left, right, place));
        profile.values.insert(profile.values.end(), point.begin(), point.end());
    }
    return profile;
}

std::optional<int> BoundaryEquations::barrier_of(const Piecewise& solution) const {
    constexpr double slack = 1e-10;
    std::vector<double> point = point_of(solution);
    std::vector<double> parameters = parameters_at(solution);
    for (int i = 0; const Unknown& own : problem_.system().unknowns) {
        const double margin = slack * (own.range.log ? std::abs(point[i]) : own.range.width());
        if (!own.range_is_assumed &&
            (point[i] < own.range.low.value - margin || point[i] > own.range.high.value + margin))
            return i;
        ++i;
    }
    const auto [left, right] = ends_at(point, parameters);
    if (!(right > left)) return order_.back();
    if (tapes_->restrictions.outputs.empty()) return std::nullopt;
    // At the ends themselves a condition may hold a state at the very edge.
    constexpr double just_inside = 3e-4;
    const BoundaryProfile profile = profile_of(solution);
    Evaluator truths(tapes_->restrictions);
    for (std::size_t k = 0; k < profile.places.size(); ++k) {
        std::copy_n(&profile.values[k * size()], size(), point.begin());
        double place = profile.places[k];
        if (k == 0 || k + 1 == profile.places.size()) {
            const double share = k == 0 ? just_inside : 1 - just_inside;
            const std::vector<double> states = solution.at(share);
            for (int slot = 0; slot < states_; ++slot)
                point[order_[slot]] = is_only_rounding({states[slot], states[slot]}, least_sizes_[slot])
                                          ? profile.values[(k == 0 ? 1 : k - 1) * size() + order_[slot]]
                                          : states[slot];
            place = std::lerp(left, right, share);
        }
        if (const auto& time = problem_.system().time) parameters[time->parameter] = place;
        for (int position = size(); const double truth : truths(point, parameters)) {
            if (truth != 1) return position;
            ++position;
        }
    }
    return std::nullopt;
}

bool same_solution(const BoundaryEquations& equations, const Piecewise& a, const Piecewise& b,
                   double tolerance) {
    const Piecewise scales = equations.scales_for(a, true);
    const auto agree = [tolerance](std::span<const double> one, std::span<const double> other,
                                   std::span<const double> sizes) {
        for (std::size_t i = 0; i < one.size(); ++i) {
            if (!(std::abs(one[i] - other[i]) <= tolerance * sizes[i])) return false;
        }
        return true;
    };
    for (int j = 0; j <= a.intervals(); ++j) {
        const int node = j * Piecewise::nodes_per_interval;
        if (!agree(a.node(node), b.at(a.mesh[j]), scales.node(node))) return false;
    }
    return agree(a.constants(), b.constants(), scales.constants());
}

}  // namespace rootsweep
