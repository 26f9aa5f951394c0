#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "expr/graph.hpp"

namespace rootsweep {

/// The body of one generated function. It computes each node when it is first asked for, and no sooner,
/// which keeps few values in registers. Unknowns are `x[i]` and uniforms `p[k]`: no name of the user's
/// appears.
class Statements {
public:
    /// `outputs` are all that will be asked for; a sine and a cosine that both serve them are computed
    /// together.
    Statements(const Graph& graph, const std::vector<NodeId>& outputs);

    /// Adds the statements that the node still needs, and returns its spelling.
    std::string value(NodeId id);
    /// From here on, 1/sqrt(a) is one call of kernel/reciprocal_root.hpp.
    void take_reciprocal_roots() { takes_reciprocal_roots_ = true; }
    /// From here on, sines and cosines are those of kernel/called_sincos.hpp if there are many.
    void call_many_sines();
    void add(std::string_view line);
    const std::string& text() const { return text_; }

private:
    std::string spelling(NodeId id) const;
    void define(NodeId id);
    void define_special(NodeId id);
    void define_integrals(NodeId first);

    const Graph& graph_;
    std::vector<bool> defined_;
    std::unordered_map<NodeId, std::pair<NodeId, NodeId>> sine_and_cosine_;
    std::map<std::array<NodeId, 4>, std::array<std::optional<NodeId>, 2>> parts_;  // Of special functions.
    std::vector<NodeId> integrals_;
    bool takes_reciprocal_roots_ = false;
    std::string_view sincos_ = "sincos";
    std::string text_;
};

}  // namespace rootsweep
