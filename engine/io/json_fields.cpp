#include "io/json_fields.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace rootsweep {

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    }
    return lower;
}

std::string list_of_choices(std::span<const std::string_view> names) {
    std::string list;
    for (std::size_t position = 0; position < names.size(); ++position) {
        if (position > 0) list += position + 1 == names.size() ? " or " : ", ";
        list += names[position];
    }
    return list;
}

std::size_t position_among(std::span<const std::string_view> names, std::string_view name) {
    const auto found = std::find(names.begin(), names.end(), lower_case(name));
    if (found != names.end()) return found - names.begin();
    throw InputError(fmt::format("'{:.40}' is not one of {}", name, list_of_choices(names)));
}

}  // namespace rootsweep
