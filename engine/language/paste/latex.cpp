#include <algorithm>
#include <array>

#include "language/paste/pasted_text.hpp"
#include "language/syntax/builtins.hpp"

namespace rootsweep::language {
namespace {

using Kind = Token::Kind;

constexpr std::string_view letters =
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi rho varrho "
    "sigma tau upsilon phi varphi chi psi omega ell hbar";
constexpr std::string_view layout =
    "left right big bigl bigr bigg biggl biggr quad qquad displaystyle nonumber notag";

// clang-format off
constexpr auto signs = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cdot times ast", "*"}, {"div", "/"}, {"le leq leqslant", "<="}, {"ge geq geqslant", ">="}, {"lt", "<"},
    {"gt", ">"}, {"ne neq", "!="}, {"land wedge", "&&"}, {"in", "∈"}});
// clang-format on

bool is_command(const Token& token, std::string_view names) {
    return token.escaped && token.is_one_of(names);
}

/// '\' itself: the lexer gives the same symbol for '&' and "...".
bool is_backslash(const Token& token, std::string_view text) {
    return token.is("\\") && text[token.span.begin] == '\\';
}

class Translator {
public:
    Translator(PastedText& pasted, std::string_view text) : pasted_(pasted), text_(text) {}

    std::vector<Token> run() {
        translate(pasted_.tokens);
        return std::move(plain_);
    }

private:
    void add(std::string_view symbol, Span span) { plain_.push_back(implied(Kind::symbol, symbol, span)); }

    void translate(Tokens rest) {
        ++depth_;
        while (!rest.empty()) {
            const Token token = take(rest);
            if (depth_ > deepest) {
                plain_.push_back(implied(Kind::invalid, "\\", token.span));
                break;
            }
            if (token.escaped) {
                command(token, rest);
            } else if (token.is_name()) {
                add_name(token, rest);
            } else if (is_backslash(token, text_) && token.touches(token_at(rest, 0))) {
                escaped_sign(token, rest);
            } else if (!token.is_invalid("$") && !is_alignment(token, rest)) {
                plain_.push_back(token);
            }
        }
        --depth_;
    }

    static Token take(Tokens& rest) {
        const Token token = token_at(rest, 0);
        if (!rest.empty()) rest = rest.subspan(1);
        return token;
    }

    /// '&' lines things up, and at the end of a line it goes on meaning that the statement continues.
    bool is_alignment(const Token& token, Tokens rest) const {
        return token.is("\\") && text_[token.span.begin] == '&' && token_at(rest, 0).kind != Kind::line_end;
    }

    /// "\\" ends a row, "\{" is a brace, "\," and "\[" are layout, and "\[Alpha]" is Mathematica's letter.
    void escaped_sign(const Token& backslash, Tokens& rest) {
        const Token& sign = rest.front();
        if (sign.is("[") && token_at(rest, 1).is_one_of(letters) && token_at(rest, 2).is("]")) {
            const std::string_view name = rest[1].text;
            plain_.push_back(implied(Kind::name, name, backslash.span.to(rest[2].span)));
            plain_.back().escaped = true;
            pasted_.symbols.insert(name);
            rest = rest.subspan(3);
        } else if (is_backslash(sign, text_)) {
            plain_.push_back(implied(Kind::line_end, "\n", backslash.span.to(take(rest).span)));
        } else if (sign.kind == Kind::line_end) {
            plain_.push_back(backslash);
        } else if (!sign.is("{") && !sign.is("}")) {
            take(rest);
        }
    }

    /// x_{ab} is the name x_ab.
    void add_name(Token name, Tokens& rest) {
        std::string whole(name.text);
        const Token& next = token_at(rest, 0);
        if (name.escaped && next.is_name() && next.text.starts_with('_') && name.touches(next)) {
            whole += next.text;
            name.span.end = take(rest).span.end;
        }
        const bool has_letter = token_at(rest, 0).escaped && name.touches(rest[0]);
        if (whole.ends_with('_') && (token_at(rest, 0).is("{") || has_letter)) {
            const Tokens subscript = argument(rest);
            for (const Token& part : subscript) {
                if (part.is(",")) whole += '_';
                if (part.is("-")) whole += "_minus_";
                if (part.is("+")) whole += "_plus_";
                if (part.is_number() || (part.is_name() && !is_command(part, "text mathrm rm")))
                    whole += part.text;
            }
            if (!subscript.empty()) name.span.end = (rest.data() - 1)->span.end;
        }
        if (whole.size() > name.text.size()) name.text = pasted_.new_words.emplace_back(whole);
        // Γ(x) and ζ(s) are functions, and so may φ(x) be, but σ(y - x) is a product.
        const bool may_be_call = token_at(rest, 0).is("(") &&
                                 (name.text == "Gamma" || name.text == "zeta" || token_at(rest, 2).closes());
        if (name.escaped && !may_be_call) pasted_.symbols.insert(name.text);
        plain_.push_back(name);
    }

    /// What braces hold, or else one token.
    static Tokens argument(Tokens& rest) {
        if (token_at(rest, 0).is("{")) return inside(take_brackets(rest));
        const Tokens one = rest.first(std::min<std::size_t>(1, rest.size()));
        take(rest);
        return one;
    }

    void bracketed(Tokens tokens, Span span) {
        add("(", span);
        translate(tokens);
        add(")", tokens.empty() ? span : tokens.back().span);
    }

    void command(Token token, Tokens& rest) {
        for (const auto& [names, sign] : signs) {
            if (token.is_one_of(names)) return add(sign, token.span);
        }
        if (token.is_one_of(layout)) return delimiter(token, rest);
        if (token.is_one_of("begin end label tag")) return environment(rest);
        if (token.is_one_of("frac dfrac tfrac")) return fraction(token, rest);
        if (token.is_one_of("mathrm mathit text operatorname")) return translate(argument(rest));
        if (token.is_one_of(letters)) return add_name(token, rest);
        if (token.text == "dot") {
            translate(argument(rest));
            return add("'", token.span);
        }
        if (token.text == "log" && token_at(rest, 0).text.starts_with('_')) return logarithm(token, rest);
        const bool is_known =
            token.text == "pi" || (find_builtin(token.text) && !token.is_one_of("sum prod"));
        token.escaped = false;
        if (!is_known)
            token = implied(Kind::invalid, text_.substr(token.span.begin, token.text.size() + 1), token.span);
        if (token.text == "sqrt" && token_at(rest, 0).is("[")) return root(token, rest);
        plain_.push_back(token);
        if (is_known && token.text != "pi") function_argument(token, rest);
    }

    /// A system stands between "\left\{" and "\right.", and |x| between "\left|" and "\right|".
    void delimiter(const Token& token, Tokens& rest) {
        if (token_at(rest, 0).is_invalid(".")) take(rest);
        if (token_at(rest, 1).is("{") && is_command(token_at(rest, 2), "begin")) rest = rest.subspan(2);
        if (!token_at(rest, 0).is_invalid("|") || !token.is_one_of("left right")) return;
        if (token.text == "left") plain_.push_back(implied(Kind::name, "abs", token.span));
        add(token.text == "left" ? "(" : ")", take(rest).span);
    }

    static void environment(Tokens& rest) {
        const bool has_columns = token_at(argument(rest), 0).is_one_of("array alignat");
        if (has_columns && token_at(rest, 0).is("{")) argument(rest);
    }

    void fraction(const Token& token, Tokens& rest) {
        if (const Token& digits = token_at(rest, 0); digits.is_number() && digits.text.size() == 2) {
            const std::array halves{implied(Kind::number, digits.text.substr(0, 1), digits.span),
                                    implied(Kind::symbol, "/", digits.span),
                                    implied(Kind::number, digits.text.substr(1), digits.span)};
            return bracketed(halves, take(rest).span);
        }
        const Tokens top = argument(rest);
        const Tokens bottom = argument(rest);
        const std::size_t first = plain_.size();
        add("(", token.span);
        bracketed(top, token.span);
        add("/", token.span);
        bracketed(bottom, token.span);
        add(")", plain_.back().span);
        if (top.size() + bottom.size() <= longest_rate) join_rate(first);
    }

    /// Turns the fraction ((d x)/(d t)) that starts at `first` into dx/dt.
    void join_rate(std::size_t first) {
        std::string spelled;
        for (const Token& token : Tokens(plain_).subspan(first)) {
            if (!token.is_name() && !token.opens() && !token.closes() && !token.is("/")) return;
            spelled += token.text;
        }
        if (!spelled.starts_with("((d") || !spelled.ends_with(")/(dt))")) return;
        const std::string_view top = pasted_.new_words.emplace_back(spelled.substr(2, spelled.size() - 9));
        if (top.size() < 2 || top.find_first_of("()[]{}/") != std::string_view::npos) return;
        const Span span = plain_[first].span.to(plain_.back().span);
        plain_.resize(first);
        plain_.insert(plain_.end(), {implied(Kind::name, top, span), implied(Kind::symbol, "/", span),
                                     implied(Kind::name, "dt", span)});
    }

    /// "\log_2" and "\log_{10}". Any other base is left for the reader to refuse, with the way to write it.
    void logarithm(Token token, Tokens& rest) {
        std::string_view base = take(rest).text.substr(1);
        if (const Tokens braced = base.empty() ? argument(rest) : Tokens(); braced.size() == 1)
            base = braced[0].text;
        if (base != "2" && base != "10" && base != "e")
            return plain_.push_back(implied(Kind::invalid, "\\log_", token.span));
        plain_.push_back(implied(Kind::name,
                                 base == "2"    ? "log2"
                                 : base == "10" ? "log10"
                                                : "log",
                                 token.span));
        function_argument(token, rest);
    }

    void root(const Token& token, Tokens& rest) {
        const Tokens degree = inside(take_brackets(rest));
        const bool is_cube = degree.size() == 1 && degree[0].text == "3";
        plain_.push_back(implied(Kind::name, is_cube ? "cbrt" : "pow", token.span));
        add("(", token.span);
        translate(argument(rest));
        if (!is_cube) {
            add(",", token.span);
            plain_.push_back(implied(Kind::number, "1", token.span));
            add("/", token.span);
            bracketed(degree, token.span);
        }
        add(")", plain_.back().span);
    }

    /// "\sin x" and "\sin^2\theta" are clear as long as no further factor follows, other than a function.
    void function_argument(const Token& function, Tokens& rest) {
        Tokens after = rest;
        Tokens power;
        if (token_at(after, 0).is("^")) {
            take(after);
            power = argument(after);
            if (power.size() != 1 || !power[0].is_number()) return;
        }
        if (is_command(token_at(after, 0), "left")) take(after);
        if (token_at(after, 0).opens()) {
            if (power.empty()) return;
            translate(take_brackets(after));
        } else {
            const auto is_letter = [](const Token& token) {
                return token.is_name() && (!token.escaped || token.is_one_of(letters));
            };
            const std::size_t first = plain_.size();
            const Token& head = token_at(after, 0);
            if (!is_letter(head) && !head.is_number()) return;
            add("(", function.span);
            if (head.is_number()) plain_.push_back(take(after));
            if (is_letter(token_at(after, 0))) add_name(take(after), after);
            const Token& next = token_at(after, 0);
            if (is_letter(next) || next.opens() || next.is("^") || next.is("/") ||
                is_command(next, "pi frac left"))
                return plain_.resize(first);
            add(")", plain_.back().span);
        }
        if (!power.empty()) {
            add("^", power[0].span);
            plain_.push_back(power[0]);
        }
        rest = after;
    }

    /// Each level scans what it holds once more, so the depth is bounded, far beyond any paper's.
    static constexpr int deepest = 64;
    static constexpr std::size_t longest_rate = 20;  ///< In tokens.

    PastedText& pasted_;
    std::string_view text_;
    std::vector<Token> plain_;
    int depth_ = 0;
};

}  // namespace

void translate_latex(PastedText& pasted, std::string_view text) {
    const Tokens tokens = pasted.tokens;
    int dollars = 0;
    bool is_latex = false;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const Token& next = token_at(tokens, at + 1);
        dollars += tokens[at].is_invalid("$");
        is_latex = is_latex || tokens[at].escaped ||
                   (tokens[at].text.ends_with('_') && tokens[at].is_name() && next.is("{")) ||
                   (is_backslash(tokens[at], text) && tokens[at].touches(next) && next.kind == Kind::symbol);
    }
    if (is_latex || (dollars > 0 && dollars % 2 == 0)) pasted.tokens = Translator(pasted, text).run();
}

}  // namespace rootsweep::language
