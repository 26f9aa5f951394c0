#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "expr/graph.hpp"

namespace rootsweep {

/// `kernel_source` of the headers, and of those that the graph's special functions and integrals need.
/// A system with none compiles none of their code. `in_floats` is for that of the special functions.
std::string kernel_source_for(const Graph& graph, std::vector<std::string_view> headers,
                              bool in_floats = false);
void add_headers_for(const Graph& graph, std::vector<std::string_view>& headers);

/// A statement that sets `re` and `im` to the value of an `Op::special` with this immediate.
std::string special_statement(int immediate, std::string_view arguments, std::string_view re,
                              std::string_view im);

/// The same for the large layout, with `kernel::special_value` for the functions that its tapes call.
std::string tape_source_for(const Graph& graph, const std::vector<std::string_view>& headers);

}  // namespace rootsweep
