#pragma once

#include <cstddef>

/// The sizes beyond which a text is refused. docs/language.md lists them.
namespace rootsweep::limits {

inline constexpr std::size_t text_bytes = std::size_t{4} << 20;
inline constexpr std::size_t name_bytes = 200;
/// Of a fit or a minimum, and of what a kernel sweeps. A system with more is *large*, and solved as sparse.
inline constexpr int unknowns = 128;
inline constexpr int sparse_unknowns = 120'000;
/// Of a model in time that is fitted, or whose scales are measured unknown by unknown.
inline constexpr int states = 1000;
/// Of a boundary-value problem or a cycle, whose collocation is dense within each interval.
inline constexpr int collocated_states = 64;
/// Each declared unknown of a large system adds this much to `equations`, `nodes` and `expansion_steps`.
inline constexpr int equations_per_unknown = 2;
inline constexpr int nodes_per_unknown = 60;
inline constexpr int steps_per_unknown = 1000;
inline constexpr int equations = 4096;  ///< Also of parameters, conditions, events and shown quantities.
inline constexpr int nesting = 500;
inline constexpr int nodes = 500'000;  ///< Also of names, and of the turns of one loop.
inline constexpr int derivative_nodes = 2'000'000;
inline constexpr int indices = 8;  ///< Of one name, and of the loops around one statement.
inline constexpr int arguments = 128;
/// Loops and calls can take time without adding a node, so their work has a limit of its own.
inline constexpr long long expansion_steps = 16'000'000;
inline constexpr std::size_t iteration_name = 40;  ///< Bytes: it becomes part of file names.
inline constexpr std::size_t iterations = 256;
inline constexpr std::size_t data_rows = 10'000'000;  ///< Of one fit.

}  // namespace rootsweep::limits
