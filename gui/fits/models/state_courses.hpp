#pragma once

#include <QPointF>
#include <QStringList>

#include <memory>

#include "model/problem.hpp"
#include "report/data_reader.hpp"

namespace rootsweep::gui {

/// What the states of a fitted model in time do in each experiment, whether or not the data observe them.
struct StateCourses {
    struct Quantity {
        enum class Kind { hidden, observed, shown };

        QString name;
        Kind kind = Kind::hidden;
        std::vector<std::vector<QPointF>> curves;  ///< By experiment.
    };

    std::vector<Quantity> quantities;  ///< The hidden ones first.
    QStringList experiments;           ///< "dose = 50". A single one has no name.
    bool hasMoreExperiments = false;
    QString timeTitle;
};

/// For the experiments of one group's rows, from time 0 to the last row's. It obeys `checkpoint`.
StateCourses stateCoursesOf(const Problem& problem, const PointTables& tables, std::uint32_t group,
                            std::span<const double> x);

/// From the least of `places` to the greatest, dense on a linear axis and on a logarithmic one, since a
/// figure may have either. `steps` are those of the linear one.
std::vector<double> placesAcross(std::vector<double> places, int steps);

}  // namespace rootsweep::gui
