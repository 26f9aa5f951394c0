#include "language/paste/restrictions.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "language/paste/advice.hpp"

namespace rootsweep::language {
namespace {

using Kind = Token::Kind;

constexpr std::string_view bracketing_solvers = "brentq bisect uniroot root_scalar find_root find_zeros";
/// These take a guess or a range, for one unknown.
constexpr std::string_view scalar_solvers = "fzero find_zero nsolve vpasolve";
constexpr std::string_view guessing_solvers = "fsolve newton root multiroot nleqslv nlsolve";
/// These are told the names of the unknowns.
constexpr std::string_view symbolic_solvers =
    "solve nsolve fsolve vpasolve solveset nonlinsolve reduce findinstance";
/// Options that steer a solver's search or shape its output.
constexpr std::string_view tuning =
    "x0 x1 start fprime fprime2 jac method solver autodiff control options tol xtol ftol rtol atol maxiter "
    "maxfev maxsteps prec verify full_output disp dict set simplify rational solution_dict workingprecision "
    "accuracygoal precisiongoal maxiterations";
constexpr std::string_view other_domains =
    "complex complexes integers rationals naturals naturals0 primes algebraics positivereals negativereals "
    "nonnegativereals nonpositivereals positiveintegers nonnegativeintegers";

// clang-format off
constexpr auto signs = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"positive", ">"}, {"negative", "<"}, {"nonnegative", ">="}, {"nonpositive", "<="}, {"nonzero", "!="}});
// clang-format on

std::vector<Tokens> parts_of(Tokens tokens) {
    std::vector<Tokens> parts;
    while (!tokens.empty()) {
        const std::size_t end =
            find_outside(tokens, [](const Token& token) { return token.is(",") || token.is(";"); });
        if (const Tokens part = trimmed(take_until(tokens, end)); !part.empty()) parts.push_back(part);
    }
    return parts;
}

/// The entries of [a, b], [a b], (a, b), c(a, b), Interval(a, b) or a..b. None for one value.
std::vector<Tokens> entries_of(Tokens list) {
    if (const std::size_t dots = find_symbol(list, ".."); dots < list.size())
        return {list.first(dots), list.subspan(dots + 1)};
    if (token_at(list, 0).is_one_of("c interval")) list = list.subspan(1);
    if (!is_bracketed(list)) return {};
    std::vector<Tokens> entries = parts_of(inside(list));
    if (entries.size() != 1) return entries;
    const Tokens row = entries[0];
    const std::size_t gap = find_outside(row, [&](const Token& token) {
        const auto at = static_cast<std::size_t>(&token - row.data());
        if (at == 0 || row[at - 1].wants_more() || row[at - 1].touches(token)) return false;
        return token.starts_operand() || (token.is("-") && token.touches(token_at(row, at + 1)));
    });
    return gap < row.size() ? std::vector{row.first(gap), row.subspan(gap)} : std::vector<Tokens>();
}

bool has_word(Tokens tokens, std::string_view words) {
    return std::ranges::any_of(tokens, [&](const Token& token) { return token.is_one_of(words); });
}

}  // namespace

struct Restrictions::Call {
    const Token& solver;
    const Token* unknown = nullptr;  ///< Null when there are several.
    std::vector<Tokens> ends;        ///< Of its range, where each is an argument.
    bool has_guess = false;
};

void Restrictions::learn(Tokens line) {
    const Statement::Kind kind = kind_of(line);
    if (kind != Statement::Kind::let && kind != Statement::Kind::param) return learn_assignment(line);
    for (const Tokens part : parts_of(line.subspan(1))) learn_assignment(part);
}

void Restrictions::learn_assignment(Tokens line) {
    const std::size_t sign = assignment_sign(line);
    if (sign == line.size() || !line[0].is_name()) return;
    if (sign == 1) values_[line[0].text] = assigned_value(line);
    if (sign > 3 && is_bracketed(line.subspan(1, sign - 1)) && line[2].is_name())
        first_arguments_.try_emplace(line[0].text, line.subspan(2, 1));
    // In "a, b = 0, 1" only the fact matters that they have values.
    for (std::size_t at = 0; at < sign && line[1].is(","); at += 2) values_.try_emplace(line[at].text);
}

Tokens Restrictions::value_of(Tokens tokens) const {
    const auto known = tokens.size() == 1 ? values_.find(tokens[0].text) : values_.end();
    return known == values_.end() || known->second.empty() ? tokens : known->second;
}

const Token* Restrictions::only_unknown(Tokens equations) const {
    if (equations.size() == 1 && first_arguments_.contains(equations[0].text))
        return first_arguments_.at(equations[0].text).data();
    const Token* unknown = nullptr;
    NameSet seen{"pi", "Pi", "e"};
    for (std::vector pending{equations}; !pending.empty();) {
        const Tokens tokens = pending.back();
        pending.pop_back();
        for (std::size_t at = 0; at < tokens.size(); ++at) {
            const Token& name = tokens[at];
            if (!name.is_name() || name.qualified || token_at(tokens, at + 1).opens() ||
                !seen.insert(name.text).second)
                continue;
            if (const auto known = values_.find(name.text); known != values_.end()) {
                pending.push_back(known->second);
            } else if (std::exchange(unknown, &name) != nullptr) {
                return nullptr;
            }
        }
    }
    return unknown;
}

void Restrictions::add_call(const Token& solver, Tokens equations, Tokens options) {
    Call call{solver, only_unknown(equations)};
    const auto refuse = [&](Tokens option) {
        text_.refuse(span_of(option),
                     fmt::format("'{}' may restrict or change the solutions, and cannot be read here. Remove "
                                 "it from the call, and say what it means as in 'var x in [0, 1]', 'x > 0', "
                                 "'a = 2' or 'complex x'. Unknowns cannot be kept to whole numbers",
                                 source_.quote(span_of(option))));
    };
    for (const Tokens option : parts_of(options)) {
        // Maple's {x = 0..1, y = 2} and Mathematica's {{x, 1}, {y, 2}} hold an option for each unknown.
        const bool is_set = option[0].is("{") && is_bracketed(option) &&
                            (has_symbol(inside(option), "=") || option[1].is("{"));
        for (const Tokens part : is_set ? parts_of(inside(option)) : std::vector{option}) {
            if (!take_option(call, part)) refuse(part);
        }
    }
    if (call.ends.size() == 2 && call.unknown) {
        add_range(*call.unknown, call.ends[0], call.ends[1]);
    } else if (!call.ends.empty()) {
        refuse(options);
    }
    if (call.has_guess) {
        source_.note(
            "solver", solver.span,
            fmt::format("the guess in '{}' is skipped, since every root is sought. To give one, write "
                        "as in 'var x = 1'",
                        solver.text));
    }
}

bool Restrictions::take_option(Call& call, Tokens option) {
    const auto at = [&](std::size_t position) -> const Token& { return token_at(option, position); };
    if (has_word(option, other_domains) || has_word(option, "oo")) return false;
    if (option.back().is_word("reals")) return true;
    if (at(0).is_name() && at(1).is("=")) return take_keyword(call, at(0), option.subspan(2));
    if (at(1).is("-") && at(2).is(">")) return at(0).is_one_of(tuning);
    // MATLAB's options, a derivative, and one of Julia's methods such as Bisection().
    if (at(0).text.starts_with("opt") || (option.size() == 1 && first_arguments_.contains(at(0).text)) ||
        (option.size() == 3 && at(1).is("(")))
        return true;

    const Tokens value = value_of(option);
    const std::vector<Tokens> entries = entries_of(value);
    if (call.solver.is_one_of(bracketing_solvers)) {
        if (!entries.empty()) return take_range(call, value);
        call.ends.push_back(option);
        return true;
    }
    if (call.solver.is_word("findroot") && option[0].is("{")) {
        if (entries.size() == 4) add_range(entries[0][0], entries[2], entries[3]);
        call.has_guess = true;
        return entries.size() <= 4;
    }
    if (has_symbol(value, "..")) return take_range(call, value);
    if (call.solver.is_one_of(symbolic_solvers)) {
        // An equation with a label is read where it stands.
        if (has_symbol(value, "==") || value[0].text == "Eq") return true;
        const bool are_unknowns = std::ranges::all_of(value, [&](const Token& token) {
            return token.is_name() ? !values_.contains(token.text)
                                   : token.opens() || token.closes() || token.is(",") || token.is(";");
        });
        if (are_unknowns && value.size() == 1) call.unknown = value.data();
        if (are_unknowns) return true;
    }
    if (value[0].is_word("interval")) return take_range(call, value);
    if (call.solver.is_one_of(scalar_solvers) && !entries.empty()) {
        if (call.unknown) return take_range(call, value);
        // For several unknowns it is a guess, but MATLAB's rows are ranges.
        if (!call.solver.is_one_of("nsolve vpasolve") || has_symbol(inside(value), ";")) return false;
    }
    const bool takes_guess = call.solver.is_one_of(scalar_solvers) ||
                             call.solver.is_one_of(guessing_solvers) || call.solver.is_word("findroot");
    return takes_guess && !std::exchange(call.has_guess, true);
}

bool Restrictions::take_keyword(Call& call, const Token& key, Tokens value) {
    if (key.is_one_of("interval bracket domain")) return take_range(call, value_of(value));
    if (call.solver.is_one_of(bracketing_solvers) &&
        key.is_one_of(call.solver.is_word("uniroot") ? "lower upper" : "a b")) {
        call.ends.insert(key.is_one_of("lower a") ? call.ends.begin() : call.ends.end(), value);
        return !value.empty();
    }
    if (has_symbol(value, "..")) {
        Call of_key{call.solver, &key};
        return take_range(of_key, value);
    }
    // Maple gives a guess as x = 1.
    const bool is_guess = call.solver.is_word("fsolve") && !key.is_one_of("args avoid maxsols");
    call.has_guess = call.has_guess || key.is_one_of("x0 start") || (is_guess && !key.is_one_of(tuning));
    return is_guess || key.is_one_of(tuning);
}

bool Restrictions::take_range(Call& call, Tokens range) {
    const std::vector<Tokens> ends = entries_of(range);
    if (!call.unknown || ends.size() != 2 || ends[0].empty() || ends[1].empty()) return false;
    add_range(*call.unknown, ends[0], ends[1]);
    return true;
}

void Restrictions::add_range(const Token& name, Tokens low, Tokens high) {
    std::vector<Token>& tokens = text_.new_statements.emplace_back();
    const auto put = [&](Kind kind, std::string_view text, Tokens next) {
        tokens.push_back(implied(kind, text, span_of(low).to(span_of(high))));
        tokens.insert(tokens.end(), next.begin(), next.end());
    };
    // A declared unknown keeps its own range too.
    if (text_.declared.contains(name.text)) {
        put(Kind::symbol, "+", low);
        put(Kind::symbol, "<=", {&name, 1});
        put(Kind::symbol, "<=", high);
    } else {
        put(Kind::name, "var", {});
        put(Kind::name, name.text, {});
        put(Kind::name, "in", {});
        put(Kind::symbol, "[", low);
        put(Kind::symbol, ",", high);
        put(Kind::symbol, "]", {});
    }
    text_.restrictions.emplace_back(tokens);
}

void Restrictions::add_assumption(const Token& word, const std::vector<Token>& symbols) {
    if (word.is_one_of("real finite true domain")) return;
    const auto sign = std::ranges::find_if(signs, [&](const auto& row) { return word.is_word(row.first); });
    if (sign == signs.end() || symbols.empty()) {
        return text_.refuse(
            word.span, fmt::format("the assumption '{}' cannot be read here. Remove it, and say what it "
                                   "means as in 'x > 0' or 'complex x'. Unknowns cannot be kept to whole "
                                   "numbers",
                                   word.text));
    }
    for (const Token& symbol : symbols) {
        conditions_.push_back({implied(Kind::name, symbol.text, word.span),
                               implied(Kind::symbol, sign->second, word.span),
                               implied(Kind::number, "0", word.span)});
    }
}

void Restrictions::finish() {
    if (conditions_.empty()) return;
    // A condition on a symbol that no equation uses would make it an unknown.
    NameSet used;
    for (const Token& token : text_.tokens) used.insert(token.text);
    for (std::vector<Token>& condition : conditions_) {
        if (used.contains(condition[0].text))
            text_.restrictions.emplace_back(text_.new_statements.emplace_back(std::move(condition)));
    }
}

}  // namespace rootsweep::language
