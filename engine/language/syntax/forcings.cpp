#include "language/syntax/forcings.hpp"

#include <algorithm>

#include "language/syntax/brackets.hpp"
#include "language/syntax/time_lines.hpp"

namespace rootsweep::language {
namespace {

std::optional<Forcing::Kind> kind_of_forcing(Tokens arguments, std::string_view time, Tokens start) {
    if (is_written_zero(arguments) || (!start.empty() && are_one_time(arguments, start)))
        return Forcing::Kind::first;
    const Token& first = token_at(arguments, 0);
    if (!first.is_name() || first.text != time) return std::nullopt;
    if (arguments.size() == 1) return Forcing::Kind::linear;
    const bool has_steps = arguments.size() == 3 && arguments[1].is(",") && arguments[2].is_word("steps");
    return has_steps ? std::optional(Forcing::Kind::steps) : std::nullopt;
}

}  // namespace

Tokens name_column_readings(Tokens formula, const Declarations& declarations, const Locals& locals,
                            std::string_view time, Tokens start, PastedText& text, ColumnReadings& readings) {
    std::vector<Token> tokens;
    for (Tokens rest = formula; !rest.empty();) {
        Token& name = tokens.emplace_back(rest.front());
        rest = rest.subspan(1);
        const Declarations::Entry* entry = name.is_name() ? declarations.find(name.text) : nullptr;
        if (entry == nullptr || entry->data == nullptr || name.text == time || locals.contains(name.text) ||
            !token_at(rest, 0).is("("))
            continue;
        Tokens after = rest;
        const Tokens group = take_brackets(after);
        const ColumnReading reading{name.text, kind_of_forcing(inside(group), time, start)};
        const bool is_by_row =
            group.size() == 3 && group[1].text == "row" && declarations.find("row") == nullptr;
        const bool has_time = std::ranges::count(group, time, &Token::text) > 0;
        if (has_time && (!reading.kind || locals.contains(time)))
            fail(name.span.to(group.back().span),
                 "a column is read at the present time alone: write {0}({1}) or {0}({1}, steps), and not "
                 "within a function "
                 "of '{1}'. For a product write {0}*(...)",
                 name.text, time);
        if (!reading.kind && !is_by_row) continue;
        std::string& joined = text.new_words.emplace_back(name.text);
        for (const Token& token : group) joined.append(token.text).append(token.is(",") ? " " : "");
        name.text = joined;
        name.span = name.span.to(group.back().span);
        readings.try_emplace(name.text, reading);
        rest = after;
    }
    return tokens.size() == formula.size() ? formula : text.new_statements.emplace_back(std::move(tokens));
}

}  // namespace rootsweep::language
