#include "formats/decode.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/errors.hpp"

namespace rootsweep {
namespace {

bool is_continuation(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

/// Each `unit` of bytes that starts no character becomes U+FFFD.
std::string to_utf8(std::string bytes, const char* encoding, std::size_t unit) {
    std::string text(3 * bytes.size(), '\0');
    const iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
        throw MachineError(std::string("iconv cannot read ") + encoding + " here. Save the file as UTF-8");
    char* from = bytes.data();
    char* to = text.data();
    std::size_t left = bytes.size();
    for (std::size_t room = text.size(); iconv(converter, &from, &left, &to, &room), left > 0; room -= 3) {
        to = std::copy_n("\uFFFD", 3, to);
        from += std::min(unit, left);
        left -= std::min(unit, left);
    }
    iconv_close(converter);
    return text.substr(0, to - text.data());
}

bool is_utf8(std::string_view bytes) {
    while (!bytes.empty()) {
        const Character character = first_character(bytes);
        if (!character.valid) return false;
        bytes.remove_prefix(character.bytes);
    }
    return true;
}

}  // namespace

Character first_character(std::string_view text) {
    constexpr Character invalid{0xFFFD, 1, false};
    constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
    const char32_t lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) return {lead};
    const unsigned bytes = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead >= 0xF8 || text.size() < bytes) return invalid;
    char32_t code = lead & (0x7FU >> bytes);
    for (const char byte : text.substr(1, bytes - 1)) {
        if (!is_continuation(byte)) return invalid;
        code = code << 6 | (static_cast<unsigned char>(byte) & 0x3F);
    }
    if (code < smallest[bytes] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return invalid;
    return {code, bytes};
}

int count_characters(std::string_view text) {
    return static_cast<int>(std::ssize(text) - std::count_if(text.begin(), text.end(), is_continuation));
}

std::string_view utf16_mark_of(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return bytes.substr(0, 2);
    std::ptrdiff_t lead = 0;  // Of the zeros at odd places over those at even ones.
    for (std::size_t at = 0; at < bytes.size(); ++at) lead += bytes[at] != 0 ? 0 : at % 2 == 1 ? 1 : -1;
    return 16 * std::abs(lead) <= std::ssize(bytes) ? "" : lead > 0 ? "\xFF\xFE" : "\xFE\xFF";
}

std::string decode_text(std::string_view bytes) {
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
    const std::string_view mark = utf16_mark_of(bytes);
    std::string text(bytes);
    if (!mark.empty()) text = to_utf8(text, mark == "\xFF\xFE" ? "UTF-16LE" : "UTF-16BE", 2);
    if (!is_utf8(text)) text = to_utf8(text, "WINDOWS-1252", 1);
    std::size_t kept = 0;
    for (std::size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < text.size(); ++at) {
        if (text[at] == '\r' && text[at + 1] == '\n') continue;
        text[kept++] = text[at] == '\r' ? '\n' : text[at];
    }
    text.resize(kept);
    return text;
}

}  // namespace rootsweep
