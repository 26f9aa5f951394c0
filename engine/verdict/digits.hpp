#pragma once

#include <complex>
#include <string>
#include <vector>

#include "model/problem.hpp"
#include "verdict/root.hpp"

namespace rootsweep {

inline constexpr int most_digits = 1000;

/// Each coordinate of a root, rounded to `digits` significant digits, such as "1.4142" or "-1.3149e-29". Zero
/// is "0". Where fewer digits can be had, only those are given. Thread-safe. Throws InputError unless
/// `digits` is from 1 to `most_digits`.
std::vector<std::string> root_digits(const Problem& problem, const Root& root, int digits);

/// The value of each of `System::shown` at the exact root, not at its rounded coordinates. NaN where it is
/// undefined. Thread-safe.
std::vector<std::complex<double>> shown_values(const Problem& problem, const Root& root);

}  // namespace rootsweep
