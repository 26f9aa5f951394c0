#include "language/meaning/objective_reader.hpp"

#include <algorithm>
#include <utility>

#include "expr/rebuild.hpp"
#include "expr/special/special.hpp"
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
    const bool is_fit = statement.kind == Kind::fit || statement.kind == Kind::loglik;
    if (!is_empty() && !(objective_.is_fit() && is_fit)) {
        fail(clause.span,
             "line {} already says what to look for. A text has 'fit' and 'loglik' lines, or one number to "
             "minimize or maximize",
             system_.equations[equations_.front()].line);
    }
    if (statement.kind == Kind::fit) return add_fit(statement, bindings, label);
    if (statement.kind == Kind::loglik) return add_loglik(statement, bindings, label);
    const bool is_minimum = statement.kind == Kind::minimize;
    const Value value = declarer_.expander().expand(*clause.values[0].root, bindings);
    if (value.is_complex())
        fail(clause.span, "complex values have no order. Take re(), im() or abs() of this");
    objective_.kind = is_minimum ? Objective::Kind::minimize : Objective::Kind::maximize;
    add_equation(value.re, (is_minimum ? "minimize " : "maximize ") + clause.values[0].text, clause.span);
}

void ObjectiveReader::add_loglik(const Statement& statement, const Bindings& bindings,
                                 const std::string& label) {
    const Clause& clause = statement.clauses.front();
    Value value = declarer_.expander().expand(*clause.values[0].root, bindings);
    if (value.is_complex()) fail(clause.span, "a log-likelihood is real. Take re(), im() or abs() of this");
    // A distribution's shapes are positive. Below zero lgamma has poles, beside which any data seem likely.
    Graph& graph = system_.graph;
    rebuild(graph, std::array{&value.re}, [&](NodeId id, const Node& node) {
        if (node.op != Op::special || !graph.depends_on_unknowns(id) ||
            special::Call::of(node.immediate).function != special::position_of("lgamma"))
            return no_node;
        return graph.apply(Op::where_defined, graph.add(node), graph.apply(Op::log, node.args[1]));
    });
    objective_.lines.push_back({.text = "loglik " + clause.values[0].text + label,
                                .right_text = clause.values[0].text,
                                .left = system_.graph.number(0),
                                .right = value.re,
                                .loss = Loss::loglik,
                                .line = source_.line_of(clause.span)});
    add_equation(value.re, objective_.lines.back().text, clause.span);
}

void ObjectiveReader::add_fit(const Statement& statement, const Bindings& bindings,
                              const std::string& label) {
    Expander& expander = declarer_.expander();
    const Clause& clause = statement.clauses.front();
    const auto size_in = [&](const Formula& formula) {
        if (formula.root == nullptr) return no_node;
        const Value size = expander.expand(*formula.root, bindings);
        if (size.is_complex()) fail(formula.root->span, "this size must be real. Take abs() of it");
        if (&formula != &clause.values[2] && system_.graph.depends_on_unknowns(size.re))
            fail(formula.root->span,
                 "this size must hold no unknown. Use a column or a number. Noise that follows the model is "
                 "fitted with 'sigma', as in: sigma s*model");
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
                 .line = source_.line_of(clause.span),
                 .weight = size_in(clause.values[4])};
    line.loss = statement.is_poisson        ? Loss::poisson
                : line.threshold != no_node ? Loss::huber
                                            : Loss::squares;
    line.text = "fit " + line.left_text + " = " + line.right_text +
                (line.sigma != no_node ? " sigma " + clause.values[2].text : "") +
                (line.weight != no_node ? " weight " + clause.values[4].text : "") +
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
        // With its sigma, so that an unknown in that counts as used.
        const NodeId difference = system_.graph.apply(Op::subtract, added.right, added.left);
        add_equation(
            line.sigma == no_node ? difference : system_.graph.apply(Op::divide, difference, line.sigma),
            line.text, clause.span);
    }
}

bool ObjectiveReader::has_rates() const {
    return std::ranges::any_of(system_.equations,
                               [](const Equation& equation) { return equation.rate_of.has_value(); });
}

void ObjectiveReader::check(const Program& program) const {
    const auto gives_rates = [](const Statement& one) {
        return one.kind == Kind::rate || one.kind == Kind::reaction;
    };
    for (const Statement& statement : program.statements()) {
        if (statement.kind == Kind::data && objective_.lines.empty() &&
            (is_empty() || declarer_.sum_mark() == no_node))
            fail(statement.span,
                 "no line fits these data. Add one, as in 'fit y = a*exp(-k*t)' or 'minimize sum(abs(y - "
                 "a*t))'");
        if (statement.kind == Kind::data && !statement.by.empty() && !objective_.is_fit())
            fail(statement.span,
                 "'by' is for 'fit' and 'loglik' lines. For 'minimize sum(E)' write 'loglik -(E)'");
        if (statement.kind == Kind::shared && is_empty())
            fail(statement.span, "'shared' is for a fit whose 'data' line has 'by'. Remove this line");
        if (statement.is_steady && is_empty())
            fail(statement.span,
                 "'start from steady state' is for a fit. To trace from there, solve for the steady state "
                 "and give "
                 "it as the initial values");
        if (is_empty()) continue;
        if (statement.kind == Kind::next || (statement.kind == Kind::start && !statement.is_steady))
            fail(statement.span, "'next' and 'start' do not go with a search for minima. Remove this line");
        const bool is_of_model = statement.kind == Kind::rate || statement.kind == Kind::reaction ||
                                 statement.kind == Kind::initial || statement.kind == Kind::event ||
                                 statement.is_steady;
        if (is_of_model && !objective_.is_fit())
            fail(statement.span,
                 "a model in time goes with 'fit' and 'loglik' lines, and not with this search. Remove this "
                 "line");
        if ((is_of_model || statement.kind == Kind::time) &&
            std::ranges::none_of(program.statements(), gives_rates))
            fail(statement.span,
                 "this line is for a model in time, but the text has no rate such as x' = -k*x. Add one, or "
                 "remove this line");
    }
}

NodeId ObjectiveReader::without_data(NodeId node, std::string_view what) {
    if (columns_.uses_state({node}))
        fail(
            {},
            "{} uses a state, which changes with the time. Only 'fit', 'loglik' and 'show' lines can do that",
            what);
    if (!columns_.uses_data(node)) return columns_.moved(node);
    fail({},
         "{} uses a column of data, which has a value for each row. Only 'fit' and 'loglik' lines, sums, the "
         "'let' lines "
         "that they use, and conditions on the data alone can do that",
         what);
}

void ObjectiveReader::add_condition(NodeId condition, Formulation& formulation) {
    Graph& graph = system_.graph;
    const auto require = [&](NodeId& truth, NodeId more) {
        truth = truth == no_node ? more : graph.apply(Op::multiply, truth, more);
    };
    if (!columns_.uses_state({condition}) && columns_.uses_data(condition) &&
        !graph.depends_on_unknowns(condition)) {
        for (const int table : columns_.tables_of({condition}, {}))
            require(objective_.sources[table].filter, columns_.moved(condition, table));
        return;
    }
    condition = without_data(
        condition, columns_.uses_state({condition}) ? "a condition" : "a condition on the unknowns");
    system_.conditions.push_back(condition);
    const Node node = graph[condition];
    if ((node.op == Op::less || node.op == Op::less_equal) && graph.depends_on_unknowns(condition))
        return formulation.inequalities.push_back(graph.apply(Op::subtract, node.args[1], node.args[0]));
    require(formulation.allowed, condition);
}

std::vector<NodeId*> ObjectiveReader::formulas() {
    std::vector<NodeId*> nodes;
    for (FitLine& line : objective_.lines) {
        nodes.insert(nodes.end(), {&line.left, &line.right});
        if (line.sigma != no_node) nodes.push_back(&line.sigma);
    }
    std::ranges::copy(model_.formulas(), back_inserter(nodes));
    return nodes;
}

/// A likelihood needs every line to say how probable its rows are.
void ObjectiveReader::check_likelihood() const {
    const std::vector<FitLine>& lines = objective_.lines;
    const auto first =
        std::ranges::find_if(lines, [](const FitLine& line) { return line.loss >= Loss::normal; });
    for (std::size_t at = 0; at < lines.size() && first != lines.end(); ++at) {
        if (lines[at].threshold != no_node)
            fail(spans_[at],
                 "a robust loss is no likelihood, and line {} asks for one. Remove 'robust', or write a "
                 "distribution with long tails in a 'loglik' line",
                 first->line);
        if (!lines[at].states_noise())
            fail(spans_[at],
                 "line {} makes this a fit by likelihood, so each line must say what its noise is. Add "
                 "'sigma' "
                 "with a number, a column or a new unknown{}",
                 first->line, lines[at].weight != no_node ? ", as in 'sigma s/sqrt(w)' for 'weight w'" : "");
    }
}

/// Takes the formula apart into a term for each sum over rows, and the rest. Each becomes a line.
void ObjectiveReader::add_sums(NodeId formula) {
    Graph& graph = system_.graph;
    const NodeId mark = declarer_.sum_mark();
    const Span span = spans_.front();
    std::vector<bool> has_sum(graph.size());
    for (const NodeId id : graph.reachable({&formula, 1})) {
        has_sum[id] = id == mark || std::ranges::any_of(graph[id].args, [&](NodeId part) {
                          return part != no_node && has_sum[part];
                      });
    }
    const auto outside = [&](NodeId node) {
        if (columns_.uses_data(node, span))
            fail(span, "a column of data has a value for each row, so here it must stand inside sum()");
        return Term(graph, node);
    };
    const auto add = [&](Term factor, Term term) {
        if (std::ssize(objective_.lines) == limits::equations)
            fail(span, "this has too many sums over the rows. Join them into one");
        for (const int table : columns_.tables_of({term.id()}, span)) {
            objective_.lines.push_back({.left = graph.number(0),
                                        .right = columns_.moved((factor * term).id(), table),
                                        .loss = Loss::term,
                                        .table = table,
                                        .line = source_.line_of(span)});
        }
    };
    const Term sign(graph, graph.number(objective_.kind == Objective::Kind::maximize ? -1 : 1));
    for (std::vector<std::pair<NodeId, Term>> open{{formula, sign}}; !open.empty();) {
        const auto [id, factor] = open.back();
        open.pop_back();
        const Node node = graph[id];
        const auto [a, b, unused] = node.args;
        if (!has_sum[id]) {
            add(factor, outside(id));
        } else if (node.op == Op::multiply && (a == mark || b == mark)) {
            add(factor, {graph, a == mark ? b : a});
        } else if (node.op == Op::add || node.op == Op::subtract) {
            open.insert(open.end(), {{b, node.op == Op::add ? factor : -factor}, {a, factor}});
        } else if (node.op == Op::negate) {
            open.emplace_back(a, -factor);
        } else if (node.op == Op::multiply && has_sum[a] != has_sum[b]) {
            open.emplace_back(has_sum[a] ? a : b, factor * outside(has_sum[a] ? b : a));
        } else if (node.op == Op::divide && !has_sum[b]) {
            open.emplace_back(a, factor / outside(b));
        } else {
            fail(span,
                 "sums over the rows can only be added up and scaled. The root or the logarithm of a sum has "
                 "the same minima as the sum itself, so leave it out");
        }
    }
}

void ObjectiveReader::check_shared(const Program& program) {
    const auto line = std::ranges::find(program.statements(), Kind::shared, &Statement::kind);
    if (line == program.statements().end()) return;
    if (objective_.grouped() == nullptr &&
        std::ranges::none_of(objective_.sources, &DataSource::awaits_arrays))
        fail(line->span,
             "'shared' needs groups. End the 'data' line with 'by' and the column that names them");
}

/// A line whose columns several tables have is fitted to each of them.
void ObjectiveReader::place_lines() {
    std::vector<FitLine> placed;
    std::vector<Span> spans;
    for (std::size_t at = 0; at < objective_.lines.size(); ++at) {
        const FitLine& read = objective_.lines[at];
        for (const int table : columns_.tables_of(
                 {read.left, read.right, read.sigma, read.threshold, read.weight}, spans_[at])) {
            FitLine& line = placed.emplace_back(read);
            spans.push_back(spans_[at]);
            line.table = table;
            if (line.sigma != no_node &&
                (system_.graph.depends_on_unknowns(line.sigma) || columns_.uses_state({line.sigma})))
                line.loss = Loss::normal;
            if (columns_.uses_state({line.left, line.right, line.sigma})) model_.note_use(table);
            for (NodeId* node : {&line.left, &line.right, &line.sigma, &line.threshold, &line.weight})
                *node = columns_.moved(*node, table);
        }
    }
    objective_.lines = std::move(placed);
    if (!spans.empty()) spans_ = std::move(spans);
}

void ObjectiveReader::finish(const Program& program) {
    for (const Equation& equation : (system_.unfolded ? *system_.unfolded : system_).equations) {
        if (objective_.texts.empty() || objective_.texts.back() != equation.text)
            objective_.texts.push_back(equation.text);
    }
    // A name that the text sets to a constant is no unknown any more.
    objective_.shared = declarer_.shared();
    for (const Constant& constant : system_.constants)
        objective_.shared -= constant.unknown < declarer_.shared() ? 1 : 0;
    const bool has_model = has_rates();
    if (has_model) model_.separate(program, formulas(), equations_);
    objective_.unknowns = static_cast<int>(system_.unknowns.size());
    columns_.take_out(program, source_, model_.states());
    if (has_model) model_.find_columns();
    place_lines();
    check_likelihood();
    check_shared(program);
    Formulation formulation{.allowed = system_.graph.number(1)};
    const std::vector<Equation>& as_read = (system_.unfolded ? *system_.unfolded : system_).equations;
    for (int at = 0, row = 0; at < std::ssize(as_read); ++at) {
        const Equation& equation = as_read[at];
        const auto constant = std::ranges::find(system_.constants, at, &Constant::equation);
        NodeId& node =
            constant != system_.constants.end() ? constant->value : system_.equations[row++].residual;
        if (std::ranges::count(equations_, static_cast<std::size_t>(at)) == 0) {
            node = without_data(node, fmt::format("the equation in line {}", equation.line));
            if (constant == system_.constants.end()) formulation.equations.push_back(node);
        } else if (!objective_.is_fit() && !objective_.sources.empty()) {
            add_sums(node);
        } else if (!objective_.is_fit()) {
            formulation.formula = columns_.moved(node);
        }
    }
    for (const NodeId condition : std::exchange(system_.conditions, {}))
        add_condition(condition, formulation);
    for (Shown& shown : system_.shown) {
        for (NodeId* node : {&shown.real, &shown.imaginary})
            *node = without_data(*node, "'show " + shown.name + "'");
    }
    for (Dependent& dependent : system_.dependents) dependent.formula = columns_.moved(dependent.formula);
    if (has_model) {
        differentiate_simulated(objective_, model_.simulation(), formulation, system_.graph);
    } else {
        differentiate(objective_, formulation, system_.graph);
    }
    system_.equations.clear();
    for (Unknown& unknown : system_.unknowns) unknown.is_open = unknown.range_is_assumed;
    system_.objective = std::make_shared<const Objective>(std::move(objective_));
}

}  // namespace rootsweep::language
