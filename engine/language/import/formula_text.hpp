#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>
#include <vector>

#include "base/errors.hpp"

// What every translation needs to write the language.

namespace rootsweep::translation {

template <typename... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw InputError(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// A formula in the language, which knows where it needs brackets.
struct Text {
    enum class Binding { choice, either, both, comparison, sum, product, power, atom };

    std::string text;
    Binding binding = Binding::atom;

    /// As the operand of something that needs at least this binding.
    std::string within(Binding least) const { return binding < least ? "(" + text + ")" : text; }
    bool is_truth() const { return binding > Binding::choice && binding <= Binding::comparison; }
};

/// Throws InputError unless it is finite.
Text number_text(double value);
Text operator+(const Text& a, const Text& b);
Text operator-(const Text& a, const Text& b);
Text operator*(const Text& a, const Text& b);
Text operator/(const Text& a, const Text& b);
Text negated(const Text& x);
Text raised(const Text& base, const Text& exponent);
Text compared(const Text& a, const char* sign, const Text& b);
Text chosen(const Text& condition, const Text& yes, const Text& no);
Text truth_of(const Text& x);
/// The operands with a word between them, or `neutral` if there are none.
Text joined(const std::vector<Text>& operands, Text::Binding binding, const char* word, const char* neutral);

/// "var a, b, c", on as many lines as keep it readable.
std::string listed(const std::string& keyword, const std::vector<std::string>& items);
/// Such a word cannot be a name.
bool is_operator(const std::string& word);
/// A name hides a keyword only in its own spelling, so this adds capitals until none does.
std::string unhidden(std::string keyword, const std::function<bool(const std::string&)>& is_taken);

}  // namespace rootsweep::translation
