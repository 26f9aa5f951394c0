#include "language/import/petab_formulas.hpp"

#include <sbml/math/L3Parser.h>
#include <sbml/math/L3ParserSettings.h>

#include <map>

#include "base/text.hpp"

namespace rootsweep::petab {
namespace {

LIBSBML_CPP_NAMESPACE_USE

/// This also bounds how deep a formula is, and so the recursion over it.
constexpr std::size_t longest_formula = 8000;

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_in_word(char c) {
    return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

}  // namespace

std::string with_names(std::string_view formula,
                       const std::function<std::string(const std::string&)>& image) {
    std::string text;
    while (!formula.empty()) {
        const bool is_number = is_digit(formula[0]);
        const auto length = std::ranges::find_if(
                                formula, [&](char c) { return !is_in_word(c) && !(is_number && c == '.'); }) -
                            formula.begin();
        const std::string word(formula.substr(0, std::max<std::size_t>(length, 1)));
        text += length == 0 || is_number ? word : image(word);
        formula.remove_prefix(word.size());
    }
    return text;
}

bool has_value(const sbml::Model& model, const std::string& id) {
    return model.getParameter(id) != nullptr || model.getSpecies(id) != nullptr ||
           model.getCompartment(id) != nullptr;
}

std::unique_ptr<sbml::Math> parse_formula(std::string_view formula, const sbml::Model& model,
                                          const std::string& place) {
    if (formula.size() > longest_formula)
        translation::refuse("{}: a formula may have at most {} characters", place, longest_formula);
    // SymPy's log is the natural one, and has its base second. So that with a base is refused.
    std::string text = with_names(formula, [&](const std::string& name) {
        if (has_value(model, name)) return name;
        return name == "log" ? "ln" : name == "t" ? "time" : name;
    });
    for (std::size_t at = 0; (at = text.find("**", at)) != std::string::npos;) text.replace(at, 2, "^");
    L3ParserSettings settings;
    settings.setModel(&model);
    settings.setParseUnits(false);
    std::unique_ptr<sbml::Math> math(SBML_parseL3FormulaWithSettings(text.c_str(), &settings));
    if (!math) translation::refuse("{}: the formula '{}' cannot be read", place, shortened(formula, 200));
    return math;
}

std::set<std::string> names_in_use(std::string_view text) {
    std::multimap<std::string, std::string> uses;  // By the name that is defined, or none.
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        std::vector<std::string> names;
        with_names(line.substr(0, line.find('#')),
                   [&](const std::string& name) { return names.emplace_back(name); });
        const std::string user = lower_case(line).starts_with("let ") ? names[1] : "";
        for (const std::string& name : names) uses.emplace(user, name);
    }
    std::set<std::string> used;
    for (std::vector<std::string> open{""}; !open.empty();) {
        const auto [first, last] = uses.equal_range(open.back());
        open.pop_back();
        for (auto use = first; use != last; ++use) {
            if (used.insert(use->second).second) open.push_back(use->second);
        }
    }
    return used;
}

}  // namespace rootsweep::petab
