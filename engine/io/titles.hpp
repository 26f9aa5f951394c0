#pragma once

#include <initializer_list>
#include <string>
#include <vector>

namespace rootsweep {

/// A table's header, from groups of titles. One that is taken gets a number, as when an unknown is named
/// "share": a program that reads columns by title would otherwise lose one of the two.
std::vector<std::string> distinct_titles(std::initializer_list<std::vector<std::string>> groups);

}  // namespace rootsweep
