#pragma once

#include <string>
#include <vector>

#include "model/system.hpp"

namespace rootsweep {

struct DescriptionSection {
    /// "Unknowns", "Parameters", "Equations", "Conditions", "Shown", "Iteration" or "Notes".
    std::string title;
    std::vector<std::string> lines;
};

/// How a text was read, as plain text for the user. Empty sections are left out.
std::vector<DescriptionSection> describe_sections(const System& system);

/// "2 equations in 2 unknowns, with 1 parameter".
std::string summarize(const System& system);

/// The summary and then every section, each line ended.
std::string describe(const System& system);

/// The initial values and the events, a line each.
std::vector<std::string> model_texts(const System& system);

}  // namespace rootsweep
