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
    double band = 0;  ///< The model's 95% confidence interval reaches this far to each side.

    double residual() const { return (data - model) / sigma; }
};

/// Evaluates one `fit` line at one minimum. The problem and the minimum must outlive it.
class FitCurve {
public:
    FitCurve(const Problem& problem, const Minimum& minimum, std::size_t line);

    std::size_t rows() const;
    /// Nothing for a row that is not fitted.
    std::optional<FittedPoint> at_row(std::size_t row);
    FittedPoint at(std::vector<double> cells);

    /// The positions in the line's table of the columns that the model uses.
    std::vector<int> model_columns() const;

private:
    const Problem& problem_;
    const Minimum& minimum_;
    const struct FitLine& line_;
    Evaluator evaluate_;
    bool is_chosen_ = true;
};

/// Every fitted row with the model, its band and the residual.
void write_curve_csv(const std::string& path, const Problem& problem, const Minimum& minimum);

}  // namespace rootsweep
