// Explains a fault by what the rest of the text shows. These forms are valid by themselves.

#include "language/paste/advice.hpp"

#include <algorithm>

namespace rootsweep::language {
namespace {

bool holds(Span span, const Token& token) {
    return span.begin <= token.span.begin && token.span.begin < span.end;
}

/// `line` holds the fault.
void explain_brackets(Tokens line, const Fault& fault, const PastedText& text, const Source& source) {
    const auto at = static_cast<std::size_t>(
        std::ranges::find(line, fault.span.begin, [](const Token& token) { return token.span.begin; }) -
        line.begin());
    if (fault.cause == Cause::index_in_round_brackets && token_at(line, at + 3).is(")")) {
        fail(fault.span,
             "'{}(...)' looks like an element in MATLAB or Fortran. Here an index takes square brackets. "
             "Write: {}",
             line[at].text, one_line(line, source, line.subspan(at, 1)));
    }
    const Token& name = token_at(line, at - 2);
    if (fault.cause != Cause::not_whole || !token_at(line, at - 1).is("[") || !name.is_name() ||
        text.declared.contains(name.text))
        return;
    const std::string advice = foreign_function_advice(name);
    if (advice.empty() && (name.text.size() < 3 || name.text >= "a")) return;
    fail(name.span, "'{}' looks like a function of Mathematica that is not built in. {}", name.text,
         advice.empty() ? fmt::format("Define it as in 'let {}(u) = u^2'", name.text) : advice);
}

/// `line` starts with a name, and `at_fault` are the names within the fault.
void explain_assignment(Tokens line, const NameSet& at_fault, const Fault& fault, const Source& source) {
    const Tokens value = assigned_value(line);
    if (value.empty() || holds(span_of(line), {.span = fault.span})) return;
    // The line may set several names, as in "a, b = 0, 1".
    std::string definitions;
    std::string_view needed;
    Tokens values = value;
    for (Tokens names = line.first(assignment_sign(line)); !names.empty();) {
        const Tokens name = take_until(names, find_symbol(names, ","));
        if (name.size() != 1 || values.empty()) return;
        if (at_fault.contains(name[0].text)) needed = name[0].text;
        definitions += fmt::format("{}{} = {}", definitions.empty() ? "" : ", ", name[0].text,
                                   one_line(take_until(values, find_symbol(values, ",")), source));
    }
    if (needed.empty()) return;
    if (fault.cause == Cause::not_constant || fault.cause == Cause::not_whole) {
        fail(fault.span,
             "'{}' is set by an equation, but a name from 'let' is needed here. In line {} write: let {}",
             needed, source.line_of(line[0].span), definitions);
    }
    if (fault.cause == Cause::array_without_unknown && value[0].is("[") && is_bracketed(value) &&
        split_list(inside(value)).size() == 2) {
        fail(fault.span,
             "'{0}' is a list, and needs an index. If line {1} gives its range, write there: var {0} in {2}",
             line[0].text, source.line_of(line[0].span), one_line(value, source));
    }
}

}  // namespace

Fault better_advice(std::string_view text, const Fault& fault) {
    Source source(text);
    const PastedText pasted = clean_text(text, source);
    NameSet at_fault;
    for (const Token& token : tokenize(text)) {
        if (token.is_name() && holds(fault.span, token)) at_fault.insert(token.text);
    }
    try {
        refuse_foreign_code(pasted, source);
        for (Tokens rest = pasted.tokens; !rest.empty();) {
            const Tokens line = trimmed(take_rough_statement(rest));
            if (holds(span_of(line), {.span = fault.span})) explain_brackets(line, fault, pasted, source);
            if (line.size() > 2 && line[0].is_name() && !pasted.declared.contains(line[0].text))
                explain_assignment(line, at_fault, fault, source);
        }
    } catch (const Fault& better) {
        return better;
    }
    return fault;
}

}  // namespace rootsweep::language
