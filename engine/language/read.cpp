#include "language/read.hpp"

#include <algorithm>

#include "formats/decode.hpp"
#include "language/meaning/boundary_reader.hpp"
#include "language/meaning/checks.hpp"
#include "language/meaning/exponential_scales.hpp"
#include "language/meaning/iterations.hpp"
#include "language/meaning/model_reader.hpp"
#include "language/meaning/objective_reader.hpp"
#include "language/paste/advice.hpp"
#include "model/conservation.hpp"
#include "model/constants.hpp"
#include "model/initial_values.hpp"
#include "model/limits.hpp"
#include "model/periods.hpp"

namespace rootsweep {
namespace language {
namespace {

using Kind = Statement::Kind;

/// Expands a program's statements, in order, into a system.
class Reader {
public:
    Reader(std::string_view text, const ReadOptions& options, bool has_complex, Source& source)
        : options_(options),
          source_(source),
          program_(text, has_complex, source),
          declarer_(program_, options, source, system_),
          settings_(system_, declarer_),
          objective_(system_, declarer_, source),
          model_(system_, declarer_, source, std::bind_front(&Reader::assignment, this)) {}

    System read() {
        std::unordered_map<const Statement*, std::vector<Element*>> definitions;
        for (Element& element : declarer_.names().elements()) {
            if (element.role == Element::Role::definition) definitions[element.statement].push_back(&element);
        }
        if (!boundary_.applies()) model_.read_start_time(program_);
        for (const Statement& statement : program_.statements()) {
            if (statement.kind == Kind::let) {
                for (Element* definition : definitions[&statement]) expander().define(*definition);
            }
            if (statement.declares() || statement.kind == Kind::shared) continue;
            expander().repeat(statement, [&](const Bindings& bindings) {
                if (statement.asks_for_minima()) {
                    return expander().for_each_component([&] {
                        const std::string component = expander().component_label();
                        objective_.add(statement, bindings,
                                       (component.empty() ? "" : " " + component) + turn_of(bindings));
                    });
                }
                if (statement.is_steady) return objective_.model().add_steady_start(statement);
                if (statement.kind == Kind::event) return model_.add_event(statement, bindings);
                if (statement.kind == Kind::reaction) return model_.add_reaction(statement, bindings);
                for (const Clause& clause : statement.clauses)
                    expander().for_each_component([&] { add(statement.kind, clause, bindings); });
            });
        }
        expander().spend(0, {});
        objective_.check(program_);
        model_.add_rates();
        if (boundary_.applies()) return finish_boundary_problem();
        settings_.find_constants();
        add_fixed_point_equations(system_);
        check_system(system_, program_, declarer_, settings_, source_, objective_.model().steady_values());
        finish_iterations(system_, program_, declarer_.names(), source_, !options_.free.empty());
        if (objective_.is_empty()) suit_ranges_to_initial_values(system_);
        note_constants();
        system_.notes = source_.notes();
        fold_constants(system_, objective_.formulas());
        if (std::ssize(system_.unknowns) > declarer_.most_unknowns())
            declarer_.refuse_unknown(system_.unknowns[declarer_.most_unknowns()].name);
        system_.is_large = objective_.is_empty() && std::ssize(system_.unknowns) > limits::unknowns;
        check_periods(system_, !objective_.is_empty());
        objective_.is_empty() ? apply_conservation_laws(system_) : objective_.finish(program_);
        model_.check_totals();
        return std::move(system_);
    }

private:
    Expander& expander() { return declarer_.expander(); }

    System finish_boundary_problem() {
        const std::vector<NodeId*> places = boundary_.expand_places();
        settings_.find_constants();
        std::vector<NodeId> used;  // An unknown may be no more than a free end.
        used.reserve(places.size());
        for (const NodeId* place : places) used.push_back(*place);
        check_system(system_, program_, declarer_, settings_, source_, used);
        note_constants();
        system_.notes = source_.notes();
        fold_constants(system_, places);
        boundary_.finish();
        return std::move(system_);
    }

    /// Where a constant may have been meant as an unknown.
    void note_constants() {
        if (options_.complex && expander().has_used("i")) {
            source_.note("i", {}, "'i' is read as the imaginary unit. Declare it to make it an unknown");
        }
        const auto is_complex = [](const Unknown& unknown) {
            return unknown.part != Part::whole && unknown.declared;
        };
        if (expander().has_used("i") && !options_.complex && objective_.is_empty() &&
            std::ranges::none_of(system_.unknowns, is_complex)) {
            source_.note("real", {},
                         "the text holds an imaginary number, but its unknowns are real. For complex roots, "
                         "declare them as in 'complex z', or use --complex");
        }
        if (objective_.is_empty() && system_.equations.size() == system_.unknowns.size() + 1 &&
            expander().has_used("e")) {
            source_.note("e", {},
                         "'e' is read as 2.718..., which leaves one equation to spare. Declare it to make it "
                         "an unknown");
        }
    }

    void add(Kind kind, const Clause& clause, const Bindings& bindings) {
        if (kind == Kind::show) return add_shown(clause, bindings);
        if (kind == Kind::next) return add_next(clause, bindings);
        if (kind == Kind::start) return add_start(clause, bindings);
        if (kind == Kind::time) return add_time(clause);
        if (kind == Kind::initial) return model_.add_initial_value(clause, bindings);
        if (kind == Kind::rate) return add_rate(clause, bindings);
        if (clause.values.size() == 1) return add_relation(clause, bindings);
        for (const Formula& side : clause.values) {
            if (side.root->is_truth()) {
                fail(clause.span,
                     "this statement is both an equation and a comparison. Put each on a line of its own, "
                     "and write '<=' or '>=' in that order");
            }
        }
        add_equation(difference(*clause.values[0].root, *clause.values[1].root, bindings),
                     clause.values[0].text + " = " + clause.values[1].text, clause, bindings);
    }

    Value difference(const Syntax& left, const Syntax& right, const Bindings& bindings) {
        Value first = expander().expand(left, bindings);
        const Value second = expander().expand(right, bindings);
        settings_.consider(left, first, right, second);
        return expander().arithmetic().subtract(first, second);
    }

    /// A statement with no '=': an expression that is zero, `a == b`, or conditions.
    void add_relation(const Clause& clause, const Bindings& bindings) {
        const Formula& formula = clause.values.front();
        if (!formula.root->ungrouped().is_truth()) {
            return add_equation(expander().expand(*formula.root, bindings), formula.text + " = 0", clause,
                                bindings);
        }
        for (std::vector<const Syntax*> pending{formula.root}; !pending.empty();) {
            const Syntax& node = pending.back()->ungrouped();
            pending.pop_back();
            if (node.kind == Syntax::Kind::both) {
                pending.insert(pending.end(), node.arguments.rbegin(), node.arguments.rend());
            } else if (node.kind == Syntax::Kind::equal) {
                std::string text = formula.text;
                if (const std::size_t sign = text.find("==");
                    sign != std::string::npos && sign == text.rfind("=="))
                    text.erase(sign, 1);
                add_equation(difference(*node.arguments[0], *node.arguments[1], bindings), text, clause,
                             bindings);
            } else {
                if (!node.is_truth())
                    fail(node.span, "this is no comparison. Write a condition such as x > 0");
                check_count(system_.conditions.size(), "conditions", clause.span);
                system_.conditions.push_back(expander().expand(node, bindings).re);
            }
        }
    }

    void check_count(std::size_t count, std::string_view what, Span span) const {
        if (const int most = declarer_.most_equations(); static_cast<int>(count) >= most)
            fail(span, "there are more than {} {}. Use fewer", fmt::group_digits(most), what);
    }

    /// " (k = 3)" inside a loop.
    std::string turn_of(const Bindings& bindings) const {
        std::string text;
        for (const Binding& binding : bindings) {
            text += fmt::format("{}{} = {}", text.empty() ? " (" : ", ", binding.name,
                                *system_.graph.exact_value(binding.value.re));
        }
        return text.empty() ? text : text + ")";
    }

    void add_equation(Value residual, const std::string& text, const Clause& clause, const Bindings& bindings,
                      std::optional<int> rate_of = std::nullopt) {
        const std::string component = expander().component_label();
        const auto add_part = [&](NodeId node, Part part) {
            check_count(system_.equations.size(), "equations", clause.span);
            node = with_scales_cancelled(system_.graph, node, !rate_of && !residual.is_complex());
            system_.equations.push_back(
                {node, rate_of, part, text + (component.empty() ? "" : " " + component) + turn_of(bindings),
                 source_.line_of(clause.span)});
        };
        const Graph& graph = system_.graph;
        if (!rate_of && !graph.depends_on_unknowns(residual.re) &&
            !(residual.is_complex() && graph.depends_on_unknowns(residual.im))) {
            if (!component.empty() && system_.unknowns.empty())
                fail<Cause::array_without_unknown>(
                    clause.span, "this equation of arrays holds no unknown. Declare one with 'var'");
            source_.note("constant", clause.span,
                         "this equation holds no unknown. To give a name a value, use 'let' or 'param'");
        }
        add_part(residual.re, residual.is_complex() ? Part::real : Part::whole);
        if (rate_of) ++*rate_of;
        if (residual.is_complex()) add_part(residual.im, Part::imaginary);
    }

    using Assignment = ModelReader::Assignment;

    /// Both sides of `x' = ...` or of `next x = ...`.
    Assignment assignment(const Clause& clause, const Bindings& bindings, std::string_view what) {
        const Syntax& left = *clause.values[0].root;
        const Value target = expander().expand(left, bindings);
        const Value value = expander().expand(*clause.values[1].root, bindings);
        const Node leaf = system_.graph[target.re];
        if (leaf.op == Op::parameter && !options_.fix.empty()) return {std::nullopt, value};
        const Declarations::Entry* declared = program_.declarations().find(left.text);
        if (declared != nullptr && declared->data != nullptr && declared->data->kind == Kind::data)
            fail(left.span,
                 "'{0}' is a column of data, so it cannot be a state too. Give the state another name, and "
                 "compare "
                 "the two, as in 'fit {0} = x'",
                 left.text);
        const bool is_name = left.kind == Syntax::Kind::name || left.kind == Syntax::Kind::element;
        if (!is_name || leaf.op != Op::unknown ||
            system_.unknowns[leaf.immediate].part != (target.is_complex() ? Part::real : Part::whole)) {
            fail(left.span, "only an unknown has {}. Declare '{}' with 'var'", what,
                 shortened(clause.values[0].text));
        }
        if (value.is_complex() && !target.is_complex()) {
            fail(clause.values[1].root->span,
                 "this is complex, but '{}' is real. Take re() of it, or declare the unknown with 'complex'",
                 shortened(clause.values[0].text));
        }
        return {leaf.immediate, target.is_complex() ? expander().arithmetic().as_complex(value) : value};
    }

    void add_rate(const Clause& clause, const Bindings& bindings) {
        const Assignment rate = assignment(clause, bindings, "a rate");
        if (rate.unknown) {
            const auto [known, is_new] = rate_lines_.try_emplace(*rate.unknown, source_.line_of(clause.span));
            if (!is_new)
                fail(clause.values[0].root->span, "'{}' already has a rate in line {}. Remove one",
                     system_.unknowns[*rate.unknown].name, known->second);
        }
        add_equation(rate.value, clause.values[0].text + "' = " + clause.values[1].text, clause, bindings,
                     rate.unknown);
    }

    void add_next(const Clause& clause, const Bindings& bindings) {
        const Assignment next = assignment(clause, bindings, "a next value");
        if (next.unknown) set_next(system_, clause, *next.unknown, next.value);
    }

    void add_start(const Clause& clause, const Bindings& bindings) {
        const Assignment start = assignment(clause, bindings, "a start");
        if (start.unknown) set_start(system_, clause, *start.unknown, start.value);
    }

    void add_time(const Clause& clause) {
        if (boundary_.applies()) return;
        const auto length_of = [&](const Formula& formula, std::string_view what) {
            const Value length = expander().expand(*formula.root, {});
            if (length.is_complex() || system_.graph.depends_on_unknowns(length.re))
                fail(formula.root->span,
                     "{} is a real formula of the parameters. Declare its names with 'param'", what);
            return length.re;
        };
        if (!clause.values.empty()) system_.time->period = length_of(clause.values.front(), "a period");
        if (!clause.ranges.empty())
            system_.time->end = length_of(clause.ranges.front().high, "the end of the time");
    }

    void add_shown(const Clause& clause, const Bindings& bindings) {
        const auto show = [&](const std::string& name, Value value) {
            check_count(system_.shown.size(), "shown quantities", clause.span);
            if (const auto [known, is_new] = shown_.try_emplace(name, system_.shown.size()); !is_new) {
                const Shown& earlier = system_.shown[known->second];
                if (earlier.real == value.re && earlier.imaginary == value.im) return;
                fail(clause.span,
                     "two shown quantities are named '{0}'. Give this one another name, as in 'show b = ...'",
                     shortened(name));
            }
            system_.shown.push_back({name, value.re, value.im});
        };
        const Formula& formula = clause.values.front();
        const Syntax& root = *formula.root;
        if (!clause.targets.empty()) {
            const Value value = expander().expand(root, bindings);
            const Target& label = clause.targets.front();
            for (const std::string& name : expander().names_of(label, bindings))
                show(name + expander().component_label() + (label.indices.empty() ? turn_of(bindings) : ""),
                     value);
            return;
        }
        const Declarations::Entry* declared =
            root.kind == Syntax::Kind::name ? program_.declarations().find(root.text) : nullptr;
        if (declared && declared->indices > 0) {
            const std::string prefix = formula.text + '[';
            std::deque<Element>& elements = declarer_.names().elements();
            expander().spend(elements.size(), clause.span);
            // By position, since expanding a definition can add a name.
            for (std::size_t at = 0; at < elements.size(); ++at) {
                if (elements[at].name.starts_with(prefix))
                    show(elements[at].name, expander().define(elements[at]));
            }
            return;
        }
        const Value value = expander().expand(root, bindings);
        if (root.kind != Syntax::Kind::element)
            return show(formula.text + expander().component_label() + turn_of(bindings), value);
        std::vector<long long> indices;
        for (const Syntax* index : root.arguments)
            indices.push_back(expander().whole_number(*index, bindings));
        show(element_name(root.text, indices), value);
    }

    const ReadOptions& options_;
    Source& source_;
    System system_;
    Program program_;
    Declarer declarer_;
    Settings settings_;
    ObjectiveReader objective_;
    ModelReader model_;
    BoundaryReader boundary_{system_, declarer_, program_, source_};
    std::unordered_map<int, int> rate_lines_;  // By the unknown.
    std::unordered_map<std::string, std::size_t> shown_;
};

/// With x fixed, the unknown x' would be the rate of nothing.
void refuse_fixed_positions(const System& system) {
    for (const Unknown& unknown : system.unknowns) {
        std::string position = unknown.name;
        const std::size_t prime = position.rfind('\'');
        if (prime == std::string::npos) continue;
        if (std::ranges::count(system.parameters, position.erase(prime, 1), &Parameter::name) > 0)
            fail({}, "'{}' has a second derivative, so it cannot be fixed. Write the system in first order",
                 position);
    }
}

}  // namespace
}  // namespace language

System read_system(std::string_view text, const ReadOptions& options) {
    // Decoding shrinks a text at most fourfold (CRLF in UTF-16), so one far too long is never copied.
    const bool may_fit = text.size() <= 4 * limits::text_bytes;
    const std::string decoded = may_fit ? decode_text(text) : "";
    language::Source source(decoded);
    try {
        if (!may_fit || decoded.size() > limits::text_bytes) {
            language::fail({},
                           "the text is longer than 4 MB. Write repeated parts with 'for', 'sum' and 'let'");
        }
        System system;
        try {
            system = language::Reader(decoded, options, options.complex, source).read();
        } catch (const language::HoldsComplexValues&) {
            source = language::Source(decoded);
            system = language::Reader(decoded, options, true, source).read();
        }
        language::refuse_fixed_positions(system);
        return system;
    } catch (const language::Fault& fault) {
        throw source.error(
            decoded.size() > limits::text_bytes ? fault : language::better_advice(decoded, fault),
            options.source_name);
    }
}

}  // namespace rootsweep
