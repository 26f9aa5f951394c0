#pragma once

#include <string>
#include <vector>

#include "minima/minimum.hpp"
#include "model/problem.hpp"

namespace rootsweep {

/// One `fit` line at one row, or at a place between rows.
struct FittedPoint {
    std::vector<double> cells;  ///< Of the line's table.
    double data = 0;            ///< The left side.
    double model = 0;           ///< The right side.
    double sigma = 1;
    double band = 0;        ///< The model's 95% confidence interval reaches this far to each side.
    bool is_chosen = true;  ///< The conditions on the data hold.

    double residual() const { return (data - model) / sigma; }
};

/// Evaluates one `fit` line at one minimum. The problem and the minimum must outlive it.
class FitCurve {
public:
    FitCurve(const Problem& problem, const Minimum& minimum, std::size_t line);

    std::size_t rows() const;
    /// Nothing for a row that is not fitted.
    std::optional<FittedPoint> at_row(std::size_t row);
    /// With a simulation each call runs one, so ask for a whole curve at once.
    FittedPoint at(std::vector<double> cells);
    std::vector<FittedPoint> at_each(std::vector<std::vector<double>> rows);

private:
    FittedPoint evaluate(std::vector<double> cells);
    std::vector<double> cells_of(const Problem& problem, std::size_t row) const;
    bool is_simulated() const;

    Problem problem_;  // With the states of its rows, once one is asked for.
    const Minimum& minimum_;
    const struct FitLine& line_;
    Evaluator evaluate_;
};

/// The positions in their table of the columns that a part of a `fit` line uses. None for `no_node`. A
/// state uses the time, and the columns that tell experiments apart.
std::vector<int> columns_in(const System& system, NodeId node);

/// One term of a model that is a sum.
struct Component {
    std::vector<int> unknowns;  ///< Those that no other term uses.
    Tape tape;                  ///< Its outputs add up to it, each times its sign.
    std::vector<double> signs;
    bool is_baseline = false;  ///< It is all the terms that are linear in their unknowns.
};

/// The terms of a line's model, such as its peaks, with any baseline first. None unless it has two terms
/// beside a baseline.
std::vector<Component> components_of(const System& system, std::size_t line);

/// Every fitted row with the model, its band and the residual.
void write_curve_csv(const std::string& path, const Problem& problem, const Minimum& minimum);

}  // namespace rootsweep
