#include <algorithm>

#include "language/paste/pasted_text.hpp"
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
    Cleaner(PastedText& text, Source& source) : text_(text), source_(source) {}

    void run() {
        bool is_program = false;
        for (Tokens rest = text_.tokens; !rest.empty();) find_declared(take_rough_statement(rest));
        for (Tokens rest = text_.tokens; !rest.empty();) {
            const Tokens line = core_of(take_rough_statement(rest));
            is_program =
                is_program || is_idle(line) || find_solver(line) < line.size() || has_symbol(line, ":=");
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
        const Token& quote = token_at(line, call + 2);
        const bool is_call = token_at(line, call).is_one_of("symbols symbol sym var") &&
                             line.size() > call + 2 && line[call + 1].is("(") &&
                             (quote.is("'") || quote.is_invalid("\""));
        return is_call ? call : 0;
    }

    /// A line that sets a program up or prints, and says nothing about the equations.
    bool is_idle(Tokens line) const {
        const Token& first = token_at(line, 0);
        const Token& second = token_at(line, 1);
        if (first.is_invalid("@")) return second.is_one_of("variables syms vars var polyvar");
        if (first.is_word("var") && second.is("("))
            return token_at(line, 2).is("'") || token_at(line, 2).is_invalid("\"");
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
        const bool names_symbols = call > 0 || line[0].is_one_of("syms var") || line[0].is_invalid("@");
        bool has_assumption = false;
        for (const Token& token : names_symbols ? line : Tokens()) {
            has_assumption = has_assumption || token.is_one_of("positive negative nonnegative integer");
            const bool is_named = token.is_name() && &token != line.data() + call && !token.is_word("real");
            if (is_named && (call == 0 || &token < &line[call])) text_.symbols.insert(token.text);
        }
        source_.note(
            has_assumption ? "assumption" : line[call].text, span_of(line),
            fmt::format("'{}' is skipped, as it is no equation{}", source_.quote(span_of(line)),
                        has_assumption ? ". What it assumes is lost: add a condition such as x > 0" : ""));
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
            rest.empty() || rest[0].closes() || rest[0].is("[") || rest[0].kind == Kind::invalid;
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
        const bool is_function = token_at(arguments, 0).is_word("lambda");
        add(take_until(arguments, is_function ? arguments.size() : find_symbol(arguments, ",")));
        while (has_symbol(arguments.first(find_symbol(arguments, ",")), "==")) {
            clean_.push_back(implied(Kind::symbol, ",", arguments[0].span));
            add(take_until(arguments, find_symbol(arguments, ",")));
        }
        clean_.push_back(group.back());
        const std::string rest =
            arguments.empty()
                ? ""
                : fmt::format(", and '{}' is skipped. Give a guess or a range as in 'var x = 1 in [0, 2]'",
                              source_.quote(span_of(arguments)));
        source_.note("solver", name.span,
                     fmt::format("only the equations in '{}' are read{}", name.text, rest));
    }

    void add(Tokens tokens) { clean_.insert(clean_.end(), tokens.begin(), tokens.end()); }

    PastedText& text_;
    Source& source_;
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
    Cleaner(pasted, source).run();
    return pasted;
}

}  // namespace rootsweep::language
