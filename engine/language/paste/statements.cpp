// Finds the equations that a statement holds in a list, behind a label, or in a solver's call.

#include <algorithm>

#include "language/paste/definitions.hpp"
#include "language/syntax/time_lines.hpp"

namespace rootsweep::language {
namespace {

using Kind = Token::Kind;

bool has_name(Tokens tokens) {
    return std::ranges::any_of(tokens, &Token::is_name);
}

bool is_one_name(Tokens tokens) {
    return tokens.size() == 1 && tokens[0].is_name();
}

class Unpacker {
public:
    Unpacker(PastedText& text, Source& source) : text_(text), source_(source) {}

    std::vector<Tokens> run() {
        if (text_.refusal) throw Fault(*text_.refusal);
        check_leading_signs(text_);
        for (const Tokens statement : split_statements(text_.tokens)) {
            if (starts_loop(statement) || kind_of(statement) != Statement::Kind::relation ||
                is_reaction(statement)) {
                statements_.push_back(statement);
            } else if (statement[0].is(solver_mark)) {
                for (const Tokens part : split_list(inside(statement.subspan(1)))) add_solved(part);
            } else {
                add(statement);
            }
        }
        check_labels();
        read_definitions(statements_, solved_, text_, source_);
        statements_.insert(statements_.end(), text_.restrictions.begin(), text_.restrictions.end());
        return std::move(statements_);
    }

private:
    bool is_free(const Token& name) const { return name.is_name() && !text_.declared.contains(name.text); }

    Tokens joined(Tokens left, const Token& sign, Tokens right) {
        std::vector<Token>& tokens = text_.new_statements.emplace_back(left.begin(), left.end());
        tokens.push_back(sign);
        tokens.insert(tokens.end(), right.begin(), right.end());
        return tokens;
    }

    /// SymPy's Eq(a, b).
    bool is_eq_call(Tokens tokens) const {
        return tokens.size() > 3 && tokens[0].text == "Eq" && is_free(tokens[0]) && tokens[1].is("(") &&
               is_bracketed(tokens.subspan(1));
    }

    bool is_label(Tokens tokens) const { return is_one_name(tokens) && labels_.contains(tokens[0].text); }

    bool is_relation(Tokens tokens) const {
        return find_outside(tokens, is_relation_sign) < tokens.size() || is_eq_call(tokens) ||
               is_label(tokens);
    }

    /// The parts between commas. With '=' in them, also between 'and' and between the lines inside brackets.
    std::vector<Tokens> parts_of(Tokens tokens, bool in_brackets) const {
        const bool splits_finely = has_symbol(tokens, "=") && !has_symbol(tokens, "?");
        std::vector<Tokens> parts;
        while (!tokens.empty()) {
            const std::size_t end = find_outside(tokens, [&](const Token& token) {
                if (token.is(",") || token.is(";") || (splits_finely && token.is("&&"))) return true;
                return splits_finely && in_brackets && &token != tokens.data() && token.starts_operand() &&
                       !(&token - 1)->wants_more() &&
                       source_.line_of((&token - 1)->span) < source_.line_of(token.span);
            });
            if (end > 0) parts.push_back(tokens.first(end));
            tokens = tokens.subspan(end < tokens.size() && !tokens[end].starts_operand() ? end + 1 : end);
        }
        return parts;
    }

    bool is_list_of_relations(Tokens tokens) const {
        if (!is_bracketed(tokens)) return false;
        const std::vector<Tokens> parts = parts_of(inside(tokens), true);
        return (parts.size() > 1 ||
                (parts.size() == 1 && (has_symbol(parts[0], "=") || is_eq_call(parts[0])))) &&
               std::ranges::any_of(parts, [&](Tokens part) { return is_relation(part); }) &&
               std::ranges::all_of(parts, has_name);
    }

    void add_solved(Tokens tokens) {
        if (is_one_name(tokens) && !is_label(tokens)) return solved_.push_back(tokens[0]);
        if (!is_bracketed(tokens)) return add(tokens);
        for (const Tokens part : parts_of(inside(tokens), true)) add_solved(part);
    }

    /// R's "a <- 2" and "v<-c(1, 2)". In "a<-2" the arrow is as likely 'less than minus'.
    bool is_arrow_assignment(Tokens tokens) const {
        const std::size_t arrow = find_arrow(tokens);
        return arrow < tokens.size() && arrow == assigned_size(tokens) && is_free(tokens[0]) &&
               (!tokens[arrow + 1].touches(tokens[arrow + 2]) ||
                (tokens[arrow + 2].text == "c" && is_bracketed(tokens.subspan(arrow + 3))));
    }

    void add(Tokens tokens) {
        if (is_arrow_assignment(tokens)) {
            const std::size_t arrow = find_arrow(tokens);
            tokens = joined(tokens.first(arrow), implied(Kind::symbol, "=", tokens[arrow].span),
                            tokens.subspan(arrow + 2));
        }
        if (is_label(tokens) || add_labelled(tokens) || add_list(tokens) || add_shared_side(tokens)) return;
        if (is_eq_call(tokens)) {
            const std::vector<Tokens> sides = split_list(inside(tokens.subspan(1)));
            if (sides.size() > 2)
                fail(span_of(tokens), "'Eq' takes the two sides of an equation, as in Eq(x^2, 2)");
            tokens = sides.size() == 1
                         ? sides[0]
                         : joined(sides[0], implied(Kind::symbol, "=", tokens[0].span), sides[1]);
        } else if (const std::size_t sign = find_symbol(tokens, ":="); sign < tokens.size()) {
            tokens = joined(tokens.first(sign), implied(Kind::symbol, "=", tokens[sign].span),
                            tokens.subspan(sign + 1));
        }
        statements_.push_back(tokens);
    }

    /// "eq1 = x + y == 1", "eq1 := x + y = 1", "eq1: x + y = 1", "eqs = [..., ...]".
    bool add_labelled(Tokens tokens) {
        if (tokens.size() < 3 || !is_free(tokens[0]) ||
            !(tokens[1].is("=") || tokens[1].is(":=") || tokens[1].is(":")))
            return false;
        const Tokens rest = tokens.subspan(2);
        if (in_label_ || has_symbol(rest, ",")) return false;
        // In x = y = 1 and x = y == 1 the first name is as likely an unknown.
        const bool is_sure = !tokens[1].is("=") || lower_case(tokens[0].text).starts_with("eq");
        const bool compares =
            has_symbol(rest, "==") && !has_symbol(rest, "?") && (is_sure || tokens[0].text.size() > 1);
        const bool equates = is_sure && has_symbol(rest, "=");
        if (!compares && !equates && !is_eq_call(rest) && !is_list_of_relations(rest)) return false;
        in_label_ = true;
        add(rest);
        in_label_ = false;
        labels_.insert(tokens[0].text);
        return true;
    }

    /// "x + y = 1, x - y = 0", with or without brackets around it. In "x = 1,5" the last part is no equation.
    bool add_list(Tokens tokens) {
        const bool in_brackets = is_bracketed(tokens);
        const Tokens list = in_brackets ? inside(tokens) : tokens;
        const std::vector<Tokens> parts = parts_of(list, in_brackets);
        if (parts.empty() || (parts[0].size() == list.size() && !is_list_of_relations(tokens))) return false;
        if (!std::ranges::all_of(parts, [&](Tokens part) {
                return in_brackets ? has_name(part) && !is_cut_number(part) : is_relation(part);
            }))
            return false;
        for (const Tokens part : parts) add(part);
        return true;
    }

    /// The "5*y" of "(x + 1,5*y)".
    static bool is_cut_number(Tokens part) {
        const Token& comma = *(part.data() - 1);
        return part[0].is_number() && comma.is(",") && comma.touches(part[0]) && (&comma - 1)->is_number() &&
               find_outside(part, is_relation_sign) == part.size();
    }

    /// "a, b = 1, 2" and "x, y > 0".
    bool add_shared_side(Tokens tokens) {
        const std::size_t sign = find_outside(tokens, is_relation_sign);
        if (sign + 1 >= tokens.size() || !token_at(tokens, 1).is(",")) return false;
        const std::vector<Tokens> names = split_list(tokens.first(sign));
        Tokens right = tokens.subspan(sign + 1);
        if (is_bracketed(right) && has_symbol(inside(right), ",")) right = inside(right);
        const std::vector<Tokens> values = split_list(right);
        const std::size_t needed = tokens[sign].is("=") ? names.size() : 1;
        if (!std::ranges::all_of(names, is_one_name) || values.size() != needed || tokens[sign].is("=="))
            return false;
        for (std::size_t at = 0; at < names.size(); ++at)
            statements_.push_back(joined(names[at], tokens[sign], values[at % needed]));
        return true;
    }

    void check_labels() const {
        if (labels_.empty()) return;
        for (const Tokens statement : statements_) {
            for (const Token& token : statement) {
                if (!token.is_name() || !labels_.contains(token.text)) continue;
                fail(token.span,
                     "'{}' is the name of an equation, so it has no value. Give one of the two another name",
                     token.text);
            }
        }
    }

    PastedText& text_;
    Source& source_;
    std::vector<Tokens> statements_;
    NameSet labels_;
    bool in_label_ = false;
    std::vector<Token> solved_;
};

}  // namespace

bool is_relation_sign(const Token& token) {
    return token.is("=") || token.is("==") || token.is(":=") || token.is("<") || token.is("<=") ||
           token.is(">") || token.is(">=") || token.is("!=");
}

std::size_t find_arrow(Tokens statement) {
    const std::size_t at = find_symbol(statement, "<");
    const bool is_arrow = at > 0 && at + 2 < statement.size() && statement[at + 1].is("-") &&
                          statement[at].touches(statement[at + 1]);
    return is_arrow ? at : statement.size();
}

std::size_t assignment_sign(Tokens statement) {
    return std::min({find_symbol(statement, "="), find_symbol(statement, ":="), find_arrow(statement)});
}

Tokens assigned_value(Tokens statement) {
    const std::size_t sign = assignment_sign(statement);
    if (sign == 0 || sign == statement.size()) return {};
    return statement.subspan(sign + 1 + statement[sign].is("<"));
}

std::size_t assigned_size(Tokens statement) {
    if (!token_at(statement, 0).is_name()) return 0;
    Tokens rest = statement.subspan(1);
    while (token_at(rest, 0).is("[")) take_brackets(rest);
    return statement.size() - rest.size();
}

std::vector<Tokens> plain_statements(PastedText& text, Source& source) {
    return Unpacker(text, source).run();
}

}  // namespace rootsweep::language
