#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "arithmetic/bounds.hpp"

namespace rootsweep {

/// Some states along the interval from 0 to 1, as continuous piecewise polynomials, and some constants beside
/// them. Each polynomial is given by its values at its *nodes*: the start of its interval, and the Gauss
/// points.
struct Piecewise {
    static constexpr int stages = 4;
    static constexpr int nodes_per_interval = stages + 1;
    using Weights = std::array<double, nodes_per_interval>;
    /// The nodes, as shares of an interval.
    static constexpr Weights shares{0, 0.069431844202973712388, 0.33000947820757186760,
                                    0.66999052179242813240, 0.93056815579702628761};
    /// Of Gauss's quadrature at those.
    static constexpr Weights quadrature{0, 0.17392742256872692869, 0.32607257743127307131,
                                        0.32607257743127307131, 0.17392742256872692869};

    /// What each node's value adds to the polynomial's at a share of the interval, and to its slope.
    static Weights value_weights(double share);
    static Weights slope_weights(double share);
    static std::vector<double> even_mesh(int intervals);
    /// `fill(place, states)` gives the values.
    static Piecewise from(int states, std::vector<double> mesh, std::span<const double> constants,
                          const std::function<void(double, std::span<double>)>& fill);

    int intervals() const { return static_cast<int>(mesh.size()) - 1; }
    int nodes() const { return intervals() * nodes_per_interval + 1; }
    double width(int interval) const { return mesh[interval + 1] - mesh[interval]; }
    double place_of(int node) const;
    std::span<const double> node(int number) const {
        return std::span(x).subspan(std::size_t(number) * states, states);
    }
    std::span<double> constants() { return std::span(x).subspan(std::size_t(nodes()) * states); }
    std::span<const double> constants() const { return std::span(x).subspan(std::size_t(nodes()) * states); }

    /// The weighted sum of an interval's nodes.
    void combine(int interval, const Weights& weights, std::span<double> into) const;
    void evaluate(double place, std::span<double> into) const;
    std::vector<double> at(double place) const;
    /// By the place, at the same nodes.
    Piecewise slopes() const;
    Piecewise on(std::vector<double> other_mesh) const;

    /// Of each state over the interval, or of its magnitude.
    std::vector<double> means(bool of_magnitudes = false) const;
    /// Each state's least and greatest value: at the nodes, or if `is_fine` between them too.
    Box ranges(bool is_fine = false) const;

    int states = 0;
    std::vector<double> mesh;  ///< Ascending, from 0 to 1.
    std::vector<double> x;     ///< The states, node after node and then at 1; and after those the constants.
};

/// What a new mesh must keep to.
struct MeshRule {
    double tolerance = 0;
    int fewest = 0;
    int most = 0;
    std::vector<double> fixed;  ///< Places within that must be mesh points, ascending.
};

/// A mesh on which the error of each interval should be a little below the tolerance (de Boor 1973). Errors
/// go as the fifth power of the width.
std::vector<double> equidistributed(std::span<const double> mesh, std::span<const double> errors,
                                    const MeshRule& rule);

}  // namespace rootsweep
