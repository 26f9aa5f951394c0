#pragma once

#include "language/paste/pasted_text.hpp"
#include "language/syntax/declarations.hpp"

// What to tell someone whose text is in another language. Advice never changes what the text meant.

namespace rootsweep::language {

inline constexpr std::string_view array_makers = "zeros zeros_like ones empty numeric similar";

/// For a text that was refused: the first construct of another language in it, with the line to write
/// instead. Without one, `fault` itself.
Fault better_advice(std::string_view text, const Fault& fault);

/// Throws Fault at the first function, loop or sentence of another language.
void refuse_foreign_code(const PastedText& text, const Source& source);

/// Without the comments and line ends around them.
Tokens trimmed(Tokens tokens);

/// The tokens as they were typed, but on one line, and with x(1) as x[1] for the names in `arrays`.
std::string one_line(Tokens tokens, const Source& source, Tokens arrays = {});

/// Refuses the call of the unknown function at `tokens[at]`.
[[noreturn]] void refuse_call(Tokens tokens, std::size_t at, const Declarations& declarations);

/// "Define it with the line: ...", for a function that other languages have. Otherwise empty.
std::string foreign_function_advice(const Token& name);

/// Throws Fault at what is valid here but means something else elsewhere, such as dy/dx.
void refuse_other_meanings(Tokens statement, const Declarations& declarations, const Source& source);

/// Throws Fault if `call` starts with a spelling that another language has for a different function.
void refuse_other_convention(Tokens call, const Builtin& builtin, const Source& source);

}  // namespace rootsweep::language
