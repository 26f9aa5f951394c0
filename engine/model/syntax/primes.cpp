#include "model/syntax/primes.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "model/syntax/brackets.hpp"
#include "model/syntax/outline.hpp"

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

/// `for k in 1..n: u[k]'' = ...` in its parts.
struct HigherRate {
    Tokens loops;
    Primed left;
    Tokens rest;  ///< From the '=' on.
};

std::optional<HigherRate> higher_rate(Tokens statement) {
    const std::size_t sign = find_symbol(statement, "=");
    if (sign == statement.size()) return std::nullopt;
    std::size_t begin = starts_loop(statement) ? sign : 0;
    while (begin > 0 && !statement[begin - 1].is(":")) --begin;
    if (!statement[begin].is_name()) return std::nullopt;
    const Primed left = primed_at(statement.subspan(begin));
    if (left.primes < 2 || begin + left.size != sign) return std::nullopt;
    if (left.primes > highest_order)
        fail(left.name.span, "the order of an equation is at most {}. Use fewer primes", highest_order);
    return HigherRate{statement.first(begin), left, statement.subspan(sign)};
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
                append(tokens, rate.rest);
            } else {
                tokens.push_back(rate.rest.front());
                append(tokens, rate.left, primes + 1);
            }
            rewritten_.emplace_back(tokens);
        }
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
    return Rewriter(text).run(std::move(statements));
}

}  // namespace rootsweep::language
