#pragma once

#include <string>

// Numbers that show no more digits than are known.

namespace rootsweep {

/// Rounded to the place of the error's second digit: "500.08". With no error, to seven digits.
std::string known_digits(double value, double error);
/// "500.08 ± 0.16", or "(1.234 ± 0.012)e-9". With no error, the value alone.
std::string with_error(double value, double error);

}  // namespace rootsweep
