#include "language/syntax/declarations.hpp"

#include "language/paste/advice.hpp"

namespace rootsweep::language {
namespace {

using Kind = Syntax::Kind;

std::string_view constant_for(const Token& name, const Declarations& declarations) {
    if (name.text == "pi" || name.text == "PI" || name.text == "Pi") return "pi";
    if (name.text == "e" || (name.qualified && name.text == "E")) return "e";
    if (declarations.is_fit && !name.qualified && declarations.states.contains(name.text)) return "";
    if (name.text == "I" && (name.qualified || (declarations.is_fit && !declarations.defined.contains("I"))))
        return "i";
    return name.text == "i" && declarations.has_complex ? "i" : "";
}

/// The letters of 2i, 2j or 2im.
bool ends_imaginary_number(const Token& before, const Token& name) {
    return before.is_number() && before.touches(name) &&
           (name.text == "i" || name.text == "j" || name.text == "im");
}

/// Whether the function whose name starts `rest` is applied as on paper: `sin x`, `sin^2(x)`, `sin⁻¹ x`.
/// Anywhere else its name is an unknown like any other.
bool is_applied(Tokens rest, const Builtin& builtin) {
    if (token_at(rest, 1).starts_operand()) return true;
    if (builtin.name != rest[0].text) return false;
    if (token_at(rest, 1).kind == Token::Kind::superscript) return token_at(rest, 2).starts_operand();
    if (!token_at(rest, 1).is("^")) return false;
    const bool is_bracketed = token_at(rest, 2).opens();
    std::size_t after = 3 + is_bracketed;
    after += token_at(rest, after - 1).is("-") + is_bracketed;
    return token_at(rest, after).starts_operand();
}

/// `rest` starts with the function's name.
[[noreturn]] void refuse_bare_function(Tokens rest, const Builtin& builtin) {
    const Token& next = token_at(rest, 1);
    if (next.text.starts_with("⁻") ||
        (next.is("^") && token_at(rest, token_at(rest, 2).opens() ? 3 : 2).is("-"))) {
        fail(rest[0].span,
             "a negative power of '{0}' could be its inverse or its reciprocal. Name the inverse, as in "
             "asin(x), or write 1/{0}(x)",
             builtin.name);
    }
    fail(rest[0].span,
         "the function '{}' needs its argument in brackets. Write {}(x){}, or declare the name to use it for "
         "a value",
         rest[0].text, builtin.name, next.is("^") || next.kind == Token::Kind::superscript ? "^2" : "");
}

}  // namespace

Piece read_name(Tokens tokens, std::size_t at, bool is_local, const Declarations& declarations,
                Source& source) {
    const Token& name = tokens[at];
    const Token& next = token_at(tokens, at + 1);
    is_local = is_local && !name.qualified;
    const Declarations::Entry* entry = name.qualified || is_local ? nullptr : declarations.find(name.text);
    const Builtin* builtin = find_builtin(name.text);
    // Greek letters are quantities far more often than functions, so only round brackets call them.
    const bool is_function = builtin && !name.is_one_of("beta gamma");
    // `gamma = 1.4` hides the function as a declaration would, but `Re = 5` leaves Re(z) a call.
    const bool is_value = !name.qualified && declarations.values.contains(name.text);
    const bool is_declared = is_local || entry || (is_value && builtin && builtin->name == name.text);
    if (next.is("[") && is_local) {
        fail(name.span,
             "an argument cannot take an index. Use '{0}' whole, pass its elements, or for a product write "
             "{0}*(...)",
             name.text);
    }
    if (next.is("[") && (entry ? !entry->function : !is_function))
        return {Piece::Role::open, Kind::element, name.span, name.text};
    if (entry && entry->function) {
        if (next.opens()) return {Piece::Role::open, Kind::call, name.span, name.text};
        fail(name.span, "'{0}' is a function. Give it its arguments in brackets, as in {0}(x)", name.text);
    }
    if (next.opens() && builtin && !is_declared) {
        refuse_other_convention(tokens.subspan(at), *builtin, source);
        return {Piece::Role::open, Kind::builtin, name.span, builtin->name, builtin, name.qualified};
    }
    if (const Token& before = token_at(tokens, at - 1); ends_imaginary_number(before, name)) {
        // Such a name is surely no imaginary unit where it counts a loop, or where all else is real.
        if (is_local || ((entry || is_value) && !declarations.has_complex)) {
            fail(before.span.to(name.span),
                 "'{0}{1}' is an imaginary number, but '{1}' is also a name. Write {0}*{1} or {0}*sqrt(-1)",
                 before.text, name.text);
        }
        return {Piece::Role::operand, Kind::constant, name.span, "i"};
    }
    if (next.opens() && entry && entry->indices > 0)
        fail<Cause::index_in_round_brackets>(
            name.span, "'{0}' takes its index in square brackets. Write {0}[...]", name.text);
    if (is_declared || is_value || next.is_word("in"))
        return {Piece::Role::operand, Kind::name, name.span, name.text};

    const std::string_view constant = constant_for(name, declarations);
    if (constant == "pi" && name.text != "pi" && !name.qualified)
        source.note("pi", {},
                    fmt::format("'{}' is read as pi. Declare it to make it a name of your own", name.text));
    if (!constant.empty()) return {Piece::Role::operand, Kind::constant, name.span, constant};
    if (next.opens()) refuse_call(tokens, at, declarations);
    if (declarations.defined.contains(name.text) && !name.qualified && !next.starts_operand())
        return {Piece::Role::operand, Kind::name, name.span, name.text};
    if (name.text == "im" && !next.starts_operand())
        return {Piece::Role::operand, Kind::constant, name.span, "i"};
    if (name.text == "nan" || name.text == "NaN" || lower_case(name.text) == "inf" ||
        name.is_word("infinity")) {
        fail(name.span,
             "a value or a range cannot be infinite or undefined. Write a finite number in place of '{}'",
             name.text);
    }
    if (builtin && (name.qualified || (is_function && is_applied(tokens.subspan(at), *builtin))))
        refuse_bare_function(tokens.subspan(at), *builtin);
    if (name.qualified)
        fail(name.span, "unknown constant '{}'. Define it with 'let'", source.quote(name.span));
    return {Piece::Role::operand, Kind::name, name.span, name.text};
}

}  // namespace rootsweep::language
