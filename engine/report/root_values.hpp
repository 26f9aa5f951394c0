#pragma once

#include <memory>

#include "report/table.hpp"
#include "roots/digits.hpp"

namespace rootsweep {

/// A table for reading has only so many of a large system's coordinates.
inline constexpr std::size_t most_columns_when_large = 6;

/// The real numbers of a root that can be plotted: each unknown that is solved for, then each `show` value,
/// then each constant that follows a parameter. A complex one is re(z) and im(z).
std::vector<std::string> value_names(const System& system);
/// Those of the listed unknowns.
std::vector<std::string> listed_names(const System& system);

/// Computes what follows from a point: its `show` values, and the constants that are listed among its
/// coordinates. Use one for each thread.
class RootValues {
public:
    /// `tolerance` is as for ShownValues.
    explicit RootValues(const Problem& given, double tolerance = ShownValues::usual_tolerance);

    /// As `VariedProblem::set_parameters`. A constant that follows them has a box of no width from then on.
    void set_parameters(std::span<const int> varied, std::span<const double> values, bool as_decimals = true);
    /// Those of `value_names`, valid until the next call. NaN where undefined.
    std::span<const double> at(const Root& root) { return joined(root.x, shown.at(root)); }
    std::span<const double> at(std::span<const double> x) { return joined(x, shown.at(x)); }
    /// A point or a box, with the constants in their places.
    Cell listed(Cell cell) const;

    const Problem problem;
    ShownValues shown;
    /// For each listed unknown, its position in a point, or -1 for a constant.
    std::vector<int> sources;

private:
    std::span<const double> joined(std::span<const double> x, std::span<const double> others);

    std::vector<std::size_t> following_;  // The positions of the constants that follow parameters.
    std::vector<double> parameters_;
    Evaluator in_doubles_;
    std::vector<double> constants_;
    Box enclosures_;
    std::vector<double> values_;
};

using SharedValues = std::shared_ptr<RootValues>;

std::vector<ListPart> parts_of(const std::vector<Unknown>& unknowns);
/// The column of a point or a box of the unknowns that are solved for, which lists the constants too.
ResultTable::Column listed_column(const SharedValues& values, std::string name, Reader read,
                                  Format format = significant(10));
/// The column "errors", from those of the unknowns that are solved for. A constant's is 0.
ResultTable::Column errors_column(const SharedValues& values, const Reader& read);
/// The column "show", from those values.
ResultTable::Column shown_column(const System& system, Reader read, Format format = significant(10));
/// The column "values", of these parameters.
ResultTable::Column parameters_column(const System& system, std::span<const int> varied, Reader read);
/// The columns "x" and "show" of points that were not judged, and "x/solved" with no constants. If some
/// parameters are `varied`, also their "values", which hold for their own row.
ResultTable point_table(const Problem& problem, std::size_t size, Reader x,
                        const std::vector<int>& varied = {}, const Reader& parameters = {});

}  // namespace rootsweep
