#include "formats/decode.hpp"

#include <iconv.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <span>
#include <utility>

#include "base/errors.hpp"

namespace rootsweep {
namespace {

/// ICU's choice among the encodings that we read. Windows-1252 is the one that takes any bytes.
std::string encoding_of(std::string_view sample) {
    constexpr int chance = 20;  // ICU's confidence in UTF-16 after one stray zero.
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
    ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int>(sample.size()), &status);
    int count = 0;
    const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
    for (const UCharsetMatch* match : std::span(matches, count)) {
        const std::string_view name = ucsdet_getName(match, &status);
        if ((name == "UTF-8" || name.starts_with("UTF-16")) && ucsdet_getConfidence(match, &status) > chance)
            return std::string(name);
    }
    return "WINDOWS-1252";
}

/// Leaves in `bytes` a last character that is cut short, unless no more are to come.
std::string take_as_utf8(std::string& bytes, const std::string& encoding, bool is_last) {
    const iconv_t converter = iconv_open("UTF-16LE", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
        throw MachineError("iconv cannot read " + encoding + " here. Install the C library's gconv modules");
    std::u16string wide(bytes.size(), 0);
    char* from = bytes.data();
    char* to = reinterpret_cast<char*>(wide.data());
    std::size_t left = bytes.size();
    std::size_t room = 2 * wide.size();
    while (iconv(converter, &from, &left, &to, &room), left > 0 && (is_last || errno != EINVAL)) {
        const std::size_t unit = std::min<std::size_t>(encoding.starts_with("UTF-16") ? 2 : 1, left);
        to = std::copy_n("\xFD\xFF", 2, to);
        room -= 2;
        from += unit;
        left -= unit;
    }
    iconv_close(converter);
    bytes.erase(0, bytes.size() - left);
    std::string text;
    icu::UnicodeString(wide.data(), static_cast<int>(wide.size() - room / 2)).toUTF8String(text);
    return text;
}

}  // namespace

Character first_character(std::string_view text) {
    const std::string_view most = text.substr(0, U8_MAX_LENGTH);
    const auto* const units = reinterpret_cast<const std::uint8_t*>(most.data());
    int bytes = 0;
    UChar32 code = 0;
    U8_NEXT(units, bytes, static_cast<int>(most.size()), code);
    if (code < 0) return {0xFFFD, 1, false};
    return {static_cast<char32_t>(code), static_cast<unsigned>(bytes)};
}

int count_characters(std::string_view text) {
    return static_cast<int>(std::ranges::count_if(text, [](char byte) { return !U8_IS_TRAIL(byte); }));
}

std::string TextDecoder::decode(std::string_view block, bool is_last) {
    constexpr std::size_t sample_size = 1 << 16;
    bytes_ += block;
    const std::size_t ascii =
        std::ranges::find_if(bytes_, [](signed char byte) { return byte <= 0; }) - bytes_.begin();
    const bool is_first = encoding_.empty() && ascii < bytes_.size();
    if (is_first) encoding_ = encoding_of(std::string_view(bytes_).substr(ascii / 2 * 2, sample_size));
    std::string text = ascii == bytes_.size() && !encoding_.starts_with("UTF-16")
                           ? std::exchange(bytes_, {})
                           : take_as_utf8(bytes_, encoding_, is_last);
    if (is_first && text.starts_with("\uFEFF")) text.erase(0, 3);
    if (!after_return_ && text.find('\r') == std::string::npos) return text;
    auto kept = text.begin();
    for (const char byte : text) {
        if (!std::exchange(after_return_, byte == '\r') || byte != '\n') *kept++ = byte == '\r' ? '\n' : byte;
    }
    text.erase(kept, text.end());
    return text;
}

}  // namespace rootsweep
