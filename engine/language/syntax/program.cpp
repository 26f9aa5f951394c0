#include "language/syntax/program.hpp"

#include <algorithm>
#include <utility>

#include "language/paste/advice.hpp"
#include "language/syntax/primes.hpp"
#include "language/syntax/time_lines.hpp"
#include "model/limits.hpp"

namespace rootsweep::language {

using Kind = Statement::Kind;

Program::Program(std::string_view text, bool has_complex, Source& source)
    : source_(source), text_(clean_text(text, source)) {
    declarations_.has_complex = has_complex;
    std::vector<Tokens> split = in_first_order(plain_statements(text_, source), text_);
    places_ = name_places(split, text_);
    std::size_t parts = 0;
    for (const Tokens tokens : split) {
        const Statement& statement = statements_.emplace_back(outline(tokens));
        parts += statement.clauses.size();
        if (parts > limits::nodes)
            fail(statement.span, "the text has more than {} statements. Use fewer",
                 fmt::group_digits(limits::nodes));
        if (statement.kind == Kind::fit) declarations_.has_complex = declarations_.is_fit = true;
        if (statement.declares() || statement.kind == Kind::time) declare(statement);
        for (const Token& token : tokens) {
            if (token.kind == Token::Kind::number &&
                token.text.find_first_of("eEdD") != std::string_view::npos)
                numbers_with_exponents_.push_back(token);
        }
    }
    declarations_.values = text_.symbols;
    declarations_.has_elementwise_products = text_.has_elementwise_arrays;
    for (const Statement& statement : statements_) find_defined(statement);
    for (const Tokens tokens : split) refuse_other_meanings(tokens, declarations_, source);
    for (const Tokens tokens : split) note_tokens(text, tokens);
    for (Statement& statement : statements_) {
        if (statement.kind == Kind::relation) find_rate(statement);
    }
    find_start_time(split);
    for (Statement& statement : statements_) parse(statement);
    for (auto& [name, place] : places_) parse(place.where, {});
}

void Program::note_tokens(std::string_view text, Tokens tokens) {
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        const Token& token = tokens[at];
        if (tokens[at + 1].is("'")) declarations_.states.insert(token.text);
        if ((token.is("*") || token.is("^")) &&
            text.substr(std::min<std::size_t>(token.span.begin, text.size())).starts_with('.'))
            declarations_.has_elementwise_products = true;
    }
}

void Program::declare(const Statement& statement) {
    declarations_.has_complex = declarations_.has_complex || statement.kind == Kind::complex;
    for (const Clause& clause : statement.clauses) {
        for (const Target& target : clause.targets) {
            const bool is_column = statement.kind == Kind::data || statement.kind == Kind::time;
            const Declarations::Entry entry{clause.arguments.empty() ? nullptr : &clause,
                                            target.indices.size(), target.span,
                                            is_column ? &statement : nullptr};
            const auto [known, is_new] = declarations_.names.try_emplace(target.name.text, entry);
            if (is_new || (entry.indices > 0 && entry.indices == known->second.indices)) continue;
            if (is_column && known->second.data != nullptr &&
                std::exchange(known->second.data, &statement) != &statement)
                continue;
            fail(target.span, "'{}' is already declared in line {}{}. Remove one, or rename it",
                 target.name.text, source_.line_of(known->second.span),
                 entry.indices == known->second.indices ? "" : ", with another number of indices");
        }
    }
}

void Program::find_defined(const Statement& statement) {
    for (const Clause& clause : statement.clauses) {
        if (statement.kind == Kind::reaction) declarations_.states.insert(clause.values[0].tokens[0].text);
    }
    const std::vector<Formula>& sides = statement.clauses.front().values;
    if (statement.kind != Kind::relation || sides.size() != 2 || sides[0].tokens.size() != 1) return;
    const Token& name = sides[0].tokens[0];
    if (!name.is_name() || name.qualified) return;
    declarations_.defined.insert(name.text);
    if (std::ranges::none_of(sides[1].tokens, &Token::is_name)) declarations_.values.insert(name.text);
}

/// Recognises x' = ... and dx/dt = ..., and leaves x alone on the left.
void Program::find_rate(Statement& statement) {
    std::vector<Formula>& sides = statement.clauses.front().values;
    Tokens& left = sides.front().tokens;
    if (sides.size() != 2 || left.size() < 2 || !left.front().is_name()) return;
    const auto is_one_name = [&](std::size_t size) {
        return size == 1 || (left[1].is("[") && left[size - 1].is("]"));
    };
    if (left.back().is("'") && is_one_name(left.size() - 1)) {
        statement.kind = Kind::rate;
        left = left.first(left.size() - 1);
        return;
    }
    const std::string_view top = left.front().text;
    const bool is_quotient = left.size() > 2 && left.back().text == "dt" && left[left.size() - 2].is("/") &&
                             is_one_name(left.size() - 2);
    if (!is_quotient || top.size() < 2 || top.front() != 'd' || declarations_.find(top) ||
        (top[1] >= '0' && top[1] <= '9'))
        return;
    if (declarations_.find("dt")) {
        fail(
            span_of(left),
            "'{0}/dt' could be a rate, or a division by your 'dt'. Write {1}' for the rate, or declare '{0}'",
            top, top.substr(1));
    }
    statement.kind = Kind::rate;
    std::vector<Token>& name = text_.new_statements.emplace_back(left.begin(), left.end() - 2);
    name.front().text.remove_prefix(1);
    declarations_.states.insert(name.front().text);
    left = name;
}

void Program::find_start_time(const std::vector<Tokens>& statements) {
    const auto line = std::ranges::find(statements_, Kind::time, &Statement::kind);
    time_name_ = line != statements_.end()            ? line->clauses.front().targets.front().name.text
                 : declarations_.find("t") != nullptr ? "t"
                                                      : "time";
    start_time_ = start_of_time(statements);
    for (const Statement& statement : statements_) {
        if (!start_time_.empty() || statement.kind != Kind::relation) continue;
        const auto [target, time] = timed_name(statement.clauses.front().values.front().tokens);
        if (is_written_number(time) && declarations_.states.contains(target[0].text)) start_time_ = time;
    }
}

/// Recognises x(0) = ..., and leaves x alone on the left. With a function it is an equation.
void Program::find_initial_value(Statement& statement) const {
    std::vector<Formula>& sides = statement.clauses.front().values;
    const auto [target, time] = sides.size() == 2 ? timed_name(sides[0].tokens) : TimedName();
    if (target.empty()) return;
    const std::string_view name = target[0].text;
    // Anything else in the brackets makes a product or a call.
    if (!is_written_zero(time) && !(places_.empty() && are_one_time(time, start_time_)) &&
        !(is_written_number(time) && declarations_.states.contains(name)))
        return;
    const Declarations::Entry* declared = declarations_.find(name);
    if (declared ? declared->function != nullptr : find_builtin(name) && !declarations_.states.contains(name))
        return;
    statement.kind = Kind::initial;
    statement.formula = {time};
    sides[0].tokens = target;
}

void Program::parse(Statement& statement) {
    if (statement.kind == Kind::relation) find_initial_value(statement);
    if (statement.kind == Kind::event) {
        Tokens& condition = statement.formula.tokens;
        std::vector<Token>& tokens = text_.new_statements.emplace_back(condition.begin(), condition.end());
        for (Token& token : tokens) token.text = token.is("=") ? "==" : token.text;
        condition = tokens;
    }
    Locals loop_indices;
    const auto parse_bounds = [&](RangeSyntax& bounds) {
        parse(bounds.low, loop_indices);
        parse(bounds.high, loop_indices);
    };
    for (Loop& loop : statement.loops) {
        parse_bounds(loop.bounds);
        loop_indices.insert(loop.index.text);
    }
    parse(statement.formula, loop_indices);
    for (Clause& clause : statement.clauses) {
        for (Target& target : clause.targets) {
            for (RangeSyntax& bounds : target.indices) parse_bounds(bounds);
        }
        const Locals arguments(clause.arguments.begin(), clause.arguments.end());
        // No other language has `let`, so a function that is written with it has our order of arguments.
        const bool is_native = !arguments.empty() && source_.quote(statement.span).starts_with("let ");
        for (Formula& value : clause.values)
            parse(value, arguments.empty() ? loop_indices : arguments, is_native);
        for (RangeSyntax& bounds : clause.ranges) parse_bounds(bounds);
    }
}

void Program::parse(Formula& formula, const Locals& locals, bool is_native) {
    if (formula.tokens.empty()) return;
    if (!declarations_.states.empty())
        formula.tokens = name_column_readings(formula.tokens, declarations_, locals, time_name_, start_time_,
                                              text_, readings_);
    std::vector<Piece> pieces = spell_out(formula.tokens, declarations_, locals, source_);
    for (Piece& piece : pieces)
        piece.is_qualified = piece.is_qualified || (is_native && piece.text == "gammainc");
    formula.root = parser_.parse(pieces);
    formula.text = text_of(pieces);
}

const Syntax* Program::parse_extra(std::string_view expression) {
    const std::string& text = extra_texts_.emplace_back(expression);
    Source source(text);
    std::vector<Token> tokens = tokenize(text);
    const std::vector<Tokens> split = split_statements(tokens);
    if (split.size() != 1) fail({}, "one value is needed, as in a=1.5");
    return parser_.parse(spell_out(split.front(), declarations_, {}, source));
}

}  // namespace rootsweep::language
