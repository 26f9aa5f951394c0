#include "language/meaning/objective_reader.hpp"

#include <algorithm>
#include <utility>

#include "expr/term.hpp"
#include "model/limits.hpp"

namespace rootsweep::language {

using Kind = Statement::Kind;

void ObjectiveReader::add_equation(NodeId residual, const std::string& text, Span span) {
    if (std::ssize(system_.equations) >= limits::equations)
        fail(span, "there are more than {} lines. Read the values with 'data'",
             fmt::group_digits(limits::equations));
    equations_.push_back(system_.equations.size());
    spans_.push_back(span);
    system_.equations.push_back({.residual = residual, .text = text, .line = source_.line_of(span)});
}

void ObjectiveReader::add(const Statement& statement, const Bindings& bindings, const std::string& label) {
    const Clause& clause = statement.clauses.front();
    if (!is_empty() && !(objective_.is_fit() && statement.kind == Kind::fit)) {
        fail(clause.span,
             "line {} already says what to look for. A text has 'fit' lines, or one number to minimize or "
             "maximize",
             system_.equations[equations_.front()].line);
    }
    if (statement.kind == Kind::fit) return add_fit(statement, bindings, label);
    const bool is_minimum = statement.kind == Kind::minimize;
    const Value value = declarer_.expander().expand(*clause.values[0].root, bindings);
    if (value.is_complex())
        fail(clause.span, "complex values have no order. Take re(), im() or abs() of this");
    objective_.kind = is_minimum ? Objective::Kind::minimize : Objective::Kind::maximize;
    add_equation(value.re, (is_minimum ? "minimize " : "maximize ") + clause.values[0].text, clause.span);
}

void ObjectiveReader::add_fit(const Statement& statement, const Bindings& bindings,
                              const std::string& label) {
    Expander& expander = declarer_.expander();
    const Clause& clause = statement.clauses.front();
    const auto size_in = [&](const Formula& formula) {
        if (formula.root == nullptr) return no_node;
        const Value size = expander.expand(*formula.root, bindings);
        if (size.is_complex() || system_.graph.depends_on_unknowns(size.re))
            fail(formula.root->span, "this size must be real, and hold no unknown. Use a column or a number");
        if (system_.graph.is_constant(size.re) && !(Number::of(system_.graph, size.re).value > 0))
            fail(formula.root->span, "this size must be above zero");
        return size.re;
    };
    Value left = expander.expand(*clause.values[0].root, bindings);
    Value right = expander.expand(*clause.values[1].root, bindings);
    FitLine line{.left_text = clause.values[0].text,
                 .right_text = clause.values[1].text,
                 .sigma = size_in(clause.values[2]),
                 .threshold = size_in(clause.values[3]),
                 .line = source_.line_of(clause.span)};
    line.loss = statement.is_poisson        ? Loss::poisson
                : line.threshold != no_node ? Loss::huber
                                            : Loss::squares;
    line.text = "fit " + line.left_text + " = " + line.right_text +
                (line.sigma != no_node ? " sigma " + clause.values[2].text : "") +
                (line.threshold != no_node ? " robust " + clause.values[3].text : "") +
                (statement.is_poisson ? " poisson" : "") + label;
    const bool is_complex = left.is_complex() || right.is_complex();
    if (statement.is_poisson && (is_complex || system_.graph.depends_on_unknowns(left.re)))
        fail(clause.span,
             "with 'poisson' the counts stand on the left, and the model of their mean on the right");
    if (left.is_complex() != right.is_complex() && !declarer_.awaits_arrays() &&
        !system_.graph.is_constant((left.is_complex() ? right : left).re)) {
        fail(clause.span,
             "one side of this fit is real, and the other complex. If 'i' or 'I' is no imaginary unit, "
             "declare "
             "it with 'var'. Otherwise take re(), im() or abs(), or add 0*i to the real side");
    }
    left = expander.arithmetic().as_complex(left);
    right = expander.arithmetic().as_complex(right);
    for (int part = 0; part < (is_complex ? 2 : 1); ++part) {
        FitLine& added = objective_.lines.emplace_back(line);
        added.left = part == 0 ? left.re : left.im;
        added.right = part == 0 ? right.re : right.im;
        if (is_complex) added.left_text = (part == 0 ? "re(" : "im(") + line.left_text + ")";
        add_equation(system_.graph.apply(Op::subtract, added.right, added.left), line.text, clause.span);
    }
}

void ObjectiveReader::check(const Program& program) const {
    for (const Statement& statement : program.statements()) {
        if (statement.kind == Kind::data && objective_.lines.empty())
            fail(statement.span, "no line fits these data. Add one, as in 'fit y = a*exp(-k*t)'");
        const bool is_for_roots = statement.kind == Kind::next || statement.kind == Kind::start ||
                                  statement.kind == Kind::rate || statement.kind == Kind::time ||
                                  statement.kind == Kind::initial || statement.kind == Kind::event ||
                                  statement.kind == Kind::reaction;
        if (is_for_roots && !is_empty())
            fail(statement.span,
                 "rates, reactions, events, initial values, 'time', 'next' and 'start' do not go with a "
                 "search for minima. Remove this line");
    }
}

void ObjectiveReader::take_out_columns(const Program& program) {
    places_.resize(system_.parameters.size());
    for (const Statement& statement : program.statements()) {
        if (statement.kind != Kind::data) continue;
        if (!statement.by.empty() && objective_.grouped() != nullptr)
            fail(statement.span, "only one 'data' line may have 'by'. The others' columns serve every fit");
        DataSource source{.path = statement.path,
                          .by = statement.by,
                          .line = source_.line_of(statement.span),
                          .by_number = statement.by_number,
                          .omitted = statement.omitted};
        for (std::size_t at = 0; const Target& target : statement.clauses.front().targets) {
            const Value column = declarer_.names().find(std::string(target.name.text))->value;
            for (const NodeId part : {column.re, column.im}) {
                if (part == no_node) continue;
                const int parameter = system_.graph[part].immediate;
                places_[parameter] = {static_cast<int>(objective_.sources.size()),
                                      static_cast<int>(source.names.size())};
                source.names.push_back(system_.parameters[parameter].name);
                source.titles.push_back(column.is_complex() ? source.names.back() : statement.titles[at]);
                source.numbers.push_back(statement.numbers[at]);
            }
            ++at;
        }
        objective_.sources.push_back(std::move(source));
    }
    std::vector<Parameter> kept;
    for (std::size_t at = 0; at < places_.size(); ++at) {
        if (places_[at].table != no_table) continue;
        places_[at].position = static_cast<int>(kept.size());
        kept.push_back(system_.parameters[at]);
    }
    system_.parameters = std::move(kept);
}

int ObjectiveReader::table_of(std::vector<NodeId> nodes, Span span) const {
    std::erase(nodes, no_node);
    int table = no_table;
    for (const NodeId id : system_.graph.reachable(nodes)) {
        const int own =
            system_.graph[id].op == Op::parameter ? places_[system_.graph[id].immediate].table : no_table;
        if (own != no_table && table != no_table && own != table) {
            fail(span,
                 "the columns of lines {} and {} are used together, but their rows differ. List them in one "
                 "'data' line",
                 objective_.sources[table].line, objective_.sources[own].line);
        }
        table = std::max(table, own);
    }
    return table;
}

/// The same expression, with its columns and parameters in their final places.
NodeId ObjectiveReader::moved(NodeId node) {
    if (node == no_node) return node;
    Graph& graph = system_.graph;
    const std::vector<NodeId> ids = graph.reachable({&node, 1});
    std::vector<NodeId> copies;
    std::vector<bool> uses_data;
    for (const NodeId id : ids) {
        Node copy = graph[id];
        const auto position = [&](NodeId argument) {
            return std::ranges::lower_bound(ids, argument) - ids.begin();
        };
        const bool has_root_of_data =
            (copy.op == Op::pow || copy.op == Op::sqrt) && uses_data[position(copy.args[0])];
        bool has_data = copy.op == Op::parameter && places_[copy.immediate].table != no_table;
        for (NodeId& argument : copy.args) {
            if (argument == no_node) continue;
            has_data = has_data || uses_data[position(argument)];
            argument = copies[position(argument)];
        }
        NodeId result = copy.args[0] == no_node ? id : graph.add(copy);
        if (copy.op == Op::parameter) {
            const int place = places_[copy.immediate].position;
            result = has_data ? graph.unknown(objective_.unknowns + place) : graph.parameter(place);
        }
        // A dose or a time of zero makes (x/K)^n zero whatever K and n are, but the power rule undefined.
        if (has_root_of_data && graph.depends_on_unknowns(id)) {
            const Term zero(graph, graph.number(0));
            const Term root(graph, result);
            result = select(apply(Op::equal, root, zero), zero, root).id();
        }
        copies.push_back(result);
        uses_data.push_back(has_data);
    }
    return copies.back();
}

NodeId ObjectiveReader::without_data(NodeId node, std::string_view what) {
    if (table_of({node}, {}) == no_table) return moved(node);
    fail({},
         "{} uses a column of data, which has a value for each row. Only 'fit' lines, the 'let' lines "
         "that they use, and conditions on the data alone can do that",
         what);
}

void ObjectiveReader::add_condition(NodeId condition, Formulation& formulation) {
    Graph& graph = system_.graph;
    const auto require = [&](NodeId& truth, NodeId more) {
        truth = truth == no_node ? more : graph.apply(Op::multiply, truth, more);
    };
    if (const int table = table_of({condition}, {});
        table != no_table && !graph.depends_on_unknowns(condition))
        return require(objective_.sources[table].filter, moved(condition));
    condition = without_data(condition, "a condition on the unknowns");
    system_.conditions.push_back(condition);
    const Node node = graph[condition];
    if ((node.op == Op::less || node.op == Op::less_equal) && graph.depends_on_unknowns(condition))
        return formulation.inequalities.push_back(graph.apply(Op::subtract, node.args[1], node.args[0]));
    require(formulation.allowed, condition);
}

std::vector<NodeId*> ObjectiveReader::formulas() {
    std::vector<NodeId*> nodes;
    for (FitLine& line : objective_.lines) nodes.insert(nodes.end(), {&line.left, &line.right});
    return nodes;
}

void ObjectiveReader::finish(const Program& program) {
    objective_.unknowns = static_cast<int>(system_.unknowns.size());
    take_out_columns(program);
    for (std::size_t at = 0; at < objective_.lines.size(); ++at) {
        FitLine& line = objective_.lines[at];
        line.table = table_of({line.left, line.right, line.sigma, line.threshold}, spans_[at]);
        for (NodeId* node : {&line.left, &line.right, &line.sigma, &line.threshold}) *node = moved(*node);
    }
    Formulation formulation{.allowed = system_.graph.number(1)};
    const std::vector<Equation>& as_read = (system_.unfolded ? *system_.unfolded : system_).equations;
    for (int at = 0, row = 0; at < std::ssize(as_read); ++at) {
        const Equation& equation = as_read[at];
        if (objective_.texts.empty() || objective_.texts.back() != equation.text)
            objective_.texts.push_back(equation.text);
        const auto constant = std::ranges::find(system_.constants, at, &Constant::equation);
        NodeId& node =
            constant != system_.constants.end() ? constant->value : system_.equations[row++].residual;
        if (std::ranges::count(equations_, static_cast<std::size_t>(at)) == 0) {
            node = without_data(node, fmt::format("the equation in line {}", equation.line));
            if (constant == system_.constants.end()) formulation.equations.push_back(node);
        } else if (!objective_.is_fit()) {
            formulation.formula = moved(node);
        }
    }
    for (const NodeId condition : std::exchange(system_.conditions, {}))
        add_condition(condition, formulation);
    for (Shown& shown : system_.shown) {
        for (NodeId* node : {&shown.real, &shown.imaginary})
            *node = without_data(*node, "'show " + shown.name + "'");
    }
    for (Dependent& dependent : system_.dependents) dependent.formula = moved(dependent.formula);
    differentiate(objective_, formulation, system_.graph);
    system_.equations.clear();
    for (Unknown& unknown : system_.unknowns) unknown.is_open = unknown.range_is_assumed;
    system_.objective = std::make_shared<const Objective>(std::move(objective_));
}

}  // namespace rootsweep::language
