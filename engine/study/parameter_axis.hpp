#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sweep/job.hpp"

namespace rootsweep {

/// A parameter and the stretch of it that a study covers.
struct ParameterAxis {
    int parameter = 0;  ///< Its position.
    Axis range;

    /// Reads "a" (the range of the text), "a=0:2*pi" or "a=1e-3:1:log". Throws InputError.
    static ParameterAxis read(const System& system, std::string_view text);

    /// Evenly spaced values, in the logarithm for a `log` range, with both ends. Throws InputError unless
    /// there are from 2 to `most` steps.
    std::vector<double> values(int steps, int most) const;

    bool operator==(const ParameterAxis&) const = default;
};

/// The problem for a study along these axes. Each that names a constant, as k is in `k = 14`, gets a
/// parameter, and the other constants follow it. It is for equations. Throws InputError.
Problem with_axes(const Problem& problem, const std::vector<std::string>& axes);

/// These take constants of the equation language, such as 2*pi, and throw InputError. The range of `name` is
/// "0:2*pi" or "1e-3:1:log".
double read_constant(std::string_view text);
Axis read_range(std::string_view name, std::string_view text, bool declared_log);

/// "a" from "a=0:1".
inline std::string name_in(std::string_view setting) {
    return split_list(setting, '=').front();
}

bool names_parameter(const System& system, std::string_view setting);

/// The setting if it names a parameter; otherwise the first that `taken` does not name, those with a range
/// before the others. Empty when there is none.
std::string usable_axis(const System& system, const std::string& setting, const std::string& taken = {});

/// The parameter's position. Throws InputError, which lists the parameters.
int find_parameter(const System& system, std::string_view name);

}  // namespace rootsweep
