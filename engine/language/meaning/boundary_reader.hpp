#pragma once

#include "language/meaning/declarer.hpp"

namespace rootsweep::language {

/// Makes a boundary-value problem of a system that was read with an unknown for each state at a place. Its
/// methods throw Fault.
class BoundaryReader {
public:
    BoundaryReader(System& system, Declarer& declarer, const Program& program, const Source& source)
        : system_(system), declarer_(declarer), program_(program), source_(source) {}

    bool applies() const { return !program_.places().empty(); }
    /// After the last statement. Gives the formulas of the places and the ends, whose constants are yet to be
    /// folded.
    std::vector<NodeId*> expand_places();
    void finish();

private:
    struct Located {
        NodeId node = no_node;
        Span span;
    };

    Located expand(const Formula& formula);
    double value_in_text(NodeId formula) const;
    void choose_ends();
    NodeId share_of(const Located& place, const std::string& name);
    void separate_placed_states(BoundaryProblem& boundary);
    void sort_equations(BoundaryProblem& boundary);
    Span span_of_line(int line) const;

    System& system_;
    Declarer& declarer_;
    const Program& program_;
    const Source& source_;
    std::map<std::string_view, Located> places_;
    Located left_;
    Located right_;
    std::vector<bool> has_rate_;
};

}  // namespace rootsweep::language
