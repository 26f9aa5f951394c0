#include "report/rounding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/numbers.hpp"

namespace rootsweep {
namespace {

constexpr int digits_with_no_error = 7;
/// An error below this share of its value is rounding, as of a model that meets every point.
constexpr double least_share = 1e-14;

/// Of the number as it is rounded to two digits, so that 0.0996 counts as 0.10.
int decade_of(double value) {
    const std::string text = fmt::format("{:.1e}", value);
    return std::stoi(text.substr(text.find('e') + 1));
}

/// How a value and its error are written.
struct Notation {
    int exponent = 0;
    int decimals = 0;  ///< Negative where even whole digits are unknown.

    Notation(double value, double error) : decimals(1 - decade_of(error)) {
        const int decade = decade_of(std::max(std::abs(value), error));
        if (decade >= -3 && (decade < 6 || decimals >= 0)) return;
        exponent = decade;
        decimals += decade;
    }

    std::string digits(double number) const {
        const double grain = std::pow(10.0, std::max(-decimals, 0));
        number /= std::pow(10.0, exponent);
        if (decimals < 0) number = std::round(number / grain) * grain;
        const std::string text = fmt::format("{:.{}f}", number, std::max(decimals, 0));
        return text.starts_with('-') && text.find_first_of("123456789") == std::string::npos ? text.substr(1)
                                                                                             : text;
    }
};

bool has_error(double value, double error) {
    return std::isfinite(value) && std::isnormal(error) && error > least_share * std::abs(value);
}

}  // namespace

std::string known_digits(double value, double error) {
    if (!has_error(value, error)) return rounded_text(value, digits_with_no_error);
    const Notation notation(value, error);
    return notation.digits(value) + (notation.exponent == 0 ? "" : fmt::format("e{}", notation.exponent));
}

std::string with_error(double value, double error) {
    if (!has_error(value, error)) return known_digits(value, error);
    const Notation notation(value, error);
    const std::string pair = notation.digits(value) + " ± " + notation.digits(error);
    return notation.exponent == 0 ? pair : fmt::format("({})e{}", pair, notation.exponent);
}

}  // namespace rootsweep
