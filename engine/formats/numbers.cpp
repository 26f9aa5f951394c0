#include "formats/numbers.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <optional>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace rootsweep {
namespace {

template <class T>
std::optional<T> all_of_it_as(std::string_view text) {
    std::string digits(trimmed(text));
    std::erase(digits, '_');
    const char* const last = digits.data() + digits.size();
    T value{};
    const auto [end, error] = std::from_chars(digits.data() + (digits.starts_with('+') ? 1 : 0), last, value);
    return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

}  // namespace

double parse_number(std::string_view text) {
    const double value = all_of_it_as<double>(text).value_or(NAN);
    if (std::isfinite(value)) return value;
    throw InputError(fmt::format(
        "'{:.40}' is not a finite number. Write it with a decimal point, like 0.5 or 1e-8", text));
}

std::uint64_t parse_count(std::string_view text, std::uint64_t most) {
    std::optional<std::uint64_t> count = all_of_it_as<std::uint64_t>(text);
    const double value = all_of_it_as<double>(text).value_or(-1);
    const bool could_be_thousands = value >= 1 && value < 1000 && trimmed(text).ends_with(".000");
    if (!count && value >= 0 && value < 0x1p64 && value == std::floor(value) && !could_be_thousands)
        count = static_cast<std::uint64_t>(value);
    if (!count)
        throw InputError(
            fmt::format("'{:.40}' is not a whole number from 0 up. Write it like 1000 or 1e6", text));
    if (*count > most) throw InputError(fmt::format("{:.40} is too large: the most is {}", text, most));
    return *count;
}

std::string exact_text(double value) {
    char digits[32];
    if (std::isnan(value)) return "nan";
    return {digits, std::to_chars(digits, std::end(digits), value).ptr};
}

void append_number(std::string& text, double value) {
    char digits[32];
    text.append(digits, std::to_chars(digits, std::end(digits), value + 0.0).ptr);
}

std::string rounded_text(double value, int digits) {
    return std::isnan(value) ? "undefined" : fmt::format("{:.{}g}", value + 0.0, digits);
}

}  // namespace rootsweep
