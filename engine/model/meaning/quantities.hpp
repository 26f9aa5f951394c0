#pragma once

#include "model/meaning/expander.hpp"
#include "model/syntax/program.hpp"

namespace rootsweep::language {

/// Gives a system its unknowns and parameters, from the declarations, the options and the names that are
/// merely used. Its methods throw Fault.
class Quantities {
public:
    /// Declares all that the program declares.
    Quantities(Program& program, const ReadOptions& options, Source& source, System& system);

    Expander& expander() { return expander_; }
    Names& names() { return names_; }
    Span span_of_unknown(int position) const { return unknown_spans_[position]; }

    /// Calls `body` for each turn of the statement's loops, or once when it has none.
    void repeat(const Statement& statement, const std::function<void(const Bindings&)>& body);
    /// The names that a target such as u[1..3] stands for.
    std::vector<std::string> names_of(const Target& target, const Bindings& bindings);

    /// Call it after the last expansion. It refuses options that matched no name.
    void check_options();

private:
    /// One --set, --fix or --free.
    struct Change {
        std::string option;  ///< As typed, for messages.
        std::string name;
        std::string value;
        bool is_used = false;
    };
    using Changes = std::map<std::string, Change>;

    static Changes read_changes(std::string_view flag, const std::vector<std::string>& texts);
    static Change* take(Changes& changes, const std::string& name);

    void add_elements(const Statement& statement, const Clause& clause, const Bindings& bindings);
    Value add_undeclared(const std::string& name, Span span);
    void add_parameter(Element& element);
    void add_unknown(Element& element);

    Value constant(const Syntax& root, const Bindings& bindings);
    Value value_of(const Change& change);
    std::optional<Value> starting_value(const Element& element);
    std::vector<Range> ranges_of(const Element& element);
    Number number_of(NodeId node, Span span);

    Program& program_;
    Source& source_;
    System& system_;
    bool all_complex_;
    Changes set_;
    Changes fix_;
    Changes free_;
    Names names_;
    Expander expander_;
    bool wants_constants_ = true;
    std::vector<NodeId> parameter_values_;
    std::vector<Span> unknown_spans_;
};

}  // namespace rootsweep::language
