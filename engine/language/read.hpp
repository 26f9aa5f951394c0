#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "model/system.hpp"

namespace rootsweep {

/// Changes to a system that are not in its text.
struct ReadOptions {
    std::string source_name = "<input>";  ///< Starts each error message.
    std::vector<std::string> set;         ///< "a=1.5": a parameter's value.
    std::vector<std::string> fix;         ///< "x=0": an unknown becomes a parameter.
    std::vector<std::string> free;        ///< "r": a parameter becomes an unknown.
    bool complex = false;                 ///< Every real unknown becomes complex.
    /// Which columns of a caller's arrays are complex. Absent until the arrays are known.
    std::optional<std::vector<std::string>> complex_columns;
};

struct Diagnostic {
    int line = 0;         ///< From 1; 0 when the fault has no place in the text.
    int column = 0;       ///< From 1, in characters.
    int length = 1;       ///< In characters.
    std::string message;  ///< The cause and the way out.
};

/// `what()` is the whole report: place, message, the line and a marker under the fault.
class TextError : public InputError {
public:
    TextError(const std::string& report, Diagnostic diagnostic)
        : InputError(report), diagnostic_(std::move(diagnostic)) {}

    const Diagnostic& diagnostic() const { return diagnostic_; }

private:
    Diagnostic diagnostic_;
};

/// Reads the equation language, in any encoding that `decode_text` takes. Thread-safe. Throws TextError.
System read_system(std::string_view text, const ReadOptions& options = {});

}  // namespace rootsweep
