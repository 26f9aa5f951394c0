#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"

namespace rootsweep::xpp {

struct Line {
    int number = 0;  ///< In the file, from 1.
    std::string text;
};

/// The statements up to `done`, with one for each element of an array. Throws InputError.
std::vector<Line> lines_of(std::string_view bytes);

/// Runs `work`, and puts the line's number before the message of any InputError.
template <class Work>
auto at_line(int number, const Work& work) try {
    return work();
} catch (const InputError& error) {
    throw InputError("line " + std::to_string(number) + ": " + error.what());
}

}  // namespace rootsweep::xpp
