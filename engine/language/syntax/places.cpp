#include "language/syntax/places.hpp"

#include <algorithm>
#include <set>

#include "language/syntax/brackets.hpp"
#include "language/syntax/time_lines.hpp"

namespace rootsweep::language {
namespace {

/// A state, with its indices and its place if it has them.
struct Mention {
    const Token* name = nullptr;
    Tokens indices;
    Tokens place;  ///< With its brackets.
};

class PlaceFinder {
public:
    explicit PlaceFinder(const std::vector<Tokens>& statements) {
        for (const Tokens statement : statements) {
            const Statement::Kind kind = kind_of(statement);
            asks_for_minima_ = asks_for_minima_ || Statement{.kind = kind}.asks_for_minima();
            if (kind == Statement::Kind::time) time_ = token_at(statement, 1).text;
            for (std::size_t at = 0; at < statement.size(); ++at) {
                if (!statement[at].is_name()) continue;
                Tokens rest = statement.subspan(at + 1);
                take_indices(rest);
                if (token_at(rest, 0).is("'") && token_at(rest, 1).is("="))
                    states_.insert(statement[at].text);
                if (statement[at].text.starts_with('d') && token_at(rest, 0).is("/") &&
                    token_at(rest, 1).text == "dt" && token_at(rest, 2).is("="))
                    states_.insert(statement[at].text.substr(1));
            }
        }
    }

    /// Those of a statement that can be a condition or a `show` line.
    std::vector<Mention> mentions_in(Tokens statement) const {
        const Statement::Kind kind = kind_of(statement);
        std::vector<Mention> mentions;
        if (states_.empty() || asks_for_minima_ ||
            (kind != Statement::Kind::relation && kind != Statement::Kind::show &&
             kind != Statement::Kind::let) ||
            std::ranges::any_of(statement, [](const Token& token) { return token.is("'"); }))
            return mentions;
        for (std::size_t at = 0; at < statement.size(); ++at) {
            if (!is_state(statement[at])) continue;
            Tokens rest = statement.subspan(at + 1);
            Mention& mention = mentions.emplace_back(Mention{&statement[at], take_indices(rest)});
            const Tokens group = token_at(rest, 0).is("(") ? take_brackets(rest) : Tokens();
            const auto varies = [&](const Token& token) {
                return is_state(token) || (token.is_name() && token.text == time_);
            };
            if (group.size() > 2 && std::ranges::none_of(group, varies)) mention.place = group;
        }
        return mentions;
    }

private:
    static Tokens take_indices(Tokens& rest) {
        const Tokens all = rest;
        while (token_at(rest, 0).is("[")) take_brackets(rest);
        return all.first(all.size() - rest.size());
    }

    bool is_state(const Token& token) const {
        return token.is_name() && !token.qualified && states_.contains(token.text);
    }

    std::set<std::string_view> states_;
    std::string_view time_;
    bool asks_for_minima_ = false;
};

std::string spelling_of(Tokens place) {
    std::string text;
    for (const Token& token : place) text += token.text;
    return text;
}

/// Whether every place is that of a line such as x(1900) = 2, and is where the time starts.
bool has_only_initial_values(const PlaceFinder& finder, const std::vector<Tokens>& statements) {
    Tokens start = start_of_time(statements);
    return std::ranges::all_of(statements, [&](Tokens statement) {
        const std::vector<Mention> mentions = finder.mentions_in(statement);
        if (std::ranges::all_of(mentions, &Tokens::empty, &Mention::place)) return true;
        const auto [name, indices, place] = mentions.front();
        const auto equals = statement.begin() + static_cast<std::ptrdiff_t>(find_symbol(statement, "="));
        if (mentions.size() > 1 || kind_of(statement) != Statement::Kind::relation ||
            place.data() + place.size() != std::to_address(equals) ||
            (name != statement.data() && !(name - 1)->is(":")))
            return false;
        if (start.empty()) start = inside(place);
        return are_one_time(start, inside(place));
    });
}

/// x(a + b) might be a product, so a formula counts only beside another place.
bool is_boundary_value_problem(const PlaceFinder& finder, const std::vector<Tokens>& statements) {
    if (has_only_initial_values(finder, statements)) return false;
    std::set<std::string> places;
    for (const Tokens statement : statements) {
        const std::vector<Mention> mentions = finder.mentions_in(statement);
        if (std::ranges::any_of(mentions, [](const Mention& mention) { return mention.place.empty(); }))
            continue;
        for (const Mention& mention : mentions) {
            const bool is_zero = is_written_zero(inside(mention.place));
            if (is_written_number(inside(mention.place)) && !is_zero) return true;
            if (kind_of(statement) == Statement::Kind::relation)
                places.insert(is_zero ? "" : spelling_of(mention.place));
        }
    }
    return places.size() > 1;
}

}  // namespace

Places name_places(std::vector<Tokens>& statements, PastedText& text) {
    const PlaceFinder finder(statements);
    Places places;
    if (!is_boundary_value_problem(finder, statements)) return places;
    for (Tokens& statement : statements) {
        std::vector<Token>& tokens = text.new_statements.emplace_back();
        const Token* next = statement.data();
        for (const auto& [name, indices, place] : finder.mentions_in(statement)) {
            if (place.empty() || name < next) continue;
            tokens.insert(tokens.end(), next, name + 1);
            Token& joined = tokens.back();
            joined.text = text.new_words.emplace_back(std::string(name->text) + spelling_of(place));
            if (indices.empty()) joined.span = joined.span.to(place.back().span);
            places.try_emplace(joined.text, Place{name->text, {inside(place)}});
            tokens.insert(tokens.end(), indices.begin(), indices.end());
            next = &place.back() + 1;
        }
        tokens.insert(tokens.end(), next, statement.data() + statement.size());
        statement = tokens;
    }
    return places;
}

}  // namespace rootsweep::language
