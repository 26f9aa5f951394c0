#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"

namespace rootsweep::cli {

/// These read the same in every locale, and throw InputError.
double parse_number(std::string_view text);
/// "1000000", "1e6" or "1_000_000".
std::uint64_t parse_count(std::string_view text);
int parse_int(std::string_view text);

/// Splits at each `separator` that is outside brackets, and trims the pieces: "t[1,2], y" has two.
std::vector<std::string> split_list(std::string_view text, char separator = ',');

/// The flags of one command line, by their full names.
class Arguments {
public:
    std::optional<std::string> file;

    void add(const std::string& flag, std::string value) { values_[flag].push_back(std::move(value)); }

    bool has(std::string_view flag) const { return values_.contains(flag); }
    /// Of a flag that may be repeated.
    const std::vector<std::string>& values(std::string_view flag) const;
    /// The last that was given, or empty.
    std::string text(std::string_view flag) const { return has(flag) ? values(flag).back() : std::string(); }

    /// Calls `use(value)` for each time that the flag was given. An InputError gains the flag's name.
    void each(std::string_view flag, const std::function<void(const std::string&)>& use) const;

    /// Sets `target` to `parse(value)` if the flag was given.
    template <class T, class Parse>
    void read(std::string_view flag, T& target, const Parse& parse) const {
        each(flag, [&](const std::string& value) { target = parse(value); });
    }

private:
    std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

}  // namespace rootsweep::cli
