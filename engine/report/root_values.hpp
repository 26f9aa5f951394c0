#pragma once

#include <span>
#include <string>
#include <vector>

#include "roots/digits.hpp"

namespace rootsweep {

/// The real numbers of a root that a table lists and a diagram can plot: each unknown, then each `show`
/// value, a complex one as re(z) and im(z).
std::vector<std::string> value_names(const System& system);

/// Computes those numbers. Use one for each thread.
class RootValues {
public:
    explicit RootValues(const Problem& problem) : shown_(problem) {}

    /// The `values` of the `varied` parameters hold from now on.
    void set_parameters(std::span<const int> varied, std::span<const double> values) {
        shown_.set_parameters(varied, values);
    }
    /// Valid until the next call. NaN where undefined.
    std::span<const double> at(const Root& root) { return joined(root.x, shown_.at(root)); }
    std::span<const double> at(std::span<const double> x) { return joined(x, shown_.at(x)); }

private:
    std::span<const double> joined(std::span<const double> x, std::span<const double> shown);

    ShownValues shown_;
    std::vector<double> values_;
};

}  // namespace rootsweep
