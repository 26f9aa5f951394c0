#include "language/syntax/lexer.hpp"

#include <algorithm>
#include <array>

#include "formats/decode.hpp"
#include "language/syntax/time_lines.hpp"

namespace rootsweep::language {
namespace {

using Kind = Token::Kind;

struct Spelling {
    std::string_view typed;
    std::string_view plain;
};

// A spelling comes before any that it starts with. "\\" says that the statement goes on in the next line.
// clang-format off
constexpr auto spellings = std::to_array<Spelling>({
    {"+", "+"}, {"-", "-"}, {"(", "("}, {")", ")"}, {"**", "^"}, {"*", "*"}, {"^", "^"}, {"/", "/"}, {",", ","},
    {"[", "["}, {"]", "]"}, {"{", "{"}, {"}", "}"}, {"==", "=="}, {"=", "="}, {"<=", "<="}, {">=", ">="},
    {":=", ":="}, {"<", "<"}, {">", ">"}, {"!=", "!="}, {"~=", "!="}, {"&&", "&&"}, {"||", "||"}, {"?", "?"}, {":", ":"},
    {";", ";"}, {"'", "'"}, {"...", "\\"}, {"..", ".."}, {".*", "*"}, {"./", "/"}, {".^", "^"}, {"\\", "\\"},
    {"&", "\\"}, {"−", "-"}, {"–", "-"}, {"‐", "-"}, {"‑", "-"}, {"×", "*"}, {"·", "*"}, {"⋅", "*"}, {"∙", "*"},
    {"∗", "*"}, {"÷", "/"}, {"∕", "/"}, {"⁄", "/"}, {"≤", "<="}, {"≥", ">="}, {"≠", "!="}, {"√", "√"},
    {"∛", "∛"}, {"′", "'"}, {"’", "'"}, {"∈", "∈"}, {".+", "+"}, {".-", "-"}});

constexpr auto library_prefixes = std::to_array<std::string_view>({
    "np.", "numpy.", "math.", "Math.", "cmath.", "jnp.", "sp.", "sympy.", "mp.", "mpmath.", "torch.",
    "scipy.special.", "special.", "std::", "sym.", "smp.", "scipy.optimize.", "optimize.", "opt."});
// clang-format on

constexpr std::u32string_view superscripts = U"⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺";
constexpr std::string_view superscripts_in_ascii = "0123456789-+";
constexpr char32_t pi = U'π';

bool is_digit(char32_t code) {
    return code >= '0' && code <= '9';
}

bool is_latin(char32_t code) {
    return (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z');
}

bool is_line_end(char32_t code) {
    return code == '\n' || code == '\r' || code == 0x2028 || code == 0x2029;
}

bool is_space(char32_t code) {
    constexpr std::u32string_view others = U" \t\f\v\u00A0\u00AD\u202F\u205F\u2060\u3000\uFEFF";
    if (code > ' ' && code < 0x80) return false;
    return (code >= 0x2000 && code <= 0x200F) || others.find(code) != std::u32string_view::npos;
}

/// Beyond ASCII this is every script's block, and none of the blocks of signs and punctuation.
bool is_letter(char32_t code) {
    const auto within = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
    if (code < 0x80) return is_latin(code) || code == '_';
    return code == U'µ' || (within(0xC0, 0x1FFF) && code != U'×' && code != U'÷') || within(0x2080, 0x2089) ||
           within(0x2090, 0x209C) || within(0x2100, 0x214F) || within(0x3040, 0xD7FF) ||
           within(0x1D400, 0x1D7CB);
}

class Lexer {
public:
    explicit Lexer(std::string_view text) : text_(text) {}

    std::vector<Token> run() {
        std::vector<Token> tokens;
        for (skip(is_space); at_ < text_.size(); skip(is_space)) {
            const std::uint32_t begin = at_;
            const bool goes_on = in_data_line_ && tokens.size() > 1 && tokens.end()[-2].wants_more();
            const bool starts_statement =
                tokens.empty() || tokens.back().kind == Kind::line_end || tokens.back().is(";");
            Token token = next(starts_statement);
            if (starts_statement && !goes_on) in_data_line_ = token.is_word("data");
            token.span = {begin, at_};
            if (token.text.empty()) token.text = text_.substr(begin, at_ - begin);
            tokens.push_back(token);
        }
        return tokens;
    }

private:
    std::string_view rest() const { return text_.substr(at_); }
    char32_t peek(std::size_t bytes_ahead = 0) const {
        return at_ + bytes_ahead < text_.size() ? first_character(text_.substr(at_ + bytes_ahead)).code : 0;
    }
    void advance() { at_ += first_character(rest()).bytes; }
    void skip(bool (*wanted)(char32_t)) {
        while (at_ < text_.size() && wanted(peek())) advance();
    }

    Token next(bool starts_statement) {
        const char32_t first = peek();
        if (is_line_end(first)) {
            advance();
            return {Kind::line_end};
        }
        if (first == '#' || (starts_statement && (first == '%' || rest().starts_with("//")))) {
            skip([](char32_t code) { return !is_line_end(code); });
            return {Kind::comment};
        }
        if (skip_block_comment("(*", "*)", last_closers_[0]) ||
            skip_block_comment("/*", "*/", last_closers_[1]))
            return {Kind::comment};
        if (in_data_line_ && skip_quoted(first)) return {Kind::quoted};
        if (first == '\\' && is_latin(peek(1))) {
            const std::uint32_t begin = ++at_;
            skip(is_latin);
            return {.kind = Kind::name, .escaped = true, .text = text_.substr(begin, at_ - begin)};
        }
        if (is_digit(first) || (first == '.' && is_digit(peek(1)))) return number();
        if (is_letter(first)) return name();
        if (is_superscript(first)) {
            skip(is_superscript);
            return {Kind::superscript};
        }
        if (rest().starts_with("//")) {
            at_ += 2;
            return {Kind::invalid};
        }
        for (const Spelling& spelling : spellings) {
            if (!rest().starts_with(spelling.typed)) continue;
            at_ += static_cast<std::uint32_t>(spelling.typed.size());
            return {.kind = Kind::symbol, .text = spelling.plain};
        }
        advance();
        return {Kind::invalid};
    }

    bool skip_block_comment(std::string_view opener, std::string_view closer, std::size_t last_closer) {
        if (!rest().starts_with(opener) || last_closer == std::string_view::npos || last_closer < at_ + 2)
            return false;
        at_ = static_cast<std::uint32_t>(text_.find(closer, at_ + 2) + 2);
        return true;
    }

    bool skip_quoted(char32_t opener) {
        constexpr std::u32string_view openers = U"\"'“‘„";
        constexpr std::array<std::string_view, 5> closers{"\"", "'", "”", "’", "“"};
        const std::size_t kind = openers.find(opener);
        if (kind == std::u32string_view::npos || (opener == '\'' && is_latin(text_[at_ - 1]))) return false;
        const std::size_t close = rest().substr(0, rest().find('\n')).find(closers[kind], 1);
        if (close == std::string_view::npos) return false;
        at_ += static_cast<std::uint32_t>(close + closers[kind].size());
        return true;
    }

    static bool is_superscript(char32_t code) {
        return code >= 0x80 && superscripts.find(code) != std::u32string_view::npos;
    }

    Token number() {
        skip(is_digit);
        if (peek() == '.' && peek(1) != '.') {
            advance();
            skip(is_digit);
        }
        // Mathematica writes 1.5e-3 as 1.5*^-3.
        const std::uint32_t mark =
            rest().starts_with("*^") ? 2
                                     : std::u32string_view(U"eEdD").find(peek()) != std::u32string_view::npos;
        const std::uint32_t sign = peek(mark) == U'−' ? 3 : peek(mark) == '-' || peek(mark) == '+';
        if (mark > 0 && is_digit(peek(mark + sign))) {
            at_ += mark + sign;
            skip(is_digit);
        }
        return {Kind::number};
    }

    Token name() {
        Token token{Kind::name};
        for (const std::string_view prefix : library_prefixes) {
            if (token.qualified || prefix[0] != text_[at_] || !rest().starts_with(prefix) ||
                !is_letter(peek(prefix.size())))
                continue;
            token.qualified = true;
            at_ += static_cast<std::uint32_t>(prefix.size());
        }
        // π stands alone in 2πr, but π_1 and r_π are names.
        const std::uint32_t begin = at_;
        const bool starts_with_pi = peek() == pi;
        advance();
        if (starts_with_pi && peek() != '_' && !is_digit(peek())) {
            token.text = "pi";
            return token;
        }
        while (is_digit(peek()) || (is_letter(peek()) && (peek() != pi || text_[at_ - 1] == '_'))) advance();
        token.text = text_.substr(begin, at_ - begin);
        if (token.text == "and") return {.kind = Kind::symbol, .text = "&&"};
        if (token.text == "or") return {.kind = Kind::symbol, .text = "||"};
        return token;
    }

    std::string_view text_;
    std::array<std::size_t, 2> last_closers_{text_.rfind("*)"), text_.rfind("*/")};
    std::uint32_t at_ = 0;
    bool in_data_line_ = false;
};

}  // namespace

bool Token::is_word(std::string_view word) const {
    if (word == "in" && is("∈")) return true;
    return is_name() && !qualified && text.size() == word.size() && lower_case(text) == word;
}

bool Token::is_one_of(std::string_view words) const {
    for (std::size_t begin = 0, end = 0; is_name() && end < words.size(); begin = end + 1) {
        end = std::min(words.find(' ', begin), words.size());
        if (end - begin == text.size() && words.substr(begin, end - begin) == lower_case(text)) return true;
    }
    return false;
}

std::vector<Token> tokenize(std::string_view text) {
    std::vector<Token> tokens = Lexer(text).run();
    join_reaction_arrows(tokens);
    mark_declared_names(tokens);
    return tokens;
}

std::string_view unquoted(const Token& token) {
    const std::size_t mark = first_character(token.text).bytes;
    return token.text.substr(mark, token.text.size() - 2 * mark);
}

std::string decimal_of(std::string_view token_text) {
    std::string decimal;
    while (!token_text.empty()) {
        const Character character = first_character(token_text);
        token_text.remove_prefix(character.bytes);
        if (const auto raised = superscripts.find(character.code); raised != std::u32string_view::npos) {
            decimal += superscripts_in_ascii[raised];
        } else if (character.code == U'−') {
            decimal += '-';
        } else if (character.code != '*') {
            decimal +=
                is_letter(character.code) || character.code == '^' ? 'e' : static_cast<char>(character.code);
        }
    }
    return decimal;
}

}  // namespace rootsweep::language
