#include "sweep/simulator.hpp"

#include <numeric>

#include "codegen/device_formulas.hpp"
#include "model/data.hpp"
#include "sweep/taped_course.hpp"
#include "sweep/timetable.hpp"

namespace rootsweep {
namespace {

/// False if the model cannot be integrated.
template <class Real>
bool run_passes(const Problem& problem, const Timetable& timetable, std::span<const double> x,
                double tolerance, const std::vector<int>& observed, std::vector<double>& states) {
    const TapedCourse<Real> course(problem, problem.parameter_values(), observed);
    const kernel::Schedule schedule = timetable.schedule();
    const std::vector<double> no_nudges(course.dynamic());
    kernel::Variation variation{x.data(), no_nudges.data(), no_nudges.data(), 0};
    do {
        if (!kernel::simulate(course, schedule, {tolerance, fine_step_allowance}, variation, states.data()))
            return false;
        variation.first += Real::directions;
    } while (Real::directions > 0 && variation.first < course.dynamic());
    return true;
}

/// Its tables are empty if it has not been given any.
std::shared_ptr<const Data> data_of(const Problem& problem) {
    if (problem.data()) return problem.data();
    return std::make_shared<const Data>(
        Data{.tables = std::vector<DataTable>(problem.system().objective->sources.size())});
}

}  // namespace

SlopedTape::SlopedTape(Tape tape, int unknown_count, int parameter_count)
    : values(std::move(tape)), unknowns(unknown_count), parameters(parameter_count) {
    System system = system_of(values, unknowns, parameters);
    std::vector<NodeId> outputs;
    for (const Equation& equation : system.equations) outputs.push_back(equation.residual);
    std::vector<NodeId> inputs(unknowns + parameters);
    for (int column = 0; column < std::ssize(inputs); ++column) inputs[column] = system.graph.unknown(column);
    entries = jacobian(system.graph, outputs, inputs);
    for (const JacobianEntry& entry : entries) outputs.push_back(entry.node);
    with_slopes = make_tape(system.graph, outputs);
}

SimulationTapes::SimulationTapes(const Simulation& simulation) : model(simulation) {
    const Lowered& lowered = model.lowered;
    const auto inputs = static_cast<int>(simulation.model.parameters.size());
    routines.emplace_back(lowered.uniforms, 0, inputs);
    routines.emplace_back(model.start, 0, inputs);
    const auto add = [&](const std::vector<NodeId>& outputs, int unknowns) {
        routines.emplace_back(make_tape(lowered.graph, outputs), unknowns,
                              static_cast<int>(lowered.uniforms.outputs.size()));
    };
    for (const std::vector<NodeId>& outputs :
         {lowered.residuals, lowered.main_outputs(), lowered.time_to_switch})
        add(outputs, lowered.unknowns);
    for (const std::vector<NodeId>& outputs : {lowered.fires, lowered.jump})
        add(outputs, 2 * lowered.unknowns + 1);
}

const SimulationTapes& SimulationTapes::of(const Problem& problem) {
    return problem.simulation_tapes([](const System& system) {
        return std::make_shared<const SimulationTapes>(*system.objective->simulation);
    });
}

bool awaits_states(const Problem& problem) {
    const Objective* objective = problem.system().objective.get();
    return objective != nullptr && objective->simulation && problem.data() && !problem.data()->has_states;
}

Problem with_states(const Problem& problem, std::span<const double> x, Slopes slopes, double tolerance) {
    const Simulation& simulation = *problem.system().objective->simulation;
    const Timetable timetable = timetable_of(problem);
    const std::size_t width = simulation.observed.size() * (1 + simulation.dynamic.size());
    std::vector<double> states(timetable.times.size() * width);
    const auto run =
        slopes == Slopes::none
            ? &run_passes<Dual<0>>
            : with_dual_for(simulation.dynamic.size(), []<class Real>(Real) { return &run_passes<Real>; });
    // NaN would only leave the rows out.
    const bool is_whole = run(problem, timetable, x, tolerance, simulation.observed, states);
    std::ranges::replace_if(
        states, [&](double cell) { return !is_whole || std::isnan(cell); }, HUGE_VAL);

    Data data = *problem.data();
    data.has_states = true;
    for (std::size_t table = 0; table < data.tables.size(); ++table) {
        const std::vector<kernel::u32>& stops = timetable.stops[table];
        for (std::size_t cell = 0; cell < simulation.added_cells() && simulation.tables[table].time >= 0;
             ++cell) {
            Column& column = data.tables[table].columns.emplace_back(Column{.is_shared = true});
            for (const kernel::u32 stop : stops) {
                column.own.push_back(cell >= width             ? x[simulation.dynamic[cell - width]]
                                     : stop == kernel::no_stop ? 0
                                                               : states[stop * width + cell]);
            }
        }
    }
    return problem.with_data(std::make_shared<const Data>(std::move(data)));
}

std::vector<std::vector<double>> rows_with_states(const Problem& problem, std::span<const double> x,
                                                  int table, std::vector<std::vector<double>> rows) {
    const Objective& objective = *problem.system().objective;
    const std::size_t cells = objective.sources[table].names.size();
    Data data{.tables = std::vector<DataTable>(objective.sources.size()), .fitted = data_of(problem)};
    DataTable& own = data.tables[table] = {std::vector<Column>(cells), rows.size()};
    const int time = objective.simulation->tables[table].time;
    const double start = objective.simulation->model.start_time;
    const auto is_drawn = [&](const std::vector<double>& row) { return row[time] >= start; };
    for (const std::vector<double>& row : rows) {
        for (std::size_t k = 0; k < cells; ++k)
            own.columns[k].own.push_back(is_drawn(row) && !std::isnan(row[k]) ? row[k] : 0);
        if (!is_drawn(row)) own.columns[time].own.back() = start;
    }
    const Problem simulated = with_states(problem.with_data(std::make_shared<const Data>(std::move(data))), x,
                                          Slopes::wanted, drawing_tolerance);
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (const Column& column : std::span(simulated.data()->tables[table].columns).subspan(cells))
            rows[row].push_back(is_drawn(rows[row]) ? column[row] : NAN);
    }
    return rows;
}

std::vector<double> time_course(const Problem& problem, std::span<const double> x,
                                std::span<const double> settings, std::span<const double> times) {
    const Simulation& simulation = *problem.system().objective->simulation;
    std::vector<double> elapsed(times.begin(), times.end());
    for (double& time : elapsed) time -= simulation.model.start_time;
    Timetable timetable{.unknowns = simulation.dynamic};
    const std::vector<kernel::u32> stops =
        timetable.add(simulation, *data_of(problem), 0, settings, elapsed, false);
    std::vector<int> all(simulation.model.unknowns.size());
    std::iota(all.begin(), all.end(), 0);
    const std::size_t stride = 1 + simulation.dynamic.size();
    std::vector<double> states(timetable.times.size() * all.size() * stride, NAN);
    run_passes<Dual<0>>(problem, timetable, x, drawing_tolerance, all, states);

    std::vector<NodeId> formulas;
    for (const Shown& shown : simulation.model.shown) formulas.push_back(shown.real);
    const Tape tape = make_tape(simulation.model.graph, formulas);
    Evaluator shown(tape);
    std::vector<double> inputs;
    for (const int unknown : simulation.dynamic) inputs.push_back(x[unknown]);
    const std::size_t width = simulation.settings();
    inputs.resize(inputs.size() + width + 1);
    std::ranges::copy(problem.parameter_values(), back_inserter(inputs));
    inputs.insert(inputs.end(), x.begin(), x.end());

    std::vector<double> course;
    std::vector<double> state(all.size());
    for (const std::size_t stop : stops) {
        std::ranges::copy(
            std::span(timetable.settings).subspan(simulation.forcings.empty() ? 0 : stop * width, width),
            inputs.begin() + std::ssize(simulation.dynamic));
        for (std::size_t i = 0; i < state.size(); ++i) state[i] = states[(stop * all.size() + i) * stride];
        course.insert(course.end(), state.begin(), state.begin() + simulation.states());
        std::ranges::copy(shown(state, inputs), back_inserter(course));
    }
    return course;
}

}  // namespace rootsweep
