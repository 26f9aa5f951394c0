#include "language/meaning/columns.hpp"

#include <algorithm>
#include <numeric>

#include "expr/rebuild.hpp"
#include "expr/term.hpp"

namespace rootsweep::language {

void Columns::take_out(const Program& program, const Source& source, int states) {
    places_.resize(system_.parameters.size());
    for (const Statement& statement : program.statements()) {
        if (statement.kind != Statement::Kind::data) continue;
        if (!statement.by.empty() && objective_.grouped() != nullptr)
            fail(statement.span, "only one 'data' line may have 'by'. The others' columns serve every fit");
        DataSource line{.path = statement.path,
                        .by = statement.by,
                        .line = source.line_of(statement.span),
                        .by_number = statement.by_number,
                        .omitted = statement.omitted,
                        .rows = statement.rows};
        for (std::size_t at = 0; const Target& target : statement.clauses.front().targets) {
            const Value column = declarer_.names().find(std::string(target.name.text))->value;
            for (const NodeId part : {column.re, column.im}) {
                if (part == no_node) continue;
                const int parameter = system_.graph[part].immediate;
                places_[parameter].in_tables[static_cast<int>(objective_.sources.size())] =
                    static_cast<int>(line.names.size());
                line.names.push_back(system_.parameters[parameter].name);
                line.titles.push_back(column.is_complex() ? line.names.back() : statement.titles[at]);
                line.numbers.push_back(statement.numbers[at]);
            }
            ++at;
        }
        objective_.sources.push_back(std::move(line));
    }
    std::vector<DataSource> named = objective_.sources;
    std::erase_if(named, [](const DataSource& line) { return line.path.empty(); });
    const auto all =
        named.size() > 1 ? std::make_shared<const std::vector<DataSource>>(std::move(named)) : nullptr;
    for (DataSource& line : objective_.sources) line.dated_with = all;
    for (const Declarer::ForcingLine& forcing : declarer_.forcings())
        places_[forcing.level].forcing = places_[forcing.level + 1].forcing = &forcing;
    std::vector<Parameter> kept;
    const int first_state = static_cast<int>(places_.size()) - states;
    for (int at = 0; at < std::ssize(places_); ++at) {
        names_.push_back(system_.parameters[at].name);
        if (at >= first_state) places_[at].state = at - first_state;
        if (is_column(at) || is_of_forcing(at) || at >= first_state ||
            system_.graph.parameter(at) == declarer_.sum_mark())
            continue;
        places_[at].position = static_cast<int>(kept.size());
        kept.push_back(system_.parameters[at]);
    }
    system_.parameters = std::move(kept);
}

bool Columns::uses_state(std::vector<NodeId> nodes) const {
    const std::vector<char> is_used =
        leaves_used(system_.graph, std::move(nodes), Op::parameter, places_.size());
    for (int at = 0; at < std::ssize(places_); ++at) {
        if (is_used[at] != 0 && state_of(at) >= 0) return true;
    }
    return false;
}

int Columns::position_in(int table, int parameter) const {
    const auto found = places_[parameter].in_tables.find(table);
    return found == places_[parameter].in_tables.end() ? -1 : found->second;
}

std::vector<int> Columns::tables_of(std::vector<NodeId> nodes, Span span) const {
    const std::vector<char> is_used = leaves_used(system_.graph, nodes, Op::parameter, places_.size());
    if (declarer_.sum_mark() != no_node && is_used[system_.graph[declarer_.sum_mark()].immediate] != 0)
        fail(span,
             "a sum over the rows of data stands only in 'minimize' or 'maximize', and not in another sum. "
             "'fit' and 'loglik' add up their rows by themselves");
    std::vector<int> tables;
    const auto require = [&](int column, bool is_for_model) {
        const std::map<int, int>& holders = places_[column].in_tables;
        if (tables.empty())
            return void(
                std::ranges::transform(holders, back_inserter(tables), &std::pair<const int, int>::first));
        const int line = objective_.sources[tables.front()].line;
        std::erase_if(tables, [&](int table) { return !holders.contains(table); });
        if (!tables.empty()) return;
        if (is_for_model)
            fail(span, "the model needs the column '{}', which the data of line {} lack. List it there too",
                 names_[column], line);
        fail(span,
             "the columns of lines {} and {} are used together, but their rows differ. List them in one "
             "'data' "
             "line",
             line, objective_.sources[holders.begin()->first].line);
    };
    for (int at = 0; at < std::ssize(places_); ++at) {
        if (is_used[at] != 0 && is_column(at)) require(at, false);
        if (const Declarer::ForcingLine* forcing = places_[at].forcing;
            is_used[at] != 0 && forcing != nullptr)
            fail(forcing->span,
                 "{} can drive the rates and the initial values. In a 'fit' line or a condition, write '{}' "
                 "for the row's own value",
                 forcing->name, forcing->reading.column);
    }
    if (!uses_state(std::move(nodes))) return tables.empty() ? std::vector{no_table} : tables;
    for (const int column : for_states_) require(column, true);
    return tables;
}

NodeId Columns::moved(NodeId node, int table) {
    Graph& graph = system_.graph;
    const int unknowns = objective_.unknowns;
    // Of the nodes as they were.
    std::vector<bool> has_data(graph.size());
    std::vector<bool> has_state(graph.size());
    rebuild(graph, std::array{&node}, [&](NodeId id, const Node& copy) {
        const Node old = graph[id];
        if (old.op == Op::parameter) {
            has_state[id] = state_of(old.immediate) >= 0;
            has_data[id] = has_state[id] || is_column(old.immediate);
            if (!has_data[id]) return graph.parameter(places_[old.immediate].position);
            const auto cells = static_cast<int>(objective_.sources[table].names.size());
            return graph.unknown(unknowns + (has_state[id] ? cells + state_of(old.immediate)
                                                           : position_in(table, old.immediate)));
        }
        for (const NodeId argument : old.args) {
            if (argument == no_node) continue;
            has_data[id] = has_data[id] || has_data[argument];
            has_state[id] = has_state[id] || has_state[argument];
        }
        // A dose or a time of zero makes (x/K)^n zero whatever K and n are, but the power rule undefined.
        const bool is_root_of_data = (old.op == Op::pow || old.op == Op::sqrt) && has_data[old.args[0]];
        if (!is_root_of_data || !(graph.depends_on_unknowns(id) || has_state[id])) return no_node;
        const Term zero(graph, graph.number(0));
        const Term root(graph, graph.add(copy));
        return select(apply(Op::equal, root, zero), zero, root).id();
    });
    return node;
}

}  // namespace rootsweep::language
