#include "model/decode.hpp"

#include <algorithm>
#include <array>

namespace rootsweep {
namespace {

constexpr char32_t replacement = 0xFFFD;

bool is_continuation(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}

bool is_surrogate(char32_t code) {
    return code >= 0xD800 && code < 0xE000;
}

void append(std::string& text, char32_t code) {
    constexpr std::array<char32_t, 4> lead{0, 0xC0, 0xE0, 0xF0};
    const int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text += static_cast<char>(lead[trailing] | code >> (6 * trailing));
    for (int byte = trailing - 1; byte >= 0; --byte)
        text += static_cast<char>(0x80 | (code >> (6 * byte) & 0x3F));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit = [&](std::size_t at) -> char32_t {
        return static_cast<unsigned char>(bytes[at + !big_endian]) << 8 |
               static_cast<unsigned char>(bytes[at + big_endian]);
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        char32_t code = unit(at);
        if (code >> 10 == 0xD800 >> 10 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0xDC00 >> 10) {
            at += 2;
            code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
        }
        append(text, is_surrogate(code) ? replacement : code);
    }
    if (bytes.size() % 2 != 0) append(text, replacement);
    return text;
}

std::string from_windows_1252(std::string_view bytes) {
    constexpr std::u32string_view from_0x80 = U"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
    static_assert(from_0x80.size() == 32);
    std::string text;
    for (const char byte : bytes) {
        const char32_t code = static_cast<unsigned char>(byte);
        append(text, code >= 0x80 && code < 0xA0 ? from_0x80[code - 0x80] : code);
    }
    return text;
}

bool is_utf8(std::string_view bytes) {
    while (!bytes.empty()) {
        const Character character = first_character(bytes);
        if (!character.valid) return false;
        bytes.remove_prefix(character.bytes);
    }
    return true;
}

std::string to_utf8(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE")) return from_utf16(bytes, false);
    if (bytes.starts_with("\xFE\xFF")) return from_utf16(bytes, true);
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
    // With no mark, UTF-16 shows itself by the zero that goes with each ASCII character.
    std::array<std::size_t, 2> zeros{};
    for (std::size_t at = 0; at < bytes.size(); ++at) zeros[at % 2] += bytes[at] == 0;
    if (bytes.size() % 2 == 0 && 4 * std::max(zeros[0], zeros[1]) > bytes.size())
        return from_utf16(bytes, zeros[0] > zeros[1]);
    return is_utf8(bytes) ? std::string(bytes) : from_windows_1252(bytes);
}

}  // namespace

Character first_character(std::string_view text) {
    constexpr Character invalid{replacement, 1, false};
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
    if (code < smallest[bytes] || code > 0x10FFFF || is_surrogate(code)) return invalid;
    return {code, bytes};
}

int count_characters(std::string_view text) {
    return static_cast<int>(std::ssize(text) - std::count_if(text.begin(), text.end(), is_continuation));
}

std::string decode_text(std::string_view bytes) {
    std::string text = to_utf8(bytes);
    std::size_t kept = 0;
    for (std::size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < text.size(); ++at) {
        if (text[at] == '\r' && text[at + 1] == '\n') continue;
        text[kept++] = text[at] == '\r' ? '\n' : text[at];
    }
    text.resize(kept);
    return text;
}

}  // namespace rootsweep
