#include "language/syntax/brackets.hpp"

#include "model/limits.hpp"

namespace rootsweep::language {

std::size_t find_symbol(Tokens tokens, std::string_view symbol) {
    return find_outside(tokens, [symbol](const Token& token) { return token.is(symbol); });
}

Tokens take_until(Tokens& tokens, std::size_t at) {
    const Tokens taken = tokens.first(at);
    tokens = tokens.subspan(std::min(at + 1, tokens.size()));
    return taken;
}

Tokens take_brackets(Tokens& tokens) {
    const std::size_t close = find_outside(tokens, [](const Token& token) { return token.closes(); });
    const Tokens group = tokens.first(std::min(close + 1, tokens.size()));
    tokens = tokens.subspan(group.size());
    return group;
}

Tokens inside(Tokens group) {
    return group.size() < 2 ? Tokens() : group.subspan(1, group.size() - 2);
}

bool is_bracketed(Tokens tokens) {
    return !tokens.empty() && tokens.front().opens() && take_brackets(tokens).back().closes() &&
           tokens.empty();
}

std::vector<Tokens> split_list(Tokens tokens) {
    std::vector<Tokens> parts;
    while (!tokens.empty()) {
        const std::size_t at =
            find_outside(tokens, [](const Token& token) { return token.is(",") || token.is(";"); });
        if (at == 0)
            fail(tokens.front().span, "nothing stands before this '{}'. Remove it, or add what is missing",
                 tokens.front().text);
        if (std::ssize(parts) == limits::nodes)
            fail(tokens.front().span, "this list has more than {} entries. Shorten it",
                 fmt::group_digits(limits::nodes));
        parts.push_back(take_until(tokens, at));
    }
    return parts;
}

}  // namespace rootsweep::language
