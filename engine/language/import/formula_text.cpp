#include "language/import/formula_text.hpp"

#include <cmath>

#include "base/text.hpp"

namespace rootsweep::translation {

using Binding = Text::Binding;

Text number_text(double value) {
    if (!std::isfinite(value))
        refuse("a formula holds 'infinity' or 'notanumber', and values here are finite");
    return {fmt::format("{}", value + 0.0), value < 0 ? Binding::sum : Binding::atom};
}

Text operator+(const Text& a, const Text& b) {
    if (a.text == "0") return b;
    const std::string right = b.within(Binding::sum);
    return {a.within(Binding::sum) + (right[0] == '-' ? " - " + right.substr(1) : " + " + right),
            Binding::sum};
}

Text operator-(const Text& a, const Text& b) {
    if (a.text == "0") return negated(b);
    return {a.within(Binding::sum) + " - " + b.within(Binding::product), Binding::sum};
}

Text operator*(const Text& a, const Text& b) {
    if (a.text == "1" || b.text == "1") return a.text == "1" ? b : a;
    return {a.within(Binding::product) + "*" + b.within(Binding::product), Binding::product};
}

Text operator/(const Text& a, const Text& b) {
    if (b.text == "1") return a;
    return {a.within(Binding::product) + "/" + b.within(Binding::power), Binding::product};
}

Text negated(const Text& x) {
    return {"-" + x.within(Binding::product), Binding::sum};
}

Text raised(const Text& base, const Text& exponent) {
    return {base.within(Binding::atom) + "^" + exponent.within(Binding::atom), Binding::power};
}

Text compared(const Text& a, const char* sign, const Text& b) {
    return {a.within(Binding::sum) + sign + b.within(Binding::sum), Binding::comparison};
}

Text chosen(const Text& condition, const Text& yes, const Text& no) {
    return {condition.within(Binding::either) + " ? " + yes.within(Binding::either) + " : " + no.text,
            Binding::choice};
}

Text truth_of(const Text& x) {
    return x.is_truth() ? x : compared(x, " != ", {"0"});
}

Text joined(const std::vector<Text>& operands, Binding binding, const char* word, const char* neutral) {
    if (operands.size() < 2) return operands.empty() ? Text{neutral} : operands.front();
    std::string text;
    for (const Text& operand : operands) text += (text.empty() ? "" : word) + operand.within(binding);
    return {text, binding};
}

std::string listed(const std::string& keyword, const std::vector<std::string>& items) {
    constexpr std::size_t width = 100;
    std::string lines;
    std::size_t line_start = 0;
    for (const std::string& item : items) {
        const bool breaks = !lines.empty() && lines.size() - line_start + item.size() > width;
        if (breaks) lines += '\n';
        if (breaks) line_start = lines.size();
        lines.append(lines.size() == line_start ? keyword + " " : ", ").append(item);
    }
    return lines.empty() ? lines : lines + '\n';
}

bool is_operator(const std::string& word) {
    return word == "and" || word == "or" || lower_case(word) == "in";
}

std::string unhidden(std::string keyword, const std::function<bool(const std::string&)>& is_taken) {
    for (char& letter : keyword) {
        if (is_taken(keyword)) letter = static_cast<char>(letter - 'a' + 'A');
    }
    return keyword;
}

}  // namespace rootsweep::translation
