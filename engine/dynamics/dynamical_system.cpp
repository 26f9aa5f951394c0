#include "dynamics/dynamical_system.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "codegen/formula.hpp"
#include "codegen/switches.hpp"
#include "dynamics/integrator.hpp"
#include "dynamics/scales.hpp"
#include "expr/term.hpp"
#include "kernel/integrators.hpp"
#include "model/events.hpp"
#include "model/initial_values.hpp"
#include "model/print.hpp"
#include "numeric/linear_solver.hpp"
#include "numeric/rewrite.hpp"
#include "numeric/sparse_solver.hpp"
#include "roots/stability.hpp"
#include "sweep/settings.hpp"

namespace rootsweep {
namespace {

constexpr double usual_tolerance = 1e-6;
/// A start has escaped when it is this many times farther out than the box. Relaxation cycles reach
/// thousands.
constexpr double escape_factor = 1e8;
constexpr double endless = 1e150;
/// The text is checked at this many states.
constexpr int samples = 16;
/// A declared period may be a multiple of the least, up to this one.
constexpr int most_repeats = 12;
/// Of a period: well beyond rounding, and far below any tolerance.
constexpr double just_after = 0x1p-44;

Problem rebuilt(System system, const Problem& like) {
    return Problem(std::move(system)).with_parameters(like.parameters());
}

/// A step may leave a species that is dying out just below zero, where a fractional power of it has no value.
/// There it counts as next to nothing. Written with `max`, that would be a surface at which steps are cut.
void guard_powers_of_species(System& system, std::span<const double> parameters) {
    constexpr double next_to_nothing = 1e-290;
    Graph& graph = system.graph;
    const auto guarded = [&](NodeId id) {
        if (graph[id].op != Op::unknown || !system.unknowns[graph[id].immediate].is_species) return id;
        const Term excess = Term(graph, id) - next_to_nothing;
        return (next_to_nothing + 0.5 * (excess + apply(Op::hypot, excess, excess.number(0)))).id();
    };
    const auto is_fractional = [&](NodeId exponent) {
        if (graph.depends_on_unknowns(exponent) || graph.is_in_loop(exponent)) return false;
        const Tape tape = make_tape(graph, {&exponent, 1});
        const double value = Evaluator(tape)({}, parameters).front();
        return value != std::floor(value);
    };
    rewrite(system, [&](NodeId, Node node) {
        if (node.op != Op::sqrt && !(node.op == Op::pow && is_fractional(node.args[1]))) return no_node;
        Node base = graph[node.args[0]];
        if (base.op == Op::multiply || base.op == Op::divide) {
            base.args = {guarded(base.args[0]), guarded(base.args[1]), no_node};
            node.args[0] = graph.add(base);
        }
        node.args[0] = guarded(node.args[0]);
        return graph.add(node);
    });
}

/// Puts each rate in its unknown's row, and makes the time an unknown.
Problem flow_problem(const Problem& problem) {
    System system = problem.system();
    std::vector<Equation> rows(system.unknowns.size());
    for (const Equation& equation : system.equations) {
        if (equation.rate_of) rows[*equation.rate_of] = equation;
    }
    for (auto free = rows.begin(); const Equation& equation : system.equations) {
        if (!equation.rate_of)
            *(free = std::ranges::find(free, rows.end(), no_node, &Equation::residual)) = equation;
    }
    const bool has_time = needs_clock(system);
    system.equations = std::move(rows);
    system.written_equations.clear();
    if (has_time) {
        const int position = problem.unknown_count();
        std::vector<NodeId*> formulas = event_nodes(system);
        for (NodeId& condition : system.conditions) formulas.push_back(&condition);
        for (Equation& equation : system.equations) formulas.push_back(&equation.residual);
        put_in_clock(system.graph, formulas, system.graph.parameter(system.time->parameter),
                     system.graph.unknown(position), system.start_time);
        system.unknowns.push_back(
            {.name = system.parameters[system.time->parameter].name, .range_is_assumed = true});
        system.equations.push_back({system.graph.number(1), position});
    }
    if (std::ranges::any_of(system.unknowns, &Unknown::is_species))
        guard_powers_of_species(system, problem.parameter_values());
    return rebuilt(std::move(system), problem);
}

/// A total that an event changes holds only until then, so the flow cannot rely on it.
Problem as_followed(const Problem& problem, const Iteration& iteration) {
    const System& system = problem.system();
    const auto is_changed = [&](const ConservedQuantity& quantity) {
        return event_that_changes(system, quantity) != nullptr;
    };
    if (!is_dynamical(system, iteration) || std::ranges::none_of(system.conserved, is_changed))
        return problem;
    return rebuilt(without_implied_totals(system), problem);
}

/// The rates, and formulas that are the same at two times if the events are.
Tape timed_formulas(const System& system) {
    Graph graph = system.graph;
    std::vector<NodeId> formulas = residuals_of(system, event_values(system));
    for (const TimeEvent& event : system.events) {
        for (const NodeId crossing : crossings_of(system, event)) {
            const Node sides = graph[crossing];
            const NodeId gap = graph.apply(Op::subtract, sides.args[0], sides.args[1]);
            // The gap of mod(t, 24) = 0 never changes its sign.
            const bool wraps = std::ranges::any_of(graph.reachable({&gap, 1}),
                                                   [&](NodeId id) { return graph[id].op == Op::floor; });
            formulas.push_back(wraps ? gap : graph.apply(Op::sign, gap));
        }
    }
    return make_tape(graph, formulas);
}

/// The least time in which an unknown would cross its range, at its speed in one state. 1 if none moves.
double crossing_time(const DynamicalSystem& dynamics) {
    const Problem& moving = dynamics.moving();
    Evaluator evaluate(moving.residuals());
    const std::span<const double> rates = evaluate(dynamics.sample(0), moving.parameter_values());
    double least = HUGE_VAL;
    for (int i = 0; i < dynamics.unknowns(); ++i)
        least = std::fmin(least, moving.system().unknowns[i].range.width() / std::abs(rates[i]));
    return std::isnormal(least) ? least : 1;
}

[[noreturn]] void refuse_total(const System& system, const ConservedQuantity& quantity) {
    throw InputError(
        fmt::format("the equation in line {} picks a steady state, but does not stay true along the flow. "
                    "For --method flow give a total in its place, as in: {} = 1",
                    system.equations[quantity.total.value()].line, quantity.text));
}

}  // namespace

bool is_dynamical(const System& system, const Iteration& iteration) {
    const bool is_own = iteration.method == Method::automatic ||
                        (iteration.method == Method::custom && iteration.name.empty());
    return iteration.method == Method::flow || (system.is_map && is_own);
}

bool needs_clock(const System& system) {
    return depends_on_time(system) || uses_time(system, event_values(system));
}

DynamicalSystem::DynamicalSystem(const Problem& problem, const Iteration& iteration,
                                 std::span<const double> start)
    : problem_(as_followed(problem, iteration)), moving_(problem_), steady_(problem_), iteration_(iteration) {
    const System& system = problem_.system();
    kind_ = !is_dynamical(system, iteration) ? Kind::solver : system.is_map ? Kind::map : Kind::flow;
    iteration_.precision = Precision::double_;
    if (iteration_.until && !((*iteration_.until -= start_time()) > 0))
        throw InputError(fmt::format("the time starts at {}, so it cannot end at {}. Give a later end",
                                     start_time(), *iteration.until));
    watch_.rules.until = endless;
    if (!system.conditions.empty()) {
        watch_.rules.has_conditions = kind_ != Kind::solver;
        System unconditional = system;
        unconditional.conditions.clear();
        steady_ = rebuilt(std::move(unconditional), problem);
    }
    kind_ == Kind::flow ? prepare_flow(start) : prepare_map();
}

void DynamicalSystem::prepare_map() {
    if (kind_ == Kind::map) iteration_.method = Method::custom;
    if (kind_ == Kind::map && depends_on_time(problem_.system()))
        throw InputError("a map has no time. Count its steps with an unknown, as in: next n = n + 1");
    iteration_ = with_method_chosen(iteration_, problem_, Method::newton);
    iteration_.tolerance = tolerance_of(iteration_, false);
    watch_.rules.ignores_rest = kind_ == Kind::solver;
    describe_axes();
    if (kind_ == Kind::map) measure_axes({});
    if (iteration_.method == Method::newton) return;
    Graph graph = problem_.system().graph;
    const std::vector<NodeId> next = next_point_formula(problem_, iteration_.method, iteration_.name, graph);
    next_ = make_tape(graph, next);
}

void DynamicalSystem::prepare_flow(std::span<const double> start) {
    if (const std::string reason = why_no_flow(problem_.system()); !reason.empty())
        throw InputError("--method flow cannot follow this text: " + reason);
    moving_ = flow_problem(problem_);
    iteration_.tolerance = iteration_.tolerance.value_or(usual_tolerance);
    describe_axes();
    check_algebraic_equations();
    watch_.is_stiff = watch_.rules.has_algebraic || has_families();

    Lowered lowered = lower(moving_, Method::flow);
    // A large system's Jacobian goes to a sparse solver, so its program is a formula's, with no matrix.
    const bool is_large = problem_.system().is_large;
    if (is_large) lowered.jacobian.clear();
    program_ = make_tape_program(lowered, is_large ? Method::custom : Method::flow, MatrixOrder::by_rows);
    watch_.rules.has_switches = !lowered.time_to_switch.empty();
    watch_.rules.has_events = !lowered.fires.empty();
    has_jumps_ = watch_.rules.has_events || rootsweep::has_jumps(moving_.system());
    if (size() > unknowns()) timed_ = timed_formulas(moving_.system());
    Evaluator evaluate(lowered.uniforms);
    const std::span<const double> uniforms = evaluate({}, moving_.parameter_values());
    uniforms_.assign(uniforms.begin(), uniforms.end());

    std::vector<double> times;
    Integrator integrator(*this, tolerance());
    for (int index = 0; index < samples; ++index) {
        if (const double rate = integrator.fastest_rate(sample(index)); std::isnormal(rate))
            times.push_back(1 / rate);
    }
    // Events are located to a share of a step, which must suit the units even where no rate decays.
    if (times.empty() && watch_.rules.has_events) times = {crossing_time(*this)};
    std::ranges::sort(times);
    if (!times.empty()) time_scale_ = times[times.size() / 2];

    watch_.rules.first_step = time_scale_ / 8;
    if (size() > unknowns()) read_period();
    if (watch_.rules.blind_until == 0) watch_.rules.until = iteration_.until.value_or(endless);
    measure_axes(start);
    check_totals();
}

void DynamicalSystem::measure_axes(std::span<const double> start) {
    for (std::size_t i = 0; const double scale : least_scales(*this, start))
        watch_.axes[i++].least_scale = scale;
    if (!is_continuous()) return;
    for (std::size_t i = 0; const double floor : error_floors(*this)) watch_.axes[i++].error_floor = floor;
}

void DynamicalSystem::describe_axes() {
    const System& system = moving_.system();
    for (int i = 0; i < size(); ++i) {
        const Unknown& unknown = system.unknowns[i];
        const double low = unknown.range.low.value;
        const double high = unknown.range.high.value;
        // A map's angles are wrapped by decree, since its equation of a fixed point need not repeat.
        const bool is_periodic = kind_ == Kind::map ? unknown.declared_periodic : unknown.periodic;
        const bool is_algebraic = is_continuous() && !system.equations[i].rate_of;
        // A model that is followed for a given time may grow as it likes, unless it has a range.
        const bool is_free = unknown.has_initial_value && unknown.range_is_assumed && iteration_.until;
        const bool may_escape = i < unknowns() && kind_ != Kind::solver && !is_free;
        const bool follows_total = is_algebraic && std::ranges::count(problem_.system().written_equations, i,
                                                                      &Equation::rate_of) > 0;
        // `measure_axes` replaces this but for a solver. The time needs none, since its steps are exact.
        const double scale = i == unknowns()     ? 4 * DBL_MIN
                             : unknown.range.log ? low
                                                 : std::min(1.0, (high - low) / 8);
        watch_.axes.push_back(
            {.origin = origin_of(unknown.range),
             .least_scale = scale,
             .error_floor = scale,
             .far = may_escape ? escape_factor * std::max(std::abs(low), std::abs(high)) : HUGE_VAL,
             .mass = is_algebraic ? 0.0 : 1.0,
             .period_start = low,
             .period = is_periodic ? high - low : 0,
             .low = follows_total ? low : -HUGE_VAL,
             .high = follows_total ? high : HUGE_VAL});
        watch_.rules.has_period = watch_.rules.has_period || is_periodic;
        watch_.rules.has_algebraic = watch_.rules.has_algebraic || is_algebraic;
    }
}

void DynamicalSystem::read_period() {
    const System& system = problem_.system();
    if (system.time->period == no_node) {
        // The forcing is taken to have ended by the given time.
        watch_.rules.blind_until = iteration_.until.value_or(std::max(
            100 * time_scale_, 2 * (last_event_time(system, problem_.parameter_values()) - start_time())));
        std::vector<Number> values = problem_.parameters();
        values[system.time->parameter] = {start_time() + watch_.rules.blind_until};
        steady_ = steady_.with_parameters(std::move(values));
        return;
    }
    const Tape tape = make_tape(system.graph, {&system.time->period, 1});
    const double period = Evaluator(tape)({}, problem_.parameter_values()).front();
    if (!(period > 0 && period < endless))
        throw InputError(
            fmt::format("the period of the forcing is {}, but must be a positive number", period));
    watch_.rules.first_step = std::min(time_scale_, period) / 8;
    const std::vector<double> times = telling_times(0, period);
    const auto repeats_after = [&](double shift) {
        return std::ranges::all_of(times, [&](double time) { return rates_agree(time, time + shift); });
    };
    if (!repeats_after(period)) {
        throw InputError(
            fmt::format("the rates do not repeat after the period in line {}, {:.10g}. Correct it",
                        system.parameters[system.time->parameter].line, period));
    }
    // At an amplitude of 0 the flow is as good as one without time.
    if (repeats_after(period / std::numbers::pi)) return;
    int repeats = most_repeats;
    while (repeats > 1 && !repeats_after(period / repeats)) --repeats;
    kind_ = Kind::forced;
    watch_.rules.period = period / repeats;
    if (watch_.rules.has_events) watch_.rules.first_phase = just_after * watch_.rules.period;
    time_scale_ = std::min(time_scale_, watch_.rules.period / 4);
    watch_.rules.first_step = time_scale_ / 8;
}

/// Times that spread over a span, and one within each pulse there, which an orbit's steps show.
std::vector<double> DynamicalSystem::telling_times(double from, double to) const {
    constexpr int most_steps = 2000;
    constexpr double shortest = 1e-9;  // Of the time so far. A shorter step is that across a switch.
    std::vector<double> times;
    for (int index = 1; index <= 4 * samples; ++index)
        times.push_back(std::lerp(from, to, std::fmod(index * std::numbers::phi, 1)));
    if (!watch_.rules.has_switches) return times;
    State start = sample(0);
    start.back() = from;
    Integrator integrator(*this, usual_tolerance);
    bool is_moving = integrator.begin(start);
    for (int count = 0; is_moving && count < most_steps && integrator.x().back() < to; ++count) {
        is_moving = integrator.step(to - from);
        const double length = integrator.last_length();
        if (is_moving && length > shortest * integrator.x().back())
            times.push_back(integrator.x().back() - length / 2);
    }
    return times;
}

bool DynamicalSystem::rates_agree(double time, double other_time) const {
    constexpr double agreement = 1e-7;
    Evaluator evaluate(timed_);
    for (int index = 0; index < 3; ++index) {
        State x = sample(index);
        x.back() = time;
        const std::span<const double> first = evaluate(x, moving_.parameter_values());
        const std::vector<double> rates(first.begin(), first.end());
        x.back() = other_time;
        const std::span<const double> others = evaluate(x, moving_.parameter_values());
        for (std::size_t i = 0; i < rates.size(); ++i) {
            if (std::abs(rates[i] - others[i]) > agreement * (std::abs(rates[i]) + std::abs(others[i])))
                return false;
        }
    }
    return true;
}

void DynamicalSystem::require_attractors() const {
    const double end = watch_.rules.blind_until;
    if (end == 0) return;
    std::vector<double> times = telling_times(end, 14 * end);
    if (watch_.rules.has_switches)
        std::ranges::copy(telling_times(14 * end, 1e6 * end), std::back_inserter(times));
    for (const double later : times) {
        if (rates_agree(end, later)) continue;
        const std::string& time = moving_.system().unknowns.back().name;
        throw InputError(fmt::format(
            "the rates still change with time after {0} = {1:.6g}, so they have no attractor to find. Give a "
            "forcing its period, as in 'time {0} period 2*pi', or say with --until by when it has ended",
            time, start_time() + end));
    }
}

/// Index 1 means that the algebraic equations can be solved for the unknowns that have no rate.
void DynamicalSystem::check_algebraic_equations() const {
    const int count = unknowns() - freedoms();
    if (count == 0) return;
    std::vector<int> places;
    std::vector<std::string> names;
    std::set<int> lines;
    for (int i = 0; i < size(); ++i) {
        places.push_back(watch_.axes[i].mass == 0 ? static_cast<int>(names.size()) : -1);
        if (places.back() < 0) continue;
        names.push_back(part_name(moving_.system().unknowns[i]));
        lines.insert(moving_.system().equations[i].line);
    }
    Linearization linearization(moving_);
    SparseSolver<double> solver(count);
    for (int index = 0; index < 4 * samples; ++index) {
        linearization.evaluate(sample(index));
        solver.clear();
        linearization.for_each_slope([&](int row, int column, double slope) {
            if (places[row] >= 0 && places[column] >= 0) solver.add(places[row], places[column], slope);
        });
        if (solver.factor()) return;
    }
    const std::vector<ConservedQuantity>& conserved = problem_.system().conserved;
    if (std::ssize(conserved) == count && conserved.back().total)
        refuse_total(problem_.system(), conserved.back());
    throw InputError(
        fmt::format("the algebraic equations in line{} {} cannot be solved for {}, so the system's index is "
                    "above 1, which "
                    "--method flow cannot follow. Differentiate them in time until they can",
                    lines.size() > 1 ? "s" : "", fmt::join(lines, ", "),
                    shortened(fmt::format("{}", fmt::join(names, ", ")), 200)));
}

/// A total may stand in for a rate only if the rates as they are written keep it true.
void DynamicalSystem::check_totals() const {
    constexpr double agreement = 1e-5;
    const System& system = problem_.system();
    if (system.conserved.empty() || !system.conserved.front().total) return;
    std::vector<NodeId> nodes(unknowns(), system.equations.front().residual);
    for (const Equation& equation : system.equations_as_written()) {
        if (equation.rate_of) nodes[*equation.rate_of] = equation.residual;
    }
    const Tape tape = make_tape(system.graph, nodes);
    Evaluator written_rates(tape);
    Linearization linearization(problem_);
    Integrator integrator(*this, tolerance());
    for (int index = 0; index < samples; ++index) {
        if (!integrator.begin(sample(index))) continue;
        const std::span<const double> rates = written_rates(integrator.x(), problem_.parameter_values());
        linearization.evaluate(integrator.x());
        for (const ConservedQuantity& quantity : system.conserved) {
            double change = 0;
            double size = 0;
            linearization.for_each_slope([&](int row, int column, double slope) {
                if (row != quantity.total) return;
                change += slope * rates[column];
                size += std::abs(slope * rates[column]);
            });
            if (std::abs(change) > agreement * size) refuse_total(system, quantity);
        }
    }
}

bool DynamicalSystem::has_families() const {
    const std::vector<ConservedQuantity>& conserved = problem_.system().conserved;
    return is_continuous() && !conserved.empty() && !conserved.front().total;
}

int DynamicalSystem::freedoms() const {
    return unknowns() - static_cast<int>(std::ranges::count(watch_.axes, 0, &kernel::WatchedAxis::mass));
}

double DynamicalSystem::scale(int coordinate, double x) const {
    return kernel::size_on(watch_.axes[coordinate], x) + watch_.axes[coordinate].least_scale;
}

double DynamicalSystem::resolution() const {
    double largest = 1;
    for (const kernel::WatchedAxis& axis : watch_.axes)
        largest = std::max(largest, std::abs(axis.origin) / axis.least_scale);
    return DBL_EPSILON * largest;
}

double DynamicalSystem::gap(int coordinate, double a, double b) const {
    const double period = watch_.axes[coordinate].period;
    return period == 0 ? a - b : std::remainder(a - b, period);
}

double DynamicalSystem::distance(std::span<const double> a, std::span<const double> b) const {
    double largest = 0;
    for (int i = 0; i < unknowns(); ++i) {
        const double share = std::abs(gap(i, a[i], b[i])) / scale(i, b[i]);
        if (std::isnan(share)) return HUGE_VAL;
        largest = std::max(largest, share);
    }
    return largest;
}

void DynamicalSystem::wrap(std::span<double> x) const {
    for (int i = 0; watch_.rules.has_period && i < unknowns(); ++i) {
        const kernel::WatchedAxis& axis = watch_.axes[i];
        if (axis.period != 0) x[i] -= axis.period * std::floor((x[i] - axis.period_start) / axis.period);
    }
}

State DynamicalSystem::state_at(std::span<const double> x, bool is_late) const {
    State state(x.begin(), x.begin() + unknowns());
    state.resize(size(), is_late ? watch_.rules.blind_until + watch_.rules.first_phase : 0);
    return state;
}

// The fractional parts of multiples of unrelated square roots.
State DynamicalSystem::sample(int index) const {
    State state;
    for (const Axis& axis : search_box(problem_)) {
        const double stride = std::sqrt(2 + std::numbers::e * static_cast<double>(state.size()));
        state.push_back(axis.at(std::fmod(0.3 + (index + 1) * stride, 1)));
    }
    return state_at(state);
}

}  // namespace rootsweep
