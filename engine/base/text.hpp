#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Splitting what people type, and wording what they read. All of it is the same in every locale.

namespace rootsweep {

std::string_view trimmed(std::string_view text);
/// Of ASCII letters.
std::string lower_case(std::string_view text);
/// Where the UTF-8 character that holds the byte `at` begins.
std::size_t start_of_character(std::string_view text, std::size_t at);
/// At most `bytes` of it, with an ellipsis for the rest.
std::string shortened(std::string_view text, std::size_t bytes = 60);
/// Splits at each `separator` that is outside brackets, and trims the pieces: "t[1,2], y" has two.
std::vector<std::string> split_list(std::string_view text, char separator = ',');

/// "auto, cuda or cpu".
std::string list_of_choices(std::span<const std::string_view> names);
/// The position of `name`, in either letter case. Throws InputError, listing the names that there are.
std::size_t position_among(std::span<const std::string_view> names, std::string_view name);

/// "1,048,576".
std::string with_commas(std::uint64_t count);
/// "1 root", "2,720 roots". The plural has an s unless `many` is given.
std::string counted(std::uint64_t count, std::string_view one, std::string_view many = {});
/// A count or a rate in three digits: "950", "12.4 k", "3.10 G".
std::string short_count(double count);
/// 0 of nothing.
inline double share_of(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

using TextRows = std::vector<std::vector<std::string>>;
/// Aligned columns under the first row, which holds the titles. Columns of numbers align to the right.
std::string format_table(const TextRows& rows);
/// The same with at most 40 rows, and an empty line after it.
std::string shortened_table(TextRows rows);

}  // namespace rootsweep
