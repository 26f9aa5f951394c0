#pragma once

#include <string>
#include <string_view>

namespace rootsweep {

/// Turns a file's bytes, block after block, into valid UTF-8 with "\n" line ends and no byte-order mark.
/// Takes UTF-8, UTF-16 of either byte order with or without a mark, and Windows-1252. ICU tells which, once,
/// from the first block that is not plain ASCII. Bytes that are no character become U+FFFD.
class TextDecoder {
public:
    std::string decode(std::string_view block, bool is_last);

private:
    std::string encoding_;
    std::string bytes_;  // Of a character that the last block cut short.
    bool after_return_ = false;
};

/// The same for a whole file.
inline std::string decode_text(std::string_view bytes) {
    return TextDecoder().decode(bytes, true);
}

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
