#pragma once

#include <string>

#include "codegen/shifted_elimination.hpp"
#include "model/simulation.hpp"

namespace rootsweep {

/// A simulation's model in the form that is quickest to evaluate, for generated code and for the host.
struct LoweredSimulation {
    explicit LoweredSimulation(const Simulation& simulation);

    Lowered lowered;
    Tape start;  ///< Like the uniforms, it is a function of the model's parameters.
    std::vector<int> masses;
    ShiftedElimination elimination;
};

/// One number that a row adds to an expansion in the unknowns and the observed states.
struct RowTerm {
    int output = 0;  ///< Of the summand's `Sum::descent`.
    int i = -1;      ///< Absent for the value.
    int j = -1;      ///< Absent for a slope too.
    int inner = -1;  ///< Its place in an expansion in the inner unknowns, if it has one.
};

/// Those that are not always zero.
std::vector<RowTerm> row_terms(const Simulation& simulation, const Summand& part, const Graph& graph);

/// Whether a power or a root may meet a state that is zero.
bool has_roots(const Graph& graph);

/// The nodes of the fit's graph that `simulation_text` needs lowered.
std::vector<NodeId> simulation_outputs(const Simulation& simulation);

/// The structs `Equations`, `Rates` and `Lines` for kernel/minima/simulated_model.hpp. `outputs` are the
/// above, as nodes of `rows`.
std::string simulation_text(const Problem& problem, const LoweredSimulation& model, const Graph& rows,
                            std::span<const NodeId> outputs);

/// About how many arithmetic operations one step of the integrator takes.
double step_cost(const Simulation& simulation);

}  // namespace rootsweep
