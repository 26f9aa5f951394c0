#pragma once

#include <vector>

#include "base/row_set.hpp"
#include "language/syntax/lexer.hpp"

namespace rootsweep::language {

struct Syntax;

/// An expression's tokens. The parser fills in the rest.
struct Formula {
    Tokens tokens;
    const Syntax* root = nullptr;
    std::string text;  ///< In plain spelling, shortened when very long.
};

/// `low..high`, or `[low, high]`. A single index has no tokens in `high`.
struct RangeSyntax {
    Formula low;
    Formula high;
    Span span;
};

struct Loop {
    Token index;
    RangeSyntax bounds;
};

/// A name being declared: `x`, `u[1..n]`, `t[j, k]`.
struct Target {
    Token name;
    std::vector<RangeSyntax> indices;
    Span span;
};

/// The part of a statement between commas, such as `x, y = 1 in [0, 2] log`.
struct Clause {
    std::vector<Target> targets;
    std::vector<std::string_view> arguments;  ///< Of a function.
    /// A declaration's value or list of values, the sides of an equation or a `next` line, or what is shown.
    std::vector<Formula> values;
    bool is_list = false;
    std::vector<RangeSyntax> ranges;
    bool log = false;
    bool periodic = false;
    Span span;
    Span value_span;
    std::string iteration;  ///< The name in `next king: ...`.
};

struct Statement {
    // clang-format off
    enum class Kind { var, complex, param, let, show, next, start, time, relation, rate, initial, event, reaction,
                      data, shared, fit, loglik, minimize, maximize };
    // clang-format on

    Kind kind = Kind::relation;
    std::vector<Loop> loops;
    std::vector<Clause> clauses;
    Span span;

    std::vector<std::string> titles;  ///< These seven are of a `data` line, as in DataSource.
    std::vector<int> numbers;
    std::string path;
    std::string by;
    int by_number = 0;
    RowSet omitted;
    std::string rows;
    bool is_poisson = false;  ///< Of a `fit` line.

    /// An event's condition, a reaction's rate, or the time of an initial value. Each clause of an event is
    /// an assignment. Each clause of a reaction is a species and then any coefficient, and the first
    /// `reactants` of them are used up.
    Formula formula;
    std::size_t reactants = 0;
    bool initially = false;  ///< These three are as in TimeEvent.
    bool jointly = false;
    bool revocable = false;
    /// `start from steady state`. Its formula is any condition, and each clause but the first a change.
    bool is_steady = false;

    bool declares() const { return kind <= Kind::let || kind == Kind::data; }
    bool asks_for_minima() const {
        return kind == Kind::fit || kind == Kind::loglik || kind == Kind::minimize || kind == Kind::maximize;
    }
};

/// Each statement's tokens, without comments and line ends. Brackets match in each. Throws Fault.
/// It compacts `tokens`, which the results point into.
std::vector<Tokens> split_statements(std::vector<Token>& tokens);

/// The kind that the statement's first word gives it, after any loops.
Statement::Kind kind_of(Tokens statement);
bool starts_loop(Tokens statement);
/// Sets `Token::is_declared`.
void mark_declared_names(std::span<Token> tokens);

/// Both sides of an equation or an assignment. Throws Fault.
Clause read_sides(Tokens tokens);

/// Finds a statement's parts, leaving its expressions unread. Throws Fault.
Statement outline(Tokens tokens);

/// The advice for a comma that separates nothing.
inline constexpr std::string_view decimal_comma_advice = "Write decimals with a point: 1.5, not 1,5";

}  // namespace rootsweep::language
