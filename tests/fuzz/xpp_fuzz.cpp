// Any bytes are translated or refused, and a translation has no unknown but those that it declares.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "language/import/xpp.hpp"
#include "language/read.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        const std::string text = rootsweep::xpp::translate({reinterpret_cast<const char*>(data), size}).text;
        for (const rootsweep::Unknown& unknown : rootsweep::read_system(text).unknowns) {
            if (unknown.declared) continue;
            std::fputs(text.c_str(), stderr);
            std::abort();
        }
    } catch (const rootsweep::InputError&) {
        // A refusal is a right answer.
    }
    return 0;
}
