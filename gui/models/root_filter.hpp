#pragma once

#include <vector>

#include "base/stop.hpp"
#include "model/problem.hpp"
#include "roots/root.hpp"
#include "task/setup.hpp"

namespace rootsweep::gui {

/// Which roots the table lists, and in what groups. A project keeps it.
struct RootFilter {
    static constexpr std::string_view key = "roots";

    bool stable_only = false;
    std::string where;     ///< A condition in the equation language, which may also name `show` values.
    std::string group_by;  ///< One of `value_names`. Empty, or no longer one: no groups.

    friend Fields rows_of(RootFilter& filter) {
        return {
            {"stable-only", &filter.stable_only}, {"where", &filter.where}, {"group-by", &filter.group_by}};
    }
    bool operator==(const RootFilter&) const = default;
};

/// The positions of the roots that pass. `problem` was read from `setup`. Throws InputError for a bad
/// condition, and Cancelled.
std::vector<int> passingRoots(const Setup& setup, const Problem& problem, const std::vector<Root>& roots,
                              const RootFilter& filter, const Stop& stop);

/// Rows in a run whose roots share a value, to about eight digits.
struct RootGroup {
    int firstRow = 0;
    int size = 0;
    double value = 0;
};

/// Sorts `order`, positions of roots, by the value of this name, and keeps the order within each group. Empty
/// when there is no such value.
std::vector<RootGroup> groupRoots(const Problem& problem, const std::vector<Root>& roots,
                                  const std::string& name, std::vector<int>& order, const Stop& stop);

}  // namespace rootsweep::gui
