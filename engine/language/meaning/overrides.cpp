#include "language/meaning/overrides.hpp"

#include "formats/decode.hpp"

namespace rootsweep::language {

Overrides::Overrides(const ReadOptions& options) {
    const auto add = [&](std::string_view flag, const std::string& text) {
        const std::size_t sign = text.find('=');
        const std::string option = fmt::format("{} {}", flag, shortened(text));
        std::string name;  // "t[1, 2]" and "t[1][2]" as "t[1,2]".
        for (const Token& token : tokenize(std::string_view(text).substr(0, sign))) {
            const bool joins = token.is("[") && name.ends_with(']');
            name.replace(name.size() - joins, joins, joins ? "," : token.text);
        }
        if (name.empty() || (sign == std::string::npos) != (flag == "--free"))
            fail({}, "{}: write it as in '{} {}'", option, flag, flag == "--free" ? "a" : "a=1.5");
        by_flag_and_name_[{flag, name}] = {option, text.substr(sign + 1)};
    };
    for (const std::string& text : options.set) add("--set", decode_text(text));
    for (const std::string& text : options.fix) add("--fix", decode_text(text));
    for (const std::string& text : options.free) add("--free", decode_text(text));
}

const Override* Overrides::take(std::string_view flag, const std::string& name) {
    const auto found = by_flag_and_name_.find({flag, name});
    if (found == by_flag_and_name_.end()) return nullptr;
    found->second.is_used = true;
    return &found->second;
}

void Overrides::check_all_taken(Names& names) const {
    for (const auto& [key, change] : by_flag_and_name_) {
        if (change.is_used) continue;
        const auto& [flag, name] = key;
        const bool fixes = flag == "--fix";
        std::vector<std::string_view> candidates;
        std::string list;
        for (const Element& element : names.elements()) {
            if (element.role != (fixes ? Element::Role::unknown : Element::Role::parameter)) continue;
            candidates.push_back(element.name);
            list += (list.empty() ? "" : ", ") + element.name;
        }
        const std::string_view noun = fixes ? "unknown" : "parameter";
        std::string advice = suggestion(name, candidates);
        if (advice.empty())
            advice = list.empty() ? fmt::format(" The system has no {}s", noun)
                                  : fmt::format(" The {}s are {}", noun, shortened(list, 200));
        const Element* element = names.find(name);
        if (element && element->role == Element::Role::definition)
            advice = fmt::format(" Declare it with '{}' in place of 'let'", fixes ? "var" : "param");
        else if (element && flag == "--free" && !element->clause)
            advice = " It is an unknown already: if a line sets it, remove that line";
        else if (element && flag != "--free")
            advice = fixes ? " It is a parameter: use --set" : " It is an unknown: use --fix";
        fail({}, "{}: '{}' is no {}.{}", change.option, shortened(name), noun, advice);
    }
}

}  // namespace rootsweep::language
