#include "expr/cost.hpp"

namespace rootsweep {

double hidden_cost(const Tape& tape) {
    constexpr double special_cost = 100;
    constexpr double usual_turns = 120;
    double cost = 0;
    for (const Node& step : tape.steps) cost += step.op == Op::special ? special_cost : 0;
    for (const std::vector<NodeId>& loop : tape.loops) {
        for (const NodeId member : loop)
            cost += usual_turns * (tape.steps[member].op == Op::special ? special_cost : 1);
    }
    return cost;
}

}  // namespace rootsweep
