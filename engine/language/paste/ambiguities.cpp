// Refuses the parts of a statement that are valid here, but that mean something else on paper or in another
// language. A declaration of the names settles each of them.

#include "formats/decode.hpp"
#include "language/paste/advice.hpp"

namespace rootsweep::language {
namespace {

/// "dx", unless the text gives that name a meaning.
bool is_differential(const Token& token, const Declarations& declarations) {
    return token.is_name() && token.text.starts_with('d') && !declarations.find(token.text) &&
           !declarations.defined.contains(token.text);
}

/// The "dt", "dT" or "dtheta" below the line, but not a diameter such as d1 or d_p.
bool is_step(const Token& token, const Declarations& declarations) {
    if (!is_differential(token, declarations) || token.text.size() == 1) return false;
    const std::string_view rest = token.text.substr(1 + first_character(token.text.substr(1)).bytes);
    return token.is_one_of("dtheta dphi dtau dxi deta drho domega dlambda") ||
           ((rest.empty() || rest == "2") && (token.text[1] < '0' || token.text[1] > '9'));
}

/// dy/dx and d²x/dt², with any brackets and either way of writing the powers.
void refuse_derivative(Tokens rest, const Declarations& declarations) {
    std::size_t at = 1;
    const auto next = [&]() -> const Token& {
        while (token_at(rest, at).is("(") || token_at(rest, at).closes()) ++at;
        return token_at(rest, at);
    };
    const auto take_power = [&] {
        const bool has_sign = next().is("^");
        at += has_sign;
        const bool is_power = next().kind == (has_sign ? Token::Kind::number : Token::Kind::superscript);
        at += is_power;
        return is_power;
    };
    const bool is_higher = rest[0].text == "d" && take_power();
    std::string_view name = rest[0].text.substr(1);
    if (is_higher && next().is_name()) name = rest[at++].text;
    if (Tokens index = rest.subspan(at); token_at(index, 0).is("[")) at += take_brackets(index).size();
    if (!next().is("/")) return;
    ++at;
    const Token& step = next();
    // d²/dp² is as likely a ratio of areas.
    if (!is_step(step, declarations) || (is_higher && name.empty() && step.text != "dt")) return;
    ++at;
    if (name.empty()) name = "y";
    if (!is_higher) {
        fail(rest[0].span.to(step.span),
             "this looks like a derivative, but would divide one unknown by another. Write a rate as {0}' = "
             "..., with the line 'time {1}' if it uses {1}, and the derivative of a formula as diff(f, {1}). "
             "For a quotient, add the line: var {2}, {3}",
             name, step.text.substr(1), rest[0].text, step.text);
    }
    if (take_power()) {
        fail(rest[0].span.to(rest[at - 1].span),
             "this looks like a higher derivative. Write it with primes, as in {}'' = ... For a product, "
             "declare 'd'",
             name);
    }
}

/// R's assignments that `plain_statements` could not be sure of.
void refuse_arrow(Tokens statement, const Declarations& declarations, const Source& source) {
    const std::size_t arrow = find_arrow(statement);
    if (arrow == statement.size()) return;
    const bool is_tight = statement[arrow + 1].touches(statement[arrow + 2]);
    if (is_tight && (arrow != assigned_size(statement) || declarations.find(statement[0].text))) return;
    fail(statement[arrow].span.to(statement[arrow + 1].span),
         "'<-' could be an assignment in R, or 'less than minus'. Write '{0} < -{1}' for the condition, or "
         "else: {0} = {1}",
         one_line(statement.first(arrow), source), one_line(statement.subspan(arrow + 2), source));
}

}  // namespace

void refuse_other_meanings(Tokens statement, const Declarations& declarations, const Source& source) {
    if (statement.size() == 1 && statement[0].text == "end" && !declarations.find("end"))
        fail(statement[0].span, "'end' belongs to a program. Remove it");
    refuse_arrow(statement, declarations, source);
    const std::size_t sign = find_symbol(statement, "=");
    const bool may_be_rate = sign < statement.size() && token_at(statement, sign - 1).text == "dt";
    for (std::size_t at = 0; at < statement.size(); ++at) {
        const bool starts = at == 0 || statement[at - 1].is(":");
        const bool is_rate = may_be_rate && starts && at + assigned_size(statement.subspan(at)) + 2 == sign &&
                             statement[at].text != "d";
        if (!is_rate && is_differential(statement[at], declarations))
            refuse_derivative(statement.subspan(at), declarations);
    }
    // Papers in some countries number an equation as in "x + y = 3 --- (1)".
    const auto from_end = [&](std::size_t count) -> const Token& {
        return token_at(statement, statement.size() - count);
    };
    if (from_end(5).is("-") && from_end(4).is("-") && from_end(3).is("(") && from_end(1).is(")"))
        fail(from_end(5).span.to(from_end(1).span), "this looks like the equation's number. Remove it");
}

void refuse_other_convention(Tokens call, const Builtin& builtin, const Source& source) {
    const Token& name = call[0];
    const auto is_capital = [&](std::size_t at) { return name.text[at] >= 'A' && name.text[at] <= 'Z'; };
    // Maple and Mathematica write BesselJ, and have the order first.
    if (name.is_one_of("besselj bessely besseli besselk") && is_capital(6) &&
        is_capital(0) == is_capital(1)) {
        fail(
            name.span,
            "'{0}' takes the order last in R and Excel, and first elsewhere. Write {1}(n, x), with the order "
            "n first",
            name.text, builtin.name);
    }
    // Mathematica's has square brackets, and MATLAB's is ellipticK.
    if (name.is_one_of("elliptick elliptice") && is_capital(0) && call[1].is("(")) {
        fail(name.span,
             "'{0}' takes the modulus k in Maple, and the parameter m = k^2 elsewhere. Write {1}(k^2) for "
             "Maple's, or {1}(m)",
             name.text, builtin.name);
    }
    if (name.qualified && builtin.name == "gammainc" && source.quote(name.span).starts_with("mp")) {
        fail(name.span,
             "mpmath's 'gammainc' is the upper function, and is not regularised. Write it as "
             "(1 - special.gammainc(a, x))*gamma(a)");
    }
    if (name.qualified && builtin.name == "interp") {
        fail(name.span,
             "NumPy's 'interp' keeps its end values beyond the table, where ours is undefined. Write it "
             "without a prefix, and for NumPy's give it min(max(x, first), last)");
    }
}

}  // namespace rootsweep::language
