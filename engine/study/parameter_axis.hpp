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

/// The parameter's position. Throws InputError, which lists the parameters.
int find_parameter(const System& system, std::string_view name);

}  // namespace rootsweep
