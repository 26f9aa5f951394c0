#include "language/meaning/forcings.hpp"

#include <algorithm>

#include "expr/rebuild.hpp"
#include "model/events.hpp"

namespace rootsweep::language {

void refuse_forced_events(const ForcingLines& lines, const Graph& graph,
                          const std::vector<TimeEvent>& events) {
    std::vector<NodeId> conditions(events.size());
    std::ranges::transform(events, conditions.begin(), &TimeEvent::condition);
    const std::vector<NodeId> used = graph.reachable(conditions);
    for (const Declarer::ForcingLine& forcing : lines) {
        const auto is_level = [&](NodeId id) { return graph[id] == Node{Op::parameter, forcing.level}; };
        if (forcing.reading.kind != Forcing::Kind::first && std::ranges::any_of(used, is_level))
            fail(forcing.span, "{} cannot set off an event. Put the choice into a rate, as in {} > 1 ? a : b",
                 forcing.name, forcing.name);
    }
}

void put_in_forcings(const ForcingLines& lines, const Term& elapsed, Graph& graph, System& model,
                     std::vector<std::pair<NodeId, NodeId>>& steady_changes) {
    std::vector<NodeId*> formulas = event_nodes(model);
    for (Equation& equation : model.equations) formulas.push_back(&equation.residual);
    for (Shown& shown : model.shown) formulas.push_back(&shown.real);
    for (const Declarer::ForcingLine& forcing : lines) {
        if (forcing.reading.kind == Forcing::Kind::first) continue;
        const Term level(graph, graph.parameter(forcing.level));
        const Term slope(graph, graph.parameter(forcing.level + 1));
        const auto change = std::ranges::find(steady_changes, graph.parameter(forcing.column),
                                              &std::pair<NodeId, NodeId>::first);
        if (change != steady_changes.end()) steady_changes.push_back({level.id(), change->second});
        if (forcing.reading.kind == Forcing::Kind::steps) continue;
        steady_changes.emplace_back(slope.id(), graph.number(0));
        const NodeId line = (level + slope * elapsed).id();
        rebuild(graph, formulas,
                [&](NodeId id, const Node& /*node*/) { return id == level.id() ? line : no_node; });
    }
}

std::vector<Forcing> placed_forcings(const ForcingLines& lines, const Columns& columns, std::ptrdiff_t tables,
                                     int time, const std::vector<int>& model_columns) {
    std::vector<Forcing> all;
    for (const Declarer::ForcingLine& line : lines) {
        Forcing& forcing =
            all.emplace_back(Forcing{line.name, std::string(line.reading.column), *line.reading.kind});
        for (int table = 0; table < tables; ++table) {
            Forcing::Table places{table, columns.position_in(table, time),
                                  columns.position_in(table, line.column)};
            for (const int column : model_columns)
                places.columns.push_back(columns.position_in(table, column));
            if (places.time >= 0 && places.value >= 0) forcing.tables.push_back(std::move(places));
        }
        if (forcing.tables.empty())
            fail(line.span, "the 'data' line of '{}' has no column for the time. List it there too",
                 forcing.column);
    }
    return all;
}

}  // namespace rootsweep::language
