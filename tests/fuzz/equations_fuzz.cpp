// Any bytes are read or refused with a TextError, and what is read can be described, printed and read again.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "formats/decode.hpp"
#include "language/editing.hpp"
#include "language/read.hpp"
#include "model/describe.hpp"
#include "model/print.hpp"

using namespace rootsweep;

namespace {

void require(bool holds, const std::string& evidence) {
    if (holds) return;
    std::fputs(evidence.c_str(), stderr);
    std::abort();
}

void check_printing(const System& system) {
    if (!is_printable(system)) return;
    const std::string printed = print_system(system);
    const System again = read_system(printed);
    require(again.unknowns.size() == system.unknowns.size() &&
                again.parameters.size() == system.parameters.size() &&
                again.equations.size() == system.equations.size(),
            printed);
}

void try_editing(const std::string& text, const std::string& name) {
    try {
        edit_declaration(text, name, {.value = "1", .range = DeclarationEdit::Ends{"1", "2"}, .log = true});
        edit_declaration(text, name, {.keyword = DeclarationEdit::Keyword::param});
    } catch (const InputError& error) {
        require(*error.what() != 0, "an edit was refused without a reason");
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    highlight_tokens(bytes);

    // The length picks the options, so that every byte is still text.
    ReadOptions options{.complex = size % 8 == 0};
    if (size % 8 == 1) options.fix = {"x=1"};
    if (size % 8 == 2) options.free = {"a"};
    if (size % 8 == 3) options.set = {"a=" + std::string(bytes.substr(bytes.rfind('=') + 1))};
    System system;
    try {
        system = read_system(bytes, options);
    } catch (const TextError& error) {
        require(error.diagnostic().line == 0 || error.diagnostic().column > 0, error.what());
        require(decode_text(error.what()) == error.what(), error.what());
        return 0;
    }
    constexpr NodeId largest_to_repeat = 2000;
    if (system.graph.size() > largest_to_repeat) return 0;
    describe(system);
    check_printing(system);
    try_editing(decode_text(bytes),
                system.parameters.empty() ? system.unknowns.back().name : system.parameters.back().name);
    return 0;
}
