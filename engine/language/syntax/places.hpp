#pragma once

#include <map>

#include "language/paste/pasted_text.hpp"
#include "language/syntax/outline.hpp"

namespace rootsweep::language {

/// What a name such as "y'(1)" stands for: a state at a place.
struct Place {
    std::string_view state;
    Formula where;
};

using Places = std::map<std::string_view, Place>;

/// In a boundary-value problem, makes each state with a place, as in y(1) or u[k](0), one name: "y(1)",
/// "u(0)"[k]. A text is one if it gives or shows a state at a place other than its start, and asks for no
/// minima. Otherwise nothing changes, so that x(0) stays an initial value and x(1 - x) a product.
Places name_places(std::vector<Tokens>& statements, PastedText& text);

/// Whether an element has such a name.
inline bool is_placed(std::string_view name) {
    return name.find('(') != std::string_view::npos;
}

/// "u[3]" from "u(0)[3]".
inline std::string state_of(const std::string& placed) {
    return placed.substr(0, placed.find('(')) + placed.substr(placed.rfind(')') + 1);
}

}  // namespace rootsweep::language
