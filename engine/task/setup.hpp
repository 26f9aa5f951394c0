#pragma once

#include "language/read.hpp"
#include "report/data_files.hpp"
#include "task/field.hpp"

namespace rootsweep {

/// All that decides the roots.
struct Setup {
    std::string text;  ///< UTF-8, exactly as typed.
    Options options;
    std::vector<std::string> set;  ///< These four as in ReadOptions.
    std::vector<std::string> fix;
    std::vector<std::string> free;
    bool complex = false;
    DataFiles files;

    /// What the text means with those four. Throws TextError, whose message starts with `source_name`.
    System read(std::string source_name, std::optional<std::vector<std::string>> complex_columns = {}) const;

    bool operator==(const Setup&) const = default;
};

Fields rows_of(Options& options);
/// The changes to the text, then the options.
Fields rows_of(Setup& setup);

/// Sets one option by its name. A refused value changes nothing, and throws InputError.
void set_option(Options& options, std::string_view name, std::string_view value);

/// The iteration with the method of "king", or with the precision of "newton:single" too. Throws InputError.
Iteration with_method(Iteration iteration, std::string_view method);

/// "Powell's hybrid".
std::string_view title_of(Method method);
std::string_view title_of(Precision precision);

}  // namespace rootsweep
