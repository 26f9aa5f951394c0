#include "kernel/embedded.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace rootsweep {
namespace {

struct Header {
    std::string_view name;
    std::string_view text;
};

// Measuring all this text would take more steps than a compiler allows a constant expression.
const Header embedded_headers[] = {
#include "embedded_headers.inc"
};

void splice(std::string_view name, std::set<std::string_view>& seen, std::string& source) {
    if (!seen.insert(name).second) return;
    const auto* header = std::find_if(std::begin(embedded_headers), std::end(embedded_headers),
                                      [&](const Header& known) { return known.name == name; });
    if (header == std::end(embedded_headers)) throw std::logic_error("no kernel header " + std::string(name));

    constexpr std::string_view include = "#include \"";
    bool is_for_host = false;
    for (std::string_view rest = header->text; !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(rest.size(), line.size() + 1));
        if (is_for_host || line == "// Host only:") {
            is_for_host = line != "// End of host only.";
        } else if (line.starts_with(include)) {
            splice(line.substr(include.size(), line.rfind('"') - include.size()), seen, source);
        } else if (line != "#pragma once" && !(line.empty() && source.ends_with("\n\n"))) {
            source.append(line) += '\n';
        }
    }
}

}  // namespace

std::string kernel_source(const std::vector<std::string_view>& headers) {
    std::set<std::string_view> seen;
    std::string source;
    for (const std::string_view name : headers) splice(name, seen, source);
    return source;
}

}  // namespace rootsweep
