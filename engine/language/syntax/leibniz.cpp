#include "language/syntax/leibniz.hpp"

#include <optional>

namespace rootsweep::language {
namespace {

struct Derivative {
    Token name;
    int order = 1;
    std::size_t size = 3;  ///< In tokens.
};

/// Reads tokens from the front, for as long as they are the ones expected.
class Cursor {
public:
    explicit Cursor(Tokens tokens) : tokens_(tokens) {}

    std::size_t taken() const { return at_; }
    const Token& next() const { return token_at(tokens_, at_); }

    bool take_if(bool holds) {
        at_ += holds ? 1 : 0;
        return holds;
    }
    bool take(std::string_view text) { return take_if(next().text == text); }

    /// From ², ^2 or ^{2}. 0 for anything else.
    int take_order() {
        for (int order = 2; const std::string_view raised : {"²", "³", "⁴"}) {
            if (take(raised)) return order;
            ++order;
        }
        if (!take("^")) return 0;
        const bool has_brackets = take_if(next().opens());
        const std::string_view digit = next().text;
        const bool is_order = take_if(digit.size() == 1 && digit[0] >= '2' && digit[0] <= '9');
        return is_order && (!has_brackets || take_if(next().closes())) ? digit[0] - '0' : 0;
    }

private:
    Tokens tokens_;
    std::size_t at_ = 0;
};

/// LaTeX's fraction arrives as ((top)/(bottom)).
std::optional<Derivative> higher_derivative_at(Tokens tokens) {
    Cursor cursor(tokens);
    const bool is_fraction = cursor.take("(");
    if ((is_fraction && !cursor.take("(")) || !cursor.take("d")) return std::nullopt;
    const int order = cursor.take_order();
    const Token name = cursor.next();
    const bool is_whole = order > 0 && cursor.take_if(name.is_name()) && (!is_fraction || cursor.take(")")) &&
                          cursor.take("/") && (!is_fraction || cursor.take("(")) &&
                          (cursor.take("dt") || (cursor.take("d") && cursor.take("t"))) &&
                          cursor.take_order() == order &&
                          (!is_fraction || (cursor.take(")") && cursor.take(")")));
    return is_whole ? std::optional(Derivative{name, order, cursor.taken()}) : std::nullopt;
}

std::optional<Derivative> first_derivative_at(Tokens tokens, const NameSet& names) {
    Token name = tokens.front();
    const Token& after = token_at(tokens, 3);
    if (!name.is_name() || !name.text.starts_with('d') || !token_at(tokens, 1).is("/") ||
        token_at(tokens, 2).text != "dt" || after.is("^") || after.kind == Token::Kind::superscript)
        return std::nullopt;
    name.text.remove_prefix(1);
    return names.contains(name.text) ? std::optional(Derivative{name}) : std::nullopt;
}

}  // namespace

std::vector<Tokens> with_primes(std::vector<Tokens> statements, PastedText& text) {
    if (text.declared.contains("d") || text.declared.contains("dt")) return statements;
    NameSet names;
    for (const Tokens statement : statements) {
        for (std::size_t at = 0; at < statement.size(); ++at) {
            if (const auto higher = higher_derivative_at(statement.subspan(at)))
                names.insert(higher->name.text);
        }
    }
    if (names.empty()) return statements;
    for (Tokens& statement : statements) {
        std::vector<Token>& tokens = text.new_statements.emplace_back();
        for (Tokens rest = statement; !rest.empty();) {
            std::optional<Derivative> derivative = higher_derivative_at(rest);
            if (!derivative) derivative = first_derivative_at(rest, names);
            tokens.push_back(derivative ? derivative->name : rest.front());
            if (derivative) {
                const Span span = tokens.back().span = rest.front().span.to(rest[derivative->size - 1].span);
                tokens.insert(tokens.end(), derivative->order, implied(Token::Kind::symbol, "'", span));
            }
            rest = rest.subspan(derivative ? derivative->size : 1);
        }
        statement = tokens;
    }
    return statements;
}

}  // namespace rootsweep::language
