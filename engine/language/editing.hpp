#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Helpers for an editor. They take UTF-8 as it stands, finished or not.

namespace rootsweep {

enum class TokenKind { keyword, function, constant, name, number, symbol, bracket, comment, invalid };

struct HighlightToken {
    TokenKind kind = TokenKind::name;
    int start = 0;  ///< In UTF-16 code units from the start of the text, as Qt counts.
    int length = 0;
};

/// The tokens of a text or of one line of it. Never fails.
std::vector<HighlightToken> highlight_tokens(std::string_view text);

struct Completion {
    std::string word;
    TokenKind kind = TokenKind::name;
    std::string usage;  ///< Such as "atan2(y, x)". Empty for a name of the user's.
    std::string help;   ///< What a function is, in a few words.
};

/// The keywords, functions and constants, then the other names that `text` holds.
std::vector<Completion> completions(std::string_view text = {});

/// Changes to one declaration. Values are expressions such as "0.5" or "2*pi"; what is absent stays as it is.
struct DeclarationEdit {
    struct Ends {
        std::string low;
        std::string high;
    };
    enum class Keyword { var, param };

    std::optional<Keyword> keyword;    ///< Without it, an undeclared name is declared with `var`.
    std::optional<std::string> value;  ///< A parameter's value or an unknown's guess. Empty removes a guess.
    std::optional<Ends> range;
    std::optional<Ends> imaginary_range;
    std::optional<bool> log;
    std::optional<bool> periodic;
};

/// The text with the declaration of `name` changed, or added when there is none. Comments and layout stay,
/// and so does the order of the unknowns. `name` is that of an Unknown or a Parameter: "x", "u[2]", "re(c)".
/// Where one declaration covers several names, the others keep their values; a range is shared by all the
/// elements of u[1..n]. Throws InputError when the edit cannot be made.
std::string edit_declaration(std::string_view text, const std::string& name, const DeclarationEdit& edit);

/// As an unknown or a parameter. Throws InputError.
bool is_declared(std::string_view text, const std::string& name);

}  // namespace rootsweep
