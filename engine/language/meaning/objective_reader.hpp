#pragma once

#include "language/meaning/simulation_reader.hpp"

namespace rootsweep::language {

/// Gathers the lines that ask for minima. While a text is read, its columns are parameters and its residuals
/// are equations, so that every check of a system covers them. `finish` then takes both out of the system.
/// Its methods throw Fault.
class ObjectiveReader {
public:
    ObjectiveReader(System& system, Declarer& declarer, Source& source)
        : system_(system),
          declarer_(declarer),
          source_(source),
          columns_(system, declarer, objective_),
          model_(system, declarer, source, objective_, columns_) {}

    /// A `fit`, `loglik`, `minimize` or `maximize` line.
    void add(const Statement& statement, const Bindings& bindings, const std::string& label);
    SimulationReader& model() { return model_; }
    /// Refuses `data` lines that nothing fits.
    void check(const Program& program) const;
    bool is_empty() const { return equations_.empty(); }
    /// Those of its lines that may hold unknowns.
    std::vector<NodeId*> formulas();
    void finish(const Program& program);

private:
    void add_equation(NodeId residual, const std::string& text, Span span);
    void add_fit(const Statement& statement, const Bindings& bindings, const std::string& label);
    void add_loglik(const Statement& statement, const Bindings& bindings, const std::string& label);
    void check_likelihood() const;
    void add_sums(NodeId formula);
    void check_shared(const Program& program);
    bool has_rates() const;
    void place_lines();
    NodeId without_data(NodeId node, std::string_view what);
    void add_condition(NodeId condition, Formulation& formulation);

    System& system_;
    Declarer& declarer_;
    Source& source_;
    Objective objective_;
    std::vector<std::size_t> equations_;  // The positions of those that stand for its lines.
    std::vector<Span> spans_;
    Columns columns_;
    SimulationReader model_;
};

}  // namespace rootsweep::language
