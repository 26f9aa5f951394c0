#pragma once

#include <functional>
#include <map>

#include "language/meaning/declarer.hpp"

namespace rootsweep::language {

/// Gives a system the initial values, events and reactions of a model in time. Its methods throw Fault.
class ModelReader {
public:
    /// Both sides of `x = ...`.
    struct Assignment {
        std::optional<int> unknown;  ///< Its position. Absent when an option has fixed it.
        Value value;
    };
    /// Expands a clause. The last argument is what only an unknown has, for the message.
    using Assign = std::function<Assignment(const Clause&, const Bindings&, std::string_view)>;

    ModelReader(System& system, Declarer& declarer, Source& source, Assign assign)
        : system_(system), declarer_(declarer), source_(source), assign_(std::move(assign)) {}

    /// Before the first statement: takes it from the `time` line, and from the initial values.
    void read_start_time(const Program& program);
    void add_initial_value(const Clause& clause, const Bindings& bindings);
    void add_event(const Statement& statement, const Bindings& bindings);
    void add_reaction(const Statement& statement, const Bindings& bindings);

    /// After the last statement: adds the rates of the species, and of what changes only at events or never.
    void add_rates();
    /// Once the conserved quantities are known.
    void check_totals() const;

private:
    struct Rate {
        Value value;
        Span span;  ///< Of the species, in its first reaction.
    };

    void add_rate(int unknown, Value value, Span span);
    void hold_still(std::vector<bool>& has_rate);
    void start_other_species_at_zero();
    void check_initial_values(const std::vector<bool>& has_rate) const;

    System& system_;
    Declarer& declarer_;
    Source& source_;
    Assign assign_;
    std::map<int, Rate> species_;
    std::map<int, const Clause*> initial_values_;
    std::vector<Span> events_;
};

}  // namespace rootsweep::language
