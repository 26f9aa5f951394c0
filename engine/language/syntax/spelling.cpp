#include "language/syntax/spelling.hpp"

namespace rootsweep::language {
namespace {

using Kind = Syntax::Kind;
using Role = Piece::Role;

/// What is pending inside one pair of brackets.
struct Level {
    const Builtin* builtin = nullptr;
    bool is_index = false;
    bool takes_commas = false;
    bool in_root = false;  ///< The bracket that √x implies. It closes after one operand.
    bool after_divide = false;
    bool after_power = false;
    std::string_view due = "in";  ///< The separator that a sum needs next.
    std::vector<std::string_view> indices;
    std::string_view variable;  ///< Of an integral.
    int questions = 0;
    Span question;
    Span comma_in_number;  ///< The 1,5 of max(x, 1,5).
    bool has_spaced_comma = false;
};

class Speller {
public:
    Speller(Tokens tokens, const Declarations& declarations, const Locals& locals, Source& source)
        : tokens_(tokens), declarations_(declarations), locals_(locals), source_(source) {}

    std::vector<Piece> run() {
        for (; at_ < tokens_.size(); ++at_) wants_operand_ ? read_operand() : read_after_operand();
        if (wants_operand_)
            fail(tokens_.back().span, "an expression is missing after '{}'. Add it, or remove the sign",
                 tokens_.back().text);
        check_questions();
        return std::move(pieces_);
    }

private:
    const Token& token() const { return tokens_[at_]; }
    const Token& ahead(std::size_t count = 1) const { return token_at(tokens_, at_ + count); }
    const Token& behind() const { return token_at(tokens_, at_ - 1); }
    Level& level() { return levels_.back(); }

    void read_operand() {
        const Token& first = token();
        if (first.is("-") || first.is("+")) return read_sign();
        if (first.is_name()) return read_word();
        if (first.kind == Token::Kind::number) return read_number();
        if (first.opens()) return open(Kind::group, {}, nullptr);
        if (first.is("√") || first.is("∛")) return read_root();
        if (first.is("=")) refuse_symbol();
        fail(first.span, "a number, a name or a bracket is missing before '{}'. Add it, or remove the sign",
             source_.quote(first.span));
    }

    void read_sign() {
        if (level().in_root) fail(token().span, "a root of a signed value needs brackets, as in √(-x)");
        if (token().is("+")) return;
        if (!pieces_.empty() && pieces_.back().role == Role::sign) {
            pieces_.pop_back();
        } else {
            pieces_.push_back({Role::sign, Kind::negate, token().span, "-"});
        }
    }

    void read_root() {
        const Builtin* builtin = find_builtin(token().is("√") ? "sqrt" : "cbrt");
        const bool has_brackets = ahead().opens();
        open(Kind::builtin, builtin->name, builtin);
        level().in_root = !has_brackets;
        at_ += has_brackets;
    }

    void read_number() {
        const Token& number = token();
        if (ahead().is_name() && ahead().span.begin == number.span.end && ahead().text.starts_with('_')) {
            fail(number.span.to(ahead().span), "a number cannot hold '_'. Write its digits alone");
        }
        operand(Kind::number, number.text);
    }

    bool in_integral() { return level().builtin && level().builtin->form == Builtin::Form::integral; }

    /// The separators of `integral(t in [a, b], f)` are due in the order "in", ",", "]" and none.
    void separate_in_integral(std::string_view separator) {
        const bool takes_next = separator != ",";
        if (separator != level().due || (takes_next && !ahead().is(separator == "in" ? "[" : ",")))
            fail(token().span, "{}", integral_advice);
        if (separator == "in") level().variable = behind().text;
        if (separator == "]") ++sum_indices_[level().indices.emplace_back(level().variable)];
        level().due = separator == "in" ? "," : separator == "," ? "]" : "";
        level().after_divide = level().after_power = false;
        pieces_.push_back({Role::separator, Kind::group, token().span,
                           separator == "in"  ? " in ["
                           : separator == "]" ? "], "
                                              : ","});
        at_ += takes_next;
        wants_operand_ = true;
    }

    void read_word() {
        const bool is_infinity =
            token().is_word("inf") || token().is_word("infinity") || token().is_word("oo");
        if (is_infinity && in_integral() && (level().due == "," || level().due == "]") &&
            !declarations_.find(token().text))
            return operand(Kind::constant, "inf");
        const bool is_local = locals_.contains(token().text) || sum_indices_.contains(token().text);
        const Piece piece = read_name(tokens_, at_, is_local, declarations_, source_);
        if (piece.role == Role::operand) return operand(piece.kind, piece.text);
        open(piece.kind, piece.text, piece.builtin);
        pieces_.back().is_qualified = piece.is_qualified;
        ++at_;
    }

    void operand(Kind kind, std::string_view text) {
        pieces_.push_back({Role::operand, kind, token().span, text});
        finish_operand();
    }

    void finish_operand() {
        wants_operand_ = false;
        while (level().in_root) {
            if (ahead().starts_operand() || ahead().is("^") || ahead().kind == Token::Kind::superscript) {
                fail(token().span.to(ahead().span),
                     "it is unclear how far the root reaches. Use brackets, as in √(2*x) or √(2)*x");
            }
            pieces_.push_back({Role::close, Kind::group, token().span, ")"});
            levels_.pop_back();
        }
    }

    void open(Kind kind, std::string_view name, const Builtin* builtin) {
        pieces_.push_back({Role::open, kind, token().span, name, builtin});
        levels_.push_back(
            {.builtin = builtin, .is_index = kind == Kind::element, .takes_commas = kind != Kind::group});
    }

    void close() {
        check_questions();
        if (in_integral() && !level().due.empty()) return separate_in_integral(token().text);
        if (level().is_index && ahead().is("[")) {
            ++at_;
            return separate(",");
        }
        for (const std::string_view index : level().indices) {
            if (--sum_indices_[index] == 0) sum_indices_.erase(index);
        }
        pieces_.push_back({Role::close, Kind::group, token().span, level().is_index ? "]" : ")"});
        levels_.pop_back();
        finish_operand();
    }

    bool in_loop() { return level().builtin && level().builtin->is_loop(); }

    [[noreturn]] void refuse_loop() {
        fail(token().span, "'{0}' takes an index, its range and a term, as in {0}(k in 1..n, u[k])",
             level().builtin->name);
    }

    void separate(std::string_view separator) {
        check_questions();
        if (in_integral()) return separate_in_integral(separator);
        if (in_loop()) {
            if (separator != level().due) refuse_loop();
            if (separator == "in") ++sum_indices_[level().indices.emplace_back(behind().text)];
            level().due = separator == "in" ? ".." : separator == ".." ? "," : "in";
        } else if (separator != ",") {
            fail(token().span, "'{}' gives a range only in a declaration, a loop, a sum or a product. {}",
                 separator,
                 separator == "in" ? "Start the line with 'var' or 'param'"
                                   : "To repeat a line, start it as in 'for k in 1..n:'");
        } else if (!level().takes_commas) {
            const bool in_number =
                behind().kind == Token::Kind::number && ahead().kind == Token::Kind::number;
            const bool may_be_thousands =
                in_number && ahead().text.find_first_not_of("0123456789") >= 3 && ahead().text.size() >= 3;
            fail(token().span, "a comma separates only arguments, indices and whole equations. {}{}",
                 in_number            ? decimal_comma_advice
                 : levels_.size() > 1 ? "Give a list a line of its own, as in xs = [1, 2]"
                                      : "Give each equation its '=', or a line of its own",
                 may_be_thousands ? ". Write thousands without one: 1500, not 1,500" : "");
        } else if (level().builtin && level().builtin->most_arguments > 3) {
            check_comma();
        }
        level().after_divide = level().after_power = false;
        pieces_.push_back({Role::separator, Kind::group, token().span, separator});
        wants_operand_ = true;
    }

    /// A function of any number of arguments cannot tell a decimal comma by their count, but its spaces can.
    void check_comma() {
        if (!token().touches(ahead())) level().has_spaced_comma = true;
        if (behind().is_number() && ahead().is_number() && behind().span.end + 1 == ahead().span.begin)
            level().comma_in_number = behind().span.to(ahead().span);
        if (level().has_spaced_comma && level().comma_in_number.end > 0) {
            fail(level().comma_in_number,
                 "this could be one number or two. {}, or put a space after the comma", decimal_comma_advice);
        }
    }

    void check_questions() {
        if (level().questions > 0) fail(level().question, "this '?' has no ':'. Write 'condition ? a : b'");
    }

    void read_after_operand() {
        const Token& next = token();
        if (next.closes()) return close();
        if (next.is(",") || next.is("..")) return separate(next.text);
        if (next.is_word("in")) return separate("in");
        if (next.kind == Token::Kind::superscript) return read_superscript();
        if (next.starts_operand()) return read_factor();
        if (next.is("=") || next.is("'") || next.is(";") || next.is(":=")) refuse_symbol();
        if (next.is("?")) level().question = next.span;
        level().questions += next.is("?") - next.is(":");
        if (level().questions < 0)
            fail(next.span, "this ':' has no '?' before it. Write 'condition ? a : b', or '/' to divide");
        infix(next.text);
    }

    [[noreturn]] void refuse_symbol() {
        if (token().is("'"))
            fail(token().span,
                 "a prime makes a rate, alone on the left as in x' = ... or x'' = ..., where the second "
                 "makes x' "
                 "an unknown. Elsewhere write diff(f(x), x)");
        if (token().is(":="))
            fail(token().span, "':=' can only follow the name that a line defines. Write '='");
        if (token().is(";"))
            fail(token().span, "';' cannot stand inside brackets. Separate arguments with commas");
        if (levels_.size() > 1)
            fail(token().span,
                 "'=' cannot stand inside brackets. Write '==' to compare, or close the bracket first");
        fail(token().span,
             "this statement has two '=' signs. Put each equation on a line of its own, and write '==' to "
             "compare");
    }

    void infix(std::string_view symbol) {
        level().after_power = symbol == "^";
        level().after_divide = symbol == "/" || (symbol == "^" && level().after_divide);
        pieces_.push_back({Role::infix, Kind::group, token().span, symbol});
        wants_operand_ = true;
    }

    void read_superscript() {
        const std::string exponent = decimal_of(token().text);
        if (exponent.find_first_of("+-", 1) != std::string::npos || exponent.back() < '0' ||
            ahead().is("^")) {
            fail(token().span, "this raised exponent is no whole number. Write it as ^(...)");
        }
        const bool after_power = level().after_power;
        infix("^");
        level().after_power = after_power;
        operand(Kind::number, token().text);
    }

    /// A product with no sign: 2x, 2(x + 1), (x + 1)(x - 1), πr, x sin(x).
    void read_factor() {
        const Token& left = behind();
        const Token& right = token();
        const Span both = left.span.to(right.span);
        const bool is_plain_factor = left.text == "pi" || right.text == "pi" || left.escaped ||
                                     right.escaped || (find_builtin(right.text) && ahead().opens());
        if (right.kind == Token::Kind::number || (left.is_name() && right.is_name() && !is_plain_factor)) {
            const std::string keyword = at_ == 1 ? suggestion(left.text, {"var", "param", "parameter", "let",
                                                                          "complex", "show", "next", "for"})
                                                 : "";
            if (!keyword.empty())
                fail(left.span,
                     "'{}' starts no statement. Write 'var', 'param', 'let', 'complex', 'show', 'next' or "
                     "'for'",
                     left.text);
            fail(both, "an operator is missing between '{}' and '{}'. Write '*' for a product{}",
                 source_.quote(left.span), source_.quote(right.span),
                 left.is_number() ? ", a number without spaces, and commas in a list" : "");
        }
        if (level().after_divide) {
            fail(both,
                 "a product with no '*' after '/' is ambiguous: 1/2x could be 1/(2*x) or (1/2)*x. Add "
                 "brackets or '*'");
        }
        if (level().after_power) check_factor_after_power(both);
        if (right.opens() && ahead().kind == Token::Kind::number && ahead(2).closes())
            check_bracketed_number();
        if (left.is_name() && left.touches(right) && right.is("(") && ahead().text == "t" && ahead(2).is(")"))
            fail(left.span.to(ahead(2).span),
                 "'{0}(t)' could be '{0}' at the time t, or a product. Write {0} or {0}*t", left.text);
        infix("*");
        read_operand();
    }

    /// It is seldom a factor: papers number equations so, MATLAB indexes so, and 6.674(15) is an uncertainty.
    void check_bracketed_number() {
        const Span span = token().span.to(ahead(2).span);
        if (at_ + 3 == tokens_.size() && behind().span.end < span.begin) {
            fail(span, "'{}' could be an equation's number or a factor. Put '#' or '*' before it",
                 source_.quote(span));
        }
        const Span whole = behind().span.to(span);
        if (behind().is_name()) {
            fail(whole,
                 "'{0}' could be an element, as in MATLAB, or a product. Write {1}*{2} for the product, and "
                 "{1} "
                 "alone for its one value. Elements are declared as in 'var {1}[1..2]', and written {1}[1]",
                 source_.quote(whole), behind().text, ahead().text);
        }
        if (behind().is_number() && behind().text.size() > 1 &&
            ahead().text.find('.') == std::string_view::npos) {
            fail(
                whole,
                "'{}' could be a value with its uncertainty, or a product. Remove '{}', or put '*' before it",
                source_.quote(whole), source_.quote(span));
        }
    }

    /// x^2y is the usual way to type x²y, but e^2x seldom means e²x, nor (1 + r)^12n a twelfth power.
    void check_factor_after_power(Span span) {
        const Piece& exponent = pieces_.back();
        if (exponent.role == Role::close) return;
        const Piece& base = pieces_[pieces_.size() - 3];
        const bool is_polynomial =
            exponent.kind == Kind::number && ((base.role == Role::close && token().opens()) ||
                                              (base.role == Role::operand && base.kind == Kind::name));
        if (!is_polynomial)
            fail(span,
                 "a product with no '*' after '^' is ambiguous: e^2x could be e^(2*x) or (e^2)*x. Add "
                 "brackets or '*'");
    }

    Tokens tokens_;
    const Declarations& declarations_;
    const Locals& locals_;
    Source& source_;
    std::size_t at_ = 0;
    bool wants_operand_ = true;
    std::vector<Level> levels_{Level{}};
    std::unordered_map<std::string_view, int> sum_indices_;  ///< How many open sums use each.
    std::vector<Piece> pieces_;
};

}  // namespace

std::vector<Piece> spell_out(Tokens tokens, const Declarations& declarations, const Locals& locals,
                             Source& source) {
    return Speller(tokens, declarations, locals, source).run();
}

std::string text_of(const std::vector<Piece>& pieces) {
    constexpr std::size_t longest = 2000;
    std::string text;
    for (const Piece& piece : pieces) {
        if (text.size() > longest) break;
        const bool is_spaced =
            piece.text == "in" ||
            (piece.role == Role::infix && piece.text.find_first_of("*/^") == std::string_view::npos);
        if (is_spaced) text += ' ';
        text += piece.kind == Kind::number ? decimal_of(piece.text) : piece.text;
        if (piece.role == Role::open) text += piece.kind == Kind::element ? '[' : '(';
        if (is_spaced || piece.text == ",") text += ' ';
    }
    return shortened(text, longest);
}

}  // namespace rootsweep::language
