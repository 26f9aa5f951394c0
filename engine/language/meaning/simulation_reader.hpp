#pragma once

#include <set>
#include "language/meaning/columns.hpp"
#include "model/simulation.hpp"

namespace rootsweep::language {

/// Takes the model in time out of a text that fits it. Its states are read as unknowns, like those of any
/// model, and here they cease to be. Call the methods in their order. They throw Fault.
class SimulationReader {
public:
    SimulationReader(System& system, Declarer& declarer, Source& source, Objective& objective,
                     Columns& columns)
        : system_(system), declarer_(declarer), source_(source), objective_(objective), columns_(columns) {}

    void add_steady_start(const Statement& statement);
    /// Those of that line.
    std::vector<NodeId*> formulas();
    std::vector<NodeId> steady_values();

    /// Leaves the system its true unknowns, and the states as its last parameters. `others` are the formulas
    /// that it does not hold. `lines` are the positions of the equations that stand for the objective's
    /// lines.
    void separate(const Program& program, std::vector<NodeId*> others, std::vector<std::size_t>& lines);
    int states() const { return static_cast<int>(model_.unknowns.size()); }
    /// Once the columns are known.
    void find_columns();
    /// A line of this table uses a state.
    void note_use(int table) { used_tables_.insert(table); }
    /// Once the lines are in their places.
    std::shared_ptr<Simulation> simulation();

private:
    std::vector<std::size_t> drop_constants(const std::vector<std::size_t>& lines);
    void add_steady_state(NodeId settles, NodeId& first_time);
    void check_columns();
    std::vector<int> doubtful_columns() const;
    Tape balances_in(int table);
    std::vector<char> parameters_used(const std::vector<NodeId*>& formulas) const;

    System& system_;
    Declarer& declarer_;
    Source& source_;
    Objective& objective_;
    Columns& columns_;
    System model_;  // Its nodes are those of the system's graph until the end.
    Span span_;     // Of the first rate.
    int parameter_count_ = 0;
    int time_ = -1;
    std::vector<int> model_columns_;
    std::set<int> used_tables_;

    std::optional<Span> steady_;
    NodeId steady_condition_ = no_node;
    std::vector<std::pair<NodeId, NodeId>> steady_changes_;  // A name, and its value until the start.
};

}  // namespace rootsweep::language
