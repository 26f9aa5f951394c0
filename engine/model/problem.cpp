#include "model/problem.hpp"

#include <algorithm>
#include <mutex>

#include "model/objective.hpp"

namespace rootsweep {

struct Problem::Derived {
    std::mutex mutex;
    std::optional<Problem> least_squares;
    std::shared_ptr<const SimulationTapes> simulation_tapes;
};

Problem::Problem(System system) {
    Shared shared{.system = std::move(system), .derived = std::make_shared<Derived>()};
    Graph& graph = shared.system.graph;

    std::vector<NodeId> outputs;
    for (const Equation& equation : shared.system.equations) outputs.push_back(equation.residual);
    std::vector<NodeId> unknowns(shared.system.unknowns.size());
    for (int position = 0; position < std::ssize(unknowns); ++position)
        unknowns[position] = graph.unknown(position);

    shared.jacobian = rootsweep::jacobian(graph, outputs, unknowns);
    shared.residuals = make_tape(graph, outputs);
    for (const JacobianEntry& entry : shared.jacobian) outputs.push_back(entry.node);
    shared.linearization = make_tape(graph, outputs);
    shared.conditions = make_tape(graph, shared.system.conditions);
    outputs.clear();
    for (const Shown& shown : shared.system.shown)
        outputs.insert(outputs.end(), {shown.real, shown.imaginary});
    std::erase(outputs, no_node);
    shared.shown = make_tape(graph, outputs);
    outputs.clear();
    for (const Constant& constant : shared.system.constants) outputs.push_back(constant.value);
    shared.constants = make_tape(graph, outputs);

    std::vector<Number> values;
    for (const Parameter& parameter : shared.system.parameters) values.push_back(parameter.value);
    set_parameters(std::move(values));
    shared_ = std::make_shared<const Shared>(std::move(shared));
}

Problem Problem::with_parameters(std::vector<Number> values) const {
    Problem other = *this;
    other.set_parameters(std::move(values));
    return other;
}

template <class Change>
Problem Problem::with_system_changed(const Change& change) const {
    Shared shared = *shared_;
    shared.derived = std::make_shared<Derived>();
    change(shared.system);
    Problem other = *this;
    other.shared_ = std::make_shared<const Shared>(std::move(shared));
    return other;
}

Problem Problem::with_ranges(std::span<const Range> ranges) const {
    if (std::ranges::equal(ranges, this->ranges())) return *this;
    return with_system_changed([&](System& system) {
        for (std::size_t i = 0; i < ranges.size(); ++i) system.unknowns[i].range = ranges[i];
    });
}

Problem Problem::without_guesses() const {
    return with_system_changed([](System& system) {
        for (Unknown& unknown : system.unknowns) unknown.guess.reset();
        std::erase_if(system.dependents,
                      [](const Dependent& one) { return one.kind == Dependent::Kind::guess; });
    });
}

std::vector<Range> Problem::ranges() const {
    std::vector<Range> ranges;
    ranges.reserve(system().unknowns.size());
    for (const Unknown& unknown : system().unknowns) ranges.push_back(unknown.range);
    return ranges;
}

Problem Problem::with_data(std::shared_ptr<const Data> data) const {
    Problem other = *this;
    other.data_ = std::move(data);
    return other;
}

Problem Problem::least_squares() const {
    Derived& derived = *shared_->derived;
    const std::scoped_lock lock(derived.mutex);
    if (!derived.least_squares) derived.least_squares.emplace(as_least_squares(system()));
    return derived.least_squares->with_parameters(parameters_);
}

const SimulationTapes& Problem::simulation_tapes(MakeTapes make) const {
    Derived& derived = *shared_->derived;
    const std::scoped_lock lock(derived.mutex);
    if (!derived.simulation_tapes) derived.simulation_tapes = make(system());
    return *derived.simulation_tapes;
}

void Problem::set_parameters(std::vector<Number> values) {
    parameters_ = std::move(values);
    parameter_values_.clear();
    for (const Number& parameter : parameters_) parameter_values_.push_back(parameter.value);
}

}  // namespace rootsweep
