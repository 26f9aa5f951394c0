#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

// Numbers in options and exports. They read and print the same in every locale.

namespace rootsweep {

/// "0.5", "+1e-8" or "1_000". Throws InputError.
double parse_number(std::string_view text);
/// The same for a whole number from 0 to `most`. "1.000" is refused: it is a thousand in half of the world.
std::uint64_t parse_count(std::string_view text,
                          std::uint64_t most = std::numeric_limits<std::uint64_t>::max());

/// The fewest digits that read back as the same double; "nan", "inf" or "-inf" otherwise.
std::string exact_text(double value);
/// Appends those digits, with no sign on a zero.
void append_number(std::string& text, double value);
/// To `digits` significant digits; "undefined" for NaN.
std::string rounded_text(double value, int digits = 10);

}  // namespace rootsweep
