#include "language/import/import.hpp"

#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "formats/decode.hpp"
#include "language/import/petab.hpp"
#include "language/import/sbml.hpp"
#include "language/import/xpp.hpp"

namespace rootsweep {
namespace {

struct ModelFormat {
    std::string_view endings;  ///< In lower case, with commas between.
    /// Whether the bytes are surely of this format. Null if they cannot show that.
    bool (*recognises)(std::string_view bytes);
    /// Throws InputError, without the file's name.
    Translation (*translate)(std::string_view bytes, const std::string& path);
};

/// For a format whose files name no others.
template <Translation (*Translate)(std::string_view)>
Translation alone(std::string_view bytes, const std::string& /*path*/) {
    return Translate(bytes);
}

constexpr auto model_formats = std::to_array<ModelFormat>({
    {".xml, .sbml", sbml::recognises, alone<sbml::translate>},
    {".ode", nullptr, alone<xpp::translate>},
    {".yaml, .yml", nullptr, petab::translate},
});

const ModelFormat* format_by_ending(std::string_view name) {
    const std::string lower = lower_case(name);
    for (const ModelFormat& format : model_formats) {
        for (const std::string& ending : split_list(format.endings)) {
            if (lower.ends_with(ending)) return &format;
        }
    }
    return nullptr;
}

const ModelFormat* format_of(std::string_view bytes, std::string_view name) {
    if (const ModelFormat* format = format_by_ending(name)) return format;
    // The app saves a text over such a file without asking.
    if (lower_case(name).ends_with(".eqs") || lower_case(name).ends_with(".rsproj")) return nullptr;
    for (const ModelFormat& format : model_formats) {
        if (format.recognises != nullptr && format.recognises(bytes)) return &format;
    }
    return nullptr;
}

}  // namespace

bool has_imported_ending(std::string_view name) {
    return format_by_ending(name) != nullptr;
}

std::optional<Translation> import_model(std::string_view bytes, const std::string& name) {
    const ModelFormat* format = format_of(bytes, name);
    if (format == nullptr) return std::nullopt;
    try {
        Translation translation = format->translate(bytes, name);
        std::string head;
        for (const std::string& note : translation.notes) head += comment_line("Note: " + note);
        translation.text.insert(0, head);
        return translation;
    } catch (const InputError& error) {
        throw InputError(name + ": " + error.what());
    }
}

std::string comment_line(std::string_view text) {
    constexpr std::size_t longest = 300;
    std::string line = "# ";
    const std::string whole = shortened(text, longest);
    for (std::string_view rest = whole; !rest.empty();) {
        const Character next = first_character(rest);
        const bool is_unsafe = !next.valid || next.code < ' ' || next.code == 0x2028 || next.code == 0x2029;
        line += is_unsafe ? " " : rest.substr(0, next.bytes);
        rest.remove_prefix(next.bytes);
    }
    return line + '\n';
}

}  // namespace rootsweep
