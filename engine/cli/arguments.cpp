#include "cli/arguments.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <limits>

namespace rootsweep::cli {
namespace {

std::string_view trimmed(std::string_view text) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    while (text.ends_with(' ')) text.remove_suffix(1);
    return text;
}

template <class T>
std::optional<T> whole_text_as(std::string_view text) {
    text = trimmed(text);
    if (text.starts_with('+')) text.remove_prefix(1);
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return value;
}

}  // namespace

double parse_number(std::string_view text) {
    const std::optional<double> value = whole_text_as<double>(text);
    if (value && std::isfinite(*value)) return *value;
    throw InputError(
        fmt::format("'{}' is not a finite number. Write it with a decimal point, like 0.5 or 1e-8", text));
}

std::uint64_t parse_count(std::string_view text) {
    std::string digits(text);
    std::erase(digits, '_');
    if (const auto count = whole_text_as<std::uint64_t>(digits)) return *count;
    // "1.000" is a thousand in half of the world, so a point is taken only before an exponent.
    const bool has_exponent = digits.find_first_of("eE") != std::string::npos;
    const double value = has_exponent ? whole_text_as<double>(digits).value_or(-1) : -1;
    if (value >= 0 && value < 0x1p64 && value == std::floor(value)) return static_cast<std::uint64_t>(value);
    throw InputError(fmt::format("'{}' is not a whole number from 0 up. Write it like 1000 or 1e6", text));
}

int parse_int(std::string_view text) {
    const std::uint64_t count = parse_count(text);
    if (count > std::numeric_limits<int>::max()) throw InputError(fmt::format("{} is too large", text));
    return static_cast<int>(count);
}

std::vector<std::string> split_list(std::string_view text, char separator) {
    std::vector<std::string> pieces;
    std::size_t begin = 0;
    int depth = 0;
    for (std::size_t position = 0; position < text.size(); ++position) {
        const char character = text[position];
        if (character == '[' || character == '(') ++depth;
        if (character == ']' || character == ')') --depth;
        if (character != separator || depth > 0) continue;
        pieces.emplace_back(trimmed(text.substr(begin, position - begin)));
        begin = position + 1;
    }
    pieces.emplace_back(trimmed(text.substr(begin)));
    return pieces;
}

const std::vector<std::string>& Arguments::values(std::string_view flag) const {
    static const std::vector<std::string> none;
    const auto found = values_.find(flag);
    return found == values_.end() ? none : found->second;
}

void Arguments::each(std::string_view flag, const std::function<void(const std::string&)>& use) const {
    try {
        for (const std::string& value : values(flag)) use(value);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", flag, error.what()));
    }
}

}  // namespace rootsweep::cli
