#include <algorithm>
#include <iterator>

#include "language/paste/restrictions.hpp"
#include "language/syntax/builtins.hpp"
#include "language/syntax/outline.hpp"

namespace rootsweep::language {
namespace {

using Kind = Token::Kind;

constexpr std::string_view solvers =
    "solve nsolve fsolve vpasolve solveset nonlinsolve findroot reduce findinstance fzero uniroot multiroot "
    "nleqslv brentq bisect newton root_scalar find_root find_zero find_zeros nlsolve";
constexpr std::string_view idle_calls =
    "print println pprint printf fprintf disp display library require with clear clearall init_printing";

/// What may follow the names after `syms` or `@variables`.
constexpr std::string_view assumptions =
    "real positive negative nonnegative nonpositive nonzero integer int rational complex imaginary bounds";

bool is_quote(const Token& token) {
    return token.is("'") || token.is_invalid("\"");
}

bool is_aside(const Token& token) {
    return token.kind == Kind::comment || token.kind == Kind::line_end || token.is_invalid("`");
}

/// How many tokens a prompt, a bullet or a list's "1)" takes.
std::size_t prompt_size(Tokens line) {
    const auto at = [&](std::size_t position) -> const Token& { return token_at(line, position); };
    std::size_t size = at(0).text == "julia" && at(0).touches(at(1));
    while (at(size).is(">")) ++size;
    if (size > 0 && at(size - 1).is(">")) return size;
    if (at(0).is_invalid("•")) return 1;
    if ((at(0).is_number() || at(0).is_name()) && at(1).is(")")) return 2;
    if (at(0).text == "sage" && at(1).is(":")) return 2;
    return at(0).text == "In" && at(1).is("[") && at(3).is("]") && (at(4).is(":=") || at(4).is(":")) ? 5 : 0;
}

/// Of a line that ends in ':'. Elsewhere that sign starts a loop's statement or a branch.
bool ends_in_maple_colon(Tokens line) {
    line = line.subspan(prompt_size(line));
    const bool is_command = token_at(line, 0).is_one_of("restart with fsolve solve") && line.size() > 1;
    return token_at(line, 1).is(":=") || (is_command && (line.size() == 2 || is_bracketed(inside(line))));
}

class Cleaner {
public:
    Cleaner(PastedText& text, Source& source) : text_(text), source_(source), restrictions_(text, source) {}

    void run() {
        bool is_program = false;
        for (Tokens rest = text_.tokens; !rest.empty();) find_declared(take_rough_statement(rest));
        for (Tokens rest = text_.tokens; !rest.empty();) {
            const Tokens line = core_of(take_rough_statement(rest));
            const bool is_ordinary = !is_idle(line) && find_solver(line) == line.size();
            is_program = is_program || !is_ordinary || has_symbol(line, ":=");
            if (is_ordinary) restrictions_.learn(line);
        }
        clean_.reserve(text_.tokens.size());
        for (Tokens rest = text_.tokens; !rest.empty();) {
            const Tokens whole = take_rough_statement(rest);
            const Tokens line = core_of(whole);
            // By themselves these would be unknowns that equal zero.
            const bool is_command =
                is_program && line.size() == 1 && line[0].is_one_of("clc clear restart") && is_free(line[0]);
            if (const std::size_t solver = find_solver(line); solver < line.size()) {
                add_solver(line.subspan(solver));
            } else if (is_idle(line) || is_command) {
                skip(line);
            } else {
                add(line);
            }
            for (const Token* end = whole.data() + whole.size(); end != rest.data(); ++end)
                clean_.push_back(*end);
        }
        text_.tokens = std::move(clean_);
        restrictions_.finish();
    }

private:
    bool is_free(const Token& name) const {
        return name.qualified || (!text_.declared.contains(name.text) && !functions_.contains(name.text));
    }

    void find_declared(Tokens line) {
        while (starts_loop(line)) take_until(line, find_symbol(line, ":"));
        if (token_at(line, 1).is("(") && token_at(line, find_symbol(line, ")") + 1).is("=") &&
            kind_of(line) != Statement::Kind::fit)
            functions_.insert(line[0].text);
        if (!Statement{kind_of(line)}.declares()) return;
        for (line = line.subspan(1); !line.empty(); take_until(line, find_symbol(line, ",")))
            text_.declared.insert(line.front().text);
    }

    /// Without a prompt, a code fence, a sentence's full stop, or the ':' that ends a line of Maple.
    static Tokens core_of(Tokens line) {
        if (token_at(line, 2).is_invalid("`") && line.size() <= 4) return {};
        while (!line.empty() && is_aside(line.front())) line = line.subspan(1);
        while (!line.empty() && is_aside(line.back())) line = line.first(line.size() - 1);
        line = line.subspan(prompt_size(line));
        const bool has_stop = !line.empty() && (line.back().is_invalid(".") ||
                                                (line.back().is(":") && ends_in_maple_colon(line)));
        return line.first(line.size() - has_stop);
    }

    /// Where `symbols(...)` is called in "x, y = symbols('x y')", or 0.
    std::size_t find_symbols_call(Tokens line) const {
        const std::size_t call = find_symbol(line, "=") + 1;
        const bool is_call = token_at(line, call).is_one_of("symbols symbol sym var") &&
                             line.size() > call + 2 && line[call + 1].is("(") && is_quote(line[call + 2]);
        return is_call ? call : 0;
    }

    /// A line that sets a program up or prints, and says nothing about the equations.
    bool is_idle(Tokens line) const {
        const Token& first = token_at(line, 0);
        const Token& second = token_at(line, 1);
        if (first.is_invalid("@")) return second.is_one_of("variables syms vars var polyvar");
        if (first.is_word("var") && second.is("(")) return is_quote(token_at(line, 2));
        if (find_symbols_call(line) > 0) return true;
        if (!is_free(first)) return false;
        if (first.is_one_of("import using syms clear close format")) {
            if (second.is_name() && !second.is_word("in") && !has_symbol(line, "=")) return true;
        }
        if (first.text == "from")
            return std::ranges::any_of(line, [](const Token& token) { return token.text == "import"; });
        // print[1] is an element, but Print[x] is Mathematica.
        const bool is_call =
            second.is("(") || (first.text >= "A" && first.text < "a" && !token_at(line, 2).is_number());
        return first.is_one_of(idle_calls) && is_call && is_bracketed(line.subspan(1));
    }

    void skip(Tokens line) {
        const std::size_t call = find_symbols_call(line);
        if (call > 0 || line[0].is_word("var")) {
            // The names stand before the call, or else in its quotes, and the assumptions after these.
            const auto quote = std::ranges::find_if(line.subspan(call + 3), is_quote);
            add_symbols(call > 0 ? line.first(call) : Tokens(line.begin() + 1, quote), {quote, line.end()});
        } else if (line[0].is_word("syms") || line[0].is_invalid("@")) {
            const auto word =
                std::ranges::find_if(line, [](const Token& token) { return token.is_one_of(assumptions); });
            if (line[0].is_word("syms")) {
                add_symbols({line.begin() + 1, word}, {word, line.end()});
            } else {
                // In Julia each name has assumptions of its own.
                add_symbols(line.subspan(2), {});
                for (const Token& token : Tokens(word, line.end())) {
                    if (token.is_one_of(assumptions)) restrictions_.add_assumption(token, {});
                }
            }
        }
        const bool names_symbols = call > 0 || line[0].is_one_of("syms var");
        source_.note(line[call].text, span_of(line),
                     fmt::format("'{}' {}", source_.quote(span_of(line)),
                                 names_symbols ? "names symbols. A sign that it assumes is a condition"
                                               : "is skipped, as it is no equation"));
    }

    void add_symbols(Tokens names, Tokens assumed) {
        std::vector<Token> symbols;
        std::ranges::copy_if(names, std::back_inserter(symbols), &Token::is_name);
        for (const Token& symbol : symbols) text_.symbols.insert(symbol.text);
        for (const Token& word : assumed) {
            if (word.is_name()) restrictions_.add_assumption(word, symbols);
        }
    }

    /// Where a solver is called in "sol = solve(...)" or "print(solve(...))", or the line's size.
    std::size_t find_solver(Tokens line) const {
        if (starts_loop(line) || kind_of(line) != Statement::Kind::relation) return line.size();
        std::size_t at =
            find_outside(line, [](const Token& token) { return token.is("=") || token.is(":="); }) + 1;
        if (at > line.size()) at = token_at(line, 1).is("<") && token_at(line, 2).is("-") ? 3 : 0;
        while (token_at(line, at).is_one_of("print println disp n evalf double vpa") && is_free(line[at]) &&
               token_at(line, at + 1).opens())
            at += 2;
        // Output may hold the call anywhere, as in print("x =", brentq(f, 0, 1)).
        const bool prints = token_at(line, 0).is_one_of(idle_calls) && is_idle(line);
        while (prints && at < line.size() && !(line[at].is_one_of(solvers) && token_at(line, at + 1).opens()))
            ++at;
        const Token& name = token_at(line, at);
        const bool is_solver = name.is_one_of(solvers) ||
                               (name.qualified && name.text == "root" && token_at(line, at + 3).is(",") &&
                                !token_at(line, at + 4).is_number());
        if (!is_solver || !is_free(name) || !token_at(line, at + 1).opens()) return line.size();
        // newton[k] is an element.
        Tokens rest = line.subspan(at + 1);
        const Tokens call = take_brackets(rest);
        const bool is_call =
            call[0].is("(") ||
            (name.text < "a" && name.is_one_of("solve nsolve findroot reduce findinstance") &&
             std::ranges::any_of(call, [](const Token& token) { return token.is("==") || token.is(","); }));
        const bool ends_there =
            prints || rest.empty() || rest[0].closes() || rest[0].is("[") || rest[0].kind == Kind::invalid;
        return is_call && ends_there && call.back().closes() ? at : line.size();
    }

    /// Keeps the first argument, and those that are equations.
    void add_solver(Tokens call) {
        const Token name = call[0];
        call = call.subspan(1);
        const Tokens group = take_brackets(call);
        clean_.push_back(implied(Kind::symbol, solver_mark, name.span));
        clean_.push_back(group.front());
        Tokens arguments = inside(group);
        if (token_at(arguments, 0).is_invalid("@") && token_at(arguments, 1).is_name())
            arguments = arguments.subspan(1);
        // R's solvers take the guess first.
        if (name.is_word("nleqslv")) take_until(arguments, find_symbol(arguments, ","));
        // A lambda's own arguments have commas too.
        const std::size_t body = token_at(arguments, 0).is_word("lambda") ? find_symbol(arguments, ":") : 0;
        const Tokens equations = take_until(arguments, body + find_symbol(arguments.subspan(body), ","));
        // Julia names a function that fills its argument f!.
        add(equations.size() == 2 && equations[1].is_invalid("!") ? equations.first(1) : equations);
        while (is_comparison(arguments.first(find_symbol(arguments, ",")))) {
            clean_.push_back(implied(Kind::symbol, ",", arguments[0].span));
            add(take_until(arguments, find_symbol(arguments, ",")));
        }
        clean_.push_back(group.back());
        restrictions_.add_call(name, equations, arguments);
    }

    /// Not an option such as "tol = 1" or "Method -> Newton".
    static bool is_comparison(Tokens argument) {
        const std::size_t sign = find_outside(argument, is_relation_sign);
        return sign < argument.size() && !argument[sign].is("=") && !token_at(argument, sign - 1).is("-");
    }

    void add(Tokens tokens) { clean_.insert(clean_.end(), tokens.begin(), tokens.end()); }

    PastedText& text_;
    Source& source_;
    Restrictions restrictions_;
    NameSet functions_;  ///< Defined without `let`.
    std::vector<Token> clean_;
};

}  // namespace

Tokens take_rough_statement(Tokens& tokens) {
    int depth = 0;
    std::size_t size = 0;  // Up to the last token that counts.
    std::size_t at = 0;
    for (; at < tokens.size(); ++at) {
        const Token& token = tokens[at];
        if (token.kind == Kind::symbol) depth = std::max(0, depth + token.opens() - token.closes());
        if (depth == 0 && token.is(";")) break;
        if (depth == 0 && token.kind == Kind::line_end) {
            if (size == 0 || !tokens[size - 1].wants_more() || token_at(tokens, size - 2).text == "import")
                break;
            if (tokens[size - 1].is(":") && ends_in_maple_colon(tokens.first(size))) break;
        }
        if (token.kind != Kind::comment && token.kind != Kind::line_end) size = at + 1;
    }
    return take_until(tokens, at);
}

PastedText clean_text(std::string_view text, Source& source) {
    PastedText pasted{tokenize(text)};
    translate_latex(pasted, text);
    drop_line_numbers(pasted, source);
    Cleaner(pasted, source).run();
    return pasted;
}

}  // namespace rootsweep::language
