#pragma once

#include <string>

#include "base/platform.hpp"
#include "language/read.hpp"
#include "model/problem.hpp"

namespace rootsweep::testing {

inline Problem problem_from(std::string_view text, const ReadOptions& options = {}) {
    return Problem(read_system(text, options));
}

inline Problem problem_in(const std::string& path, const ReadOptions& options = {}) {
    const auto text = platform::read_file(path);
    if (!text) throw InputError("cannot read " + path);
    return problem_from(*text, options);
}

}  // namespace rootsweep::testing
