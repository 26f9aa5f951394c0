#pragma once

#include "model/objective.hpp"

// A fit whose lines use the states of a model in time. A simulation gives each row further cells: the
// observed states, their slopes by the dynamic unknowns, and the values that those had. In the objective's
// own lines a state is the tangent that these describe, so all its sums and curves hold at the point that was
// simulated.

namespace rootsweep {

/// A column that drives a model as a function of the time.
struct Forcing {
    enum class Kind {
        linear,
        steps,  ///< Each value holds until the next row.
        first,  ///< The value at the start holds throughout.
    };
    /// The positions in a table that has it. Those of the model's `columns` are negative where it lacks them.
    struct Table {
        int table = 0;
        int time = 0;
        int value = 0;
        std::vector<int> columns;
    };

    std::string name;  ///< As in "u(t)".
    std::string column;
    Kind kind = Kind::linear;
    std::vector<Table> tables;
};

struct Simulation {
    /// Where a table has what the model needs.
    struct Table {
        int time = -1;  ///< Negative if none of its lines uses a state.
        std::vector<int> columns;
        /// Its outputs are differences of like sizes, from which an unknown with no range gets its starts.
        /// The inputs are the unknowns, the cells and then all states.
        Tape balances;
    };

    /// Its unknowns are the states, and then the clock if it has one. Equation i belongs to unknown i. Its
    /// parameters are the dynamic unknowns, the settings, whether it is on its way to the steady state that
    /// it starts from, and the text's parameters. What it shows changes with the time, and has all the
    /// unknowns after those. The clock, and the times of a timetable, count from its `start_time`.
    System model;
    bool has_clock = false;
    bool starts_steady = false;
    std::string time_name;
    std::vector<int> dynamic;  ///< The unknowns that the model uses, ascending.
    std::vector<std::string>
        columns;             ///< Those that it uses. Rows that differ in one are separate experiments.
    int steady_columns = 0;  ///< The steady state depends on no more than these first ones.
    /// Of the columns, those that the rates or the events compute with, and that may be meant as forcings.
    std::vector<int> doubtful_columns;
    std::vector<Forcing> forcings;
    std::vector<NodeId> parameters;  ///< In the fit's graph.
    std::vector<Table> tables;

    std::vector<int> observed;  ///< The states that the lines use.
    std::vector<int> inner;     ///< The unknowns that neither the model nor a condition uses.
    /// The objective with the observed states as further unknowns.
    Objective by_states;

    int states() const { return static_cast<int>(model.unknowns.size()) - (has_clock ? 1 : 0); }
    /// The columns, and then for each forcing its straight line's value at the start and its slope.
    std::size_t settings() const { return columns.size() + 2 * forcings.size(); }
    /// How many cells a simulation adds to a row.
    std::size_t added_cells() const { return observed.size() * (1 + dynamic.size()) + dynamic.size(); }
};

/// As `differentiate`, for lines in which all the states follow the cells of a row. It completes the
/// simulation from `observed` on, and gives it to the objective.
void differentiate_simulated(Objective& objective, std::shared_ptr<Simulation> simulation,
                             const Formulation& formulation, Graph& graph);

/// The rates, the initial values and the events.
std::vector<NodeId*> model_formulas(System& model);

/// Whether one kernel serves both.
bool same_model(const Simulation& one, const Simulation& other);

/// Moves the factors that hold no state together, so that they are multiplied once and not at each step.
void gather_constant_factors(System& model);

}  // namespace rootsweep
