#pragma once

#include "language/meaning/declarer.hpp"
#include "model/objective.hpp"

namespace rootsweep::language {

/// While a text is read, its columns of data are parameters, and in the end so are the states of a model that
/// it fits. This takes both out of the system, and makes them the inputs of a row. Several tables may have a
/// column of one name. Its methods throw Fault.
class Columns {
public:
    Columns(System& system, Declarer& declarer, Objective& objective)
        : system_(system), declarer_(declarer), objective_(objective) {}

    /// Gives the objective its sources. The last `states` parameters are states.
    void take_out(const Program& program, const Source& source, int states);
    /// A formula that uses a state needs these columns too.
    void require_for_states(std::vector<int> parameters) { for_states_ = std::move(parameters); }

    bool is_column(int parameter) const { return !places_[parameter].in_tables.empty(); }
    const std::string& name_of(int parameter) const { return names_[parameter]; }
    /// Whether it is a number of a forcing's straight line.
    bool is_of_forcing(int parameter) const { return places_[parameter].forcing != nullptr; }
    /// Negative for what is no state.
    int state_of(int parameter) const { return places_[parameter].state; }
    bool uses_state(std::vector<NodeId> nodes) const;
    /// Negative if the table lacks that column.
    int position_in(int table, int parameter) const;

    /// Those that have all the columns that the formulas use. Just `no_table` if they use none.
    std::vector<int> tables_of(std::vector<NodeId> nodes, Span span) const;
    bool uses_data(NodeId node, Span span = {}) const { return tables_of({node}, span).front() != no_table; }
    /// The same expression, with its columns, states and parameters in their final places.
    NodeId moved(NodeId node, int table = no_table);

private:
    struct Place {
        std::map<int, int> in_tables;  ///< The position in each that has it.
        const Declarer::ForcingLine* forcing = nullptr;
        int state = -1;
        int position = 0;  ///< Among the parameters that stay.
    };

    System& system_;
    Declarer& declarer_;
    Objective& objective_;
    std::vector<Place> places_;  // By parameter.
    std::vector<std::string> names_;
    std::vector<int> for_states_;
};

}  // namespace rootsweep::language
