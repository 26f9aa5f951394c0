#pragma once

#include <deque>

#include "language/paste/pasted_text.hpp"
#include "language/syntax/forcings.hpp"
#include "language/syntax/outline.hpp"
#include "language/syntax/parser.hpp"
#include "language/syntax/places.hpp"
#include "language/syntax/spelling.hpp"

namespace rootsweep::language {

/// A text's statements with every expression parsed. It points into the text.
class Program {
public:
    /// `has_complex` is as in Declarations, if that is known already. Throws Fault.
    Program(std::string_view text, bool has_complex, Source& source);

    const std::deque<Statement>& statements() const { return statements_; }
    const Declarations& declarations() const { return declarations_; }
    /// Empty unless it is a boundary-value problem.
    const Places& places() const { return places_; }
    /// Empty unless it fits a model in time.
    const ColumnReadings& readings() const { return readings_; }
    /// Numbers such as 2e-3, which could also be read as 2*e - 3.
    const std::vector<Token>& numbers_with_exponents() const { return numbers_with_exponents_; }
    const std::optional<Fault>& unused_definition() const { return text_.unused_definition; }
    const std::optional<Fault>& doubtful_break() const { return text_.doubtful_break; }

    /// Parses an expression from outside the text, such as an option's value. Throws Fault.
    const Syntax* parse_extra(std::string_view expression);

private:
    void note_tokens(std::string_view text, Tokens tokens);
    void declare(const Statement& statement);
    void find_defined(const Statement& statement);
    void find_rate(Statement& statement);
    void find_start_time(const std::vector<Tokens>& statements);
    void find_initial_value(Statement& statement) const;
    void parse(Statement& statement);
    void parse(Formula& formula, const Locals& locals, bool is_native = false);

    Source& source_;
    PastedText text_;
    std::deque<Statement> statements_;
    Declarations declarations_;
    Places places_;
    ColumnReadings readings_;
    std::string_view time_name_;
    Tokens start_time_;  // As the `time` line writes it, or else a state's initial value.
    std::vector<Token> numbers_with_exponents_;
    Parser parser_;
    std::deque<std::string> extra_texts_;
};

}  // namespace rootsweep::language
