#pragma once

#include <map>
#include <optional>

#include "language/paste/pasted_text.hpp"
#include "language/syntax/spelling.hpp"
#include "model/simulation.hpp"

namespace rootsweep::language {

/// What a name such as "u(t)" stands for: a column of data, as a model in time reads it.
struct ColumnReading {
    std::string_view column;
    /// Of u(t), u(t, steps) and u(0). Absent for u(row), which is the plain column and says that this is
    /// meant.
    std::optional<Forcing::Kind> kind;
};

using ColumnReadings = std::map<std::string_view, ColumnReading>;

/// Makes each of those forms in a formula one name, and notes it. `time` and `start` are as the text spells
/// them. Throws Fault.
Tokens name_column_readings(Tokens formula, const Declarations& declarations, const Locals& locals,
                            std::string_view time, Tokens start, PastedText& text, ColumnReadings& readings);

}  // namespace rootsweep::language
