#pragma once

#include "language/meaning/expander.hpp"
#include "language/meaning/overrides.hpp"
#include "language/syntax/program.hpp"

namespace rootsweep::language {

/// Gives a system its unknowns and parameters, from the declarations, the options and the names that are
/// merely used. Its methods throw Fault.
class Declarer {
public:
    /// Declares all that the program declares.
    Declarer(Program& program, const ReadOptions& options, Source& source, System& system);

    Expander& expander() { return expander_; }
    Names& names() { return names_; }
    Overrides& overrides() { return overrides_; }
    Value value_of(const Override& change);
    /// Some columns will come as arrays, and may turn out to be complex.
    bool awaits_arrays() const;
    /// A parameter that no name stands for. `sum(E)` over the rows of data is read as its product with E.
    NodeId sum_mark() const { return sum_mark_; }
    /// A column that is read as a function of the time: a straight line, whose two numbers are parameters.
    /// Its name stands for the first, until the time is known.
    struct ForcingLine {
        std::string name;
        ColumnReading reading;
        Span span;
        int column = 0;  ///< Its parameter.
        int level = 0;   ///< The slope is the next parameter.
    };
    const std::vector<ForcingLine>& forcings() const { return forcings_; }
    /// Whether the text says with u(row) that this parameter's column tells experiments apart.
    bool is_read_by_row(int parameter) const { return std::ranges::count(read_by_row_, parameter) > 0; }
    /// How many of the first unknowns the `shared` lines name.
    int shared() const { return shared_; }
    int most_unknowns() const { return most_unknowns_; }
    /// Of equations, and of parameters, conditions and shown quantities.
    int most_equations() const { return most_equations_; }
    /// The unknowns that `var` lines declare come first.
    int declared_unknowns() const { return declared_unknowns_; }
    /// For the first unknown beyond the limit.
    [[noreturn]] void refuse_unknown(const std::string& name);

private:
    void add_elements(const Statement& statement, const Clause& clause, const Bindings& bindings);
    void allow_for_size();
    Value add_undeclared(const std::string& name, Span span);
    Value add_placed(const std::string& name, Span span);
    Value add_reading(const std::string& name, const ColumnReading& reading, Span span);
    void add_time(const Statement& statement);
    void take_column_for_time();
    void add_parameter(Element& element);
    void add_unknown(Element& element);
    void add_shared(const Statement& statement);
    std::optional<Value> sum_over_rows(Value term);

    Value formula_of(const Override& change);
    Value settled(Value formula, Span span);
    std::optional<Value> starting_formula(const Element& element);
    /// `ends` receives the formulas of each range's two ends.
    std::vector<Range> ranges_of(const Element& element, bool is_complex, std::vector<NodeId>& ends);
    void keep_if_dependent(Dependent dependent);
    Number number_of(NodeId node, Span span);

    Program& program_;
    Source& source_;
    System& system_;
    const ReadOptions& options_;
    Overrides overrides_;
    Names names_;
    Expander expander_;
    int most_unknowns_ = 0;
    int shared_ = 0;
    NodeId sum_mark_ = no_node;
    int most_equations_ = 0;
    int declared_unknowns_ = 0;
    bool wants_constants_ = true;
    std::vector<NodeId> parameter_values_;
    std::vector<ForcingLine> forcings_;
    std::vector<int> read_by_row_;
};

}  // namespace rootsweep::language
