#pragma once

#include "language/meaning/declarer.hpp"
#include "model/objective.hpp"

namespace rootsweep::language {

/// Gathers the lines that ask for minima. While a text is read, its columns are parameters and its residuals
/// are equations, so that every check of a system covers them. `finish` then takes both out of the system.
/// Its methods throw Fault.
class ObjectiveReader {
public:
    ObjectiveReader(System& system, Declarer& declarer, Source& source)
        : system_(system), declarer_(declarer), source_(source) {}

    /// A `fit`, `loglik`, `minimize` or `maximize` line.
    void add(const Statement& statement, const Bindings& bindings, const std::string& label);
    /// Refuses `data` lines that nothing fits.
    void check(const Program& program) const;
    bool is_empty() const { return equations_.empty(); }
    /// Those of its lines that may hold unknowns.
    std::vector<NodeId*> formulas();
    void finish(const Program& program);

private:
    struct Place {
        int table = no_table;
        int position = 0;  ///< Among the table's columns, or else among the parameters that stay.
    };

    void add_equation(NodeId residual, const std::string& text, Span span);
    void add_fit(const Statement& statement, const Bindings& bindings, const std::string& label);
    void add_loglik(const Statement& statement, const Bindings& bindings, const std::string& label);
    void check_likelihood() const;
    void add_sums(NodeId formula);
    void settle_shared(const Program& program);
    void take_out_columns(const Program& program);
    int table_of(std::vector<NodeId> nodes, Span span) const;
    NodeId moved(NodeId node);
    NodeId without_data(NodeId node, std::string_view what);
    void add_condition(NodeId condition, Formulation& formulation);

    System& system_;
    Declarer& declarer_;
    Source& source_;
    Objective objective_;
    std::vector<std::size_t> equations_;  // The positions of those that stand for its lines.
    std::vector<Span> spans_;
    std::vector<Place> places_;  // By parameter.
};

}  // namespace rootsweep::language
