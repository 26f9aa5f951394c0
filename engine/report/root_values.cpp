#include "report/root_values.hpp"

#include "report/view.hpp"

namespace rootsweep {

std::vector<std::string> value_names(const System& system) {
    std::vector<std::string> names = coordinate_names(system);
    for (const Shown& shown : system.shown) {
        const bool is_complex = shown.imaginary != no_node;
        names.push_back(is_complex ? "re(" + shown.name + ")" : shown.name);
        if (is_complex) names.push_back("im(" + shown.name + ")");
    }
    return names;
}

std::span<const double> RootValues::joined(std::span<const double> x, std::span<const double> shown) {
    if (shown.empty()) return x;
    values_.assign(x.begin(), x.end());
    values_.insert(values_.end(), shown.begin(), shown.end());
    return values_;
}

}  // namespace rootsweep
