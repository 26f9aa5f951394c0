#include "language/syntax/primes.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "language/syntax/brackets.hpp"
#include "language/syntax/leibniz.hpp"
#include "language/syntax/outline.hpp"

namespace rootsweep::language {
namespace {

constexpr int highest_order = 16;

/// A name with its indices, and primes before or after them: x'', u[k]', u'[k].
struct Primed {
    Token name;
    Tokens indices;
    int primes = 0;
    std::size_t size = 1;  ///< In tokens.
};

Primed primed_at(Tokens tokens) {
    Primed primed{tokens.front()};
    const auto take_primes = [&] {
        for (; token_at(tokens, primed.size).is("'"); ++primed.size) ++primed.primes;
    };
    take_primes();
    if (primed.primes > 0) primed.name.span = span_of(tokens.first(primed.size));
    const std::size_t first = primed.size;
    for (Tokens rest = tokens.subspan(first); !rest.empty() && rest.front().is("[");)
        primed.size += take_brackets(rest).size();
    primed.indices = tokens.subspan(first, primed.size - first);
    take_primes();
    return primed;
}

/// `for k in 1..n: a + m*u[k]'' + b = c` in its parts.
struct HigherRate {
    Tokens loops;
    Tokens earlier_terms;
    Tokens earlier_factors;  ///< With the term's sign.
    Primed left;
    Tokens later_factors;
    Tokens later_terms;
    Tokens rest;  ///< From the '=' on.
};

/// The term of a sum that holds the token at `at`, which is outside all brackets.
std::pair<std::size_t, std::size_t> term_around(Tokens sum, std::size_t at) {
    const auto starts_term = [&](const Token& token) {
        return (token.is("+") || token.is("-")) && (&token == sum.data() || !(&token - 1)->wants_more());
    };
    std::size_t begin = 0;
    while (true) {
        const std::size_t skipped = starts_term(sum[begin]) ? 1 : 0;
        const std::size_t end = begin + skipped + find_outside(sum.subspan(begin + skipped), starts_term);
        if (end > at) return {begin, end};
        begin = end;
    }
}

/// Of a statement whose left side is a sum, with the highest derivative a plain factor of one term.
std::optional<HigherRate> higher_rate(Tokens statement) {
    const std::size_t sign = find_symbol(statement, "=");
    if (sign == statement.size()) return std::nullopt;
    std::size_t begin = starts_loop(statement) ? sign : 0;
    while (begin > 0 && !statement[begin - 1].is(":")) --begin;
    const Tokens sum = statement.subspan(begin, sign - begin);
    Primed left;
    std::size_t at = 0;
    find_outside(sum, [&](const Token& token) {
        const auto position = static_cast<std::size_t>(&token - sum.data());
        const Primed primed = token.is_name() ? primed_at(sum.subspan(position)) : Primed{};
        if (primed.primes > left.primes) std::tie(left, at) = std::pair(primed, position);
        return false;
    });
    if (left.primes < 2 || kind_of(sum) != Statement::Kind::relation) return std::nullopt;
    if (left.primes > highest_order)
        fail(left.name.span, "the order of an equation is at most {}. Use fewer primes", highest_order);

    const auto [first, last] = term_around(sum, at);
    const std::size_t after = at + left.size;
    const auto is_foreign = [](const Token& token) {
        return token.kind == Token::Kind::symbol && !token.opens() && !token.closes() &&
               std::string_view("+-*/^'").find(token.text) == std::string_view::npos;
    };
    const Token& before = token_at(sum, at - 1);
    const bool is_factor = (!before.wants_more() || before.is("*") || at == first + 1) &&
                           (after == last || sum[after].is("*") || sum[after].is("/"));
    if (!is_factor || find_outside(sum, is_foreign) < sum.size()) return std::nullopt;
    return HigherRate{
        statement.first(begin),           sum.first(first),  sum.subspan(first, at - first), left,
        sum.subspan(after, last - after), sum.subspan(last), statement.subspan(sign)};
}

class Rewriter {
public:
    explicit Rewriter(PastedText& text) : text_(text) {}

    std::vector<Tokens> run(std::vector<Tokens> statements) {
        for (const Tokens statement : statements) {
            if (const auto rate = higher_rate(statement)) {
                int& order = orders_[rate->left.name.text];
                order = std::max(order, rate->left.primes);
            }
        }
        if (orders_.empty()) return statements;
        for (const Tokens statement : statements) {
            if (const auto rate = higher_rate(statement)) {
                add_rates(*rate);
            } else {
                append(text_.new_statements.emplace_back(), statement);
                rewritten_.emplace_back(text_.new_statements.back());
            }
        }
        return rewritten_;
    }

private:
    void add_rates(const HigherRate& rate) {
        for (int primes = 0; primes < rate.left.primes; ++primes) {
            std::vector<Token>& tokens =
                text_.new_statements.emplace_back(rate.loops.begin(), rate.loops.end());
            append(tokens, rate.left, primes);
            tokens.push_back(implied(Token::Kind::symbol, "'", rate.left.name.span));
            if (primes + 1 == rate.left.primes) {
                append_right_side(tokens, rate);
            } else {
                tokens.push_back(rate.rest.front());
                append(tokens, rate.left, primes + 1);
            }
            rewritten_.emplace_back(tokens);
        }
    }

    /// = ((c) - (a + b))/(m*1)
    void append_right_side(std::vector<Token>& tokens, const HigherRate& rate) {
        const bool has_terms = !rate.earlier_terms.empty() || !rate.later_terms.empty();
        const bool has_factors = !rate.earlier_factors.empty() || !rate.later_factors.empty();
        if ((!has_terms && !has_factors) || rate.rest.size() == 1) return append(tokens, rate.rest);
        const auto add = [&](std::initializer_list<std::string_view> symbols) {
            for (const std::string_view symbol : symbols)
                tokens.push_back(implied(Token::Kind::symbol, symbol, rate.left.name.span));
        };
        add({"=", "("});
        if (has_terms) add({"("});
        append(tokens, rate.rest.subspan(1));
        if (has_terms) {
            add({")", "-", "("});
            append(tokens, rate.earlier_terms);
            append(tokens, rate.later_terms);
            add({")"});
        }
        add({")"});
        if (!has_factors) return;
        add({"/", "("});
        append(tokens, rate.earlier_factors);
        if (!tokens.back().wants_more()) add({"*"});
        tokens.push_back(implied(Token::Kind::number, "1", rate.left.name.span));
        append(tokens, rate.later_factors);
        add({")"});
    }

    void append(std::vector<Token>& tokens, const Primed& primed, int primes) {
        tokens.push_back(primed.name);
        tokens.back().text =
            text_.new_words.emplace_back(std::string(primed.name.text) + std::string(primes, '\''));
        tokens.insert(tokens.end(), primed.indices.begin(), primed.indices.end());
    }

    void append(std::vector<Token>& tokens, Tokens rest) {
        while (!rest.empty()) {
            const auto order = rest.front().is_name() ? orders_.find(rest.front().text) : orders_.end();
            const Primed primed = order == orders_.end() ? Primed{} : primed_at(rest);
            if (primed.primes == 0) {
                tokens.push_back(rest.front());
                rest = rest.subspan(1);
                continue;
            }
            if (primed.primes >= order->second) {
                fail(span_of(rest.first(primed.size)),
                     "the highest derivative of '{}' stands only on the left of its own equation. Name that "
                     "equation's right side with 'let', and use the name",
                     primed.name.text);
            }
            append(tokens, primed, primed.primes);
            rest = rest.subspan(primed.size);
        }
    }

    PastedText& text_;
    std::map<std::string_view, int> orders_;
    std::vector<Tokens> rewritten_;
};

}  // namespace

std::vector<Tokens> in_first_order(std::vector<Tokens> statements, PastedText& text) {
    return Rewriter(text).run(with_primes(std::move(statements), text));
}

}  // namespace rootsweep::language
