#pragma once

#include <string>
#include <string_view>

namespace rootsweep {

/// A file's bytes as valid UTF-8 with "\n" line ends and no byte-order mark.
/// Takes UTF-8, UTF-16 of either byte order with or without a mark, and Windows-1252.
std::string decode_text(std::string_view bytes);
/// The byte-order mark that UTF-16 has or lacks, as the zeros of its ASCII show. Empty for other encodings.
std::string_view utf16_mark_of(std::string_view bytes);

struct Character {
    char32_t code = 0;
    unsigned bytes = 1;
    bool valid = true;
};

/// The first character of UTF-8 text that is not empty. A byte that starts none is one invalid character.
Character first_character(std::string_view text);

/// How many characters valid UTF-8 holds.
int count_characters(std::string_view text);

}  // namespace rootsweep
